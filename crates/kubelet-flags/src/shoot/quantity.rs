//! Quantities in Kubernetes's canonical form, in which `1024Mi` is `1Gi` and `0.5` is `500m`.

use touchpaper_core::{Data, Value};

use super::fields::{Fields, retyped};

const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const NANOS_IN_ONE: u128 = 1_000_000_000;

pub(super) fn read(fields: &mut Fields, from: &Value<'_>, key: &str) -> Option<String> {
    let value = fields.find(from, key)?;
    let canonical = match retyped(value) {
        Some(Data::Integer(number)) => canonical(&number.to_string()),
        Some(Data::Float(number)) => canonical(&number.to_string()),
        _ => value.as_str().and_then(canonical),
    };
    canonical
        .or_else(|| fields.expected(value, "a quantity of zero or more, such as `80m` or `1Gi`"))
}

/// The largest suffix, of the same family as the one written, that leaves a whole number.
fn canonical(text: &str) -> Option<String> {
    let (nanos, suffix) = parse(text)?;
    if nanos == 0 {
        return Some("0".to_owned());
    }
    let whole = nanos / NANOS_IN_ONE;
    if suffix.ends_with('i') && nanos % NANOS_IN_ONE == 0 && whole >= 1024 {
        let (number, power) = factor(whole, 1024, BINARY.len());
        return Some(format!("{number}{}", BINARY[power]));
    }
    let (number, power) = factor(nanos, 1000, DECIMAL.len());
    let has_exponent = suffix.ends_with(|last: char| last.is_ascii_digit());
    Some(match DECIMAL[power] {
        unit if unit.is_empty() || !has_exponent => format!("{number}{unit}"),
        _ => format!("{number}e{}", 3 * power as i32 - 9),
    })
}

/// `number` divided by the highest power of `base` below `limit` that divides it, and that power.
fn factor(mut number: u128, base: u128, limit: usize) -> (u128, usize) {
    let mut power = 0;
    while number.is_multiple_of(base) && power + 1 < limit {
        (number, power) = (number / base, power + 1);
    }
    (number, power)
}

/// The amount in billionths, rounded up, and the suffix.
fn parse(text: &str) -> Option<(u128, &str)> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let end = text.find(|character: char| !character.is_ascii_digit() && character != '.');
    let (number, suffix) = text.split_at(end.unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    let exponent = match (position(&BINARY), position(&DECIMAL)) {
        (Some(power), _) => {
            digits = digits.checked_mul(1 << (10 * power))?;
            9
        }
        (_, Some(power)) => 3 * power as i64,
        _ => 9 + i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?),
    } - fraction.len() as i64;
    let scale = 10_u128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
    Some((if exponent < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? }, suffix))
}

#[cfg(test)]
mod tests {
    use super::canonical;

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
        ] {
            assert_eq!(canonical(written).as_deref(), Some(expected), "{written}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "Gi", "1K", "1GB", "-1", "1.2.3", "1e", "1e999999999", "1 Gi", "é"] {
            assert_eq!(canonical(text), None, "{text}");
        }
    }
}
