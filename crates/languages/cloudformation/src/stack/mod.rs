//! One template, and the evaluation of its expressions.

mod conditions;
mod functions;
mod references;
mod text;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use touchpaper_core::{Budget, Data, Fingerprint, Sources, Span, Text, Value, limits};
use touchpaper_syntax::Tags;

use crate::outcome::{Outcome, Test};

use crate::term::{Shape, Term};

/// References and conditions lead on to other expressions, so evaluation nests deeper than the text.
const DEEPEST: usize = 2 * limits::DEPTH;
const TOO_LARGE: &str = "this is too large to follow";

/// What the `Default` of a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defaults {
    /// Nothing: a stack may be given any value.
    Placeholders,
    /// The parameter's value.
    Values,
}

/// Evaluates the expressions of one template.
pub struct Stack<'a, 's> {
    sources: &'s Sources,
    budget: &'a Budget,
    template: &'a Value<'s>,
    tags: &'a Tags,
    defaults: Defaults,
    depth: Cell<usize>,
    /// See [`Resource::ruled_out`]. It grows while a resource is evaluated.
    ruled_out: Cell<Fingerprint>,
    tests: RefCell<HashMap<String, Test>>,
    /// The fingerprint of each resource's attribute that has been referred to.
    attributes: RefCell<HashMap<(String, Option<String>), Fingerprint>>,
}

/// An evaluated entry of `Resources`.
pub struct Resource<'s> {
    /// Whether its `Condition` lets it be created.
    pub exists: Outcome,
    /// Its `Properties`.
    pub properties: Term<'s>,
    /// Its `UpdatePolicy`.
    pub update_policy: Term<'s>,
    /// What a stack would get that is given other values than the defaults: the branches not taken, and
    /// the entries of mappings not chosen. An edit of these changes nothing else here.
    pub ruled_out: Fingerprint,
}

/// A value of the template, and whether its tag has been read.
#[derive(Clone, Copy)]
struct Expression<'a, 's> {
    value: &'a Value<'s>,
    is_below_tag: bool,
}

impl<'a, 's> From<&'a Value<'s>> for Expression<'a, 's> {
    fn from(value: &'a Value<'s>) -> Self {
        Self { value, is_below_tag: false }
    }
}

impl<'a, 's> Stack<'a, 's> {
    /// A stack of `template`, whose short forms are in `tags`.
    pub fn new(
        sources: &'s Sources,
        budget: &'a Budget,
        template: &'a Value<'s>,
        tags: &'a Tags,
        defaults: Defaults,
    ) -> Self {
        Self {
            sources,
            budget,
            template,
            tags,
            defaults,
            depth: Cell::new(0),
            ruled_out: Cell::new(Fingerprint::of(())),
            tests: RefCell::default(),
            attributes: RefCell::default(),
        }
    }

    /// Evaluates `written`, which is a value in the template's `Resources`.
    pub fn resource(&self, written: &'a Value<'s>) -> Resource<'s> {
        let ((exists, properties, update_policy), ruled_out) = self.noting_ruled_out(|| {
            let field = |name| match written.get(name) {
                Some(value) => self.evaluate(value),
                None => Term::new(Shape::Absent, written.span()),
            };
            (self.existence_of(written), field("Properties"), field("UpdatePolicy"))
        });
        Resource { exists, properties, update_policy, ruled_out }
    }

    /// Evaluates any value of the template.
    pub fn evaluate(&self, value: &'a Value<'s>) -> Term<'s> {
        self.expression(value.into())
    }

    fn expression(&self, expression: Expression<'a, 's>) -> Term<'s> {
        let span = expression.value.span();
        let term = self.nested(span, || match self.call_in(expression) {
            Some((name, argument)) => self.call(name, argument, span),
            None => self.literal(expression.value),
        });
        term.unwrap_or_else(|| too_large(span))
    }

    /// Takes one `step` further in, if the limits allow.
    fn nested<T>(&self, span: Span, step: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.get();
        if depth >= DEEPEST || !self.budget.spend(1, span) {
            return None;
        }
        self.depth.set(depth + 1);
        let result = step();
        self.depth.set(depth);
        Some(result)
    }

    /// The name of the function that `expression` calls, without `Fn::`, and its argument.
    fn call_in(&self, expression: Expression<'a, 's>) -> Option<(&'a str, Expression<'a, 's>)> {
        let value = expression.value;
        if let Some(tag) = self.tags.of(value).filter(|_| !expression.is_below_tag) {
            return Some((tag, Expression { value, is_below_tag: true }));
        }
        let [entry] = value.entries().as_slice() else { return None };
        let name = entry.name()?;
        let name = if name == "Ref" { name } else { name.strip_prefix("Fn::")? };
        Some((name, entry.value().into()))
    }

    fn literal(&self, value: &'a Value<'s>) -> Term<'s> {
        let span = value.span();
        let shape = match value.data() {
            Data::List(items) => Shape::list(items.iter().map(|item| self.evaluate(item))),
            Data::Table(table) => Shape::map(
                table.iter().map(|entry| (entry.key().clone(), self.evaluate(entry.value()))),
            ),
            Data::String(text) | Data::Plain(text) | Data::Partial(text)
                if !self.budget.spend_on_text(text.len(), span) =>
            {
                return too_large(span);
            }
            Data::String(text) | Data::Plain(text) => Shape::Scalar(Text::new(text.clone(), span)),
            Data::Partial(text) => Shape::Scalar(Text::with_holes(text.clone(), span)),
            Data::Null => Shape::Absent,
            _ => Shape::Scalar(Text::unknown(span)),
        };
        Term::new(shape, span)
    }

    /// The entry `name` of one of the template's sections.
    fn declared(&self, section: &str, name: &str) -> Option<&'a Value<'s>> {
        self.template.get(section)?.get(name)
    }

    fn rule_out(&self, fingerprint: Fingerprint) {
        self.ruled_out.set(self.ruled_out.get().and(fingerprint));
    }

    /// The result of `work`, and what it alone ruled out.
    fn noting_ruled_out<T>(&self, work: impl FnOnce() -> T) -> (T, Fingerprint) {
        let outer = self.ruled_out.replace(Fingerprint::of(()));
        let result = work();
        (result, self.ruled_out.replace(outer))
    }
}

fn too_large<'s>(span: Span) -> Term<'s> {
    Term::unknown(span, TOO_LARGE, Fingerprint::UNTRACKED)
}
