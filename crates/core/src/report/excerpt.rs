//! Walks forwards through a file, cutting out the lines that findings show.

use std::{ops::Range, sync::Arc};

use super::secrets;
use crate::{Excerpt, Source, Span};

/// How many bytes of a long line are shown on either side of a fault's start.
const CONTEXT: usize = 80;
const ALLOW: &str = "touchpaper: allow(";

/// The line that was reached last. All work on a line is done once, however many faults it has.
pub(super) struct Line<'s, 'c> {
    source: Source<'s>,
    concealed: &'c [Span],
    /// The end of the last line that has any text, to which a fault at the very end belongs.
    last: usize,
    number: usize,
    bytes: Range<usize>,
    /// Nothing from this byte on may be shown.
    hidden: usize,
    allowed: Arc<[&'s str]>,
    /// A byte of the line and its column, from which the next column is counted.
    counted: (usize, usize),
}

impl<'s, 'c> Line<'s, 'c> {
    pub(super) fn first(source: Source<'s>, concealed: &'c [Span]) -> Self {
        let mut line = Self {
            source,
            concealed,
            last: source.text().trim_end_matches(['\r', '\n']).len(),
            number: 1,
            bytes: 0..0,
            hidden: 0,
            allowed: Arc::new([]),
            counted: (0, 1),
        };
        line.enter(source.text().len() - source.text().trim_start_matches('\u{feff}').len());
        line
    }

    pub(super) fn number(&self) -> usize {
        self.number
    }

    pub(super) fn allowed(&self) -> Arc<[&'s str]> {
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
        self.allowed = allowed_at(text, start);
        (self.bytes, self.counted) = (start..end, (start, 1));
    }

    /// Moves to `fault`, which must not start before the previous one, and gives its column.
    pub(super) fn advance_to(&mut self, fault: Range<usize>) -> (usize, Excerpt) {
        let text = self.source.text();
        let at = text.floor_char_boundary(fault.start.min(self.last)).max(self.counted.0);
        if at > self.bytes.end {
            let skipped = &text.as_bytes()[self.bytes.end..at];
            self.number += memchr::memchr_iter(b'\n', skipped).count();
            self.enter(
                self.bytes.end + memchr::memrchr(b'\n', skipped).map_or(0, |newline| newline + 1),
            );
        }
        self.counted = (at, self.counted.1 + text[self.counted.0..at].chars().count());
        (self.counted.1, self.excerpt(at..fault.end.max(at)))
    }

    fn excerpt(&self, fault: Range<usize>) -> Excerpt {
        let text = self.source.text();
        let line_end = self.bytes.end - usize::from(text[self.bytes.clone()].ends_with('\r'));
        let start =
            text.floor_char_boundary(fault.start.saturating_sub(CONTEXT).max(self.bytes.start));
        let end = text.floor_char_boundary(line_end.min(fault.start + CONTEXT)).max(start);
        let visible = text.floor_char_boundary(self.hidden.clamp(start, end));

        let mut shown = String::from(if start > self.bytes.start { "…" } else { "" });
        let shift = shown.len();
        shown.push_str(&text[start..visible]);
        let masked = shown.len();
        shown.push_str(if visible < end {
            "***"
        } else if end < line_end {
            "…"
        } else {
            ""
        });
        let place = |at: usize| shift + text.floor_char_boundary(at.clamp(start, visible)) - start;
        let marked_end = if fault.end > visible { shown.len() } else { place(fault.end) };
        Excerpt { marked: place(fault.start).min(masked)..marked_end, text: shown }
    }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

/// The codes that comments allow on the line of `text` that begins at `start`.
pub(super) fn allowed_at(text: &str, start: usize) -> Arc<[&str]> {
    let above = text[..start].lines().rev().take_while(|line| is_comment(line)).take(8);
    above.chain(text[start..].lines().next()).flat_map(allowed_codes).collect()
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
