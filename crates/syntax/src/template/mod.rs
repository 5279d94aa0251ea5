//! Text with placeholders and conditionals, and the few renderings that cover all its branches.

mod actions;
mod blanks;
mod blocks;
mod branches;
pub mod edit;

use std::{borrow::Cow, ops::Range};

use touchpaper_core::{Escape, Fault, HOLE, Piece, Source, Sources, Span, rules};

pub use actions::Actions;
pub use blanks::{blanks, split_at_blanks};
pub use branches::Condition;

/// What a placeholder that is alone on its line becomes in YAML.
pub const GAP: &str = "#\u{FDD0}";

/// Where `source` has a blank or an action of any language, in order.
pub fn all_blanks(source: Source<'_>) -> Vec<Range<usize>> {
    let mut all: Vec<_> = Actions::of(source).ranges().chain(blanks(source.text())).collect();
    all.sort_by_key(|blank| blank.start);
    all.dedup_by(|inner, outer| inner.start < outer.end);
    all
}

/// One stretch of a template.
#[derive(Clone)]
pub enum Part<'s> {
    /// Known text and where it was written. With an [`Escape`], fixes may edit it.
    Text(Cow<'s, str>, Span, Option<Escape>),
    /// A placeholder.
    Hole(Span),
    /// The first parts if the condition holds, else the second.
    If(Condition, Vec<Part<'s>>, Vec<Part<'s>>),
    /// Parts that may be repeated or left out. They are rendered once.
    Repeat(Vec<Part<'s>>),
}

impl<'s> Part<'s> {
    /// Bytes of `source` that stand for themselves.
    pub fn verbatim(source: Source<'s>, range: Range<usize>) -> Self {
        let text = source.text().get(range.clone()).unwrap_or_default();
        Self::Text(text.into(), source.span(range), Some(|text| Some(text.to_owned())))
    }
}

/// The known text of `parts` with all branches, and a [`HOLE`] for each placeholder. It serves to
/// recognise what a template is.
pub fn outline(parts: &[Part<'_>]) -> String {
    fn add(text: &mut String, parts: &[Part<'_>]) {
        for part in parts {
            match part {
                Part::Text(known, ..) => text.push_str(known),
                Part::Hole(_) => text.push(HOLE),
                Part::If(_, then, otherwise) => {
                    add(text, then);
                    text.push('\n');
                    add(text, otherwise);
                }
                Part::Repeat(body) => add(text, body),
            }
        }
    }
    let mut text = String::new();
    add(&mut text, parts);
    text
}

/// One way that a template can turn out.
#[derive(Debug)]
pub struct Rendering<'s> {
    /// The text, with a [`HOLE`] for each placeholder.
    pub source: Source<'s>,
    /// Whether a loop may write more than is seen.
    pub has_loops: bool,
    /// The outermost conditionals' stretches of the text, in order.
    conditional: Vec<(Range<usize>, Condition)>,
}

/// Renderings that between them take every branch. Their number does not multiply with conditions.
#[derive(Debug)]
pub struct Renderings<'s> {
    /// The renderings.
    pub each: Vec<Rendering<'s>>,
    /// Whether there are several conditions, which may depend on each other in unseen ways.
    pub entangled: bool,
    /// How many branches no rendering takes.
    pub unchecked: usize,
}

/// Renders `parts`. In YAML, a placeholder alone on its line becomes a comment, so that it leaves
/// the structure alone and TOML inside a block scalar can still tell that it was there.
pub fn render<'s>(sources: &'s Sources, parts: &[Part<'_>], yaml: bool) -> Renderings<'s> {
    let plan = branches::plan(parts);
    let render = |choices: &branches::Choices<'_>| {
        let mut writer = Writer { yaml, ..Writer::default() };
        writer.parts(parts, choices, true);
        writer.end_line();
        let source = sources.embed(writer.text, writer.pieces, writer.has_holes);
        Rendering { source, has_loops: writer.has_loops, conditional: writer.conditional }
    };
    Renderings {
        each: plan.choices.iter().map(render).collect(),
        entangled: plan.entangled,
        unchecked: plan.uncovered,
    }
}

impl Rendering<'_> {
    /// Whether `fault` is a repeat between two separate conditionals, which may exclude each other.
    pub fn may_exclude(&self, sources: &Sources, fault: &Fault) -> bool {
        let conditions = self.conditions_of_repeat(sources, fault);
        conditions.is_some_and(|[own, other]| !own.is_independent_of(other))
    }

    /// The two conditions, if `fault` is a repeat between two separate conditionals.
    pub fn conditions_of_repeat(
        &self,
        sources: &Sources,
        fault: &Fault,
    ) -> Option<[&Condition; 2]> {
        let condition = |span: Span| {
            let at = sources.resolve_into(span, self.source)?.range().start;
            let index = self.conditional.partition_point(|(range, _)| range.end <= at);
            self.conditional
                .get(index)
                .filter(|(range, _)| range.contains(&at))
                .map(|(_, condition)| condition)
        };
        let (own, other) = (condition(fault.span())?, condition(fault.related_span()?)?);
        (fault.is(&rules::DUPLICATE_KEY) && own != other).then_some([own, other])
    }
}

