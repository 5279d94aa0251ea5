//! `${x}`, `$X`, `$(X)`, `<% … %>` and `<name>`, which envsubst, Flux, make, ERB, sed or a person fills in.

use std::{borrow::Cow, ops::Range};

use super::Part;

/// The longest `${…}` or `<…>` that is looked for, which keeps the search linear.
const LONGEST: usize = 256;

/// Each `${x}` and `$X` of `text`, and each `<name>` that is a whole value or a whole part of an address,
/// in order. In a text with a
/// quoted `%s`, the verbs of printf count too.
pub fn blanks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    let is_for_printf =
        std::cell::LazyCell::new(move || text.contains("\"%s\"") || text.contains("'%s'"));
    memchr::memchr3_iter(b'$', b'<', b'%', text.as_bytes()).filter_map(move |start| {
        if start < done {
            return None;
        }
        let (before, rest) =
            (&text[..start], &text[start..text.floor_char_boundary(start + LONGEST)]);
        let length = match rest.strip_prefix('$') {
            Some(_) if before.ends_with('$') => return None,
            Some(name) => {
                1 + braced(name).or_else(|| bare(name)).or_else(|| in_parentheses(name))?
            }
            None if rest.starts_with("<%") => rest[2..].find("%>")? + 4,
            None if rest.starts_with('%') => {
                (rest[1..].starts_with(['s', 'd', 'v', '%']) && *is_for_printf).then_some(2)?
            }
            None => in_angle_brackets(before, rest)?,
        };
        done = start + length;
        Some(start..done)
    })
}

fn starts_a_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn braced(rest: &str) -> Option<usize> {
    let inside =
        rest.strip_prefix('{').filter(|inside| starts_a_name(inside.trim_start_matches(' ')))?;
    let mut depth = 1;
    let end = inside.bytes().take_while(|byte| *byte != b'\n').position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(end + 2)
}

/// As make and kustomize write it.
fn in_parentheses(rest: &str) -> Option<usize> {
    let (name, _) = rest.strip_prefix('(')?.split_once(')')?;
    let is_name = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    (starts_a_name(name) && is_name).then_some(name.len() + 2)
}

fn bare(rest: &str) -> Option<usize> {
    let length =
        rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    // Kustomize and JSON schemas have keys of their own that start so.
    let is_keyword = ["patch", "ref", "schema"].contains(&&rest[..length]);
    (starts_a_name(rest) && !is_keyword).then_some(length)
}

fn in_angle_brackets(before: &str, rest: &str) -> Option<usize> {
    // Go's templates print this for a value that is missing, and nothing fills it in afterwards.
    if rest.starts_with("<no value>") {
        return None;
    }
    let name = rest.trim_start_matches('<');
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || " _-.:/".contains(letter);
    let after = name.trim_start_matches(is_in_name).strip_prefix('>')?.trim_start_matches('>');
    let stands_apart = match before.chars().next_back()? {
        // Such as `"https://<endpoint>"`, `"<account>.dkr.ecr…"` or `[settings.pki.<name>]`.
        '"' | '\'' | '/' | '.' | '@' | '-' => {
            after.trim_start_matches('\\').starts_with(['"', '\'', '/', '.', ':', '@', '-', ']'])
        }
        _ => {
            let next = after.trim_start_matches(' ');
            (before.ends_with("- ") || before.trim_end_matches(' ').ends_with([':', '=', '[', ',']))
                && (next.is_empty() || next.starts_with(['\r', '\n', '#', ',', ']', '}']))
        }
    };
    (stands_apart && starts_a_name(name.trim_start_matches(' ')))
        .then_some(rest.len() - after.len())
}

/// `parts`, with a hole in place of each of the [`blanks`] in their text.
pub fn split_at_blanks(parts: Vec<Part<'_>>) -> Vec<Part<'_>> {
    let mut split = Vec::with_capacity(parts.len());
    for part in parts {
        match part {
            // Only text that stands as it was written has a place for each of its bytes.
            Part::Text(Cow::Borrowed(text), span, escape) if span.range().len() == text.len() => {
                let base = span.range().start;
                let at =
                    |range: &Range<usize>| span.with_range(base + range.start..base + range.end);
                let known = |range: Range<usize>| {
                    Part::Text(text[range.clone()].into(), at(&range), escape)
                };
                let mut done = 0;
                for blank in blanks(text) {
                    split.extend([known(done..blank.start), Part::Hole(at(&blank))]);
                    done = blank.end;
                }
                split.push(known(done..text.len()));
            }
            Part::If(condition, then, otherwise) => {
                split.push(Part::If(condition, split_at_blanks(then), split_at_blanks(otherwise)));
            }
            Part::Repeat(body) => split.push(Part::Repeat(split_at_blanks(body))),
            other => split.push(other),
        }
    }
    split
}
