//! Knows AWS's own documents, and user data that is written as base64.

use touchpaper_core::{Registry, decode_base64};

use touchpaper_fleet::signs::{contains, first_statement, holds_settings};

/// How gzip starts, in base64.
const ENCODED_GZIP: &str = "H4sI";
/// Anything shorter cannot hold a setting.
const SHORTEST_LITERAL: usize = 16;
/// How far after its key a literal may start.
const FURTHEST_LITERAL: usize = 160;

/// Whether text with no telling name is a CloudFormation template, or what the AWS CLI prints.
pub(super) fn is_aws_document(text: &str) -> bool {
    let first = first_statement(text);
    let starts_as_mapping =
        first.starts_with(['{', '-']) || first.contains(':') && !first.contains(['=', '[']);
    let starts_as_list =
        first == "[" || first.strip_prefix('[').is_some_and(|rest| rest.starts_with('{'));
    let has_key = |key: &str| {
        let (in_json, in_yaml) = (format!("\"{key}\""), format!("{key}:"));
        contains(text, &in_json) || text.lines().any(|line| line.trim_start().starts_with(&in_yaml))
    };
    (starts_as_mapping || starts_as_list)
        && (has_key("Resources") && contains(text, "AWS::")
            || ["UserData", "userData", "LaunchTemplateData"].into_iter().any(has_key))
}

/// Whether a key such as `UserData` is followed by base64 that holds settings, or is compressed.
pub fn has_encoded_settings(registry: &Registry, text: &str) -> bool {
    let keys = ["serData", "ser_data", "ser-data", "serdata"];
    keys.into_iter().any(|key| {
        let mut done = 0;
        memchr::memmem::find_iter(text.as_bytes(), key).any(|at| {
            let Some(start) = next_literal(text, at).filter(|_| at >= done) else { return false };
            let is_inside = |letter: char| is_base64(letter) || letter.is_ascii_whitespace();
            done = text.len() - text[start..].trim_start_matches(is_inside).len();
            // It may be wrapped, so its end is not certain. Whole groups of four always decode.
            let mut literal: String = text[start..done].split_ascii_whitespace().collect();
            literal.truncate(literal.len() / 4 * 4);
            let plain = decode_base64(&literal).unwrap_or_default();
            literal.starts_with(ENCODED_GZIP)
                || holds_settings(registry, &String::from_utf8_lossy(&plain))
        })
    })
}

fn is_base64(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '/')
}

/// Where the first long word soon after the key at `key` starts.
fn next_literal(text: &str, key: usize) -> Option<usize> {
    let near = &text[key..text.floor_char_boundary(key + FURTHEST_LITERAL)];
    let value = &near[near.find(':')?..];
    let word = value.split(|letter| !is_base64(letter)).find(|word| word.len() >= SHORTEST_LITERAL);
    Some(key + near.find(word?)?)
}
