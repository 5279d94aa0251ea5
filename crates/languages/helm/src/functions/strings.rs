//! Functions from strings to strings. Each byte that they keep also keeps its origin.

use std::ops::Range;

use touchpaper_core::{Fingerprint, HOLE, Unknown};

use super::call::{Call, Function, MANY, NoValue, Outcome};
use crate::{
    encode::go,
    text::{Origin, Text},
    value::{Entry, STRING_MAP, Value, derived},
};

pub(super) const ALL: &[Function] = &[
    ("indent", 2..=2, |call| indent(call, "")),
    ("nindent", 2..=2, |call| indent(call, "\n")),
    ("trim", 1..=1, |call| trim(call, 0, "trim", &char::is_whitespace)),
    ("trimAll", 2..=2, trim_all),
    ("trimPrefix", 2..=2, trim_prefix),
    ("trimSuffix", 2..=2, trim_suffix),
    ("trunc", 2..=2, truncate),
    ("substr", 3..=3, substring),
    ("upper", 1..=1, |call| respell(call, "upper", |letter| letter.to_ascii_uppercase().into())),
    ("lower", 1..=1, |call| respell(call, "lower", |letter| letter.to_ascii_lowercase().into())),
    ("nospace", 1..=1, |call| {
        respell(
            call,
            "nospace",
            |letter| if letter.is_whitespace() { String::new() } else { letter.into() },
        )
    }),
    ("title", 1..=1, title),
    ("contains", 2..=2, |call| Ok(call.string(1)?.contains(call.string(0)?).into())),
    ("hasPrefix", 2..=2, |call| Ok(call.string(1)?.starts_with(call.string(0)?).into())),
    ("hasSuffix", 2..=2, |call| Ok(call.string(1)?.ends_with(call.string(0)?).into())),
    ("replace", 3..=3, replace),
    ("repeat", 2..=2, repeat),
    ("splitList", 2..=2, |call| call.new_strings(split(call)?)),
    ("split", 2..=2, split_into_map),
    ("quote", 0..=MANY, |call| spaced(call, |text| go::quoted(&text, call.at))),
    ("squote", 0..=MANY, |call| spaced(call, |text| Some(text.locked().between("'", call.at)))),
    ("cat", 0..=MANY, |call| spaced(call, Some)),
    ("base", 1..=1, base_name),
];

fn indent(call: &Call<'_>, start: &str) -> Outcome {
    let width = usize::try_from(call.integer(0)?)
        .map_err(|_| NoValue::Fails("this indents by less than nothing"))?;
    let text = call.text(1)?;
    // The lines within choices are not counted, so each of their bytes may be one.
    let lines = text.as_str().matches('\n').count() + text.weight_within_choices() / 16 + 1;
    call.work.spend_on_bytes(width.saturating_mul(lines), call.at)?;
    let pad = " ".repeat(width);
    let mut indented = Text::made(&format!("{start}{pad}"), call.at);
    indented.append(&text.map_known(Fingerprint::of(("indent", width)), &|known| {
        let (mut indented, mut done) = (Text::default(), 0);
        for (newline, _) in known.as_str().match_indices('\n') {
            indented.append_slice(known, done..newline + 1);
            indented.push(&pad, Origin::Made(call.at));
            done = newline + 1;
        }
        indented.append_slice(known, done..known.as_str().len());
        indented
    }));
    Ok(indented.into())
}

/// An unknown at either end may be trimmed too. Lines of which only some are known stay checkable.
fn trim(call: &Call<'_>, index: usize, name: &str, is_trimmed: &dyn Fn(char) -> bool) -> Outcome {
    let text = call.text(index)?;
    let string = text.as_str();
    let end = string.trim_end_matches(is_trimmed).len();
    let trimmed =
        text.slice((string.len() - string.trim_start_matches(is_trimmed).len()).min(end)..end);
    if trimmed.known().is_some()
        || !trimmed.as_str().starts_with(HOLE) && !trimmed.as_str().ends_with(HOLE)
    {
        return Ok(trimmed.into());
    }
    if trimmed.has_choices() {
        return Err(NoValue::NotKnown);
    }
    let mix = |unknown: Unknown| derived(unknown, Fingerprint::of(name).and(text.fingerprint()));
    Ok(trimmed.with_ends(&mix).into())
}

fn trim_all(call: &Call<'_>) -> Outcome {
    let letters: std::collections::HashSet<char> = call.string(0)?.chars().collect();
    call.string(1)?;
    trim(call, 1, "trimAll", &|letter| letters.contains(&letter))
}

/// A part of the string at `index`. Go cuts at any byte, and what is no longer UTF-8 is not known.
fn part(call: &Call<'_>, index: usize, range: Range<usize>) -> Outcome {
    call.string(index)?.get(range.clone()).ok_or(NoValue::NotKnown)?;
    Ok(call.text(index)?.slice(range).into())
}

