//! Walks forwards through a file, cutting out the lines that findings show.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use super::{
    Concealed,
    position::{Cursor, Position},
    secrets,
};
use crate::{Source, Span, limits, without_byte_order_mark};

/// How many bytes of a long line are shown on either side of a fault's start.
const CONTEXT: usize = 80;
pub(super) const ALLOW: &str = "touchpaper: allow(";

/// A line of a file, fit to show: shortened, and cut off where a secret may start.
#[derive(Clone, Debug)]
pub struct Excerpt {
    text: Concealed,
    marked: Range<usize>,
}

impl Excerpt {
    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the text that are at fault.
    pub fn marked(&self) -> Range<usize> {
        self.marked.clone()
    }
}

/// The codes that comments allow on one line.
pub(super) type Allowed<'s> = Arc<BTreeSet<&'s str>>;

/// The line that was reached last. All work on a line is done once, however many faults it has.
pub(super) struct Line<'s, 'c> {
    source: Source<'s>,
    concealed: &'c [Span],
    /// Whether the file is one of variables or values, whose neighbours may be anything.
    is_values_file: bool,
    cursor: Cursor<'s>,
    bytes: Range<usize>,
    /// Nothing from this byte on may be shown.
    hidden: usize,
    /// Whether only the value at fault may be shown.
    values_only: bool,
    allowed: Allowed<'s>,
}

impl<'s, 'c> Line<'s, 'c> {
    pub(super) fn first(source: Source<'s>, concealed: &'c [Span], is_values_file: bool) -> Self {
        let mut line = Self {
            source,
            concealed,
            is_values_file,
            cursor: Cursor::new(source),
            bytes: 0..0,
            hidden: 0,
            values_only: false,
            allowed: Allowed::default(),
        };
        line.enter(line.cursor.line_start);
        line
    }

    pub(super) fn allowed(&self) -> Allowed<'s> {
        self.allowed.clone()
    }

    fn enter(&mut self, start: usize) {
        let text = self.source.text();
        let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let line = &text[start..end];
        let here = self.source.span(start..end);
        let next = self
            .concealed
            .partition_point(|span| (span.source, span.end) <= (here.source, here.start));
        let marked = self.concealed.get(next).filter(|span| span.source == here.source);
        let marked = marked.map_or(usize::MAX, |span| span.range().start.max(start));
        self.hidden = marked.min(secrets::start_in(line).map_or(usize::MAX, |at| start + at));
        self.values_only = self.is_values_file || is_json_object(line);
        self.allowed = allowed_at(text, start);
        self.bytes = start..end;
    }

    /// Moves to `fault`, which must not start before the previous one.
    pub(super) fn advance_to(&mut self, fault: Range<usize>) -> (Position, Excerpt) {
        let position = self.cursor.advance(fault.start);
        if self.cursor.line_start != self.bytes.start {
            self.enter(self.cursor.line_start);
        }
        (position, self.excerpt(self.cursor.at..fault.end.max(self.cursor.at)))
    }

    fn excerpt(&self, fault: Range<usize>) -> Excerpt {
        let text = self.source.text();
        let line_end = self.bytes.end - usize::from(text[self.bytes.clone()].ends_with('\r'));
        let before = if self.values_only { 0 } else { CONTEXT };
        let start =
            text.floor_char_boundary(fault.start.saturating_sub(before).max(self.bytes.start));
        let mut end = text.floor_char_boundary(line_end.min(fault.start + CONTEXT)).max(start);
        if self.values_only {
            let at_fault = &text[start..text.floor_char_boundary(fault.end.clamp(start, end))];
            end = start + first_value(at_fault).len();
        }
        let visible = text.floor_char_boundary(self.hidden.clamp(start, end));

        let mut shown = String::from(if start > self.bytes.start { "…" } else { "" });
        let shift = shown.len();
        shown.push_str(&text[start..visible]);
        let masked = shown.len();
        shown.push_str(if visible < end {
            "***"
        } else if end < line_end && shown != "…" {
            "…"
        } else {
            ""
        });
        let place = |at: usize| shift + text.floor_char_boundary(at.clamp(start, visible)) - start;
        let marked_end = if fault.end > visible { shown.len() } else { place(fault.end) };
        let shown = Concealed::new(&shown, &[], limits::TEXT_BYTES);
        let marked = [place(fault.start).min(masked), marked_end];
        let [start, end] = marked.map(|at| shown.floor_char_boundary(at));
        Excerpt { marked: start..end, text: shown }
    }
}

