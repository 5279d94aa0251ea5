//! Values as Go's `fmt` and `strconv` print them.

use touchpaper_core::Span;

use crate::{
    text::{Origin, Text},
    value::{ANY_LIST, Entries, Map, NIL_LIST, Value},
};

/// `spelling` stands for a value that is `written` somewhere, or else that was computed `at`.
pub(crate) fn scalar(spelling: &str, written: Span, at: Span) -> Text {
    Text::new(
        spelling,
        if written == Span::NONE { Origin::Made(at) } else { Origin::Scalar(written) },
    )
}

/// The entries of `map`, if it has no others.
pub(crate) fn all_entries(map: &Map) -> Option<Entries> {
    map.rest.get().is_none().then(|| map.snapshot())
}

/// `%v`.
pub(crate) fn plain(value: &Value, at: Span) -> Option<Text> {
    Some(match value {
        Value::Nil => Text::made("<nil>", at),
        Value::Bool(truth, written) => scalar(&truth.to_string(), *written, at),
        Value::Int(integer, written) | Value::Int64(integer, written) => {
            scalar(&integer.to_string(), *written, at)
        }
        Value::Float(number, written) => scalar(&float(*number), *written, at),
        Value::String(text) => (**text).clone(),
        Value::Unknown(unknown, _) => Text::unknown(unknown.or_at(at)),
        Value::List(list) => {
            let items: Option<Vec<Text>> = list.items.iter().map(|item| plain(item, at)).collect();
            joined("[", &items?, " ", "]", at)
        }
        Value::Map(map) => {
            let mut pairs = Vec::new();
            for (key, entry) in all_entries(map)? {
                let pair = [scalar(&key, entry.key_span, at), plain(&entry.value, at)?];
                pairs.push(joined("", &pair, ":", "", at));
            }
            joined("map[", &pairs, " ", "]", at)
        }
        Value::Files(_) => return None,
    })
}

pub(crate) fn joined(open: &str, items: &[Text], separator: &str, close: &str, at: Span) -> Text {
    let mut text = Text::made(open, at);
    for (index, item) in items.iter().enumerate() {
        text.push(if index > 0 { separator } else { "" }, Origin::Made(at));
        text.append(item);
    }
    text.push(close, Origin::Made(at));
    text
}

/// The shortest `%g`, which has an exponent from a million on.
pub(crate) fn float(number: f64) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    match scientific(number) {
        (_, -4..6) => number.to_string(),
        (digits, exponent) => format!("{digits}e{exponent:+03}"),
    }
}

/// The shortest digits of a finite `number`, and its exponent.
pub(crate) fn scientific(number: f64) -> (String, i32) {
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or_default())
}

/// `%q`. Whether Go takes a rare character as printable depends on its tables of Unicode.
pub(crate) fn quoted(text: &Text, at: Span) -> Option<Text> {
    let is_sure = |letter: char| {
        letter < '\u{378}'
            || matches!(letter, '\u{400}'..='\u{52f}' | '\u{2010}'..='\u{2027}' | '\u{2030}'..='\u{205e}')
            || matches!(letter, '\u{20a0}'..='\u{20bf}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{27ff}')
            || matches!(letter, '\u{4e00}'..='\u{9fa5}' | '\u{1f300}'..='\u{1f64f}' | touchpaper_core::HOLE)
    };
    let escape = |letter: char| match "\x07\x08\x0c\n\r\t\x0b\\\"".find(letter) {
        Some(index) => Some(format!("\\{}", &"abfnrtv\\\""[index..=index])),
        None if letter.is_ascii_control() => Some(format!("\\x{:02x}", u32::from(letter))),
        None if matches!(letter, '\u{80}'..='\u{a0}' | '\u{ad}') => {
            Some(format!("\\u{:04x}", u32::from(letter)))
        }
        None => None,
    };
    text.as_str().chars().all(is_sure).then(|| text.escaped("%q", &escape).between("\"", at))
}

/// Go's name for the type of `value`, if it is the same in every release of Helm.
pub(crate) fn type_name(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Nil => "<nil>",
        Value::Bool(..) => "bool",
        Value::Int(..) => "int",
        Value::Int64(..) => "int64",
        Value::Float(..) => "float64",
        Value::String(_) => "string",
        Value::List(list) if list.type_name == NIL_LIST => ANY_LIST,
        Value::List(list) => list.type_name,
        Value::Map(map) if map.type_name.starts_with("map[") => map.type_name,
        Value::Map(_) | Value::Files(_) | Value::Unknown(..) => return None,
    })
}
