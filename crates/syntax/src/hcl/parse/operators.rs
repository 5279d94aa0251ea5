//! Conditionals and operators.

use super::{Error, Parsed, Parser};
use crate::hcl::{Expression, Form, Operator};

/// A chain of operators makes a tree of its own length, which the stack has to hold.
const LONGEST_CHAIN: usize = 128;

/// The binary operator that `text` starts with: its sign, how tightly it binds, and what it is
/// unless it is arithmetic.
fn operator_at(text: &str) -> Option<(&'static str, u8, Option<Operator>)> {
    Some(match text.as_bytes() {
        [b'|', b'|', ..] => ("||", 1, Some(Operator::Or)),
        [b'&', b'&', ..] => ("&&", 2, Some(Operator::And)),
        [b'=', b'=', ..] => ("==", 3, Some(Operator::Equal)),
        [b'!', b'=', ..] => ("!=", 3, Some(Operator::Unequal)),
        [b'<', b'=', ..] => ("<=", 4, Some(Operator::AtMost)),
        [b'>', b'=', ..] => (">=", 4, Some(Operator::AtLeast)),
        [b'<', ..] => ("<", 4, Some(Operator::Less)),
        [b'>', ..] => (">", 4, Some(Operator::Greater)),
        [b'+', ..] => ("+", 5, None),
        [b'-', ..] => ("-", 5, None),
        [b'*', ..] => ("*", 6, None),
        [b'/', ..] => ("/", 6, None),
        [b'%', ..] => ("%", 6, None),
        _ => return None,
    })
}

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Parsed<Expression<'s>> {
        let start = self.token_start();
        let test = self.chain(0)?;
        if !self.accept("?") {
            return Ok(test);
        }
        let operands = self.nested(self.line_breaks, |this| {
            let then = this.expression()?;
            this.expect(":", "a conditional lacks its `:`")?;
            Ok(Box::new([test, then, this.expression()?]))
        })?;
        Ok(Expression { form: Form::Conditional(operands), span: self.span_from(start) })
    }

    /// An operand, with the operators after it that bind more tightly than `outer`.
    fn chain(&mut self, outer: u8) -> Parsed<Expression<'s>> {
        let (start, beside) = (self.token_start(), std::mem::take(&mut self.operator_depth));
        let mut left = self.operand()?;
        while let Some((sign, binding, operator)) = operator_at(self.peek())
            && binding > outer
        {
            self.take(sign.len());
            let operands = [left, self.chain(binding)?];
            self.operator_depth += 1;
            if self.operator_depth > LONGEST_CHAIN {
                return Err(Error::TooDeep(self.at));
            }
            let form = match operator {
                Some(operator) => Form::Binary(operator, Box::new(operands)),
                None => Form::Call(sign, operands.into(), false),
            };
            left = Expression { form, span: self.span_from(start) };
        }
        self.operator_depth = self.operator_depth.max(beside);
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expression<'s>> {
        let start = self.token_start();
        let form = match self.rest().as_bytes() {
            [b'!', ..] => Form::Not(Box::new(self.after_sign()?)),
            [b'-', next, ..] if !next.is_ascii_digit() => {
                Form::Call("-", vec![self.after_sign()?], false)
            }
            _ => return self.term(),
        };
        Ok(Expression { form, span: self.span_from(start) })
    }

    fn after_sign(&mut self) -> Parsed<Expression<'s>> {
        self.take(1);
        self.nested(self.line_breaks, Self::operand)
    }
}
