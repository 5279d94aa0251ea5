//! What a format returns.

use touchpaper_core::{Fault, Span};
use touchpaper_fleet::{Diagnostics, NodeGroup};

use crate::manifest::Manifest;

/// What a format has made of its input.
#[derive(Default)]
#[must_use]
pub struct Description<'a> {
    /// The node groups.
    pub groups: Vec<NodeGroup<'a>>,
    /// Kubernetes objects and other YAML, for whichever formats read them. They are read together.
    pub manifests: Vec<Manifest<'a>>,
    /// What belongs to no one group. Say [in which environment](Diagnostics::in_environment) it holds.
    pub diagnostics: Diagnostics,
    /// What no environment deploys, and is checked all the same.
    pub unused: Vec<Unused<'a>>,
    /// What there is now, if the input is a plan. The other fields then say what there would be.
    pub before: Option<Box<Self>>,
}

/// Something that reaches no node, such as a branch that no environment takes. It yields no groups
/// and no unknowns: only those of its faults that hold whatever stands around them.
pub struct Unused<'a> {
    /// What it would be if it were deployed.
    pub description: Description<'a>,
    /// Only the faults at these places in files count.
    pub places: Vec<Span>,
}

impl Description<'_> {
    /// Adds what a later step has described.
    pub fn absorb(&mut self, later: Self) {
        self.groups.extend(later.groups);
        self.manifests.extend(later.manifests);
        self.unused.extend(later.unused);
        self.diagnostics.absorb(later.diagnostics);
        if let Some(before) = later.before {
            self.before.get_or_insert_default().absorb(*before);
        }
    }
}

impl<'a> From<NodeGroup<'a>> for Description<'a> {
    fn from(group: NodeGroup<'a>) -> Self {
        Self { groups: vec![group], ..Self::default() }
    }
}

impl<'a> From<Manifest<'a>> for Description<'a> {
    fn from(manifest: Manifest<'a>) -> Self {
        Self { manifests: vec![manifest], ..Self::default() }
    }
}

impl From<Diagnostics> for Description<'_> {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..Self::default() }
    }
}

impl From<Fault> for Description<'_> {
    fn from(fault: Fault) -> Self {
        Diagnostics::from(fault).into()
    }
}

impl FromIterator<Self> for Description<'_> {
    fn from_iter<I: IntoIterator<Item = Self>>(steps: I) -> Self {
        let mut all = Self::default();
        steps.into_iter().for_each(|step| all.absorb(step));
        all
    }
}
