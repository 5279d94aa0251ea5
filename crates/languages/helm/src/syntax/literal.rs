//! Go's constants.

use super::{
    lex::Token,
    tree::{SyntaxError, Term},
};
use crate::text::{Copied, Origin, Text};

pub(super) fn number(token: Token<'_>) -> Result<Term, SyntaxError> {
    let text = token.text.replace('_', "");
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', _, ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    let sign = if text.starts_with('-') { "-" } else { "" };
    if let Ok(integer) = i64::from_str_radix(&format!("{sign}{digits}"), radix) {
        return Ok(Term::Int(integer));
    }
    match text.parse::<f64>() {
        Ok(float) if float.is_finite() && text.contains(['.', 'e', 'E']) => Ok(Term::Float(float)),
        _ if text.ends_with('i') || radix == 16 => Ok(Term::Exotic(text)),
        _ => Err(SyntaxError::new(token.span, "this is not a number")),
    }
}

pub(super) fn quoted(token: Token<'_>) -> Result<Term, SyntaxError> {
    let inside = &token.text[1..token.text.len() - 1];
    let string = if token.text.starts_with('`') {
        inside.replace('\r', "")
    } else {
        match unescaped(inside) {
            Ok(Some(string)) => string,
            Ok(None) => return Ok(Term::Exotic(token.text.to_owned())),
            Err(reason) => return Err(SyntaxError::new(token.span, reason)),
        }
    };
    if token.text.starts_with('\'') {
        return match string.chars().collect::<Vec<_>>()[..] {
            [only] => Ok(Term::Int(u32::from(only).into())),
            _ => Err(SyntaxError::new(
                token.span,
                "single quotes hold one character; use double quotes",
            )),
        };
    }
    let range = token.span.range();
    let from = token.span.with_range(range.start + 1..range.end - 1);
    let origin = if string == inside {
        Origin::Copied(Copied { from, value: None, is_editable: false })
    } else {
        Origin::Made(token.span)
    };
    Ok(Term::String(Text::new(&string, origin)))
}

/// `None` if it spells bytes beyond ASCII one by one.
fn unescaped(inside: &str) -> Result<Option<String>, &'static str> {
    const UNKNOWN_ESCAPE: &str = "this string has an escape that Go does not know";
    let (mut string, mut rest) = (String::new(), inside);
    while let Some((before, after)) = rest.split_once('\\') {
        string.push_str(before);
        let first = after.chars().next().ok_or(UNKNOWN_ESCAPE)?;
        let (digits, radix) = match first {
            'x' => (1..3, 16),
            'u' => (1..5, 16),
            'U' => (1..9, 16),
            '0'..='7' => (0..3, 8),
            _ => {
                let index = "abfnrtv\\'\"".find(first).ok_or(UNKNOWN_ESCAPE)?;
                string.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index].into());
                rest = &after[1..];
                continue;
            }
        };
        let code = after.get(digits.clone()).and_then(|code| u32::from_str_radix(code, radix).ok());
        let letter = code.and_then(char::from_u32).ok_or(UNKNOWN_ESCAPE)?;
        if !letter.is_ascii() && !matches!(first, 'u' | 'U') {
            return Ok(None);
        }
        string.push(letter);
        rest = &after[digits.end..];
    }
    Ok(Some(string + rest))
}
