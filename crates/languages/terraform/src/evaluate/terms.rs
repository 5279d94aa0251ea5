//! Makes terms within the limits, and gives each unknown its fingerprint.

use std::hash::Hash;

use touchpaper_core::{Fingerprint, Span, Unknown, limits};
use touchpaper_syntax::template::{Condition, Part};

use super::evaluator::{Evaluator, PAST_LIMIT};
use crate::value::{Node, Note, Shape, Term, parts::OVERHEAD};

impl<'s> Evaluator<'_, 's> {
    /// A term that is made `from` others, or an unknown if it would be past a limit.
    pub fn make(&mut self, shape: Shape<'s>, span: Span, from: Vec<Term<'s>>) -> Term<'s> {
        self.admit(Node::new(shape, span, from))
    }

    pub(crate) fn admit(&mut self, node: Node<'s>) -> Term<'s> {
        let fits = node.size <= self.largest && node.depth <= limits::DEPTH;
        if self.afford(node.shape.own_size()) && self.within(fits) {
            node.shared()
        } else {
            Term::untracked(node.span, PAST_LIMIT)
        }
    }

    /// Notes a value that could be user data or a manifest by itself.
    pub(crate) fn whole(&mut self, node: Node<'s>) -> Term<'s> {
        let term = self.admit(node);
        self.made.push((term.clone(), self.current));
        term
    }

    pub(crate) fn list(&mut self, items: Vec<Term<'s>>, span: Span) -> Term<'s> {
        self.make(Shape::List(items), span, Vec::new())
    }

    pub(crate) fn either(
        &mut self,
        test: Condition,
        [then, otherwise]: [Term<'s>; 2],
        span: Span,
    ) -> Term<'s> {
        self.make(Shape::Either(test, then, otherwise), span, Vec::new())
    }

    /// `then` where all of `conditions` hold.
    pub(crate) fn only_if(
        &mut self,
        conditions: &[Condition],
        then: Term<'s>,
        otherwise: &Term<'s>,
    ) -> Term<'s> {
        let span = then.span;
        conditions
            .iter()
            .rev()
            .fold(then, |then, test| self.either(test.clone(), [then, otherwise.clone()], span))
    }

    /// Any number of items like `item`. What decides the number is `count`.
    pub(crate) fn many(&mut self, item: Term<'s>, count: Fingerprint) -> Term<'s> {
        let span = item.span;
        self.admit(Node::new(Shape::Many(item), span, Vec::new()).computed_from(count))
    }

    pub(crate) fn fingerprint(&self, term: &Term<'s>) -> Fingerprint {
        term.fingerprint(self.sources)
    }

    /// The fingerprint of what the operation `name` makes of `operands`.
    pub(crate) fn inputs<'t>(
        &self,
        name: impl Hash,
        operands: impl IntoIterator<Item = &'t Term<'s>>,
    ) -> Fingerprint
    where
        's: 't,
    {
        let operands = operands.into_iter().map(|operand| self.fingerprint(operand));
        operands.fold(Fingerprint::of(name), Fingerprint::and)
    }

    /// The fingerprint of one more thing that the present operation cannot work out.
    pub(crate) fn derived(&mut self) -> Fingerprint {
        self.operation.unknowns += 1;
        self.operation.inputs.and(Fingerprint::of(self.operation.unknowns))
    }

    /// What the present operation gives where it cannot work out its result.
    pub(crate) fn unknown(&mut self, span: Span) -> Term<'s> {
        Term::unknown(span, self.derived())
    }

    /// `term` with all that is known of it left aside.
    pub(super) fn hidden(&self, term: &Term<'s>, span: Span) -> Term<'s> {
        let node = Node::new(Shape::Unknown, span, Vec::new());
        node.computed_from(self.fingerprint(term)).because(term.reason).shared()
    }

    /// A placeholder at `place` for all of `term`.
    pub fn hole(&self, term: &Term<'s>, place: Span) -> Part<'s> {
        let unknown = Unknown::new(place, term.reason).computed_from(self.fingerprint(term));
        let is_a_name = term.reference().and_then(|own| own.path.last()).is_some_and(|attribute| {
            let last_word = attribute.rsplit('_').next().unwrap_or_default();
            ["arn", "endpoint", "id", "name"].contains(&last_word)
        });
        Part::Hole(self.sources.unknown(if is_a_name { unknown.as_a_name() } else { unknown }))
    }

    /// A value that is computed from `inputs`, and that may well be `guess`.
    pub(crate) fn guessed(&mut self, guess: Term<'s>, inputs: Fingerprint, span: Span) -> Term<'s> {
        let shape = match &guess.shape {
            Shape::Unknown | Shape::Null | Shape::Absent => Shape::Unknown,
            Shape::Default(inner) => Shape::Default(inner.clone()),
            _ => Shape::Default(guess.clone()),
        };
        let note = if guess.reference().is_some() { guess.note.clone() } else { Note::None };
        let node = Node::new(shape, span, Vec::new()).computed_from(inputs);
        self.admit(node.because(guess.reason).noting(note))
    }

    /// Applies `change` to each branch of `term`, and to its default.
    pub fn map(
        &mut self,
        term: &Term<'s>,
        span: Span,
        change: &mut dyn FnMut(&mut Self, &Term<'s>) -> Term<'s>,
    ) -> Term<'s> {
        match &term.shape {
            _ if !self.afford(OVERHEAD) => Term::untracked(span, PAST_LIMIT),
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.map(side, span, change));
                self.either(test.clone(), sides, span)
            }
            Shape::Default(inner) => {
                let (inner, inputs) = (self.map(inner, span, change), self.derived());
                self.guessed(inner, inputs, span)
            }
            _ => change(self, term),
        }
    }

    /// [`Term::constant`], paid for. It also writes out JSON of which all is known.
    pub(crate) fn constant(&mut self, term: &Term<'s>) -> Option<String> {
        let is_long = matches!(term.shape, Shape::Text(_) | Shape::Encoded(..));
        if !self.afford(if is_long { term.size } else { OVERHEAD }) {
            return None;
        }
        term.constant().or_else(|| crate::value::json::encoded(term))
    }

    /// Notes that `text` went through something which cannot be followed.
    pub(crate) fn lose(&mut self, text: &Term<'s>) {
        if !text.is_claimed() {
            self.record.lost.push(text.clone());
        }
        text.claim();
    }
}
