//! Helm's `toYaml`, which goes by way of JSON and then sorts and lays out as go-yaml 2 does.

use std::cmp::Ordering;

use touchpaper_core::{Fingerprint, Span};

use super::{go, json, yaml_scalar::Emitter};
use crate::{
    text::Text,
    value::{Value, derived},
};

/// A longer key is written after a `?`.
const LONGEST_KEY: usize = 128;

pub(crate) fn write(value: &Value, at: Span) -> Option<Text> {
    let mut emitter = Emitter::new(at);
    node(&mut emitter, value, Place::Top)?;
    let text = emitter.text;
    Some(text.slice(0..text.as_str().strip_suffix('\n').unwrap_or(text.as_str()).len()))
}

/// What comes before a value, and how far that is indented.
#[derive(Clone, Copy)]
enum Place {
    Top,
    AfterKey(usize),
    AfterDash(usize),
}

fn node(emitter: &mut Emitter, value: &Value, place: Place) -> Option<()> {
    let at = emitter.at;
    let deeper = match place {
        Place::Top => 0,
        Place::AfterKey(indent) | Place::AfterDash(indent) => indent + 2,
    };
    let start_entry = |emitter: &mut Emitter, index: usize, indent: usize| match place {
        Place::AfterDash(_) if index == 0 => emitter.mark(" "),
        _ => emitter.start_line(indent),
    };
    match value {
        Value::List(list) if !list.items.is_empty() => {
            let indent = if let Place::AfterKey(indent) = place { indent } else { deeper };
            for (index, item) in list.items.iter().enumerate() {
                start_entry(emitter, index, indent);
                emitter.mark("-");
                node(emitter, item, Place::AfterDash(indent))?;
            }
        }
        Value::Map(map) if value.truth() != Some(false) => {
            let mut entries = Vec::from_iter(go::all_entries(map)?);
            sort_naturally(&mut entries)?;
            for (index, (key, entry)) in entries.iter().enumerate() {
                if key.len() > LONGEST_KEY || key.contains(['\n', '\r']) || key == "<<" {
                    return None;
                }
                start_entry(emitter, index, deeper);
                emitter.string(&go::scalar(key, entry.key_span, at), None)?;
                emitter.mark(":");
                node(emitter, &entry.value, Place::AfterKey(deeper))?;
            }
        }
        _ => {
            emitter.mark(if matches!(place, Place::Top) { "" } else { " " });
            match value {
                Value::String(text) => emitter.string(text, Some(deeper.max(2)))?,
                Value::Float(number, written) => {
                    emitter.put(&go::scalar(&float(*number)?, *written, at))
                }
                Value::Unknown(unknown, _) => {
                    emitter
                        .put(&Text::unknown(derived(unknown.or_at(at), Fingerprint::of("yaml"))));
                }
                _ => emitter.put(&json::write(value, json::Style::Compact, at)?),
            }
        }
    }
    Some(())
}

/// A whole number comes back from JSON as an integer, if it fits one.
fn float(number: f64) -> Option<String> {
    let as_json = json::float(number)?;
    Some(match (as_json.parse::<i64>(), as_json.parse::<u64>()) {
        (Ok(integer), _) => integer.to_string(),
        (_, Ok(_)) => as_json,
        _ => go::float(number),
    })
}

/// Go-yaml's order is not a total one for all keys, so this gives `None` where it is in doubt.
fn sort_naturally<T>(entries: &mut [(String, T)]) -> Option<()> {
    entries.sort_by_cached_key(|(key, _)| chunks(key));
    let is_in_order =
        |pair: &[(String, T)]| natural_order(&pair[0].0, &pair[1].0) == Some(Ordering::Less);
    entries.windows(2).all(is_in_order).then_some(())
}

/// Other characters come before numbers, and numbers before letters.
fn chunks(key: &str) -> Vec<(u8, u64, usize)> {
    let (mut chunks, mut rest) = (Vec::new(), key);
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        chunks.push(match digits {
            0 => (if first.is_alphabetic() { 2 } else { 0 }, first.into(), 0),
            _ => (1, rest[..digits].parse().unwrap_or(u64::MAX), digits),
        });
        rest = &rest[digits.max(first.len_utf8())..];
    }
    chunks
}

/// How go-yaml compares two keys.
fn natural_order(left: &str, right: &str) -> Option<Ordering> {
    let mut pairs = left.char_indices().zip(right.chars());
    let Some(((at, own), other)) = pairs.find(|((_, own), other)| own != other) else {
        return Some(left.len().cmp(&right.len()));
    };
    if own.is_alphabetic() || other.is_alphabetic() {
        return Some((own.is_alphabetic(), own).cmp(&(other.is_alphabetic(), other)));
    }
    let mut shared_digits = left[..at].bytes().rev().take_while(u8::is_ascii_digit);
    let is_within_number = (own == '0' || other == '0') && shared_digits.any(|digit| digit != b'0');
    let number = |key: &str| {
        let digits = key[at..].bytes().take_while(u8::is_ascii_digit).count();
        let number = format!("{}{}", u8::from(is_within_number), &key[at..at + digits]);
        Some((number.parse::<i64>().ok()?, digits))
    };
    Some((number(left)?, own).cmp(&(number(right)?, other)))
}
