//! What Helm does to a template's output before it is read as YAML.

use touchpaper_core::{Fingerprint, Span};

use crate::{
    evaluate::NO_VALUE,
    text::{Origin, Text},
};

/// The white space of Go's regular expressions.
const SPACES: [char; 5] = [' ', '\t', '\n', '\r', '\x0c'];

/// Helm splits at each `---` that starts a line, drops the white space around it, and ends each
/// document with a line break. All of that can change the last line of a block scalar.
pub(crate) fn tidy(output: &Text, end: Span) -> Text {
    let output = output.without(NO_VALUE);
    let string = output.as_str();
    let mut text = Text::made("\n", end.with_range(0..0));
    text.append_slice(&output, string.len() - string.trim_start().len()..string.len());
    let mut text = text.map_known(Fingerprint::of(()), &separate);
    text.push("\n", Origin::Made(end));
    text
}

fn separate(known: &Text) -> Text {
    let (string, mut text, mut done) = (known.as_str(), Text::default(), 0);
    while let Some(length) = string[done..].find("\n---") {
        let (dashes, after) = (done + length + 1, done + length + 4);
        text.append_slice(known, done..done + string[done..dashes].trim_end_matches(SPACES).len());
        text.append_slice(known, dashes - 1..after);
        text.append_in_place_of("\n", known, dashes);
        done = string.len() - string[after..].trim_start_matches(SPACES).len();
    }
    text.append_slice(known, done..string.len());
    text
}
