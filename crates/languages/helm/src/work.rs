//! What all evaluation shares: the budget, the heap, and the ways in which it can stop.

use std::cell::Cell;

use touchpaper_core::{Budget, Fingerprint, Span, Unknown, limits};

use crate::{
    text::{Test, Text},
    value::{Entry, Heap, Hint, Map, Value, derived},
};

/// The steps that one template may take in branches that may not be taken at all.
pub(crate) const STEPS_IN_DOUBT: usize = 50_000;
/// As many bytes as the budget counts for one value.
const BYTES_IN_A_STEP: usize = 128;

pub(crate) const TOO_DEEP: &str =
    "this nests or calls itself past the depth limit, so what the template prints is not known";
pub(crate) const NOT_EVALUATED: &str =
    "this function is not evaluated for such arguments; check what `helm template` prints";
const TOO_MUCH: &str =
    "this takes too much work to evaluate, so what the template prints is not known";

/// A template is given up, and all that it prints is this unknown.
#[derive(Clone, Copy)]
pub(crate) struct GivenUp(pub(crate) Unknown);

impl GivenUp {
    pub(crate) fn new(at: Span, reason: &'static str) -> Self {
        Self(Unknown::new(at, reason))
    }
}

/// An unknown condition under which evaluation goes on.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    /// It is computed from the conditions around this one too.
    pub(crate) condition: Unknown,
    /// The maps from this age on exist only under the condition.
    pub(crate) heap_age: usize,
}

pub(crate) struct Work<'w> {
    budget: &'w Budget,
    pub(crate) heap: Heap,
    /// The innermost unknown condition.
    pub(crate) doubt: Cell<Option<Doubt>>,
    steps_in_doubt: Cell<usize>,
    /// How often a map was changed under a condition that is not known.
    pub(crate) doubtful_changes: Cell<usize>,
    /// The changes that were made to unknown maps. Any unknown may depend on them.
    pub(crate) unseen_changes: Cell<Fingerprint>,
}

impl<'w> Work<'w> {
    pub(crate) fn new(budget: &'w Budget) -> Self {
        let (heap, doubt) = (Heap::default(), Cell::new(None));
        let unseen_changes = Fingerprint::of(()).into();
        Self {
            budget,
            heap,
            doubt,
            steps_in_doubt: 0.into(),
            doubtful_changes: 0.into(),
            unseen_changes,
        }
    }

    pub(crate) fn start_template(&self, doubt: Option<Doubt>) {
        self.doubt.set(doubt);
        self.steps_in_doubt.set(0);
    }

    pub(crate) fn spend(&self, steps: usize, at: Span) -> Result<(), GivenUp> {
        // Helm may never do this work, so too much of it is no fault of the chart.
        if self.doubt.get().is_some() {
            self.steps_in_doubt.set(self.steps_in_doubt.get().saturating_add(steps));
            if self.steps_in_doubt.get() > STEPS_IN_DOUBT {
                return Err(GivenUp::new(at, TOO_MUCH));
            }
        }
        if self.budget.spend(steps, at) { Ok(()) } else { Err(GivenUp::new(at, TOO_MUCH)) }
    }

    pub(crate) fn spend_on_bytes(&self, bytes: usize, at: Span) -> Result<(), GivenUp> {
        self.spend(1 + bytes / BYTES_IN_A_STEP, at)
    }

    pub(crate) fn spend_on_text(&self, text: &Text, at: Span) -> Result<(), GivenUp> {
        self.spend_on_bytes(text.weight(), at)
    }

    /// Pays for one pass over all of `value`, and makes sure that a recursion over it ends.
    pub(crate) fn spend_on_value(&self, value: &Value, at: Span) -> Result<(), GivenUp> {
        self.spend_below(value, at, 0)
    }

    fn spend_below(&self, value: &Value, at: Span, depth: usize) -> Result<(), GivenUp> {
        if depth > limits::DEPTH + 8 {
            return Err(GivenUp::new(at, TOO_DEEP));
        }
        match value {
            Value::String(text) => return self.spend_on_text(text, at),
            Value::List(list) => {
                list.items.iter().try_for_each(|item| self.spend_below(item, at, depth + 1))?;
            }
            Value::Map(map) => {
                for (key, entry) in map.entries.borrow().iter() {
                    self.spend(key.len() / BYTES_IN_A_STEP, at)?;
                    self.spend_below(&entry.value, at, depth + 1)?;
                }
            }
            _ => {}
        }
        self.spend(1, at)
    }

