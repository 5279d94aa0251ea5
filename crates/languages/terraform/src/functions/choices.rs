//! The functions that fall back on another value.

use touchpaper_core::Span;
use touchpaper_syntax::{hcl::Expression, template::Part};

use crate::{
    evaluate::Evaluator,
    value::{Shape, Term},
};

/// What a function passes over.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Missing {
    Failure,
    NullOrEmpty,
    EmptyList,
}

impl Missing {
    /// Whether `term` is passed over, if that can be told.
    fn is(self, term: &Term<'_>) -> Option<bool> {
        match (self, &term.shape) {
            (_, Shape::Absent) => Some(true),
            (Self::Failure, _) => (!term.may_be_missing()).then_some(false),
            (_, Shape::Unknown) => None,
            (Self::NullOrEmpty, Shape::Text(_)) if !term.is_empty() => {
                let is_text = |part: &_| matches!(part, Part::Text(text, ..) if !text.is_empty());
                term.as_parts()?.iter().any(is_text).then_some(false)
            }
            (Self::NullOrEmpty, _) => Some(term.is_empty()),
            (Self::EmptyList, Shape::List(items)) if !items.is_empty() => {
                items.iter().any(Term::is_there_once).then_some(false)
            }
            (Self::EmptyList, _) => Some(true),
        }
    }
}

impl<'s> Evaluator<'_, 's> {
    /// `try` and `can`, which see whether an expression fails.
    pub(super) fn attempt(
        &mut self,
        name: &str,
        arguments: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        let (had_failed, may_have_failed) = (self.scope.has_failed, self.scope.may_have_failed);
        let results: Vec<_> =
            arguments.iter().map(|argument| self.outcome(argument, span)).collect();
        // Only the last has nothing to catch its failure.
        self.scope.may_have_failed = may_have_failed || name == "try" && self.scope.may_have_failed;
        let first = self.first_of(&results, Missing::Failure, span);
        self.scope.has_failed = had_failed || name == "try" && first.is_absent();
        if name == "try" {
            return first;
        }
        self.operate(self.inputs("can", [&first]), |this| {
            this.map(&first, span, &mut |this, result| match result.shape {
                Shape::Absent => Term::leaf(Shape::Boolean(false), span),
                Shape::Null | Shape::Object(_) => Term::leaf(Shape::Boolean(true), span),
                _ if this.afford(result.size) && result.is_known() => {
                    Term::leaf(Shape::Boolean(true), span)
                }
                _ => this.unknown(span),
            })
        })
    }

    /// The value of `attempt`, which is absent if it fails, and a mere guess if a part of it may.
    fn outcome(&mut self, attempt: &Expression<'s>, span: Span) -> Term<'s> {
        (self.scope.has_failed, self.scope.may_have_failed) = (false, false);
        let result = self.with_fallback(|this| this.evaluate(attempt));
        if self.scope.has_failed {
            return Term::leaf(Shape::Absent, span);
        }
        if !self.scope.may_have_failed || result.may_be_missing() {
            return result;
        }
        let (own, span) = (self.fingerprint(&result), result.span);
        self.guessed(result, own, span)
    }

    fn with_fallback(&mut self, attempt: impl FnOnce(&mut Self) -> Term<'s>) -> Term<'s> {
        let had_fallback = std::mem::replace(&mut self.scope.has_fallback, true);
        let result = attempt(self);
        self.scope.has_fallback = had_fallback;
        result
    }

    pub(super) fn choice_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let first = match (name, arguments) {
            ("lookup", [map, key, default @ ..]) => {
                let found = self.with_fallback(|this| this.index(map, key, span));
                self.first_of(&[&[found], default].concat(), Missing::Failure, span)
            }
            ("coalesce", choices) => {
                let first = self.first_of(choices, Missing::NullOrEmpty, span);
                // It fails if it finds nothing.
                if first.is_empty() { Term::leaf(Shape::Absent, span) } else { first }
            }
            ("coalescelist", choices) => {
                let choices: Vec<_> = choices.iter().map(|list| self.settled(list)).collect();
                let first = self.first_of(&choices, Missing::EmptyList, span);
                let is_empty = first.as_list().is_some_and(<[_]>::is_empty);
                if is_empty { Term::leaf(Shape::Absent, span) } else { first }
            }
            _ => return None,
        };
        self.scope.has_failed |= first.is_absent();
        Some(first)
    }

    fn first_of(&mut self, choices: &[Term<'s>], missing: Missing, span: Span) -> Term<'s> {
        let first = (choices.iter().rev().cloned())
            .reduce(|later, choice| self.or_later(&choice, &later, missing, span));
        first.unwrap_or_else(|| Term::leaf(Shape::Absent, span))
    }

    /// `choice`, unless it is missing. What follows an unknown is its default.
    fn or_later(
        &mut self,
        choice: &Term<'s>,
        later: &Term<'s>,
        missing: Missing,
        span: Span,
    ) -> Term<'s> {
        let guess = match &choice.shape {
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.or_later(side, later, missing, span));
                return self.either(test.clone(), sides, span);
            }
            Shape::Default(inner) => self.or_later(inner, later, missing, span),
            shape => match (missing.is(choice), shape) {
                (Some(true), _) => return later.clone(),
                (Some(false), _) => return choice.clone(),
                (None, Shape::Unknown) if choice.reference().is_none() => later.clone(),
                (None, _) => choice.clone(),
            },
        };
        let inputs = self.inputs(missing, [choice, later]);
        self.guessed(guess, inputs, span)
    }
}