fn trim_prefix(call: &Call<'_>) -> Outcome {
    let (prefix, string) = (call.string(0)?, call.string(1)?);
    part(call, 1, if string.starts_with(prefix) { prefix.len() } else { 0 }..string.len())
}

fn trim_suffix(call: &Call<'_>) -> Outcome {
    let (suffix, string) = (call.string(0)?, call.string(1)?);
    part(call, 1, 0..string.strip_suffix(suffix).unwrap_or(string).len())
}

fn truncate(call: &Call<'_>) -> Outcome {
    let (count, length) = (call.integer(0)?, call.string(1)?.len());
    let kept = usize::try_from(count.unsigned_abs()).unwrap_or(length).min(length);
    part(call, 1, if count < 0 { length - kept..length } else { 0..kept })
}

fn substring(call: &Call<'_>) -> Outcome {
    let (start, end) = (usize::try_from(call.integer(0)?), usize::try_from(call.integer(1)?));
    let length = call.string(2)?.len();
    match (start, end) {
        (Ok(start), end) => part(call, 2, start..end.unwrap_or(length).min(length)),
        (Err(_), Ok(end)) => part(call, 2, 0..end),
        (Err(_), Err(_)) => Err(NoValue::NotKnown),
    }
}

/// Only ASCII is sure to be treated as Go treats it.
fn respell(call: &Call<'_>, name: &str, spell: fn(char) -> String) -> Outcome {
    let text = call.text(0)?;
    if text.has_choices()
        || text.as_str().contains(|letter: char| !letter.is_ascii() && letter != HOLE)
    {
        return Err(NoValue::NotKnown);
    }
    Ok(text
        .escaped(name, &|letter| {
            Some(spell(letter)).filter(|spelling| !spelling.starts_with(letter))
        })
        .into())
}

fn title(call: &Call<'_>) -> Outcome {
    let string =
        Some(call.string(0)?).filter(|string| string.is_ascii()).ok_or(NoValue::NotKnown)?;
    let (mut title, mut starts_word) = (String::new(), true);
    for letter in string.chars() {
        title.push(if starts_word { letter.to_ascii_uppercase() } else { letter });
        starts_word = !letter.is_ascii_alphanumeric() && letter != '_';
    }
    Ok(go::scalar(&title, call.text(0)?.scalar_place(), call.at).into())
}

fn replace(call: &Call<'_>) -> Outcome {
    let (old, new, text) = (call.string(0)?, call.text(1)?, call.text(2)?);
    let (mut replaced, mut done) = (Text::default(), 0);
    for (at, _) in call.string(2)?.match_indices(old) {
        call.work.spend_on_text(&new, call.at)?;
        replaced.append_slice(&text, done..at);
        replaced.append(&new);
        done = at + old.len();
    }
    replaced.append_slice(&text, done..text.as_str().len());
    Ok(replaced.locked().into())
}

fn repeat(call: &Call<'_>) -> Outcome {
    let count = usize::try_from(call.integer(0)?)
        .map_err(|_| NoValue::Fails("this repeats less than no times"))?;
    let string = call.string(1)?;
    call.work.spend_on_bytes(string.len().saturating_mul(count), call.at)?;
    Ok(call.new_string(&string.repeat(count)))
}

fn split(call: &Call<'_>) -> Outcome<Vec<Text>> {
    let (separator, text) = (call.string(0)?, call.text(1)?);
    let (mut parts, mut done) = (Vec::new(), 0);
    let string = call.string(1)?;
    for (at, _) in string.match_indices(separator).chain([(string.len(), "")]) {
        call.work.spend(1, call.at)?;
        // No separator splits into characters, with nothing before the first or after the last.
        if !separator.is_empty() || done < at {
            parts.push(text.slice(done..at));
        }
        done = at + separator.len();
    }
    Ok(parts)
}

fn split_into_map(call: &Call<'_>) -> Outcome {
    let parts = split(call)?.into_iter().enumerate();
    let entries = parts.map(|(index, part)| (format!("_{index}"), Entry::from(Value::from(part))));
    Ok(Value::Map(call.work.heap.map(entries.collect(), STRING_MAP)))
}

/// Each argument that is set, printed and then changed, with spaces between them.
fn spaced(call: &Call<'_>, change: impl Fn(Text) -> Option<Text>) -> Outcome {
    let mut words = Vec::new();
    for (index, value) in call.arguments.iter().enumerate() {
        if !matches!(value, Value::Nil) {
            words.push(change(call.printed(index)?).ok_or(NoValue::NotKnown)?);
        }
    }
    Ok(go::joined("", &words, " ", "", call.at).into())
}

fn base_name(call: &Call<'_>) -> Outcome {
    let path = call.string(0)?;
    match path.trim_end_matches('/') {
        "" => Ok(call.new_string(if path.is_empty() { "." } else { "/" })),
        path => part(call, 0, path.rfind('/').map_or(0, |slash| slash + 1)..path.len()),
    }
}
