//! The parser's place in a text, and what stands between tokens. Each other file adds one part of
//! the grammar.

mod bodies;
mod collections;
mod operators;
mod templates;
mod terms;

use touchpaper_core::{Source, Span, limits};

/// Why the text cannot be read, and at which byte.
pub(super) enum Error {
    Invalid(usize, &'static str),
    TooDeep(usize),
}

type Parsed<T> = Result<T, Error>;

/// What a line break means between two tokens.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineBreaks {
    /// It ends an attribute, or an entry of an object.
    Separate,
    AreSpace,
}

pub(super) struct Parser<'s> {
    source: Source<'s>,
    text: &'s str,
    at: usize,
    /// Where the last token ends.
    token_end: usize,
    line_breaks: LineBreaks,
    depth: usize,
    /// How deeply binary operators nest in what has been read of the present operand.
    operator_depth: usize,
    /// Those that lie in no other.
    pub(super) heredocs: Vec<Span>,
}

fn name_length(text: &str) -> usize {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    if !text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return 0;
    }
    text.find(|letter| !is_in_name(letter)).unwrap_or(text.len())
}

fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())
}

impl<'s> Parser<'s> {
    pub(super) fn new(source: Source<'s>) -> Self {
        Self {
            source,
            text: source.text(),
            at: 0,
            token_end: 0,
            line_breaks: LineBreaks::Separate,
            depth: 0,
            operator_depth: 0,
            heredocs: Vec::new(),
        }
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// Passes over white space and comments, and returns the text from the next token on.
    fn peek(&mut self) -> &'s str {
        loop {
            self.at += match &self.text.as_bytes()[self.at..] {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'\n', ..] if self.line_breaks == LineBreaks::AreSpace => 1,
                [b'#', ..] | [b'/', b'/', ..] => line_length(self.rest()),
                [b'/', b'*', ..] if let Some(length) = self.rest()[2..].find("*/") => length + 4,
                _ => return self.rest(),
            };
        }
    }

    /// Where the next token starts.
    fn token_start(&mut self) -> usize {
        self.peek();
        self.at
    }

    fn take(&mut self, length: usize) -> &'s str {
        let token = &self.rest()[..length];
        self.at += length;
        self.token_end = self.at;
        token
    }

    /// Takes `mark` if it comes next, and says whether it did.
    fn accept(&mut self, mark: &str) -> bool {
        let is_next = self.peek().starts_with(mark);
        if is_next {
            self.take(mark.len());
        }
        is_next
    }

    /// Like [`accept`](Self::accept), for a whole word.
    fn accept_word(&mut self, word: &str) -> bool {
        name_length(self.peek()) == word.len() && self.accept(word)
    }

    fn expect(&mut self, mark: &str, complaint: &'static str) -> Parsed<()> {
        if self.accept(mark) { Ok(()) } else { self.refuse(complaint) }
    }

    fn refuse<T>(&self, complaint: &'static str) -> Parsed<T> {
        Err(Error::Invalid(self.at, complaint))
    }

    fn name(&mut self) -> Parsed<&'s str> {
        match name_length(self.peek()) {
            0 => self.refuse("a name must come here"),
            length => Ok(self.take(length)),
        }
    }

    fn skip_empty_lines(&mut self) {
        while self.accept("\n") {}
    }

    fn span_from(&self, start: usize) -> Span {
        self.source.span(start..self.token_end)
    }

    /// Reads one level further in.
    fn nested<T>(
        &mut self,
        line_breaks: LineBreaks,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth == limits::DEPTH {
            return Err(Error::TooDeep(self.at));
        }
        let outer = std::mem::replace(&mut self.line_breaks, line_breaks);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        self.line_breaks = outer;
        result
    }
}
