//! Picks names and paths out of HCL without parsing it. Every file of a project goes through this.

use touchpaper_core::without_byte_order_mark;
use touchpaper_fleet::signs::around;
use touchpaper_format::recognise::may_hold_user_data;

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|letter| !is_in_name(letter)).unwrap_or(text.len())]
}

/// The labels of its `variable` blocks.
pub(super) fn declared_variables(text: &str) -> impl Iterator<Item = &str> {
    around(without_byte_order_mark(text), "variable").filter_map(|(before, after)| {
        let before = before.trim_end_matches([' ', '\t']);
        let label = after.trim_start_matches([' ', '\t']).trim_start_matches('"');
        let name = leading_name(label);
        let is_block = (before.is_empty() || before.ends_with('\n'))
            && label.len() < after.len()
            && label[name.len()..].trim_start_matches(['"', ' ', '\t']).starts_with('{');
        is_block.then_some(name)
    })
}

/// The values of its `source` arguments that are plain strings, even if they lack their quotes.
pub(super) fn sources(text: &str) -> impl Iterator<Item = &str> {
    around(text, "source").filter_map(|(_, after)| {
        let value = after.trim_start().strip_prefix('=')?.trim_start();
        value.trim_start_matches('"').split(['"', '\r', '\n']).next()
    })
}

/// The strings that may name a file or a folder, without any `${path.module}/` at their start.
pub(super) fn paths(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'"', text.as_bytes()).filter_map(move |end| {
        let (before, piece) = (&text[..start], &text[start..end]);
        start = end + 1;
        let opening = before.strip_suffix('"')?.trim_ascii_end();
        let from_module = piece.strip_prefix("${path.").and_then(|rest| rest.split_once("}/"));
        let path = from_module.map_or(piece, |(_, path)| path);
        let is_path = from_module.is_some()
            || opening.ends_with("file(")
            || opening.ends_with("filebase64(")
            || path.bytes().all(|byte| !byte.is_ascii_whitespace())
                && (path.starts_with("./")
                    || path.starts_with("../")
                    || path.contains('.') && may_hold_user_data(path));
        is_path.then_some(path)
    })
}

/// The variables that a variable file sets, in HCL or in JSON.
pub(super) fn assigned_variables(text: &str, is_json: bool) -> Vec<&str> {
    let (mut rest, mut depth, mut names) = (without_byte_order_mark(text), 0_usize, Vec::new());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => string_length(rest),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            '<' if rest.starts_with("<<") => heredoc_length(rest),
            _ if is_in_name(first) => leading_name(rest).len(),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let is_key = || {
            after.trim_start_matches([' ', '\t', '\r', '\n']).starts_with(if is_json {
                ':'
            } else {
                '='
            })
        };
        match first {
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth = depth.saturating_sub(1),
            '"' if is_json && depth == 1 && is_key() => names.push(token.trim_matches('"')),
            _ if !is_json && depth == 0 && is_in_name(first) && is_key() => names.push(token),
            _ => {}
        }
        rest = after;
    }
    names
}

/// Of the quoted string at the start of `text`.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && byte == b'\\';
        byte == b'\n' || byte == b'"' && !was_escaped
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

/// Of the heredoc at the start of `text`.
fn heredoc_length(text: &str) -> usize {
    let marker = leading_name(text.trim_start_matches(['<', '-']));
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if line.trim() == marker {
            break;
        }
    }
    length
}
