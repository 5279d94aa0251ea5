//! Conditions: decided where their operands are known, and otherwise named by what they are
//! computed from, so that two which test the same thing agree.

use std::{cmp::Ordering, mem::discriminant};

use touchpaper_core::{Span, keyed_hash};
use touchpaper_syntax::{
    hcl::{Expression, Operator},
    template::{Condition, Part},
};

use super::evaluator::Evaluator;
use crate::value::{Shape, Term};

/// No more of a condition's text is searched, and a longer value is compared by its hash.
const LONGEST_NAME: usize = 200;

pub(crate) enum Truth {
    Known(bool),
    Depends(Condition),
}

/// A scalar as it prints, if it is known. Null is told from the string of that name.
fn comparable(term: &Term<'_>) -> Option<String> {
    if term.is_null() { Some("\0".to_owned()) } else { term.constant() }
}

/// Whether `term` equals the scalar `known`, which prints as `value`, if that can be told.
fn equals_scalar(term: &Term<'_>, known: &Term<'_>, value: &str) -> Option<bool> {
    if let Some(own) = comparable(term) {
        // A number never equals a string.
        let have_one_type = discriminant(&term.shape) == discriminant(&known.shape);
        return Some(own == value && (have_one_type || term.is_null() && known.is_null()));
    }
    let is_text = known.as_parts().is_some();
    match &term.shape {
        Shape::List(_) | Shape::Object(_) => Some(false),
        Shape::Text(parts) if is_text => {
            let rules_it_out =
                |part: &Part<'_>| matches!(part, Part::Text(text, ..) if !value.contains(&**text));
            parts.iter().take(8).any(rules_it_out).then_some(false)
        }
        Shape::Text(_) | Shape::Base64 { .. } | Shape::Encoded(..) | Shape::Lookup(_) => {
            (!is_text).then_some(false)
        }
        _ => None,
    }
}

/// How two numbers compare, if both are known.
fn order(one: &Term<'_>, other: &Term<'_>) -> Option<Ordering> {
    let number = |term: &Term<'_>| term.constant()?.parse::<f64>().ok();
    number(one)?.partial_cmp(&number(other)?)
}

