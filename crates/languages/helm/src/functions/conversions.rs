//! Values to text, and back.

use touchpaper_core::{base64, decode_base64};

use super::call::{Call, Function, MANY, NoValue, Outcome};
use crate::{
    encode::{
        go,
        json::{self, Style},
        printf::printf,
        toml, yaml,
    },
    text::{Origin, Text},
    value::{Hint, Value},
};

pub(super) const ALL: &[Function] = &[
    ("toString", 1..=1, to_string),
    ("print", 0..=MANY, |call| print(call, false)),
    ("println", 0..=MANY, |call| print(call, true)),
    ("printf", 1..=MANY, format),
    ("toYaml", 1..=1, |call| written(yaml::write(call.deep(0)?, call.at))),
    ("toToml", 1..=1, |call| written(toml::write(call.deep(0)?, call.at))),
    ("toJson", 1..=1, |call| written(json::write(call.deep(0)?, Style::Compact, call.at))),
    ("toRawJson", 1..=1, |call| written(json::write(call.deep(0)?, Style::Raw, call.at))),
    ("toPrettyJson", 1..=1, |call| written(json::write(call.deep(0)?, Style::Indented, call.at))),
    ("b64enc", 1..=1, |call| recoded(call, Some(base64(call.string(0)?.as_bytes())))),
    ("b64dec", 1..=1, decode),
];

fn written(text: Option<Text>) -> Outcome {
    text.map(Value::from).ok_or(NoValue::NotKnown)
}

fn to_string(call: &Call<'_>) -> Outcome {
    match call.any(0)? {
        Value::Unknown(_, Hint::Bytes(text)) => Ok(Value::String(text.clone())),
        _ => Ok(call.printed(0)?.into()),
    }
}

/// `print` puts a space only between two values that are no strings.
fn print(call: &Call<'_>, is_line: bool) -> Outcome {
    let mut text = Text::default();
    for (index, value) in call.arguments.iter().enumerate() {
        let pair = [&call.arguments[index.saturating_sub(1)], value];
        if index > 0 && (is_line || !pair.iter().any(|value| matches!(value, Value::String(_)))) {
            if !is_line && pair.iter().any(|value| matches!(value, Value::Unknown(..))) {
                return Err(NoValue::NotKnown);
            }
            text.push(" ", Origin::Made(call.at));
        }
        text.append(&call.printed(index)?);
    }
    text.push(if is_line { "\n" } else { "" }, Origin::Made(call.at));
    Ok(text.into())
}

fn format(call: &Call<'_>) -> Outcome {
    (1..call.arguments.len()).try_for_each(|index| call.deep(index).map(drop))?;
    written(printf(&*call.text(0)?, &call.arguments[1..], call.at))
}

fn recoded(call: &Call<'_>, string: Option<String>) -> Outcome {
    Ok(go::scalar(&string.ok_or(NoValue::NotKnown)?, call.text(0)?.scalar_place(), call.at).into())
}

/// Sprig gives the text of its error for anything but standard base64.
fn decode(call: &Call<'_>) -> Outcome {
    let encoded = call.string(0)?.replace(['\r', '\n'], "");
    let bytes = decode_base64(&encoded).filter(|bytes| base64(bytes) == encoded);
    recoded(call, bytes.and_then(|bytes| String::from_utf8(bytes).ok()))
}
