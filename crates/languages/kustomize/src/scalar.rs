//! The types of scalars, which in kustomize depend on how they are quoted.
//!
//! During a build, [`Data::Plain`] is a scalar without quotes and [`Data::String`] is one with them.

use std::borrow::Cow;

use touchpaper_core::{Data, Value};
use touchpaper_syntax::{scalar::reprinted_1_1, yaml::typed_1_1};

use crate::fields::change_scalars;

/// The boolean, number or null that kustomize takes unquoted `text` for. `yes` and `off` are strings.
pub(crate) fn typed(text: &str) -> Option<Data<'static>> {
    match typed_1_1(text) {
        _ if spells_null(text) => Some(Data::Null),
        Some(Data::Boolean(_)) if !text.ends_with(['e', 'E']) => None,
        other => other,
    }
}

fn spells_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub(crate) fn is_date(text: &str) -> bool {
    let is_in_place = |(index, byte): (usize, u8)| match index {
        4 | 7 => byte == b'-',
        _ => byte.is_ascii_digit(),
    };
    text.len() == 10 && text.bytes().enumerate().all(is_in_place)
}

/// Whether Go's YAML libraries print the string `text` without quotes.
pub(crate) fn is_printed_plain(text: &str) -> bool {
    !spells_null(text) && typed_1_1(text).is_none() && !is_date(text) && has_no_syntax(text)
}

/// Whether unquoted `text` is a string for kustomize, and would not be one for kubectl.
pub(crate) fn is_ambiguous_string(text: &str) -> bool {
    typed(text).is_none()
        && (typed_1_1(text).is_some() || text.contains(": ") && !text.contains('\n'))
}

/// Whether YAML takes `text`, without quotes, for one scalar with that text.
pub(crate) fn has_no_syntax(text: &str) -> bool {
    let starts_with_indicator = text.starts_with(|first| "#,[]{}&*!|>'\"%@` ".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || ["-", "?"].contains(&text);
    !starts_with_indicator
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(char::is_control)
}

fn change_text<'s>(value: &mut Value<'s>, change: impl FnOnce(Cow<'s, str>) -> Data<'s>) {
    let data = value.data_mut();
    *data = match std::mem::replace(data, Data::Null) {
        Data::String(text) | Data::Plain(text) => change(text),
        other => other,
    };
}

/// Makes a string of a scalar, as if it were put in quotes.
pub(crate) fn quote(value: &mut Value<'_>) {
    change_text(value, Data::String);
}

/// Takes away the quotes of a scalar, whatever type that gives it.
pub(crate) fn unquote(value: &mut Value<'_>) {
    change_text(value, |text| if spells_null(&text) { Data::Null } else { Data::Plain(text) });
}

/// Makes a string of a scalar, with quotes only if it would have another type without them.
pub(crate) fn make_string(value: &mut Value<'_>) {
    change_text(value, |text| match typed(&text).is_some() || is_date(&text) {
        true => Data::String(text),
        false => Data::Plain(text),
    });
}

/// Gives `value` the scalars that it has once kustomize has printed it, and a program has read that.
pub(crate) fn reprint(value: &mut Value<'_>) {
    change_scalars(value, &mut |scalar| {
        let is_plain = matches!(scalar.data(), Data::Plain(_));
        change_text(scalar, |text| match typed(&text).filter(|_| is_plain) {
            Some(typed) => canonical(text, &typed),
            None if is_plain && is_date(&text) => Data::String(format!("{text}T00:00:00Z").into()),
            None if is_printed_plain(&text) => Data::Plain(text),
            None => Data::String(text),
        });
    });
}

/// Types the scalars of a JSON patch, which is read as YAML 1.1: `off` is a boolean there.
pub(crate) fn read_as_1_1(value: &mut Value<'_>) {
    change_scalars(value, &mut |scalar| {
        if matches!(scalar.data(), Data::Plain(_)) {
            change_text(scalar, |text| match typed_1_1(&text) {
                Some(typed) => canonical(text, &typed),
                None => Data::String(text),
            });
        }
    });
}

fn canonical<'s>(text: Cow<'s, str>, typed: &Data<'_>) -> Data<'s> {
    match typed {
        Data::Float(float) if float.is_finite() => Data::Plain(float.to_string().into()),
        _ => Data::Plain(reprinted_1_1(&text).map_or(text, Cow::Owned)),
    }
}
