//! Quantities as Kubernetes prints them.

use super::{BINARY_UNITS, DECIMAL_UNITS, Quantity, Scale};

const NANOS_IN_ONE: u128 = 1_000_000_000;

impl Quantity<'_> {
    /// With the largest unit of its own family that leaves a whole number: `1024Mi` is `1Gi`, and
    /// `0.5` is `500m`. `None` if it takes more than 38 digits to work out.
    pub fn canonical(self) -> Option<String> {
        let nanos = self.nanos()?;
        if nanos == 0 {
            return Some("0".to_owned());
        }
        let sign = if self.negative { "-" } else { "" };
        let whole = nanos / NANOS_IN_ONE;
        let is_binary = matches!(self.scale, Scale::PowerOfTwo(_));
        if is_binary && nanos.is_multiple_of(NANOS_IN_ONE) && whole >= 1024 {
            let (number, power) = factor(whole, 1024, BINARY_UNITS.len());
            let unit = power.checked_sub(1).map_or("", |index| BINARY_UNITS[index]);
            return Some(format!("{sign}{number}{unit}"));
        }
        let (number, power) = factor(nanos, 1000, DECIMAL_UNITS.len() - 1);
        Some(match DECIMAL_UNITS[power] {
            unit if unit.is_empty() || !self.has_exponent => format!("{sign}{number}{unit}"),
            _ => format!("{sign}{number}e{}", 3 * power as i32 - 9),
        })
    }

    /// The whole number of bytes that it is, unless it is negative or has a fraction.
    pub fn bytes(self) -> Option<u128> {
        let nanos = self.nanos().filter(|_| self.sign().is_ge())?;
        nanos.is_multiple_of(NANOS_IN_ONE).then_some(nanos / NANOS_IN_ONE)
    }

    /// How many thousandths it is, rounded up, unless it is negative.
    pub(crate) fn thousandths(self) -> Option<u128> {
        let nanos = self.nanos().filter(|_| self.sign().is_ge())?;
        Some(nanos.div_ceil(NANOS_IN_ONE / 1000))
    }

    /// Its magnitude in billionths, rounded up.
    fn nanos(self) -> Option<u128> {
        let digits: u128 = ["0", self.whole, self.fraction].concat().parse().ok()?;
        let (digits, exponent) = match self.scale {
            Scale::PowerOfTwo(exponent) => (digits.checked_mul(1 << exponent)?, 0),
            Scale::PowerOfTen(exponent) => (digits, exponent),
        };
        let shift = exponent.checked_add(9 - self.fraction.len() as i64)?;
        let scale = 10_u128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        if shift < 0 { Some(digits.div_ceil(scale)) } else { digits.checked_mul(scale) }
    }
}

/// Divides by `base` while that leaves no remainder, at most `most` times, and says how often.
fn factor(mut number: u128, base: u128, most: usize) -> (u128, usize) {
    let mut power = 0;
    while number.is_multiple_of(base) && power < most {
        (number, power) = (number / base, power + 1);
    }
    (number, power)
}

#[cfg(test)]
mod tests {
    fn canonical(text: &str) -> Option<String> {
        crate::Quantity::parse(text)?.canonical()
    }

    #[test]
    fn the_largest_suffix_that_leaves_a_whole_number_is_taken() {
        for (written, expected) in [
            ("80m", "80m"),
            ("1000m", "1"),
            ("0.5", "500m"),
            ("20000", "20k"),
            ("1500", "1500"),
            ("1.5G", "1500M"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("1000Ki", "1000Ki"),
            ("0.5Ki", "512"),
            ("1.1Gi", "1181116006400m"),
            ("1048576", "1048576"),
            ("2e4", "20e3"),
            ("1e0", "1"),
            ("5e-1", "500e-3"),
            ("0.1n", "1n"),
            ("0Gi", "0"),
            ("-2048Ki", "-2Mi"),
        ] {
            assert_eq!(canonical(written).as_deref(), Some(expected), "{written}");
        }
    }

    #[test]
    fn an_absurd_exponent_has_no_form() {
        assert_eq!(canonical("1e999999999"), None);
    }
}
