//! Says how to correct a statement that is not TOML.

use touchpaper_core::Shown;

use super::{Complaint, statement::Statement};

const TOML_1_1: &str = "is TOML 1.1, and a node reads TOML 1.0";

pub(super) fn message(complaint: &Complaint) -> String {
    let reason = complaint.words.trim().replace('\n', ": ");
    if reason.is_empty() {
        "this is not valid TOML".into()
    } else {
        format!("this is not valid TOML: {reason}")
    }
}

/// Whether `text` is fit to be named as a key.
pub(super) fn is_key(text: &str) -> bool {
    let plausible =
        |character: char| character.is_alphanumeric() || "-_./\"'*:".contains(character);
    !text.is_empty() && text.len() <= 255 && text.chars().all(plausible)
}

/// For an error that only shows in the whole text.
pub(super) fn whole_help(text: &str, at: usize, complaint: &Complaint) -> &'static str {
    match text.as_bytes().get(at) {
        Some(b'\r') => "end lines with LF or CRLF",
        _ if complaint.is_redefinition => {
            "an earlier dotted key or inline table has defined this table already: keep its keys in one place"
        }
        _ => "remove the stray character",
    }
}

/// `at` is the byte of the statement at which the parser gave up.
pub(super) fn help(
    statement: &Statement<'_>,
    key: Option<&str>,
    at: usize,
    secret: bool,
) -> String {
    let text = statement.text;
    let value = statement.equals.map_or("", |equals| text[equals + 1..].trim());
    let before = text.get(..at).unwrap_or_default();
    let escape = before
        .rfind('\\')
        .filter(|slash| at - slash <= 3)
        .and_then(|slash| text[slash + 1..].chars().next());
    if let Some(help) = crate::paste_help(text) {
        return help.to_owned();
    }
    let fixed = match (key, escape) {
        _ if text.contains("${") || text.contains("%{") || text.contains("{{") => {
            "if this is a placeholder, fill it in first"
        }
        _ if text.contains('\r') && !text.contains('\n') => "end lines with LF or CRLF",
        _ if statement.is_header() => {
            "a header is `[dotted.name]` alone on its line; quote a part that holds a dot or slash"
        }
        (None, _) if text.contains(": ") || text.ends_with(':') => {
            "TOML assigns with `key = value`; this looks like YAML"
        }
        (None, _) => "each line must be `key = value` or a `[header]`",
        (Some(key), _) if at <= key.len() => return format!("quote the key: `\"{key}\"`"),
        (_, Some(escape @ ('e' | 'x'))) => {
            return format!("the escape `\\{escape}` {TOML_1_1}: write `\\u00XX`");
        }
        (_, Some(_)) => "double the backslash, or put the string in single quotes",
        _ if value.is_empty() || value.starts_with('#') => "give it a value, or remove the line",
        _ if value.starts_with('{')
            && (value.contains('\n') || value.replace(' ', "").contains(",}")) =>
        {
            return format!(
                "a line break or trailing comma in an inline table {TOML_1_1}: use a `[header]`"
            );
        }
        _ if value.starts_with(['"', '\'']) => {
            "close the string on its line, and put nothing after it"
        }
        _ if value.starts_with(['[', '{']) => {
            "quote each string, put commas between the items, and close the bracket"
        }
        _ if ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word)) => {
            "write booleans in lower case"
        }
        (Some(key), _) if !secret && !value.contains(['=', '@']) => {
            return format!("quote the value, if it is text: `{key} = {}`", Shown(value));
        }
        _ => "quote the value",
    };
    fixed.to_owned()
}
