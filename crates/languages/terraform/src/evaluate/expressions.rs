//! Hands each form of expression to the code that evaluates it.

use touchpaper_core::Fingerprint;
use touchpaper_syntax::hcl::{Expression, Form};

use super::evaluator::Evaluator;
use crate::value::{Shape, Term};

impl<'s> Evaluator<'_, 's> {
    pub(crate) fn evaluate(&mut self, expression: &Expression<'s>) -> Term<'s> {
        // It is no part of whatever operation is under way.
        self.descend(expression.span, |this| {
            this.operate(Fingerprint::UNTRACKED, |this| this.evaluate_form(expression))
        })
    }

    fn evaluate_form(&mut self, expression: &Expression<'s>) -> Term<'s> {
        let span = expression.span;
        match &expression.form {
            Form::Null => Term::leaf(Shape::Null, span),
            Form::Boolean(boolean) => Term::leaf(Shape::Boolean(*boolean), span),
            Form::Number(digits) => self.make(Shape::Number(digits.clone()), span, Vec::new()),
            Form::Template(segments) => self.template(segments, span),
            Form::List(items) => {
                let items = items.iter().map(|item| self.evaluate(item)).collect();
                self.list(items, span)
            }
            Form::Object(entries) => self.object(entries, span),
            Form::Variable(name) => self.reference(name, &[], span),
            Form::Access(base, keys) => match base.form {
                Form::Variable(name) => self.reference(name, keys, span),
                _ => {
                    let base = self.evaluate(base);
                    self.access(base, keys, span)
                }
            },
            Form::Splat(list, keys) => self.splat(list, keys, span),
            Form::Call(name, arguments, spreads) => self.call(name, arguments, *spreads, span),
            Form::Conditional(operands) => {
                let [test, then, otherwise] = &**operands;
                self.choose(test, [then, otherwise], span, Self::evaluate)
            }
            Form::Not(operand) => self.not(operand, span),
            Form::Binary(operator, operands) => self.binary(*operator, operands, span),
            Form::For(builder) => self.build(builder, span),
        }
    }
}
