//! The fields of an object, declared once: where each belongs, and what a change to it does.

use touchpaper_fleet::Consequence;

/// One field, or several that are alike. A list of mappings is declared as one of its mappings.
#[derive(Clone, Copy)]
pub struct Field {
    names: &'static [&'static str],
    inner: &'static [Self],
    pub(super) effect: Effect,
    pub(super) default: Option<&'static str>,
    pub(super) canonical: Option<fn(&str) -> Option<String>>,
    pub(super) when_empty: Option<Empty>,
    pub(super) is_unordered: bool,
    pub(super) is_only_tolerated: bool,
}

/// What a change to a field does to running nodes.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// Its inner fields say, if it has any. Otherwise it is not known.
    Undeclared,
    /// Nothing, or nothing that is not accounted for elsewhere.
    Ignored,
    /// What most changes to this object do.
    Usual,
    Is(Consequence),
}

/// What an empty list or mapping means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Empty {
    /// The same as none.
    IsAbsent,
    /// Something of its own.
    Counts,
}

impl Field {
    /// What every Kubernetes object has beside its `spec`.
    pub const HEADER: Self = Self::new(&["apiVersion", "kind"]);

    /// An object's `metadata`, which reaches no node.
    #[rustfmt::skip]
    pub const METADATA: Self = Self::new(&["metadata"]).ignored().of(&[Self::new(&["name", "namespace"]), Self::new(&[
        "generateName", "labels", "annotations", "uid", "resourceVersion", "generation",
        "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers",
        "managedFields", "selfLink",
    ]).only_tolerated()]);

    /// An object's `status`, which its controller writes.
    pub const STATUS: Self = Self::new(&["status"]).ignored();

    /// Fields of which nothing is known but their names. A change to one never counts as harmless.
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self {
            names,
            inner: &[],
            effect: Effect::Undeclared,
            default: None,
            canonical: None,
            when_empty: None,
            is_unordered: false,
            is_only_tolerated: false,
        }
    }

    /// A whole object, or a mapping that is looked at alone.
    pub const fn root(inner: &'static [Self]) -> Self {
        Self::new(&[]).of(inner)
    }

    /// It is a mapping of these. Name all that it can have: any other is looked for in the mappings nearby.
    pub const fn of(self, inner: &'static [Self]) -> Self {
        Self { inner, ..self }
    }

    /// A change to it has this consequence.
    pub const fn then(self, consequence: Consequence) -> Self {
        Self { effect: Effect::Is(consequence), ..self }
    }

    /// A change to it has the [usual](super::Watcher::usual) consequence.
    pub const fn counts(self) -> Self {
        Self { effect: Effect::Usual, ..self }
    }

    /// A change to it does nothing to nodes, or is watched in another way.
    pub const fn ignored(self) -> Self {
        Self { effect: Effect::Ignored, ..self }
    }

    /// Leaving it out means this.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Its scalars are compared as `canonical` spells them.
    pub const fn spelled_by(self, canonical: fn(&str) -> Option<String>) -> Self {
        Self { canonical: Some(canonical), ..self }
    }

    /// What an empty value means, here and below.
    pub const fn when_empty(self, meaning: Empty) -> Self {
        Self { when_empty: Some(meaning), ..self }
    }

    /// The order of lists does not count, here and below.
    pub const fn unordered(self) -> Self {
        Self { is_unordered: true, ..self }
    }

    /// It may stand here, but nobody is told to move it here.
    pub const fn only_tolerated(self) -> Self {
        Self { is_only_tolerated: true, ..self }
    }

    /// Each of its inner fields, by name.
    pub fn inner(&self) -> impl Iterator<Item = (&'static str, &'static Self)> + use<> {
        self.inner.iter().flat_map(|field| field.names.iter().map(move |name| (*name, field)))
    }

    /// Its inner field of this name.
    pub fn get(&self, name: &str) -> Option<&'static Self> {
        self.inner.iter().find(|field| field.names.contains(&name))
    }

    /// Whether it is a mapping whose fields are declared.
    pub fn has_inner(&self) -> bool {
        !self.inner.is_empty()
    }
}
