//! The few characters that a JSON string may hold as they are, and a YAML one may not.

use serde::de::IgnoredAny;
use touchpaper_core::{Piece, Source, Sources, limits};

/// `source` with each of them escaped, if it is JSON and has any.
pub(super) fn respell<'s>(sources: &'s Sources, source: Source<'_>) -> Option<Source<'s>> {
    let is_unprintable =
        |character| matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    let json = source.text();
    if json.len() > limits::YAML_BYTES
        || !(1..=limits::VALUES).contains(&json.matches(is_unprintable).count())
    {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(json.trim_start_matches('\u{feff}')).ok()?;
    let (mut text, mut pieces, mut done) = (String::new(), Vec::new(), 0);
    for (at, character) in json.match_indices(is_unprintable).chain([(json.len(), "")]) {
        pieces.push(Piece::new(
            text.len(),
            source.span(done..at),
            Some(|text| Some(text.to_owned())),
        ));
        text.push_str(&json[done..at]);
        done = at + character.len();
        pieces.push(Piece::new(text.len(), source.span(at..done), None));
        text.extend(character.chars().map(|character| format!("\\u{:04x}", u32::from(character))));
    }
    Some(sources.embed(text, pieces, source.is_template()))
}
