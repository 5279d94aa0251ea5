//! Terraform's numbers, which have 512 bits. Only what 64 bits get exactly right is worked out.

/// A decimal of more digits may not come back from a float as it was written.
const MOST_DIGITS: usize = 15;

/// How the number that `text` spells is printed, such as `58` for `58.0`.
pub(crate) fn canonical(text: &str) -> Option<String> {
    if let Ok(whole) = text.parse::<i128>() {
        return Some(whole.to_string());
    }
    let is_short = text.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS;
    let number: f64 = text.parse().ok()?;
    (is_short && (number == 0.0 || (1e-20..1e20).contains(&number.abs()))).then(|| print(number))
}

pub(crate) fn print(number: f64) -> String {
    // Adding zero takes the sign off a zero.
    (number + 0.0).to_string()
}

/// Whether a float holds it with no rounding, and prints all its digits.
pub(crate) fn is_exact(number: f64) -> bool {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    is_whole || (number * 256.0).fract() == 0.0 && number.abs() < 1e7
}
