//! Pipelines, fields and calls.

use touchpaper_core::{Fingerprint, Span, Unknown};

use super::evaluator::Evaluator;
use crate::{
    failure::UNDECLARED,
    functions::{self, Call, NoValue, Outcome},
    syntax::{Command, Operand, Pipeline, Term},
    text::Text,
    value::{Hint, STRING_MAP, Value, field_of},
    work::{GivenUp, NOT_EVALUATED},
};

/// What a command is given: its own operands, and then the value of the stage before it.
struct Arguments<'a> {
    operands: &'a [Operand],
    piped: Option<Value>,
}

impl Evaluator<'_, '_> {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Result<Value, GivenUp> {
        let (mut piped, at) = (None, pipeline.span);
        for Command { head, arguments } in &pipeline.commands {
            piped = Some(self.command(head, Arguments { operands: arguments, piped }, dot, at)?);
        }
        let value = piped.unwrap_or_default();
        for name in &pipeline.variables {
            if !pipeline.is_assignment {
                self.variables.push((name.clone(), value.clone()));
            } else if let Some(variable) = self.variable(name, at)? {
                *variable = value.clone();
            } else {
                self.fail(at, UNDECLARED, name, &[])?;
            }
        }
        Ok(value)
    }

    fn operand(&mut self, operand: &Operand, dot: &Value, at: Span) -> Result<Value, GivenUp> {
        self.command(operand, Arguments { operands: &[], piped: None }, dot, at)
    }

    fn values(
        &mut self,
        arguments: Arguments<'_>,
        dot: &Value,
        at: Span,
    ) -> Result<Vec<Value>, GivenUp> {
        let mut values = Vec::with_capacity(arguments.operands.len() + 1);
        for operand in arguments.operands {
            values.push(self.operand(operand, dot, at)?);
        }
        values.extend(arguments.piped);
        Ok(values)
    }

    fn command(
        &mut self,
        head: &Operand,
        arguments: Arguments<'_>,
        dot: &Value,
        at: Span,
    ) -> Result<Value, GivenUp> {
        self.work.spend(1 + head.fields.len() / 8, at)?;
        if let (Term::Function(name), []) = (&head.term, &head.fields[..]) {
            if let "and" | "or" = name.as_str() {
                return self.first_that_is(name == "or", arguments, dot, at);
            }
            let values = self.values(arguments, dot, at)?;
            return self.call(name, &values, at);
        }
        let receiver = self.term(&head.term, dot, at)?;
        let values = self.values(arguments, dot, at)?;
        self.fields(receiver, &head.fields, &values, at)
    }

    fn term(&mut self, term: &Term, dot: &Value, at: Span) -> Result<Value, GivenUp> {
        Ok(match term {
            Term::Dot => dot.clone(),
            Term::Variable(name) => match self.variable(name, at)? {
                Some(value) => value.clone(),
                None => self.fail(at, UNDECLARED, name, &[])?,
            },
            Term::Function(name) => self.call(name, &[], at)?,
            Term::Pipeline(pipeline) => {
                self.deeper(at, |evaluator| evaluator.pipeline(pipeline, dot))?
            }
            Term::Nil => Value::Nil,
            Term::Bool(truth) => (*truth).into(),
            Term::Int(integer) => Value::Int(*integer, Span::NONE),
            Term::Float(float) => Value::Float(*float, Span::NONE),
            Term::String(text) => {
                self.work.spend(text.weight() / 128, at)?;
                text.clone().into()
            }
            Term::Exotic(written) => Unknown::new(at, "such a constant is not evaluated")
                .computed_from(Fingerprint::of(written))
                .into(),
        })
    }

    /// Follows `fields` from `value`. The last may be a method, which takes the `arguments`.
    fn fields(
        &mut self,
        mut value: Value,
        fields: &[String],
        arguments: &[Value],
        at: Span,
    ) -> Result<Value, GivenUp> {
        // Go lets a chain start from nothing, which is why `(.Values.a).b` is safe and `.Values.a.b` is not.
        if matches!(value, Value::Nil) {
            return Ok(value);
        }
        for (index, field) in fields.iter().enumerate() {
            value = match &value {
                Value::Map(map) => match map.get(field) {
                    Some(value) => value,
                    None if map.type_name == STRING_MAP => Text::default().into(),
                    None if field == "AsMap" => value.clone(),
                    None => Value::Nil,
                },
                Value::Unknown(unknown, _) => field_of(unknown.or_at(at), field).into(),
                Value::Files(files) if index + 1 == fields.len() => {
                    let outcome =
                        self.call_on_files(files, field, &Call { arguments, at, work: self.work });
                    return self.settle(
                        outcome,
                        field,
                        &[arguments, std::slice::from_ref(&value)].concat(),
                        at,
                    );
                }
                Value::Nil => {
                    let reason = "this takes a field of a value that is not set; `(.Values.a).b` allows that";
                    return self.fail(at, reason, &fields.join("."), &[]);
                }
                _ => {
                    return self.fail(
                        at,
                        "this takes a field of something that is not a map",
                        field,
                        &[value],
                    );
                }
            };
        }
        match value {
            _ if arguments.is_empty() => Ok(value),
            Value::Unknown(..) => {
                self.settle(Err(NoValue::NotKnown), "method", &[&[value], arguments].concat(), at)
            }
            _ => self.fail(at, "this is no function, so it takes no arguments", "call", arguments),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value], at: Span) -> Result<Value, GivenUp> {
        let call = Call { arguments, at, work: self.work };
        let outcome = self.call_helm(name, &call).unwrap_or_else(|| functions::call(name, &call));
        self.settle(outcome, name, arguments, at)
    }

    fn settle(
        &mut self,
        outcome: Outcome,
        name: &str,
        arguments: &[Value],
        at: Span,
    ) -> Result<Value, GivenUp> {
        match outcome {
            Ok(value) => Ok(value),
            Err(NoValue::GivenUp(given_up)) => Err(given_up),
            Err(NoValue::Fails(reason)) => self.fail(at, reason, name, arguments),
            Err(NoValue::NotKnown) => {
                Ok(self.work.unknown_from(name, arguments, at, NOT_EVALUATED)?.into())
            }
        }
    }

    /// `or` and `and`, which stop at the first argument whose truth is `wanted`, and else give the last.
    fn first_that_is(
        &mut self,
        wanted: bool,
        arguments: Arguments<'_>,
        dot: &Value,
        at: Span,
    ) -> Result<Value, GivenUp> {
        let Arguments { mut operands, piped } = arguments;
        while let Some((first, rest)) = operands.split_first() {
            let value = self.operand(first, dot, at)?;
            if value.truth() == Some(wanted) || rest.is_empty() && piped.is_none() {
                return Ok(value);
            }
            operands = rest;
            if value.truth().is_some() {
                continue;
            }
            let name = if wanted { "or" } else { "and" };
            let condition =
                self.work.unknown_from(name, std::slice::from_ref(&value), at, NOT_EVALUATED)?;
            let (rest, variables) = self.in_doubt(condition, |evaluator| {
                evaluator.first_that_is(wanted, Arguments { operands, piped }, dot, at)
            })?;
            let unchanged = self.variables.iter().map(|(_, value)| value.clone()).collect();
            self.join_variables(condition, variables, unchanged)?;
            let hint = if rest.truth() == Some(wanted) { Hint::Truth(wanted) } else { Hint::None };
            return Ok(Value::Unknown(
                self.work.unknown_from(name, &[value, rest], at, NOT_EVALUATED)?,
                hint,
            ));
        }
        Ok(piped.unwrap_or_default())
    }
}
