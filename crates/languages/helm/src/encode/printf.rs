//! Go's `Sprintf`, for the verbs and flags that charts use.

use touchpaper_core::{Fingerprint, Span};

use super::go;
use crate::{
    text::{Origin, Text},
    value::{Value, derived},
};

/// A wider field is left unknown, so that a short format cannot ask for a long text.
const WIDEST: usize = 128;

/// Such as `%-8.2f`.
struct Verb<'f> {
    written: &'f str,
    flags: &'f str,
    width: usize,
    precision: Option<usize>,
    letter: char,
}

impl<'f> Verb<'f> {
    /// The verb after the `%` that `text` starts with.
    fn parse(text: &'f str) -> Option<Self> {
        let after_flags = text[1..].trim_start_matches(['-', '0']);
        let number = |text: &'f str| {
            let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let digits = &text[..text.len() - rest.len()];
            let number = if digits.is_empty() { 0 } else { digits.parse().ok()? };
            (number <= WIDEST).then_some((number, rest))
        };
        let (width, rest) = number(after_flags)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => number(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        let letter = rest.chars().next().filter(|letter| "vsqdftxT%".contains(*letter))?;
        let (written, flags) =
            (&text[..=text.len() - rest.len()], &text[1..text.len() - after_flags.len()]);
        Some(Self { written, flags, width, precision, letter })
    }

    fn format(&self, value: &Value, at: Span) -> Option<Text> {
        let text = match (self.letter, value) {
            (_, Value::Unknown(unknown, _)) => {
                let text = Text::unknown(derived(unknown.or_at(at), Fingerprint::of(self.written)));
                return Some(if self.written == "%q" { text.between("\"", at) } else { text });
            }
            ('f', Value::Float(number, written)) if number.is_finite() => {
                go::scalar(&format!("{number:.*}", self.precision.unwrap_or(6)), *written, at)
            }
            _ if self.precision.is_some() => return None,
            ('T', _) => Text::made(go::type_name(value)?, at),
            ('v', Value::List(_) | Value::Map(_)) if self.width > 0 => return None,
            ('v', _)
            | ('s', Value::String(_))
            | ('t', Value::Bool(..))
            | ('d', Value::Int(..) | Value::Int64(..)) => go::plain(value, at)?,
            ('q', Value::String(text)) => go::quoted(text, at)?,
            ('x', Value::Int(integer @ 0.., written) | Value::Int64(integer @ 0.., written)) => {
                go::scalar(&format!("{integer:x}"), *written, at)
            }
            _ => return self.complaint(value, at),
        };
        self.padded(text, matches!(value, Value::Int(..) | Value::Int64(..) | Value::Float(..)), at)
    }

    /// What Go prints for a value of the wrong type, such as `%!d(float64=58)`.
    fn complaint(&self, value: &Value, at: Span) -> Option<Text> {
        let is_wrong = match value {
            Value::Nil | Value::Bool(..) => true,
            Value::Int(..) | Value::Int64(..) => "sft".contains(self.letter),
            Value::Float(..) => "sqdt".contains(self.letter),
            Value::String(_) => "dft".contains(self.letter),
            _ => false,
        };
        if !is_wrong || self.written.len() > 2 {
            return None;
        }
        let open = match value {
            Value::Nil => format!("%!{}(", self.letter),
            _ => format!("%!{}({}=", self.letter, go::type_name(value)?),
        };
        Some(go::joined(&open, &[go::plain(value, at)?], "", ")", at))
    }

    fn padded(&self, text: Text, is_number: bool, at: Span) -> Option<Text> {
        if self.width == 0 {
            return Some(text);
        }
        let missing = self.width.saturating_sub(text.known()?.chars().count());
        let (before, after) = match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, _) => (String::new(), " ".repeat(missing)),
            (_, true) if is_number && !text.as_str().starts_with(['-', '+', 'N']) => {
                ("0".repeat(missing), String::new())
            }
            (_, true) => return None,
            _ => (" ".repeat(missing), String::new()),
        };
        Some(go::joined(&before, &[text], "", &after, at))
    }
}

pub(crate) fn printf(format: &Text, values: &[Value], at: Span) -> Option<Text> {
    let (string, mut values) = (format.known()?, values.iter());
    let (mut text, mut done) = (Text::default(), 0);
    while let Some(start) = string[done..].find('%').map(|length| done + length) {
        text.append_slice(format, done..start);
        let verb = Verb::parse(&string[start..])?;
        if verb.letter == '%' {
            text.push("%", Origin::Made(at));
        } else if let Some(value) = values.next() {
            text.append(&verb.format(value, at)?);
        } else {
            text.push(&format!("%!{}(MISSING)", verb.letter), Origin::Made(at));
        }
        done = start + verb.written.len();
    }
    text.append_slice(format, done..string.len());
    let mut extra = Vec::new();
    for value in values {
        let name = if matches!(value, Value::Nil) {
            String::new()
        } else {
            format!("{}=", go::type_name(value)?)
        };
        extra.push(go::joined(&name, &[go::plain(value, at)?], "", "", at));
    }
    if !extra.is_empty() {
        text.append(&go::joined("%!(EXTRA ", &extra, ", ", ")", at));
    }
    Some(text)
}
