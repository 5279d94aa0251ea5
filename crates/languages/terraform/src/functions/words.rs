//! The functions on short strings that are known, such as names and versions.

use touchpaper_core::Span;

use crate::value::{Shape, Term, parts};

/// Longer text would lose the places of its faults. Outside ASCII, Terraform counts and maps
/// letters in its own way.
pub(super) fn is_word(text: &str) -> bool {
    text.is_ascii() && text.len() <= 1024 && !text.contains(['\n', '\r'])
}

pub(super) fn text<'s>(text: &str, span: Span) -> Shape<'s> {
    Shape::Text(vec![parts::supplied(text, span)])
}

pub(super) fn apply<'s>(name: &str, arguments: &[&str], span: Span) -> Option<Shape<'s>> {
    match (name, arguments) {
        ("startswith", [whole, part]) => return Some(Shape::Boolean(whole.starts_with(part))),
        ("endswith", [whole, part]) => return Some(Shape::Boolean(whole.ends_with(part))),
        ("strcontains", [whole, part]) => return Some(Shape::Boolean(whole.contains(part))),
        _ if !arguments.iter().all(|argument| is_word(argument)) => return None,
        _ => {}
    }
    let word = match (name, arguments) {
        ("split", [mark, whole]) if !mark.is_empty() => {
            return Some(Shape::List(whole.split(mark).map(|own| Term::word(own, span)).collect()));
        }
        ("length", [word]) => return Some(Shape::Number(word.len().to_string())),
        ("lower", [word]) => word.to_lowercase(),
        ("upper", [word]) => word.to_uppercase(),
        ("title", [words]) => title(words),
        ("strrev", [word]) => word.chars().rev().collect(),
        ("trim", [word, unwanted]) => word.trim_matches(|own| unwanted.contains(own)).to_owned(),
        ("trimprefix", [word, end]) => word.strip_prefix(end).unwrap_or(word).to_owned(),
        ("trimsuffix", [word, end]) => word.strip_suffix(end).unwrap_or(word).to_owned(),
        ("substr", [word, start, length]) => {
            substring(word, start.parse().ok()?, length.parse().ok()?)?
        }
        ("basename", [path]) => path.rsplit('/').find(|step| !step.is_empty())?.to_owned(),
        _ => return None,
    };
    Some(text(&word, span))
}

fn title(words: &str) -> String {
    let mut is_start = true;
    let capitalise = |letter: char| {
        let was_start =
            std::mem::replace(&mut is_start, !letter.is_ascii_alphanumeric() && letter != '_');
        if was_start { letter.to_ascii_uppercase() } else { letter }
    };
    words.chars().map(capitalise).collect()
}

/// A negative `start` counts from the end, and a negative `length` takes all the rest.
fn substring(word: &str, start: isize, length: isize) -> Option<String> {
    let start =
        if start < 0 { word.len().checked_add_signed(start)? } else { start.unsigned_abs() };
    let rest = word.get(start..).unwrap_or_default();
    Some(
        usize::try_from(length)
            .ok()
            .and_then(|length| rest.get(..length))
            .unwrap_or(rest)
            .to_owned(),
    )
}
