//! Which setting is being typed at a place. The text may be half written, so this reads lines and
//! parses nothing.

mod line;
mod toml;
mod yaml;

use std::ops::Range;

use line::Path;
pub(crate) use line::{Role, dotted_keys, unquoted};

/// A key or a value of the settings, whole or begun.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    /// The keys below `settings` that lead to it. For a value, its own key is the last.
    pub(crate) keys: Vec<String>,
    /// The bytes of the key or value, with any quotes. It is empty where nothing has been typed.
    pub(crate) word: Range<usize>,
    /// What it is.
    pub(crate) role: Role,
    /// Whether it is written as YAML rather than TOML.
    pub(crate) is_yaml: bool,
    /// If not, it is a NodeSpec's own, and `keys` lead to it from the top of the spec.
    pub(crate) is_setting: bool,
}

impl Position {
    /// What is at byte `offset` of `text`, if that lies among Bottlerocket's settings or in a NodeSpec.
    pub(crate) fn at(text: &str, offset: usize) -> Option<Self> {
        let offset = text.floor_char_boundary(offset);
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length);
        let (above, typed) = (&text[..start], text[start..offset].trim_start_matches('\u{feff}'));
        let in_toml = toml::path(above, typed).map(|path| (path, true));
        let is_yaml = in_toml.is_none();
        let (Path { keys, word_length, role }, is_setting) =
            in_toml.or_else(|| yaml::path(text, above, typed))?;
        let word_start = offset - word_length;
        Some(Self {
            keys,
            word: word_start..word_end(&text[..end], word_start, offset),
            role,
            is_yaml,
            is_setting,
        })
    }
}

/// The end of the word that starts at `start` and reaches at least to `offset`.
fn word_end(line: &str, start: usize, offset: usize) -> usize {
    match line[start..].chars().next() {
        Some(quote @ ('"' | '\'')) => {
            line[start + 1..].find(quote).map_or(offset, |length| offset.max(start + length + 2))
        }
        _ => {
            let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
            line.len() - line[offset..].trim_start_matches(is_in_word).len()
        }
    }
}
