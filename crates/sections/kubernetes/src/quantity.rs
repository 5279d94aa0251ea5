//! Quantities as Kubernetes reads them, which is not quite as the OS does.

mod canonical;

use std::cmp::Ordering;

/// Each is 1024 times the one before, from 1024.
const BINARY_UNITS: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// Each is 1000 times the one before, from a billionth.
const DECIMAL_UNITS: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// A Kubernetes quantity, such as `512Mi`.
#[derive(Clone, Copy, Debug)]
pub struct Quantity<'t> {
    negative: bool,
    /// Without leading zeros.
    whole: &'t str,
    fraction: &'t str,
    scale: Scale,
    has_exponent: bool,
}

#[derive(Clone, Copy, Debug)]
enum Scale {
    PowerOfTen(i64),
    PowerOfTwo(usize),
}

impl<'t> Quantity<'t> {
    /// `None` if Kubernetes would refuse `text`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let digits =
            |text: &'t str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let binary = BINARY_UNITS.iter().position(|unit| *unit == suffix);
        let decimal =
            DECIMAL_UNITS.iter().zip((-9..).step_by(3)).find(|(unit, _)| **unit == suffix);
        let scale = match (binary, decimal) {
            _ if text.is_empty() => return None,
            (Some(index), _) => Scale::PowerOfTwo(10 * (index + 1)),
            (_, Some((_, exponent))) => Scale::PowerOfTen(exponent),
            _ => Scale::PowerOfTen(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        Some(Self {
            negative: text.starts_with('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            scale,
            has_exponent: binary.is_none() && decimal.is_none(),
        })
    }

    /// How it compares with zero.
    pub(crate) fn sign(self) -> Ordering {
        match self.whole.is_empty() && self.fraction.bytes().all(|digit| digit == b'0') {
            true => Ordering::Equal,
            false if self.negative => Ordering::Less,
            false => Ordering::Greater,
        }
    }

    /// Whether Kubernetes converts it to an integer. That goes by how it is written, not by its value.
    pub(crate) fn converts_to_integer(self) -> bool {
        let length = self.whole.len().max(1);
        match self.scale {
            Scale::PowerOfTwo(exponent) => {
                self.fraction.is_empty() && length + exponent * 3 / 10 < 15
            }
            Scale::PowerOfTen(exponent) => {
                let scaled = || {
                    let shift = u32::try_from(exponent)
                        .ok()?
                        .checked_sub(self.fraction.len().try_into().ok()?)?;
                    let digits: i64 = ["0", self.whole, self.fraction].concat().parse().ok()?;
                    digits.checked_mul(10_i64.checked_pow(shift)?)
                };
                length + self.fraction.len() <= 18 && scaled().is_some()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn conversion_goes_by_the_spelling() {
        let converts = |text| Quantity::parse(text).map(Quantity::converts_to_integer);
        for text in ["10Mi", "1.5G", "-1", "1e3", "9Ti"] {
            assert_eq!(converts(text), Some(true), "{text}");
        }
        for text in ["500u", "1.5Gi", "1Ei", "1.0", "10E", "1000m"] {
            assert_eq!(converts(text), Some(false), "{text}");
        }
        for text in ["1K", "1.2.3", "1e", "", "1ki"] {
            assert_eq!(converts(text), None, "{text}");
        }
    }
}
