//! Text, branches and loops.

use touchpaper_core::{Fingerprint, Span, Unknown};

use super::{evaluator::Evaluator, helm::NO_VALUE};
use crate::{
    encode::go,
    syntax::{Arm, Node, Pipeline},
    text::{Choice, Test, Text},
    value::{Value, derived},
    work::{GivenUp, NOT_EVALUATED},
};

/// How a list of nodes ends.
#[derive(Clone, Copy)]
enum Flow {
    Next,
    Break(Span),
    Continue(Span),
}

/// The items of a loop with their keys, and what holds any further ones.
#[derive(Default)]
struct Items {
    known: Vec<(Value, Value)>,
    more: Option<Test>,
}

impl Evaluator<'_, '_> {
    /// Runs a template, in which `$` is `dot` and no other variable is set.
    pub(crate) fn run(&mut self, body: &[Node], dot: &Value, at: Span) -> Result<Text, GivenUp> {
        let outer = std::mem::replace(&mut self.variables, vec![("$".into(), dot.clone())]);
        let mut output = Text::default();
        self.deeper(at, |evaluator| evaluator.nodes(body, dot, &mut output))?;
        self.variables = outer;
        Ok(output)
    }

    fn nodes(&mut self, nodes: &[Node], dot: &Value, output: &mut Text) -> Result<Flow, GivenUp> {
        for node in nodes {
            let flow = self.node(node, dot, output)?;
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn node(&mut self, node: &Node, dot: &Value, output: &mut Text) -> Result<Flow, GivenUp> {
        match node {
            Node::Text(text) => {
                self.work.spend_on_text(text, text.copied_from())?;
                self.notes.printed.insert(text.copied_from());
                output.append(text);
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot)?;
                if pipeline.variables.is_empty() {
                    let (printed, is_nil) =
                        (self.printed(&value, pipeline.span)?, matches!(value, Value::Nil));
                    let unknown = self
                        .empty_defaults
                        .as_ref()
                        .and_then(|empty| empty.unknown(pipeline, is_nil, &printed, output));
                    output.append_printed(&unknown.unwrap_or(printed), pipeline.span);
                }
            }
            Node::Call { name, argument, span } => {
                let argument =
                    argument.as_ref().map(|argument| self.pipeline(argument, dot)).transpose()?;
                let text = self.include(name, &argument.unwrap_or_default(), *span)?;
                output.append_printed(&self.printed(&text, *span)?, *span);
            }
            Node::Branches(arms, otherwise) => {
                return self.scoped(arms[0].test.span, |evaluator| {
                    evaluator.branches(arms, otherwise, dot, output)
                });
            }
            Node::Range(items, body, otherwise) => {
                return self.scoped(items.span, |evaluator| {
                    evaluator.range(items, [body, otherwise], dot, output)
                });
            }
            Node::Break(span) => return Ok(Flow::Break(*span)),
            Node::Continue(span) => return Ok(Flow::Continue(*span)),
        }
        Ok(Flow::Next)
    }

    fn printed(&self, value: &Value, at: Span) -> Result<Text, GivenUp> {
        if matches!(value, Value::Nil) {
            return Ok(Text::made(NO_VALUE, at));
        }
        self.work.spend_on_value(value, at)?;
        match go::plain(value, at) {
            Some(text) => Ok(text),
            None => self
                .work
                .unknown_from("print", std::slice::from_ref(value), at, NOT_EVALUATED)
                .map(Text::unknown),
        }
    }

    /// The variables that `run` declares end with it.
    fn scoped(
        &mut self,
        at: Span,
        run: impl FnOnce(&mut Self) -> Result<Flow, GivenUp>,
    ) -> Result<Flow, GivenUp> {
        let count = self.variables.len();
        let flow = self.deeper(at, run);
        self.variables.truncate(count);
        flow
    }

    fn branches(
        &mut self,
        arms: &[Arm],
        otherwise: &[Node],
        dot: &Value,
        output: &mut Text,
    ) -> Result<Flow, GivenUp> {
        for (index, arm) in arms.iter().enumerate() {
            let value = self.pipeline(&arm.test, dot)?;
            let own_dot = if arm.sets_dot { &value } else { dot };
            match value.truth() {
                Some(true) => return self.nodes(&arm.body, own_dot, output),
                Some(false) => continue,
                None => {}
            }
            return self.either(
                self.work.test_of(&value, arm.test.span)?,
                |evaluator, output| evaluator.nodes(&arm.body, own_dot, output),
                |evaluator, output| evaluator.branches(&arms[index + 1..], otherwise, dot, output),
                output,
            );
        }
        self.nodes(otherwise, dot, output)
    }

    fn either(
        &mut self,
        test: Test,
        run_then: impl FnOnce(&mut Self, &mut Text) -> Result<Flow, GivenUp>,
        run_otherwise: impl FnOnce(&mut Self, &mut Text) -> Result<Flow, GivenUp>,
        output: &mut Text,
    ) -> Result<Flow, GivenUp> {
        let (mut then, mut otherwise, holds) = (Text::default(), Text::default(), test.outcome());
        let (first, after_then) =
            self.in_doubt(holds, |evaluator| run_then(evaluator, &mut then))?;
        let fails = derived(holds, Fingerprint::of("not"));
        let (second, after_otherwise) =
            self.in_doubt(fails, |evaluator| run_otherwise(evaluator, &mut otherwise))?;
        for flow in [first, second] {
            if let Flow::Break(at) | Flow::Continue(at) = flow {
                let reason = "this leaves a loop under a condition that is not known, so what the template prints is not known";
                return Err(GivenUp::new(at, reason));
            }
        }
        self.join_variables(holds, after_then, after_otherwise)?;
        if !then.as_str().is_empty() || !otherwise.as_str().is_empty() {
            output.append(&Text::choice(Choice { test, then, otherwise }));
        }
        Ok(Flow::Next)
    }

    fn range(
        &mut self,
        pipeline: &Pipeline,
        [body, otherwise]: [&[Node]; 2],
        dot: &Value,
        output: &mut Text,
    ) -> Result<Flow, GivenUp> {
        let collection = self.pipeline(pipeline, dot)?;
        let Items { known, more } = self.items(&collection, pipeline.span)?;
        let otherwise = if known.is_empty() { otherwise } else { &[] };
        for (key, item) in known {
            if let Flow::Break(_) = self.iteration(pipeline, body, (key, item), output)? {
                return Ok(Flow::Next);
            }
        }
        let Some(more) = more else { return self.nodes(otherwise, dot, output) };
        let items = more.subject;
        self.either(
            more,
            |evaluator, output| evaluator.unknown_iterations(pipeline, body, items, output),
            |evaluator, output| evaluator.nodes(otherwise, dot, output),
            output,
        )
    }

    fn iteration(
        &mut self,
        pipeline: &Pipeline,
        body: &[Node],
        (key, item): (Value, Value),
        output: &mut Text,
    ) -> Result<Flow, GivenUp> {
        self.work.spend(1, pipeline.span)?;
        for (name, value) in pipeline.variables.iter().rev().zip([item.clone(), key]) {
            if let Some(variable) = self.variable(name, pipeline.span)? {
                *variable = value;
            }
        }
        self.scoped(pipeline.span, |evaluator| evaluator.nodes(body, &item, output))
    }

    /// Runs `body` once, for any item. What it carries from one item to the next is not followed.
    fn unknown_iterations(
        &mut self,
        pipeline: &Pipeline,
        body: &[Node],
        items: Unknown,
        output: &mut Text,
    ) -> Result<Flow, GivenUp> {
        let [key, item] =
            ["key", "item"].map(|name| Value::from(derived(items, Fingerprint::of(name))));
        let (before, changes) = (self.variables.clone(), self.work.doubtful_changes.get());
        let mut text = Text::default();
        let flow = self.iteration(pipeline, body, (key, item), &mut text)?;
        let untracked = items.computed_from(Fingerprint::UNTRACKED);
        let mut carries =
            changes != self.work.doubtful_changes.get() || matches!(flow, Flow::Break(_));
        for ((name, now), (_, before)) in self.variables.iter_mut().zip(before) {
            if !now.is_identical_to(&before)
                && (pipeline.is_assignment || !pipeline.variables.contains(name))
            {
                (*now, carries) = (untracked.into(), true);
            }
        }
        if !text.as_str().is_empty() {
            output.append(&if carries { Text::unknown(untracked) } else { Text::repeated(text) });
        }
        Ok(Flow::Next)
    }

    fn items(&mut self, collection: &Value, at: Span) -> Result<Items, GivenUp> {
        let mut items = Items::default();
        match collection {
            Value::Nil => {}
            Value::List(list) => {
                self.work.spend(list.items.len() / 4, at)?;
                items.known.extend(
                    list.items.iter().enumerate().map(|(index, item)| (index.into(), item.clone())),
                );
            }
            Value::Map(map) => {
                for (key, entry) in map.snapshot() {
                    self.work.spend_on_bytes(key.len(), at)?;
                    items.known.push((go::scalar(&key, entry.key_span, at).into(), entry.value));
                }
                items.more = map.rest.get().map(|rest| Test::is_true(rest.or_at(at)));
            }
            Value::Int(count, _) | Value::Int64(count, _) => {
                let count = usize::try_from(*count).unwrap_or_default();
                self.work.spend(count, at)?;
                let number = |index: usize| match collection {
                    Value::Int(..) => index.into(),
                    _ => Value::Int64(index as i64, Span::NONE),
                };
                items.known.extend((0..count).map(|index| (Value::Nil, number(index))));
            }
            Value::Files(files) => items.known = self.contents(files, at)?,
            Value::Unknown(unknown, _) => items.more = Some(Test::is_true(unknown.or_at(at))),
            _ => {
                let failure = self.fail(
                    at,
                    "`range` needs a list or a map",
                    "range",
                    std::slice::from_ref(collection),
                )?;
                return self.items(&failure, at);
            }
        }
        Ok(items)
    }
}
