//! Puts users' text into messages, and guesses at their typos.

use std::{borrow::Cow, fmt};

use super::without_userinfo;
use crate::HOLE;

/// Displays users' text in a message: quoted, shortened, and without the password of a URL.
#[derive(Clone, Copy, Debug)]
pub struct Shown<'t>(pub &'t str);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = without_userinfo(self.0);
        let end = text.floor_char_boundary(100);
        let more = if end < text.len() { "…" } else { "" };
        write!(f, "\"{}{more}\"", one_line(&text[..end]))
    }
}

/// `text` with every character escaped that could break a line or steer a terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| {
        character.is_control()
            || matches!(character, HOLE | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut line = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            HOLE => line.push_str("${…}"),
            _ if is_unsafe(character) => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    line.into()
}

/// The candidate that `word` is a near miss of. Case and separators do not count.
pub fn closest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let fold = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let word = fold(word);
    let allowed = match word.len() {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    let distances = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let comparable = folded.len().abs_diff(word.len()) <= allowed;
        comparable.then(|| (strsim::osa_distance(&word, &folded), candidate))
    });
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, candidate)| candidate)
}

/// "did you mean `x`?", if `word` is a near miss of a candidate.
pub fn did_you_mean<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<String> {
    closest(word, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}
