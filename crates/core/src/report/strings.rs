//! Strings of several lines. A comment inside one would be part of its text, and one more byte of
//! user data can replace a fleet. So an allow comment above the string covers all of it.

use std::{collections::HashMap, sync::Arc};

use super::{
    excerpt::{Allowed, allowed_at},
    finding::Opening,
};
use crate::{Sources, Span, source::Mark};

impl Sources {
    /// Notes a string of several lines. `span` starts on the line that opens it, such as `userData: |`.
    pub fn note_long_string(&self, span: Span) {
        self.marks.push((Mark::LongString, span));
    }
}

pub(super) struct LongStrings<'s> {
    sources: &'s Sources,
    /// Sorted, and none inside another.
    spans: Vec<Span>,
    openings: HashMap<Span, (Arc<Opening>, Allowed<'s>)>,
}

impl<'s> LongStrings<'s> {
    pub(super) fn of(sources: &'s Sources) -> Self {
        let marks = sources.marks.iter().filter(|(_, (mark, _))| *mark == Mark::LongString);
        let mut spans: Vec<Span> = marks.map(|(_, (_, span))| *span).collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| kept.contains(*next));
        Self { sources, spans, openings: HashMap::new() }
    }

    /// The opening of the string that the text at `span` is written in, or else of the one that it
    /// is put into, with the codes that are allowed there.
    pub(super) fn around(&mut self, span: Span) -> Option<&(Arc<Opening>, Allowed<'s>)> {
        let start = self.start_of(self.sources.resolve(span)).or_else(|| self.outermost(span))?;
        let file = self.sources.of(start)?;
        Some(self.openings.entry(start).or_insert_with(|| {
            let before = &file.text().as_bytes()[..start.range().start.min(file.text().len())];
            let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            let opening = Opening { file: file.name().into(), line_start };
            (Arc::new(opening), allowed_at(file.text(), line_start))
        }))
    }

    /// The first byte of the string that holds `span`, in the same source.
    fn start_of(&self, span: Span) -> Option<Span> {
        let after =
            self.spans.partition_point(|own| (own.source, own.start) <= (span.source, span.start));
        let string = self.spans[..after].last().filter(|string| string.contains(span))?;
        Some(Span { end: string.start + 1, ..*string })
    }

    fn outermost(&self, mut span: Span) -> Option<Span> {
        let mut is_in_string = false;
        loop {
            if let Some(start) = self.start_of(span) {
                (span, is_in_string) = (start, true);
            }
            match self.sources.outer(span) {
                Some((outer, _)) => span = outer,
                None => return is_in_string.then_some(span),
            }
        }
    }
}
