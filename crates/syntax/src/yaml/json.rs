//! JSON, which is what a cluster hands out. The YAML parser is slow at it, and refuses some of it:
//! long keys, and a few characters in strings.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use touchpaper_core::{Fault, Source, Sources};

use super::builder::{Builder, Token};

/// Whether `text` is a JSON object or list.
pub fn is_json(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    text.trim_ascii_start().starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// serde_json has judged the text but gives no places, so this only has to find each token's end.
pub(super) fn read<'s>(
    sources: &Sources,
    source: Source<'s>,
    builder: &mut Builder<'_, 's>,
) -> Result<(), Box<Fault>> {
    let (text, mut at) = (source.text(), 0);
    let bytes = text.as_bytes();
    while let Some(byte) = bytes.get(at) {
        let (token, end) = match byte {
            b'{' => (Token::Mapping, at + 1),
            b'[' => (Token::List, at + 1),
            b'}' | b']' => (Token::End, at + 1),
            b'"' => {
                let (string, end) = string(text, at).ok_or_else(|| {
                    let message =
                        "this JSON string holds half of a surrogate pair, which is no character";
                    crate::unreadable(sources, source, at, message.into())
                        .help("remove it, or add its other half")
                })?;
                (Token::Scalar(string, false), end)
            }
            b'-' | b'0'..=b'9' | b'a'..=b'z' => {
                let end = at
                    + bytes[at..]
                        .iter()
                        .take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
                        .count();
                (Token::Scalar(text[at..end].into(), true), end)
            }
            _ => {
                at += 1;
                continue;
            }
        };
        builder.feed(token, source.span(at..end), 0)?;
        at = end;
    }
    Ok(())
}

/// The string that opens at `start`, and the byte after it.
fn string(text: &str, start: usize) -> Option<(Cow<'_, str>, usize)> {
    let (bytes, mut end, mut has_escapes) = (text.as_bytes(), start + 1, false);
    while *bytes.get(end)? != b'"' {
        let is_escape = bytes[end] == b'\\';
        (end, has_escapes) = (end + 1 + usize::from(is_escape), has_escapes | is_escape);
    }
    let string = if has_escapes {
        Cow::Owned(serde_json::from_str(&text[start..=end]).ok()?)
    } else {
        text[start + 1..end].into()
    };
    Some((string, end + 1))
}
