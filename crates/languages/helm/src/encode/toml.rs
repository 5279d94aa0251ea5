//! Helm's `toToml`.

use touchpaper_core::{Fingerprint, Span};

use super::{go, json};
use crate::{
    text::{Origin, Text},
    value::{Map, NIL_LIST, Value, derived},
};

pub(crate) fn write(value: &Value, at: Span) -> Option<Text> {
    let mut writer = Writer { text: Text::default(), path: Vec::new(), at };
    writer.table(value.as_map()?)?;
    Some(writer.text)
}

struct Writer {
    text: Text,
    /// The keys of the table that is being written.
    path: Vec<Text>,
    at: Span,
}

/// Whether `value` gets headers of its own: a map, or a list of nothing else.
fn has_headers(value: &Value) -> bool {
    match value {
        Value::List(list) => {
            !list.items.is_empty() && list.items.iter().all(|item| item.as_map().is_some())
        }
        _ => value.as_map().is_some(),
    }
}

impl Writer {
    /// The keys of `map` as they are written, with their values. Those with headers come last.
    fn entries(&self, map: &Map) -> Option<Vec<(Text, Value)>> {
        let mut entries = Vec::new();
        for (key, entry) in go::all_entries(map)? {
            let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            let text = go::scalar(&key, entry.key_span, self.at);
            let text =
                if !key.is_empty() && key.bytes().all(is_bare) { text } else { self.string(&text) };
            if !matches!(entry.value, Value::Nil) {
                entries.push((text, entry.value));
            }
        }
        entries.sort_by_cached_key(|(_, value)| has_headers(value));
        Some(entries)
    }

    fn table(&mut self, map: &Map) -> Option<()> {
        let indent = "  ".repeat(self.path.len());
        for (key, value) in self.entries(map)? {
            if !has_headers(&value) {
                self.text.append(&go::joined(
                    &indent,
                    &[key, self.inline(&value)?],
                    " = ",
                    "\n",
                    self.at,
                ));
                continue;
            }
            self.path.push(key);
            match &value {
                Value::List(list) => {
                    for item in &list.items {
                        self.header(true, &format!("{indent}[["), "]]\n");
                        self.table(item.as_map()?)?;
                    }
                }
                _ => {
                    self.header(self.path.len() == 1, &format!("{indent}["), "]\n");
                    self.table(value.as_map()?)?;
                }
            }
            self.path.pop();
        }
        Some(())
    }

    fn header(&mut self, follows_blank_line: bool, open: &str, close: &str) {
        if follows_blank_line && !self.text.as_str().is_empty() {
            self.text.push("\n", Origin::Made(self.at));
        }
        self.text.append(&go::joined(open, &self.path, ".", close, self.at));
    }

    fn inline(&self, value: &Value) -> Option<Text> {
        let at = self.at;
        Some(match value {
            Value::Nil => return None,
            Value::List(list) if list.type_name == NIL_LIST => return None,
            Value::Float(number, written) if number.is_finite() => {
                let digits = go::float(*number);
                let fraction = if digits.contains(['.', 'e']) { "" } else { ".0" };
                go::scalar(&(digits + fraction), *written, at)
            }
            Value::Float(..) => return None,
            Value::String(text) => self.string(text),
            Value::Unknown(unknown, _) => {
                Text::unknown(derived(unknown.or_at(at), Fingerprint::of("toml")))
            }
            Value::List(list) => {
                let items: Option<Vec<Text>> =
                    list.items.iter().map(|item| self.inline(item)).collect();
                go::joined("[", &items?, ", ", "]", at)
            }
            Value::Map(map) => {
                // The encoder leaves stray commas around a null.
                let entries =
                    self.entries(map).filter(|kept| kept.len() == map.entries.borrow().len())?;
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    pairs.push(go::joined("", &[key, self.inline(&value)?], " = ", "", at));
                }
                go::joined("{", &pairs, ", ", "}", at)
            }
            _ => go::plain(value, at)?,
        })
    }

    fn string(&self, text: &Text) -> Text {
        let escape =
            |letter| if letter == '\x7f' { Some("\\u007f".into()) } else { json::escape(letter) };
        text.escaped("toml", &escape).between("\"", self.at)
    }
}
