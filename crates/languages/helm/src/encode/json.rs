//! Go's `encoding/json`.

use touchpaper_core::{Fingerprint, Span};

use super::go;
use crate::{
    text::Text,
    value::{NIL_LIST, Value, derived},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Compact,
    /// Compact, with `<`, `>` and `&` as they are.
    Raw,
    Indented,
}

pub(crate) fn write(value: &Value, style: Style, at: Span) -> Option<Text> {
    Writer { style, at }.value(value, 0)
}

struct Writer {
    style: Style,
    at: Span,
}

impl Writer {
    fn value(&self, value: &Value, depth: usize) -> Option<Text> {
        let at = self.at;
        Some(match value {
            Value::Nil => Text::made("null", at),
            Value::List(list) if list.type_name == NIL_LIST => Text::made("null", at),
            Value::Float(number, written) => go::scalar(&float(*number)?, *written, at),
            Value::String(text) => self.string(text),
            Value::Unknown(unknown, _) => {
                Text::unknown(derived(unknown.or_at(at), Fingerprint::of("json")))
            }
            Value::List(list) => {
                let items: Option<Vec<Text>> =
                    list.items.iter().map(|item| self.value(item, depth + 1)).collect();
                self.collection("[", &items?, "]", depth)
            }
            Value::Map(map) => {
                let colon = if self.style == Style::Indented { ": " } else { ":" };
                let mut pairs = Vec::new();
                for (key, entry) in go::all_entries(map)? {
                    let key = self.string(&go::scalar(&key, entry.key_span, at));
                    pairs.push(go::joined(
                        "",
                        &[key, self.value(&entry.value, depth + 1)?],
                        colon,
                        "",
                        at,
                    ));
                }
                self.collection("{", &pairs, "}", depth)
            }
            _ => go::plain(value, at)?,
        })
    }

    fn collection(&self, open: &str, items: &[Text], close: &str, depth: usize) -> Text {
        if self.style != Style::Indented || items.is_empty() {
            return go::joined(open, items, ",", close, self.at);
        }
        let line = format!("\n{}", "  ".repeat(depth));
        go::joined(
            &format!("{open}{line}  "),
            items,
            &format!(",{line}  "),
            &format!("{line}{close}"),
            self.at,
        )
    }

    fn string(&self, text: &Text) -> Text {
        let escape = |letter: char| match letter {
            '<' | '>' | '&' if self.style == Style::Raw => None,
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                Some(format!("\\u{:04x}", u32::from(letter)))
            }
            _ => escape(letter),
        };
        text.escaped("json", &escape).between("\"", self.at)
    }
}

/// The escapes that JSON and TOML share.
pub(super) fn escape(letter: char) -> Option<String> {
    match "\x08\x0c\n\r\t\\\"".find(letter) {
        Some(index) => Some(format!("\\{}", &"bfnrt\\\""[index..=index])),
        None => (letter < ' ').then(|| format!("\\u{:04x}", u32::from(letter))),
    }
}

pub(super) fn float(number: f64) -> Option<String> {
    if !number.is_finite() {
        return None;
    }
    Some(match go::scientific(number) {
        (_, -6..21) => number.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+}"),
    })
}
