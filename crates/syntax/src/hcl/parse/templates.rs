//! Quoted strings, heredocs and template files.

use touchpaper_core::limits;

use super::{Error, LineBreaks, Parsed, Parser, line_length, name_length};
use crate::hcl::{
    Segment,
    layout::{Layout, Marker},
    literal::Style,
};

/// What ends a template.
#[derive(Clone, Copy)]
enum End<'s> {
    Quote,
    /// A line that holds only this word.
    Line(&'s str),
    File,
}

/// A directive that has not been closed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    If,
    Else,
    For,
}

impl<'s> Parser<'s> {
    pub(in crate::hcl) fn template_file(&mut self) -> Parsed<Vec<Segment<'s>>> {
        self.template(Style::Lines, End::File)
    }

    /// What follows an opening quote, through the closing one.
    pub(super) fn quoted(&mut self) -> Parsed<Vec<Segment<'s>>> {
        let segments = self.template(Style::Quoted, End::Quote)?;
        self.take(1);
        Ok(segments)
    }

    pub(super) fn heredoc(&mut self) -> Parsed<Vec<Segment<'s>>> {
        let (start, outer) = (self.at, self.heredocs.len());
        let is_indented = self.rest().starts_with("<<-");
        self.take(if is_indented { 3 } else { 2 });
        let word = self.take(name_length(self.rest()));
        let line_break = ["\n", "\r\n"].into_iter().find(|end| self.rest().starts_with(end));
        let Some(line_break) = line_break.filter(|_| !word.is_empty()) else {
            return self.refuse("a heredoc starts with one word, and then a new line");
        };
        self.take(line_break.len());
        let style = if is_indented { Style::IndentedLines } else { Style::Lines };
        let segments = self.template(style, End::Line(word))?;
        self.take(self.rest().len() - self.rest().trim_start().len() + word.len());
        self.heredocs.truncate(outer);
        self.heredocs.push(self.span_from(start));
        Ok(segments)
    }

    /// Reads up to its `end`.
    fn template(&mut self, style: Style, end: End<'s>) -> Parsed<Vec<Segment<'s>>> {
        let (mut layout, mut open) = (Layout::new(self.source, style), Vec::new());
        let opening = self.at;
        loop {
            let start = self.at;
            let has_ended = self.skip_text(style, end, opening)?;
            if has_ended && start == opening && style == Style::Quoted {
                // Most strings have no marker, and so nothing to lay out.
                return Ok(style.segments(self.source, start..self.at));
            }
            layout.literal(start..self.at);
            if has_ended {
                break;
            }
            self.nested(LineBreaks::AreSpace, |this| this.marker(&mut layout, &mut open))?;
        }
        match open.last() {
            Some(Open::For) => self.refuse("a `%{ for }` lacks its `%{ endfor }`"),
            Some(_) => self.refuse("an `%{ if }` lacks its `%{ endif }`"),
            None => Ok(layout.finish()),
        }
    }

    /// Goes to the next marker or to the `end`, and says whether it is the end.
    fn skip_text(&mut self, style: Style, end: End<'s>, opening: usize) -> Parsed<bool> {
        loop {
            let rest = self.rest();
            if let End::Line(word) = end
                && self.text[..self.at].ends_with('\n')
                && rest[..line_length(rest)].trim() == word
            {
                return Ok(true);
            }
            let is_special = |byte| matches!(byte, b'$' | b'%' | b'\\' | b'"' | b'\n');
            self.at += rest.bytes().position(is_special).unwrap_or(rest.len());
            self.at += match (self.rest().as_bytes(), end) {
                ([b'$' | b'%', b'{', ..], _) => return Ok(false),
                ([b'"', ..], End::Quote) | ([], End::File) => return Ok(true),
                ([] | [b'\n', ..], End::Quote) => {
                    return self.refuse("this string lacks its closing quote");
                }
                ([], _) => {
                    let complaint = "this heredoc lacks a line that holds only its closing word";
                    return Err(Error::Invalid(opening - 1, complaint));
                }
                _ if let Some((_, length)) = style.escape(self.rest()) => length,
                ([b'\\', ..], End::Quote) => {
                    return self.refuse("this is no escape, so write the backslash twice");
                }
                _ => 1,
            };
        }
    }

    /// Reads one `${…}` or `%{…}`.
    fn marker(&mut self, layout: &mut Layout<'s>, open: &mut Vec<Open>) -> Parsed<()> {
        let (start, is_directive) = (self.at, self.take(2) == "%{");
        let strips_before = self.rest().starts_with('~') && self.accept("~");
        let mut marker = if is_directive {
            self.directive(open)?
        } else {
            Marker::Insert(self.expression()?, self.span_from(start))
        };
        let strips_after = self.peek().starts_with("~}") && self.accept("~");
        self.expect("}", "a `${` or `%{` lacks its `}`")?;
        if let Marker::Insert(_, whole) = &mut marker {
            *whole = self.span_from(start);
        }
        layout.marker(marker, strips_before, strips_after);
        Ok(())
    }

    fn directive(&mut self, open: &mut Vec<Open>) -> Parsed<Marker<'s>> {
        let start = self.token_start();
        let (opened, marker) = match self.name()? {
            "if" => (Some(Open::If), Marker::If(self.expression()?)),
            "for" => (Some(Open::For), Marker::For(self.head_of_loop()?)),
            word => match (word, open.pop()) {
                ("else", Some(Open::If)) => (Some(Open::Else), Marker::Else),
                ("endif", Some(Open::If | Open::Else)) | ("endfor", Some(Open::For)) => {
                    (None, Marker::End)
                }
                _ => return Err(Error::Invalid(start, "no directive of this name can come here")),
            },
        };
        open.extend(opened);
        if self.depth + open.len() > limits::DEPTH + 1 {
            return Err(Error::TooDeep(start));
        }
        Ok(marker)
    }
}