impl<'s> Evaluator<'_, 's> {
    pub(super) fn equals(&self, unknown: &Term<'s>, value: &str) -> Condition {
        let subject = unknown.subject(self.sources);
        if value.len() > LONGEST_NAME {
            return Condition::equals(&subject, &format!("\0{}", keyed_hash(value)));
        }
        Condition::equals(&subject, value)
    }

    pub(super) fn truth(&mut self, test: &Expression<'s>) -> Truth {
        let term = self.evaluate(test);
        self.truth_of(&term)
    }

    pub(crate) fn truth_of(&mut self, term: &Term<'s>) -> Truth {
        let mut known = |term: &Term<'s>| match self.constant(term)?.as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        };
        if let Shape::Either(test, then, otherwise) = &term.shape {
            match known(then).zip(known(otherwise)) {
                Some((true, false)) => return Truth::Depends(test.clone()),
                Some((false, true)) => return Truth::Depends(test.clone().negate()),
                Some((both, _)) => return Truth::Known(both),
                None => {}
            }
        }
        match known(term) {
            Some(holds) => Truth::Known(holds),
            None => Truth::Depends(Condition::new(&term.subject(self.sources))),
        }
    }

    pub(crate) fn boolean(&mut self, truth: Truth, span: Span) -> Term<'s> {
        let leaf = |holds| Term::leaf(Shape::Boolean(holds), span);
        match truth {
            Truth::Known(holds) => leaf(holds),
            Truth::Depends(test) => self.either(test, [leaf(true), leaf(false)], span),
        }
    }

    /// The branch that `test` selects, or both.
    pub(super) fn choose<B: Copy>(
        &mut self,
        test: &Expression<'s>,
        [then, otherwise]: [B; 2],
        span: Span,
        evaluate: impl Fn(&mut Self, B) -> Term<'s>,
    ) -> Term<'s> {
        let decider = self.evaluate(test);
        if let Truth::Known(holds) = self.truth_of(&decider) {
            return evaluate(self, if holds { then } else { otherwise });
        }
        self.scope.guards.push(test.span);
        let sides = [then, otherwise].map(|branch| self.perhaps(|this| evaluate(this, branch)));
        self.scope.guards.pop();
        self.select(&decider, &sides, span)
    }

    /// The first of `sides` where `decider` is true, under the conditions that it has itself.
    fn select(&mut self, decider: &Term<'s>, sides: &[Term<'s>; 2], span: Span) -> Term<'s> {
        match (self.truth_of(decider), &decider.shape) {
            (Truth::Known(holds), _) => sides[usize::from(!holds)].clone(),
            (_, Shape::Either(test, then, otherwise))
                if then.constant().is_some() != otherwise.constant().is_some() =>
            {
                let chosen = [then, otherwise].map(|side| self.select(side, sides, span));
                self.either(test.clone(), chosen, span)
            }
            (Truth::Depends(test), _) => self.either(test, sides.clone(), span),
        }
    }

    /// Whether an undecided condition may be there to keep out `value`, to which the text at
    /// `reference` refers. It may if it names that too, or if the value can be empty.
    pub(super) fn may_be_kept_out(&self, reference: Span, value: &Term<'s>) -> bool {
        let written = |span| self.sources.text_at(span).unwrap_or_default();
        let names_it = |guard: &Span| {
            let guard = written(*guard);
            guard[..guard.floor_char_boundary(LONGEST_NAME)]
                .split(|mark: char| !mark.is_alphanumeric() && !"_-.".contains(mark))
                .any(|name| name == written(reference))
        };
        let can_be_empty = || value.alternatives().iter().any(|choice| choice.term.is_empty());
        !self.scope.guards.is_empty() && (self.scope.guards.iter().any(names_it) || can_be_empty())
    }

    pub(super) fn not(&mut self, operand: &Expression<'s>, span: Span) -> Term<'s> {
        let operand = self.evaluate(operand);
        self.negation(&operand, span)
    }

    fn negation(&mut self, term: &Term<'s>, span: Span) -> Term<'s> {
        let sides = [false, true].map(|holds| Term::leaf(Shape::Boolean(holds), span));
        self.select(term, &sides, span)
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        operands: &[Expression<'s>; 2],
        span: Span,
    ) -> Term<'s> {
        let [left, right] = operands.each_ref().map(|operand| match operator {
            // The other operand may decide, and then this one's failure does not count.
            Operator::And | Operator::Or => self.perhaps(|this| this.evaluate(operand)),
            _ => self.evaluate(operand),
        });
        let holds = match operator {
            Operator::Equal => return self.equality(&left, &right, span),
            Operator::Unequal => {
                let equality = self.equality(&left, &right, span);
                return self.negation(&equality, span);
            }
            Operator::And => return self.connect(&[left, right], false, span),
            Operator::Or => return self.connect(&[left, right], true, span),
            Operator::Less => Ordering::is_lt,
            Operator::AtMost => Ordering::is_le,
            Operator::Greater => Ordering::is_gt,
            Operator::AtLeast => Ordering::is_ge,
        };
        let inputs = self.inputs(("order", operator as u8), [&left, &right]);
        self.operate(inputs, |this| {
            this.in_branches(&[left, right], span, &|this, pair| match order(&pair[0], &pair[1]) {
                Some(order) => Term::leaf(Shape::Boolean(holds(order)), span),
                None => this.unknown(span),
            })
        })
    }

    /// Whether any of `operands` is true, or else all. The first that equals `decisive` decides.
    pub(crate) fn connect(
        &mut self,
        operands: &[Term<'s>],
        decisive: bool,
        span: Span,
    ) -> Term<'s> {
        let mut undecided = Vec::new();
        for operand in operands {
            match self.truth_of(operand) {
                Truth::Known(holds) if holds == decisive => {
                    return Term::leaf(Shape::Boolean(decisive), span);
                }
                Truth::Known(_) => {}
                Truth::Depends(test) => undecided.push(test),
            }
        }
        undecided.dedup();
        match undecided.as_slice() {
            [] => Term::leaf(Shape::Boolean(!decisive), span),
            [only] => self.boolean(Truth::Depends(only.clone()), span),
            _ => Term::unknown(span, self.inputs(("connect", decisive, &undecided), [])),
        }
    }

    /// `left == right`.
    pub(crate) fn equality(&mut self, left: &Term<'s>, right: &Term<'s>, span: Span) -> Term<'s> {
        if self.afford(left.size + right.size) {
            if let Some(value) = comparable(right) {
                return self.equality_to_scalar(left, right, &value, span);
            }
            if let Some(value) = comparable(left) {
                return self.equality_to_scalar(right, left, &value, span);
            }
            // Collections that look alike may still differ in type, which is not known here.
            let is_collection = |term: &Term<'s>| {
                matches!(term.shape, Shape::List(_) | Shape::Object(_)) && term.is_known()
            };
            let count = |term: &Term<'s>| term.shape.children().count();
            if is_collection(left) && is_collection(right) && count(left) != count(right) {
                return Term::leaf(Shape::Boolean(false), span);
            }
        }
        Term::unknown(span, self.inputs("equal", [left, right]))
    }

    fn equality_to_scalar(
        &mut self,
        term: &Term<'s>,
        known: &Term<'s>,
        value: &str,
        span: Span,
    ) -> Term<'s> {
        if let Shape::Either(test, then, otherwise) = &term.shape {
            let sides =
                [then, otherwise].map(|side| self.equality_to_scalar(side, known, value, span));
            return self.simplest_either(test.clone(), sides, span);
        }
        let truth = match equals_scalar(term, known, value) {
            Some(is_equal) => Truth::Known(is_equal),
            None => Truth::Depends(self.equals(term, value)),
        };
        self.boolean(truth, span)
    }

    /// Leaves the condition out if both sides are one boolean or number.
    fn simplest_either(&mut self, test: Condition, sides: [Term<'s>; 2], span: Span) -> Term<'s> {
        match (&sides[0].shape, &sides[1].shape) {
            (Shape::Boolean(one), Shape::Boolean(other)) if one == other => sides[0].clone(),
            (Shape::Number(one), Shape::Number(other)) if one == other => sides[0].clone(),
            _ => self.either(test, sides, span),
        }
    }

    /// What `work` makes of `operands`, in each of their branches.
    pub(crate) fn in_branches(
        &mut self,
        operands: &[Term<'s>],
        span: Span,
        work: &dyn Fn(&mut Self, &[Term<'s>]) -> Term<'s>,
    ) -> Term<'s> {
        /// Larger operands have too many branches to multiply.
        const LARGEST: usize = 4096;
        let is_split = |operand: &&Term<'s>| matches!(operand.shape, Shape::Either(..));
        let mut split = operands.iter().filter(is_split);
        let (Some(only), None) = (split.next(), split.next()) else { return work(self, operands) };
        let Shape::Either(test, then, otherwise) = &only.shape else { return work(self, operands) };
        if only.size > LARGEST || !self.afford(operands.len()) {
            return work(self, operands);
        }
        let sides = [then, otherwise].map(|side| {
            let chosen = operands.iter().map(|own| if is_split(&own) { side } else { own });
            let chosen: Vec<_> = chosen.cloned().collect();
            self.perhaps(|this| this.in_branches(&chosen, span, work))
        });
        self.simplest_either(test.clone(), sides, span)
    }
}
