//! Splits a template into text and actions, and each action into tokens.

use std::ops::Range;

use touchpaper_core::{Source, Span, without_byte_order_mark};

use super::tree::SyntaxError;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a function, `true`, `false` or `nil`.
    Word,
    /// `.name`
    Field,
    Dot,
    Variable,
    Number,
    /// In quotes of any of the three kinds.
    Quoted,
    /// One of `|`, `(`, `)`, `,`, `=` and `:=`.
    Mark,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'s> {
    pub(super) kind: Kind,
    pub(super) text: &'s str,
    pub(super) span: Span,
    pub(super) follows_space: bool,
}

pub(super) struct Action<'s> {
    pub(super) tokens: Vec<Token<'s>>,
    pub(super) span: Span,
}

pub(super) enum Item<'s> {
    Text(Range<usize>),
    Action(Action<'s>),
}

pub(super) struct Lexer<'s> {
    source: Source<'s>,
    at: usize,
}

impl<'s> Lexer<'s> {
    pub(super) fn new(source: Source<'s>) -> Self {
        Self { source, at: source.text().len() - without_byte_order_mark(source.text()).len() }
    }

    fn rest(&self) -> &'s str {
        &self.source.text()[self.at..]
    }

    fn skip_spaces(&mut self) -> bool {
        let spaces = self.rest().len() - self.rest().trim_start_matches(SPACES).len();
        self.at += spaces;
        spaces > 0
    }

    fn error(&self, start: usize, reason: &'static str) -> SyntaxError {
        let text = self.source.text();
        SyntaxError::new(self.source.span(start..text.ceil_char_boundary(start + 2)), reason)
    }

    pub(super) fn next_item(&mut self) -> Result<Option<Item<'s>>, SyntaxError> {
        while !self.rest().is_empty() {
            let (start, rest) = (self.at, self.rest());
            let length = rest.find("{{").unwrap_or(rest.len());
            let after_braces = rest.get(length + 2..).unwrap_or_default();
            let trims = after_braces.strip_prefix('-').is_some_and(|next| next.starts_with(SPACES));
            if length > 0 {
                self.at += length;
                let kept =
                    if trims { rest[..length].trim_end_matches(SPACES).len() } else { length };
                return Ok(Some(Item::Text(start..start + kept)));
            }
            self.at += if trims { 4 } else { 2 };
            if self.rest().starts_with("/*") {
                self.comment(start)?;
            } else {
                return self.action(start).map(|action| Some(Item::Action(action)));
            }
        }
        Ok(None)
    }

    fn comment(&mut self, start: usize) -> Result<(), SyntaxError> {
        let length = self.rest()[2..].find("*/");
        self.at += 4 + length.ok_or_else(|| self.error(start, "this comment is not closed"))?;
        match self.close() {
            Some(_) => Ok(()),
            None => Err(self.error(start, "this comment ends before its closing braces")),
        }
    }

    /// Passes the closing braces if they come next, and gives their end.
    fn close(&mut self) -> Option<usize> {
        let rest = self.rest();
        if rest.starts_with("}}") {
            self.at += 2;
            return Some(self.at);
        }
        rest.strip_prefix(SPACES)?.strip_prefix("-}}")?;
        let end = self.at + 4;
        self.at = end;
        self.skip_spaces();
        Some(end)
    }

    fn action(&mut self, start: usize) -> Result<Action<'s>, SyntaxError> {
        let (mut tokens, mut follows_space) = (Vec::new(), false);
        loop {
            if let Some(end) = self.close() {
                return Ok(Action { tokens, span: self.source.span(start..end) });
            }
            let rest = self.rest();
            if rest.starts_with(SPACES) {
                (self.at, follows_space) = (self.at + 1, true);
                continue;
            }
            if rest.is_empty() {
                return Err(self.error(start, "this action is not closed"));
            }
            let (kind, length) = token(rest).map_err(|reason| self.error(self.at, reason))?;
            let span = self.source.span(self.at..self.at + length);
            tokens.push(Token { kind, text: &rest[..length], span, follows_space });
            (self.at, follows_space) = (self.at + length, false);
        }
    }
}

fn is_in_word(letter: char) -> bool {
    letter == '_' || letter.is_alphanumeric()
}

/// The kind and length of the token that `text` starts with.
fn token(text: &str) -> Result<(Kind, usize), &'static str> {
    match text.as_bytes() {
        [b':', b'=', ..] => Ok((Kind::Mark, 2)),
        [b'|' | b'(' | b')' | b',' | b'=', ..] => Ok((Kind::Mark, 1)),
        [b'`', ..] => {
            Ok((Kind::Quoted, 2 + text[1..].find('`').ok_or("this string is not closed")?))
        }
        [quote @ (b'"' | b'\''), rest @ ..] => Ok((Kind::Quoted, 1 + quoted_length(*quote, rest)?)),
        [b'+' | b'-' | b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            Ok((Kind::Number, number_length(text)))
        }
        [b'$', ..] => Ok((Kind::Variable, 1 + word_length(&text[1..])?)),
        [b'.', ..] => match word_length(&text[1..])? {
            0 => Ok((Kind::Dot, 1)),
            length => Ok((Kind::Field, 1 + length)),
        },
        _ if text.starts_with(is_in_word) => Ok((Kind::Word, word_length(text)?)),
        _ => Err("this character cannot stand in an action"),
    }
}

fn word_length(text: &str) -> Result<usize, &'static str> {
    let after = text.trim_start_matches(is_in_word);
    let is_ended = after.is_empty()
        || after.starts_with(SPACES)
        || after.starts_with(['.', ',', '|', ':', '(', ')'])
        || after.starts_with("}}");
    if is_ended {
        Ok(text.len() - after.len())
    } else {
        Err("a name holds only letters, digits and `_`; use `index` for any other key")
    }
}

/// Up to and with the closing quote.
fn quoted_length(quote: u8, rest: &[u8]) -> Result<usize, &'static str> {
    let mut at = 0;
    loop {
        match rest.get(at) {
            None | Some(b'\n') => return Err("this string is not closed"),
            Some(b'\\') => at += 2,
            Some(byte) if *byte == quote => return Ok(at + 1),
            Some(_) => at += 1,
        }
    }
}

fn number_length(text: &str) -> usize {
    let goes_on = |pair: &&[u8]| match pair {
        [before, b'+' | b'-'] => b"eEpP".contains(before),
        [_, byte] => byte.is_ascii_alphanumeric() || b"._".contains(byte),
        _ => false,
    };
    1 + text.as_bytes().windows(2).take_while(goes_on).count()
}
