//! Text that is put together from several values, each stretch with its origin.

use std::ops::Range;

use touchpaper_core::{Data, HOLE, Passage, Piece, Source, Span, Text, Value, limits};
use touchpaper_syntax::yaml;

use crate::{context::Context, fields::text_of};

pub(crate) struct Splice<'c, 's> {
    cx: &'c Context<'s>,
    text: String,
    pieces: Vec<Piece>,
    has_holes: bool,
    depth: usize,
}

impl<'s> Context<'s> {
    /// The text of a scalar, with an exact place for each byte.
    pub(crate) fn source_of(&self, scalar: &Value<'_>) -> Source<'s> {
        let text = scalar.as_text().unwrap_or_else(|| Text::new("", scalar.span()));
        yaml::embed(self.sources, &text)
    }

    /// Part of `source` as a string.
    pub(crate) fn slice(&self, source: Source<'s>, range: Range<usize>) -> Value<'s> {
        let mut splice = Splice::new(self);
        splice.keep(source, range.clone());
        splice.finish(source.span(range))
    }
}

impl<'c, 's> Splice<'c, 's> {
    pub(crate) fn new(cx: &'c Context<'s>) -> Self {
        Self { cx, text: String::new(), pieces: Vec::new(), has_holes: false, depth: 0 }
    }

    /// Adds part of the text that is being changed.
    pub(crate) fn keep(&mut self, source: Source<'s>, range: Range<usize>) {
        let text = source.text().get(range.clone()).unwrap_or_default();
        let depth = self.cx.splice_depths.borrow().get(&source.whole()).copied();
        self.depth = self.depth.max(depth.unwrap_or(0));
        self.has_holes |= source.is_template() && text.contains(HOLE);
        let span = source.span(range);
        self.push(
            text,
            Piece::new(self.text.len(), span, Some(|text| Some(text.to_owned()))),
            span,
        );
    }

    /// Adds text that the step at `cause` brings along.
    pub(crate) fn add(&mut self, text: &str, cause: Span) {
        self.push(text, Piece::new(self.text.len(), cause, None), cause);
    }

    /// Adds a scalar that is written elsewhere, for the marker at `used`.
    pub(crate) fn insert(&mut self, value: &Value<'_>, used: Span) {
        match value.as_str() {
            Some(text) if !self.cx.budget.is_overrun() => {
                let passage = Passage { written: value.span(), used, via: String::new() };
                self.add(text, self.cx.sources.pass(text, passage));
            }
            Some(_) => {}
            None => self.keep(self.cx.source_of(value), 0..text_of(value).len()),
        }
    }

    fn push(&mut self, text: &str, piece: Piece, span: Span) {
        if !text.is_empty() && self.cx.budget.spend_on_text(text.len(), span) {
            self.pieces.push(piece);
            self.text.push_str(text);
        }
    }

    /// The text as a string. If it is empty, its place is `place`.
    pub(crate) fn finish(mut self, place: Span) -> Value<'s> {
        if self.text.is_empty() {
            return Value::new(Data::String("".into()), place);
        }
        // The way back is followed by recursion, so a long one is cut short.
        if self.depth >= limits::DEPTH {
            self.pieces = vec![Piece::new(0, self.cx.sources.resolve(place), None)];
            self.depth = 0;
        }
        let source = self.cx.sources.embed(self.text, self.pieces, self.has_holes);
        self.cx.splice_depths.borrow_mut().insert(source.whole(), self.depth + 1);
        let data = match source.text() {
            text if self.has_holes => Data::Partial(text.into()),
            text => Data::String(text.into()),
        };
        Value::new(data, source.whole())
    }
}