/// Whether `line` starts as JSON that is written on one line, where any values may be neighbours.
fn is_json_object(line: &str) -> bool {
    let inside = without_byte_order_mark(line).trim_start_matches([' ', '\t', '[']);
    inside.strip_prefix('{').is_some_and(|fields| fields.trim_start().starts_with('"'))
}

/// The start of `text` that is no more than one value. Of a table or list, that is its bracket.
fn first_value(text: &str) -> &str {
    if text.starts_with(['{', '[']) {
        return &text[..1];
    }
    let Some(quote) = text.chars().next().filter(|first| ['"', '\''].contains(first)) else {
        return text.split([',', ':', '=', '#']).next().unwrap_or_default();
    };
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return &text[..=at];
        } else if character == '\\' && quote == '"' {
            characters.next();
        }
    }
    text
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

/// The codes that comments allow on the line of `text` that begins at `start`.
pub(super) fn allowed_at(text: &str, start: usize) -> Allowed<'_> {
    let above = text[..start].lines().rev().take_while(|line| is_comment(line)).take(8);
    Arc::new(above.chain(text[start..].lines().next()).flat_map(allowed_codes).collect())
}

fn allowed_codes(line: &str) -> impl Iterator<Item = &str> {
    // A comment among the escaped lines of a string covers one of those, not this whole line.
    let in_escaped_lines = |before: &str| {
        let unescaped = before.replace("\\\\", "").replace("\\\"", "");
        line.contains("\\n") && unescaped.matches('"').count() % 2 == 1
    };
    let in_comment = |(before, _): &(&str, &str)| {
        before.trim_end().ends_with(['#', '/']) && !in_escaped_lines(before)
    };
    let codes =
        line.split_once(ALLOW).filter(in_comment).and_then(|(_, rest)| rest.split_once(')'));
    codes.into_iter().flat_map(|(codes, _)| codes.split(',')).map(str::trim)
}

#[cfg(test)]
mod tests {
    use crate::{Fault, Sources, rules};

    /// The excerpt for a fault at the first `part` of `text`.
    fn excerpt(text: &str, part: &str, is_values_file: bool) -> String {
        let sources = Sources::default();
        let file = sources.add("file", text);
        if is_values_file {
            sources.quote_values_only(file);
        }
        let start = text.find(part).unwrap();
        let fault = Fault::new(&rules::INVALID_VALUE, file.span(start..start + part.len()), "bad");
        sources.locate(vec![fault])[0].location().unwrap().excerpt().text().to_owned()
    }

    #[test]
    fn a_values_file_shows_only_the_value_at_fault() {
        let text = "a = 1\nall = { db = \"HUNTER2\", p = \"b,\\\"d\", key = \"HUNTER2\" }\n";
        assert_eq!(excerpt(text, "\"b,\\\"d\"", true), "…\"b,\\\"d\"…");
        assert_eq!(excerpt(text, &text[12..], true), "…{…");
        assert_eq!(excerpt(text, &text[6..], true), "all …");
        assert!(excerpt(text, "\"b,", false).starts_with("all = { db"));
    }

    #[test]
    fn json_on_one_line_shows_only_the_value_at_fault() {
        let text = r#"[{"db": "HUNTER2", "p": "bad", "key": "HUNTER2"}]"#;
        assert_eq!(excerpt(text, r#""bad""#, false), r#"…"bad"…"#);
        assert_eq!(excerpt(text, r#""bad", "key": "HUNTER2""#, false), r#"…"bad"…"#);
    }
}
