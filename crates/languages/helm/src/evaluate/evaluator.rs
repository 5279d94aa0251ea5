//! The state of one release's evaluation.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use touchpaper_core::{Span, Unknown};
use touchpaper_files::Reader;

use super::empty_defaults::EmptyDefaults;
use crate::{
    chart::Chart,
    parts::PartMaker,
    syntax::Template,
    value::{Value, derived},
    values::Merged,
    work::{Doubt, GivenUp, TOO_DEEP, Work},
};

/// How deeply calls, branches and parentheses may nest between them, which bounds the stack.
const DEEPEST: usize = 160;

/// What evaluation has come across, beside the text that it prints.
#[derive(Default)]
pub(crate) struct Notes {
    /// The actions at which Helm would stop, and why.
    pub(crate) failures: BTreeMap<Span, &'static str>,
    /// The starts of the stretches of template text that were printed.
    pub(crate) printed: BTreeSet<Span>,
}

pub(crate) struct Evaluator<'e, 's> {
    pub(super) chart: &'e Chart<'s>,
    pub(super) reader: &'e Reader<'s>,
    pub(super) work: &'e Work<'e>,
    pub(super) merged: &'e Merged,
    pub(crate) parts: PartMaker<'s>,
    pub(crate) notes: Notes,
    pub(crate) empty_defaults: Option<EmptyDefaults<'e>>,
    /// Those of the template that is running, from the oldest.
    pub(super) variables: Vec<(String, Value)>,
    /// The texts that `tpl` is running, whose definitions come first.
    pub(super) texts: Vec<Rc<Template>>,
    depth: usize,
}

impl<'e, 's> Evaluator<'e, 's> {
    pub(crate) fn new(
        chart: &'e Chart<'s>,
        reader: &'e Reader<'s>,
        work: &'e Work<'e>,
        merged: &'e Merged,
    ) -> Self {
        let (parts, notes) = (PartMaker::new(reader.sources()), Notes::default());
        Self {
            chart,
            reader,
            work,
            merged,
            parts,
            notes,
            empty_defaults: None,
            variables: Vec::new(),
            texts: Vec::new(),
            depth: 0,
        }
    }

    /// Forgets where a template that was given up had got to.
    pub(crate) fn start_template(&mut self, condition: Option<Unknown>) {
        self.work.start_template(
            condition.map(|condition| Doubt { condition, heap_age: self.work.heap.age() }),
        );
        (self.variables, self.texts, self.depth) = (Vec::new(), Vec::new(), 0);
    }

    pub(super) fn deeper<T>(
        &mut self,
        at: Span,
        run: impl FnOnce(&mut Self) -> Result<T, GivenUp>,
    ) -> Result<T, GivenUp> {
        if self.depth >= DEEPEST {
            return Err(GivenUp::new(at, TOO_DEEP));
        }
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    /// Notes that Helm stops at `at`. Evaluation goes on, with an unknown made from `inputs`.
    pub(super) fn fail(
        &mut self,
        at: Span,
        reason: &'static str,
        name: &str,
        inputs: &[Value],
    ) -> Result<Value, GivenUp> {
        if self.work.doubt.get().is_none() {
            self.notes.failures.entry(at).or_insert(reason);
        }
        let fingerprint = self.work.unknown_from(name, inputs, at, reason)?.fingerprint();
        Ok(Unknown::new(at, reason).computed_from(fingerprint).into())
    }

    pub(super) fn variable(&mut self, name: &str, at: Span) -> Result<Option<&mut Value>, GivenUp> {
        self.work.spend(self.variables.len() / 64, at)?;
        Ok(self.variables.iter_mut().rev().find(|(own, _)| own == name).map(|(_, value)| value))
    }

    /// Runs something that happens only under `condition`. The variables are then as they were
    /// before, and it also gives what they would have become.
    pub(super) fn in_doubt<T>(
        &mut self,
        condition: Unknown,
        run: impl FnOnce(&mut Self) -> Result<T, GivenUp>,
    ) -> Result<(T, Vec<Value>), GivenUp> {
        let (outer, before) = (self.work.doubt.get(), self.variables.clone());
        let condition =
            outer.map_or(condition, |outer| derived(condition, outer.condition.fingerprint()));
        self.work.doubt.set(Some(Doubt { condition, heap_age: self.work.heap.age() }));
        self.work.spend(1 + before.len() / 4, condition.span())?;
        let outcome = self.deeper(condition.span(), run)?;
        self.work.doubt.set(outer);
        let after = std::mem::replace(&mut self.variables, before);
        Ok((outcome, after.into_iter().map(|(_, value)| value).collect()))
    }

    /// Gives each variable what it has become in one branch or the other.
    pub(super) fn join_variables(
        &mut self,
        condition: Unknown,
        then: Vec<Value>,
        otherwise: Vec<Value>,
    ) -> Result<(), GivenUp> {
        for ((_, variable), (then, otherwise)) in
            self.variables.iter_mut().zip(then.into_iter().zip(otherwise))
        {
            *variable = if then.is_identical_to(&otherwise) {
                then
            } else {
                derived(
                    condition,
                    self.work.trace(&[then, otherwise], condition.span())?.fingerprint,
                )
                .into()
            };
        }
        Ok(())
    }
}
