//! Nests the text of a template that nothing is known to fill in, as its blocks nest it.

use touchpaper_core::{Span, limits};

use super::{Condition, Part};

/// The action that opens a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening<'s> {
    /// With what follows its keyword.
    If(&'s str),
    Loop,
    /// A named template, which is written elsewhere if at all.
    Define,
}

/// Each method gives `None` if the blocks do not balance, or are nested too deeply.
#[derive(Default)]
pub(super) struct Blocks<'s> {
    top: Vec<Part<'s>>,
    open: Vec<Block<'s>>,
}

struct Block<'s> {
    opening: Opening<'s>,
    span: Span,
    body: Vec<Part<'s>>,
    /// What comes after its `else`, once that has been seen.
    otherwise: Option<Vec<Part<'s>>>,
    /// It came from `else if`, so its `end` also ends the block around it.
    is_chained: bool,
}

impl<'s> Blocks<'s> {
    /// The innermost parts that are still open.
    pub(super) fn current(&mut self) -> &mut Vec<Part<'s>> {
        match self.open.last_mut() {
            Some(block) => block.otherwise.as_mut().unwrap_or(&mut block.body),
            None => &mut self.top,
        }
    }

    /// Adds a hole for what `pipeline` writes. The text around it has not been trimmed, since
    /// `nindent` nearly always puts back what that removes.
    pub(super) fn output(&mut self, pipeline: &str, span: Span) {
        let margin = |function: &str| {
            let width: u8 = pipeline.rsplit_once(function)?.1.trim().parse().ok()?;
            Some(" ".repeat(width.into()))
        };
        // YAML allows nothing else on the line that opens a block.
        let opens_a_block = matches!(self.current().last(), Some(Part::Text(text, ..))
            if text.trim_end_matches([' ', '-', '+']).ends_with(['|', '>']));
        let lead = match margin("| nindent ") {
            Some(margin) if opens_a_block => format!("\n{margin}"),
            _ => margin("| indent ").unwrap_or_default(),
        };
        self.current().extend([Part::Text(lead.into(), span, None), Part::Hole(span)]);
    }

    pub(super) fn open(&mut self, opening: Opening<'s>, span: Span) -> Option<()> {
        self.open.push(Block {
            opening,
            span,
            body: Vec::new(),
            otherwise: None,
            is_chained: false,
        });
        (self.open.len() <= limits::DEPTH).then_some(())
    }

    pub(super) fn otherwise(&mut self, chained: Option<Opening<'s>>, span: Span) -> Option<()> {
        self.open.last_mut()?.otherwise.get_or_insert_default();
        if let Some(opening) = chained {
            self.open(opening, span)?;
            self.open.last_mut()?.is_chained = true;
        }
        Some(())
    }

    pub(super) fn close(&mut self) -> Option<()> {
        let block = self.open.pop()?;
        let is_chained = block.is_chained;
        self.current().extend(block.into_part());
        if is_chained { self.close() } else { Some(()) }
    }

    pub(super) fn finish(self) -> Option<Vec<Part<'s>>> {
        self.open.is_empty().then_some(self.top)
    }
}

impl<'s> Block<'s> {
    fn into_part(self) -> Option<Part<'s>> {
        // A loop is taken to run once, so a comma between its items is not written.
        let is_separator = matches!(&self.body[..], [Part::Text(text, ..)] if text.trim() == ",");
        let is_about_a_loop = |test: &str| test.contains('$') || test.contains("loop.");
        match (self.opening, self.otherwise) {
            (Opening::If(test), None) if is_separator && is_about_a_loop(test) => None,
            (Opening::If(test), otherwise) => {
                Some(Part::If(condition(test), self.body, otherwise.unwrap_or_default()))
            }
            (Opening::Loop, None) => Some(Part::Repeat(self.body)),
            (Opening::Loop, Some(otherwise)) => Some(Part::If(
                Condition::new(&self.span.range().start.to_string()),
                self.body,
                otherwise,
            )),
            (Opening::Define, _) => None,
        }
    }
}

fn condition(text: &str) -> Condition {
    match *text.split_whitespace().collect::<Vec<_>>() {
        ["not", subject] => Condition::new(subject).negate(),
        ["eq", subject, value] | [subject, "==", value] => Condition::equals(subject, value),
        ["ne", subject, value] | [subject, "!=", value] => {
            Condition::equals(subject, value).negate()
        }
        _ => Condition::new(text),
    }
}
