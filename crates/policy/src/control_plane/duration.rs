//! Go's durations, such as `1h30m`.

/// Longer spellings come first, so that `ms` is not read as `m`.
const NANOSECONDS: [(&str, f64); 8] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("µs", 1e3),
    ("μs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("m", 60e9),
    ("h", 3600e9),
];

/// The length of a duration that is not negative.
pub(super) fn seconds(text: &str) -> Option<f64> {
    if text == "0" {
        return Some(0.0);
    }
    let (mut rest, mut total) = (text, 0.0);
    loop {
        let digits =
            rest.find(|character: char| !character.is_ascii_digit() && character != '.')?;
        let (number, after) = rest.split_at(digits);
        let (unit, scale) = NANOSECONDS.into_iter().find(|(unit, _)| after.starts_with(unit))?;
        total += (number.parse::<f64>().ok()? * scale).round();
        rest = &after[unit.len()..];
        if rest.is_empty() {
            return Some(total / 1e9);
        }
    }
}