#[derive(Default)]
struct Writer {
    yaml: bool,
    text: String,
    pieces: Vec<Piece>,
    conditional: Vec<(Range<usize>, Condition)>,
    has_holes: bool,
    has_loops: bool,
    /// The start of the current line.
    line: usize,
    /// The indentation of the last line that had any text.
    indent: usize,
    /// A placeholder that so far is alone on its line.
    pending: Option<Span>,
}

impl Writer {
    fn parts(&mut self, parts: &[Part<'_>], choices: &branches::Choices<'_>, outermost: bool) {
        for part in parts {
            match part {
                Part::Text(text, span, escape) => self.text(text, *span, *escape),
                Part::Hole(span) => self.hole(*span),
                Part::Repeat(body) => {
                    self.has_loops = true;
                    self.parts(body, choices, outermost);
                }
                Part::If(condition, then, otherwise) => {
                    let start = self.text.len();
                    self.parts(
                        if choices.holds(condition) { then } else { otherwise },
                        choices,
                        false,
                    );
                    if outermost {
                        self.conditional.push((start..self.text.len(), condition.clone()));
                    }
                }
            }
        }
    }

    fn hole(&mut self, span: Span) {
        self.has_holes = true;
        if self.yaml && self.text[self.line..].bytes().rev().all(|byte| byte == b' ') {
            self.pending = self.pending.or(Some(span));
        } else {
            self.push(HOLE.encode_utf8(&mut [0; 4]), span, None);
        }
    }

    fn text(&mut self, text: &str, span: Span, escape: Option<Escape>) {
        if text.trim_start_matches([' ', '\r']).starts_with('\n') {
            self.end_line();
        } else if let Some(hole) = self.pending.take_if(|_| !text.is_empty()) {
            self.push(HOLE.encode_utf8(&mut [0; 4]), hole, None);
        }
        let start = self.text.len();
        self.push(text, span, escape);
        if let Some(newline) = text.rfind('\n') {
            let lines = self.text[self.line..start + newline].lines();
            let last = lines.rev().find(|line| !line.trim().is_empty());
            self.indent = last.map_or(self.indent, |line| line.len() - line.trim_start().len());
            self.line = start + newline + 1;
        }
    }

    fn end_line(&mut self) {
        if let Some(span) = self.pending.take() {
            let indent = self.indent.saturating_sub(self.text.len() - self.line);
            self.push(&format!("{}{GAP}", " ".repeat(indent)), span, None);
        }
    }

    fn push(&mut self, text: &str, span: Span, escape: Option<Escape>) {
        if !text.is_empty() {
            self.pieces.push(Piece::new(self.text.len(), span, escape));
            self.text.push_str(text);
        }
    }
}
