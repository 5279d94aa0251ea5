//! The node groups of a project, and every value that their nodes will have.

mod capacity;
mod setting;
mod summary;
mod values;

use std::sync::Arc;

use serde::Serialize;
use touchpaper_core::{InstanceType, NotChecked, Span};

use crate::{Compiler, Error, Inspection, Node, Report};
pub use capacity::{Allocatable, Capacity};
pub use setting::{Origin, ShownSetting};
pub use summary::GroupSummary;

/// The Bottlerocket node groups of a selection.
#[derive(Debug)]
pub struct Overview {
    compiler: Compiler,
    inspection: Inspection,
}

/// One node group with every value that its nodes will have. It holds no secret value.
#[derive(Clone, Debug, Serialize)]
pub struct GroupDetails {
    #[serde(flatten)]
    summary: GroupSummary,
    #[serde(serialize_with = "setting::serialize_by_key")]
    settings: Vec<ShownSetting>,
    allocatable: Option<Allocatable>,
    instance_types: Vec<Capacity>,
}

impl Overview {
    pub(crate) fn of(compiler: Compiler, inspection: Inspection) -> Result<Self, Error> {
        if inspection.nodes.is_empty() && !inspection.left_out.is_empty() {
            return Err(Error::NoSuchNode(inspection.left_out));
        }
        Ok(Self { compiler, inspection })
    }

    /// The findings, and what could not be checked.
    pub fn report(&self) -> &Report {
        self.inspection.report()
    }

    /// What each group is, and where.
    pub fn summaries(&self) -> Vec<GroupSummary> {
        self.sharing_sources().flat_map(GroupSummary::of_each).collect()
    }

    /// Each group with its values, on `instance_type` or else on its own.
    pub fn details(&self, instance_type: Option<InstanceType>) -> Vec<GroupDetails> {
        let mut all = Vec::new();
        for nodes in self.sharing_sources() {
            let start = all.len();
            for (node, summary) in nodes.iter().zip(GroupSummary::of_each(nodes)) {
                let found = values::of(self.compiler.registry(), node, instance_type);
                all.push(GroupDetails {
                    summary,
                    settings: found.settings,
                    allocatable: found.allocatable,
                    instance_types: found.capacities,
                });
            }
            let added = &mut all[start..];
            let settings = added.iter().flat_map(|group| &group.settings);
            let spans: Vec<Span> = settings.map(|setting| setting.span).collect();
            let places = nodes[0].sources().locations(&spans);
            for setting in added.iter_mut().flat_map(|group| &mut group.settings) {
                setting.place = places.get(&setting.span).cloned();
            }
        }
        all
    }

    /// The groups, in runs whose places can be found in one pass over their files.
    fn sharing_sources(&self) -> impl Iterator<Item = &[Node]> {
        self.inspection.nodes.chunk_by(|left, right| Arc::ptr_eq(&left.outcome, &right.outcome))
    }
}

impl GroupDetails {
    /// What it is, and where.
    pub fn summary(&self) -> &GroupSummary {
        &self.summary
    }

    /// Each place that bears on it and is not known.
    pub fn unknown(&self) -> &[NotChecked] {
        self.summary.unknown()
    }

    /// Its values, in order of key.
    pub fn settings(&self) -> &[ShownSetting] {
        &self.settings
    }

    /// What pods can have of a node, if it runs kubelet.
    pub fn allocatable(&self) -> Option<Allocatable> {
        self.allocatable
    }

    /// What each of its instance types comes to, if it runs kubelet.
    pub fn capacities(&self) -> &[Capacity] {
        &self.instance_types
    }
}
