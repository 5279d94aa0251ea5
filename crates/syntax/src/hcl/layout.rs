//! The white space of a template. Terraform applies `~` and then `<<-`, each a line at a time.

use std::ops::Range;

use touchpaper_core::{Source, Span};

use super::{Expression, Loop, Segment, literal::Style};

pub(super) enum Marker<'s> {
    Insert(Expression<'s>, Span),
    If(Expression<'s>),
    Else,
    For(Loop<'s>),
    End,
}

enum Token<'s> {
    /// Text up to the next marker or through the next line break.
    Literal(Range<usize>),
    Marker(Marker<'s>),
}

pub(super) struct Layout<'s> {
    source: Source<'s>,
    style: Style,
    tokens: Vec<Token<'s>>,
    strips_next: bool,
}

impl<'s> Layout<'s> {
    pub(super) fn new(source: Source<'s>, style: Style) -> Self {
        Self { source, style, tokens: Vec::new(), strips_next: false }
    }

    pub(super) fn literal(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.source.text().get(range).unwrap_or_default().split_inclusive('\n') {
            let mut range = start..start + line.len();
            start = range.end;
            if std::mem::take(&mut self.strips_next) {
                range.start = self.filled(range.clone()).map_or(range.end, |filled| filled.start);
            }
            self.tokens.push(Token::Literal(range));
        }
    }

    pub(super) fn marker(&mut self, marker: Marker<'s>, strips_before: bool, strips_after: bool) {
        if strips_before
            && let Some(Token::Literal(range)) = self.tokens.pop_if(|last| last.is_literal())
        {
            let end = self.filled(range.clone()).map_or(range.start, |filled| filled.end);
            self.tokens.push(Token::Literal(range.start..end));
        }
        self.strips_next = strips_after;
        self.tokens.push(Token::Marker(marker));
    }

    fn filled(&self, range: Range<usize>) -> Option<Range<usize>> {
        self.style.without_space(self.source, range)
    }

    pub(super) fn finish(mut self) -> Vec<Segment<'s>> {
        if self.style == Style::IndentedLines {
            self.dedent();
        }
        let mut tokens = std::mem::take(&mut self.tokens).into_iter();
        self.nest(&mut tokens).0
    }

    fn dedent(&mut self) {
        let (mut starts_line, mut least, mut lines) = (true, usize::MAX, Vec::new());
        for token in &mut self.tokens {
            let Token::Literal(range) = token else {
                least = if std::mem::take(&mut starts_line) { 0 } else { least };
                continue;
            };
            let text = &self.source.text()[range.clone()];
            let (indent, ends_line) = (text.len() - text.trim_start().len(), text.ends_with('\n'));
            if starts_line && !(ends_line && indent == text.len()) {
                least = least.min(text[..indent].chars().count());
                lines.push((range, text));
            }
            starts_line = ends_line;
        }
        for (range, text) in lines {
            range.start += text.chars().take(least).map(char::len_utf8).sum::<usize>();
        }
    }

    /// The segments up to the end of a branch, and whether `else` ended it.
    fn nest(&self, tokens: &mut impl Iterator<Item = Token<'s>>) -> (Vec<Segment<'s>>, bool) {
        let mut segments = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                Token::Literal(range) => segments.extend(self.style.segments(self.source, range)),
                Token::Marker(Marker::Insert(value, span)) => {
                    segments.push(Segment::Insert(value, span));
                }
                Token::Marker(Marker::If(condition)) => {
                    let (then, has_else) = self.nest(tokens);
                    let otherwise = if has_else { self.nest(tokens).0 } else { Vec::new() };
                    segments.push(Segment::If(condition, then, otherwise));
                }
                Token::Marker(Marker::For(over)) => {
                    segments.push(Segment::For(over, self.nest(tokens).0));
                }
                Token::Marker(Marker::Else) => return (segments, true),
                Token::Marker(Marker::End) => break,
            }
        }
        (segments, false)
    }
}

impl Token<'_> {
    fn is_literal(&self) -> bool {
        matches!(self, Self::Literal(_))
    }
}
