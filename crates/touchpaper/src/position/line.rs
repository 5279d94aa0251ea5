//! Reads one line of keys and values up to a place.

/// What stands at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A part of a TOML header.
    Table,
    /// A key.
    Key,
    /// A value, or an item of one.
    Value,
}

/// What the text before a place says of it.
pub(super) struct Path {
    pub(super) keys: Vec<String>,
    /// How many bytes of its word lie before the place.
    pub(super) word_length: usize,
    pub(super) role: Role,
}

/// The pieces of `text` between the `marks` that stand outside quotes, each with the mark after it.
pub(super) fn split_unquoted<'t>(text: &'t str, marks: &[char]) -> Vec<(&'t str, Option<char>)> {
    let (mut pieces, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, letter) in text.char_indices() {
        match quote {
            Some(open) => quote = (letter != open).then_some(open),
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            None if marks.contains(&letter) => {
                pieces.push((&text[start..at], Some(letter)));
                start = at + letter.len_utf8();
            }
            None => {}
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

/// A key without its quotes and the space around it.
pub(crate) fn unquoted(key: &str) -> &str {
    key.trim().trim_matches(['"', '\''])
}

/// The keys of a dotted key, in which a quoted one may hold dots.
pub(crate) fn dotted_keys(dotted: &str) -> Vec<String> {
    split_unquoted(dotted, &['.']).into_iter().map(|(key, _)| unquoted(key).to_owned()).collect()
}

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Follows `typed` into its inline tables and lists, starting in the table at `keys`. `assign` is the
/// mark between a key and its value, and `nest` the one between the parts of a key, if there is one.
pub(super) fn follow(
    mut keys: Vec<String>,
    typed: &str,
    assign: char,
    nest: Option<char>,
) -> Option<Path> {
    // For each open brace or bracket: the length of the path to it, and what it holds.
    let mut open = vec![(keys.len(), Role::Key)];
    let mut role = Role::Key;
    let marks: Vec<char> = [assign, '{', '}', '[', ']', ',', '#'].into_iter().chain(nest).collect();
    let mut word_length = 0;
    for (piece, mark) in split_unquoted(typed, &marks) {
        match mark {
            None => {
                word_length += if word_length == 0 { piece.trim_start().len() } else { piece.len() }
            }
            Some('#') => return None,
            Some(mark) if mark == assign || Some(mark) == nest => match role {
                Role::Value => word_length += piece.trim_start().len() + 1,
                _ => {
                    keys.push(unquoted(piece).to_owned());
                    role = if mark == assign { Role::Value } else { Role::Key };
                }
            },
            Some(mark) => {
                match mark {
                    '{' => open.push((keys.len(), Role::Key)),
                    '[' => open.push((keys.len(), Role::Value)),
                    '}' | ']' => drop(open.pop()),
                    _ => {}
                }
                let (length, holds) = *open.last()?;
                keys.truncate(length);
                (role, word_length) = (holds, 0);
            }
        }
    }
    Some(Path {
        keys,
        word_length: typed.len() - typed.floor_char_boundary(typed.len() - word_length),
        role,
    })
}
