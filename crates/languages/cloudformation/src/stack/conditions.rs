//! The `Conditions` of a template.

use touchpaper_core::{Fingerprint, Span, Value};
use touchpaper_syntax::template::Condition;

use super::{Expression, Stack};
use crate::outcome::{Outcome, Test, subject};

impl<'a, 's> Stack<'a, 's> {
    pub(super) fn existence_of(&self, resource: &Value<'_>) -> Outcome {
        match resource.get("Condition") {
            Some(name) => self.decide(name).outcome,
            None => Outcome::Known(true),
        }
    }

    /// The condition that is called `name`. Other parameter values may decide it the other way.
    pub(super) fn decide(&self, name: &Value<'_>) -> Test {
        let test = self.named_test(name);
        if matches!(test.outcome, Outcome::Known(_)) {
            self.rule_out(test.fingerprint);
        }
        test
    }

    fn named_test(&self, name: &Value<'_>) -> Test {
        let span = name.span();
        let undecided = Test::opaque(Fingerprint::UNTRACKED, span);
        let Some(name) = name.as_str() else { return undecided };
        let Some(written) = self.declared("Conditions", name) else {
            // A macro may declare it.
            return Test::opaque(Fingerprint::of(("Condition", name)), span);
        };
        if let Some(test) = self.tests.borrow().get(name) {
            return test.clone();
        }
        // A condition that leads back to itself finds this.
        self.tests.borrow_mut().insert(name.to_owned(), undecided);
        let (mut test, ruled_out) = self.noting_ruled_out(|| self.test(written.into()));
        test.fingerprint = test.fingerprint.and(ruled_out);
        self.tests.borrow_mut().insert(name.to_owned(), test.clone());
        test
    }

    fn test(&self, expression: Expression<'a, 's>) -> Test {
        let span = expression.value.span();
        let test = self.nested(span, || {
            let call = self.call_in(expression);
            let call =
                call.or_else(|| Some(("Condition", expression.value.get("Condition")?.into())));
            match call.map(|(name, argument)| (name, argument.value.items())) {
                Some(("Condition", [name])) => self.named_test(name),
                Some(("Not", [inner])) => self.test(inner.into()).negate(),
                Some(("Equals", [left, right])) => self.equals(left, right),
                Some(("And", operands)) => self.combine(operands, false, span),
                Some(("Or", operands)) => self.combine(operands, true, span),
                _ => Test::opaque(self.expression(expression).fingerprint(self.sources), span),
            }
        });
        test.unwrap_or_else(|| Test::opaque(Fingerprint::UNTRACKED, span))
    }

    fn equals(&self, left: &'a Value<'s>, right: &'a Value<'s>) -> Test {
        let sides = [left, right].map(|side| self.evaluate(side));
        let [first, second] = sides.each_ref().map(|side| side.fingerprint(self.sources));
        let fingerprint = Fingerprint::of("Equals").and(first).and(second);
        let is_on_a_parameter = [left, right].into_iter().any(|side| {
            let name = self.call_in(side.into()).filter(|(function, _)| *function == "Ref");
            name.and_then(|(_, name)| self.declared("Parameters", name.value.as_str()?)).is_some()
        });
        let against = |unknown, constant: &str| {
            let condition = Condition::equals(&subject(unknown, left.span()), constant);
            Outcome::Open(if is_on_a_parameter { condition.on_an_input() } else { condition })
        };
        let outcome = match sides.map(|side| side.known_text()) {
            [Some(left), Some(right)] => Outcome::Known(left == right),
            [None, Some(constant)] => against(first, &constant),
            [Some(constant), None] => against(second, &constant),
            [None, None] => return Test::opaque(fingerprint, left.span()),
        };
        Test { outcome, fingerprint }
    }

    /// `Fn::And` or `Fn::Or`. One operand with the outcome `decisive` settles it.
    fn combine(&self, operands: &'a [Value<'s>], decisive: bool, span: Span) -> Test {
        let mut tests: Vec<Test> = operands.iter().map(|each| self.test(each.into())).collect();
        let fingerprints = tests.iter().map(|test| test.fingerprint);
        let fingerprint = fingerprints.fold(Fingerprint::of(decisive), Fingerprint::and);
        tests.retain(|test| test.outcome != Outcome::Known(!decisive));
        let is_settled = tests.iter().any(|test| test.outcome == Outcome::Known(decisive));
        let outcome = match &tests[..] {
            _ if is_settled => Outcome::Known(decisive),
            [] => Outcome::Known(!decisive),
            [only] => only.outcome.clone(),
            _ => return Test::opaque(fingerprint, span),
        };
        Test { outcome, fingerprint }
    }
}
