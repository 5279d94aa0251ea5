//! All that a kustomization has gathered so far.

use std::{collections::HashSet, rc::Rc};

use touchpaper_core::{Fault, Fingerprint, Source, Span, Unknown, Value};
use touchpaper_syntax::yaml::Stream;

use crate::{
    context::{Context, Failure, Outcome, Stop},
    field_spec::Configuration,
    object::Object,
};

/// Comparing an object's name with another costs far less than making a value.
const COMPARISONS_PER_VALUE: usize = 16;

/// A part of a build that may add or alter objects unseen: a remote base, a chart, a plugin.
#[derive(Clone, Copy, Debug)]
pub struct UnknownPart {
    /// Its fingerprint covers each later step that may alter objects of interest.
    pub unknown: Unknown,
    /// Whether it speaks of objects of interest, or a later step does that matches nothing else.
    pub is_of_interest: bool,
    /// Whether the nearest kustomization with any known objects has some of interest.
    pub is_beside_interest: bool,
    /// Whether it may alter the objects that are known.
    pub alters_objects: bool,
    has_neighbours: bool,
}

/// The text of a patch.
#[derive(Clone, Debug)]
pub struct Patch<'s> {
    /// Its file, or the embedded text of an inline patch.
    pub source: Source<'s>,
    /// Whether it was applied to any object.
    pub is_applied: bool,
    /// If it names a kind of interest: what it would make of such an object, which is not known.
    pub effect: Option<Unknown>,
    pub(crate) stream: Rc<Stream<'s>>,
}

impl<'s> Patch<'s> {
    /// Each is an object to merge, or a list of JSON operations.
    pub fn documents(&self) -> &[Value<'s>] {
        &self.stream.documents
    }
}

#[derive(Clone, Default)]
pub(crate) struct Accumulation<'s> {
    pub(crate) objects: Vec<Object<'s>>,
    /// What is of interest in the objects and charts that are not followed, as it is written.
    pub(crate) unfollowed: Vec<Object<'s>>,
    pub(crate) unknown_parts: Vec<UnknownPart>,
    pub(crate) configuration: Configuration,
    pub(crate) vars: Vec<Value<'s>>,
    /// Whether an `openapi` schema may say how to merge lists.
    pub(crate) has_schema: bool,
    pub(crate) files: Vec<Source<'s>>,
    pub(crate) meant_files: Vec<Source<'s>>,
    pub(crate) patches: Vec<Patch<'s>>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) faults: Vec<Fault>,
}

impl<'s> Accumulation<'s> {
    /// Adds a copy of a base.
    pub(crate) fn absorb(&mut self, cx: &Context<'s>, base: &Self, cause: Span) -> Outcome {
        let objects: usize = base.objects.iter().chain(&base.unfollowed).map(Object::weight).sum();
        let files = base.files.len() + base.meant_files.len();
        let notes = files + base.patches.len() + base.failures.len() + base.faults.len();
        let others = base.unknown_parts.len() + base.configuration.weight() + base.vars.len();
        cx.spend(1 + objects + notes + others, cause)?;
        self.objects.extend_from_slice(&base.objects);
        self.unknown_parts.extend_from_slice(&base.unknown_parts);
        self.configuration.merge(&base.configuration);
        self.unfollowed.extend_from_slice(&base.unfollowed);
        self.vars.extend_from_slice(&base.vars);
        self.has_schema |= base.has_schema;
        self.files.extend_from_slice(&base.files);
        self.meant_files.extend_from_slice(&base.meant_files);
        self.patches.extend_from_slice(&base.patches);
        self.failures.extend_from_slice(&base.failures);
        self.faults.extend_from_slice(&base.faults);
        Ok(())
    }

    /// Pays for making this many `comparisons` with each object.
    pub(crate) fn pay_to_search(
        &self,
        cx: &Context<'s>,
        comparisons: usize,
        cause: Span,
    ) -> Outcome {
        let searched = self.objects.len() + self.unknown_parts.len();
        cx.spend(1 + searched.saturating_mul(comparisons) / COMPARISONS_PER_VALUE, cause)
    }

    /// Notes why the step that `config` describes, which adds objects, was not taken.
    pub(crate) fn note_addition(&mut self, cx: &Context<'s>, config: &Value<'_>, outcome: Outcome) {
        self.note(cx, config, outcome, false);
    }

    /// Notes why the step that `config` describes, which alters objects, was not taken.
    pub(crate) fn note_alteration(
        &mut self,
        cx: &Context<'s>,
        config: &Value<'_>,
        outcome: Outcome,
    ) {
        self.note(cx, config, outcome, true);
    }

    fn note(&mut self, cx: &Context<'s>, config: &Value<'_>, outcome: Outcome, alters: bool) {
        match outcome {
            Ok(()) | Err(Stop::Overrun) => {}
            Err(Stop::Fails(failure)) => self.failures.push(failure),
            Err(Stop::Unknown(unknown)) => {
                self.add_unknown(unknown, cx.is_of_interest(config), alters);
            }
        }
    }

    pub(crate) fn add_unknown(&mut self, unknown: Unknown, is_of_interest: bool, alters: bool) {
        self.unknown_parts.push(UnknownPart {
            unknown,
            is_of_interest,
            is_beside_interest: false,
            alters_objects: alters,
            has_neighbours: false,
        });
    }

    /// Notes a step that may also reach objects of interest which we cannot see.
    pub(crate) fn reach_unknown_parts(&mut self, step: Fingerprint, names_interest: bool) {
        for part in &mut self.unknown_parts {
            part.unknown = part.unknown.computed_from(part.unknown.fingerprint().and(step));
            part.is_of_interest |= names_interest;
        }
    }

    /// What the objects that we cannot see are computed from, if there may be any.
    pub(crate) fn unseen(&self) -> Option<Fingerprint> {
        self.unknown_parts.iter().map(|part| part.unknown.fingerprint()).reduce(Fingerprint::and)
    }

    /// Ends a kustomization.
    pub(crate) fn close(&mut self, cx: &Context<'s>) {
        let has_interest =
            self.objects.iter().any(|object| cx.interest.kinds.contains(&object.kind()));
        for part in self.unknown_parts.iter_mut().filter(|part| !part.has_neighbours) {
            part.is_beside_interest = has_interest;
            part.has_neighbours = !self.objects.is_empty();
        }
    }

    pub(crate) fn refuse_duplicates(&mut self) {
        let mut seen = HashSet::with_capacity(self.objects.len());
        for object in &self.objects {
            let id = object.id();
            if !id.has_own_rules() && !id.name.contains(touchpaper_core::HOLE) && !seen.insert(id) {
                self.failures.push(Failure {
                    span: object.name_span(),
                    cause: "the build already has an object of this kind and name",
                    help: "list it once, and change it with a patch",
                });
            }
        }
    }
}