    /// What all of `values` are computed from, and the first unknown in them.
    pub(crate) fn trace(&self, values: &[Value], at: Span) -> Result<Trace, GivenUp> {
        self.trace_with_files(values, Fingerprint::UNTRACKED, at)
    }

    /// Like [`trace`](Self::trace), given what the charts' `files` hold.
    pub(crate) fn trace_with_files(
        &self,
        values: &[Value],
        files: Fingerprint,
        at: Span,
    ) -> Result<Trace, GivenUp> {
        let mut trace = Trace { fingerprint: Fingerprint::of(values.len()), first: None, files };
        for value in values {
            self.spend_on_value(value, at)?;
            trace.add(value);
        }
        Ok(trace)
    }

    /// The unknown that `operation` makes of `values`. If they are all known, `reason` says why it is not.
    pub(crate) fn unknown_from(
        &self,
        operation: &str,
        values: &[Value],
        at: Span,
        reason: &'static str,
    ) -> Result<Unknown, GivenUp> {
        let Trace { fingerprint, first, .. } = self.trace(values, at)?;
        let unknown = first.unwrap_or(Unknown::new(at, reason)).or_at(at);
        Ok(unknown.computed_from(fingerprint.and(Fingerprint::of(operation))))
    }

    /// When `value` counts as true, for one whose [truth](Value::truth) is not known.
    pub(crate) fn test_of(&self, value: &Value, at: Span) -> Result<Test, GivenUp> {
        Ok(match value {
            Value::Unknown(_, Hint::TrueWhen(test)) => (**test).clone(),
            Value::Unknown(unknown, _) => Test::is_true(unknown.or_at(at)),
            _ => Test::is_true(self.unknown_from(
                "truth",
                std::slice::from_ref(value),
                at,
                NOT_EVALUATED,
            )?),
        })
    }

    /// Sets or removes a key. Under a condition that is not known, its value is no longer known.
    pub(crate) fn change(
        &self,
        map: &Map,
        key: &str,
        entry: Option<Entry>,
        at: Span,
    ) -> Result<(), GivenUp> {
        self.spend_on_bytes(key.len(), at)?;
        let Some(doubt) = self.doubt.get().filter(|doubt| map.age < doubt.heap_age) else {
            match entry {
                Some(entry) => map.entries.borrow_mut().insert(key.to_owned(), entry),
                None => map.entries.borrow_mut().remove(key),
            };
            return Ok(());
        };
        self.doubtful_changes.set(self.doubtful_changes.get() + 1);
        let old = map.entries.borrow_mut().remove(key);
        let values: Vec<Value> =
            old.iter().chain(&entry).map(|entry| entry.value.clone()).collect();
        let inputs =
            self.trace(&values, at)?.fingerprint.and(Fingerprint::of((key, old.is_some())));
        let unknown = derived(doubt.condition, inputs);
        if old.is_some() && entry.is_some() {
            map.insert(key, unknown.into());
        } else {
            map.open_to(unknown);
        }
        Ok(())
    }
}

pub(crate) struct Trace {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) first: Option<Unknown>,
    files: Fingerprint,
}

impl Trace {
    fn mix(&mut self, more: Fingerprint) {
        self.fingerprint = self.fingerprint.and(more);
    }

    fn add_unknown(&mut self, unknown: Unknown) {
        self.first.get_or_insert(unknown);
        self.mix(unknown.fingerprint());
    }

    fn add(&mut self, value: &Value) {
        self.mix(Fingerprint::of(std::mem::discriminant(value)));
        match value {
            Value::Nil => {}
            Value::Bool(truth, _) => self.mix(Fingerprint::of(truth)),
            Value::Int(integer, _) | Value::Int64(integer, _) => self.mix(Fingerprint::of(integer)),
            Value::Float(float, _) => self.mix(Fingerprint::of(float.to_bits())),
            Value::String(text) => match text.doubt() {
                Some(unknown) => self.add_unknown(unknown),
                None => self.mix(text.fingerprint()),
            },
            Value::List(list) => {
                self.mix(Fingerprint::of(list.items.len()));
                list.items.iter().for_each(|item| self.add(item));
            }
            Value::Map(map) => {
                self.mix(Fingerprint::of(map.entries.borrow().len()));
                for (key, entry) in map.entries.borrow().iter() {
                    self.mix(Fingerprint::of(key));
                    self.add(&entry.value);
                }
                map.rest.get().into_iter().for_each(|rest| self.add_unknown(rest));
            }
            Value::Files(files) => {
                self.mix(self.files.and(Fingerprint::of((files.chart, &files.paths))))
            }
            Value::Unknown(unknown, _) => self.add_unknown(*unknown),
        }
    }
}
