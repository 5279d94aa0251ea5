//! What has changed, may bear on nodes, and could not be compared.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::Arc,
};

use serde::Serialize;
use touchpaper_core::{NotChecked, conceal, one_line};
use touchpaper_fleet::Visibility;

use super::{NodeDiff, pairs::Pair};
use crate::{Node, Stage, project::job::Job};

const RENDER_IT: &str = "have its own tool print both sides, and compare those";

/// A file with a change that may bear on nodes, and could not be compared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct NotCompared {
    file: String,
    reason: String,
    help: &'static str,
}

impl NotCompared {
    fn new(file: &str, reason: &str, help: &'static str) -> Self {
        Self { file: one_line(file).into_owned(), reason: conceal(reason), help }
    }

    pub(super) fn for_repeated_name(node: &Node) -> Self {
        Self::new(
            node.file(),
            &format!("several of its node groups are named `{}`", node.name()),
            "give each a name of its own",
        )
    }

    pub(crate) fn for_possible_input(file: &str, taker: &str) -> Self {
        let reason = format!(
            "this sets only keys that `{taker}` takes, so a pipeline may pass it as values"
        );
        Self::new(
            file,
            &reason,
            "in touchpaper.toml, name it among an environment's `files`, or `exclude` it",
        )
    }

    pub(super) fn for_unseen_user_data(pair: &Pair<'_>, diff: &NodeDiff) -> Option<Self> {
        let unseen = pair
            .sides()
            .find(|node| node.alternatives().any(|group| group.visibility == Visibility::Unseen))?;
        let reason = format!(
            "the user data of `{}` may change, and is not known until it is applied",
            unseen.name()
        );
        (pair.both().is_some() && !diff.is_complete())
            .then(|| Self::new(unseen.file(), &reason, "compare a plan in which it is known"))
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Why it was not compared.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The way to compare it.
    pub fn help(&self) -> &str {
        self.help
    }
}

impl fmt::Display for NotCompared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.file, self.reason, self.help)
    }
}

/// What is said of a group that the change leaves without an object that it had, such as a pool
/// whose class is renamed away. `after` are the touched jobs of the new side.
pub(super) fn lost_object(pair: &Pair<'_>, after: &[&Job]) -> Option<NotCompared> {
    let old = pair.old.filter(|_| pair.new.is_none())?;
    let mut wants = after.iter().flat_map(|job| &job.wants);
    let want = wants
        .find(|want| want.by == old.name() && want.environment.as_deref() == old.environment())?;
    let (kind, name) = (want.object.kind, &want.object.name);
    let reason = format!(
        "`{}` needs the {kind} `{name}`, which is not there after this change, so it can launch no node",
        want.by
    );
    Some(NotCompared::new(&want.file, &reason, "rename both together, or remove both"))
}

/// What differs outside the node groups of the jobs that a change has touched.
pub(super) struct Doubts<'j> {
    list: Vec<NotCompared>,
    /// For the old side and the new, the names of the tasks that have any.
    doubtful: [HashSet<&'j str>; 2],
    jobs: Vec<&'j Job>,
}

impl<'j> Doubts<'j> {
    pub(super) fn between(before: &[&'j Job], after: &[&'j Job]) -> Self {
        let mut doubts =
            Self { list: Vec::new(), doubtful: Default::default(), jobs: [before, after].concat() };
        for (side, (own, other)) in [(before, after), (after, before)].into_iter().enumerate() {
            let identity = |place: &'j NotChecked| (place.reason(), place.fingerprint());
            let places = |job: &&'j Job| {
                job.outcome.outside_groups.iter().chain(&job.outcome.may_hide_groups)
            };
            let known: HashSet<_> = other.iter().flat_map(places).map(identity).collect();
            let other_groups: HashMap<_, _> = other
                .iter()
                .flat_map(|job| {
                    job.tasks.iter().map(|task| (task.name(), job.outcome.environments.len()))
                })
                .collect();
            for job in own {
                let count = doubts.list.len();
                let has_changed = |place: &&'j NotChecked| {
                    !place.fingerprint().is_tracked() || !known.contains(&identity(place))
                };
                let groups = job.outcome.environments.len();
                let has_fewer_groups = job
                    .tasks
                    .iter()
                    .any(|task| other_groups.get(task.name()).is_some_and(|other| *other > groups));
                let hiding = job.outcome.may_hide_groups.iter().filter(|_| has_fewer_groups);
                let unknown = job.outcome.outside_groups.iter().chain(hiding).filter(has_changed);
                doubts.list.extend(
                    unknown.map(|place| NotCompared::new(place.file(), place.reason(), RENDER_IT)),
                );

                let errors = job
                    .outcome
                    .findings
                    .iter()
                    .filter(|finding| finding.is_error() && finding.stage() == Stage::Input);
                doubts.list.extend(errors.filter_map(|error| error.location()).map(|place| {
                    NotCompared::new(
                        place.file(),
                        "one side has errors, so what its nodes get is not known in full",
                        "check both sides to see them",
                    )
                }));
                if doubts.list.len() > count {
                    doubts.doubtful[side].extend(job.tasks.iter().map(|task| task.name()));
                }
            }
        }
        doubts.jobs.retain(|job| {
            job.tasks
                .iter()
                .any(|task| doubts.doubtful.iter().any(|names| names.contains(task.name())))
        });
        doubts
    }

    /// Whether the side that lacks a group may have it after all, in something that was not compared.
    pub(super) fn may_hide(&self, pair: &Pair<'_>) -> bool {
        let (node, lacking) = match (pair.old, pair.new) {
            (None, Some(added)) => (added, &self.doubtful[0]),
            (Some(removed), None) => (removed, &self.doubtful[1]),
            _ => return false,
        };
        let own = self.jobs.iter().filter(|job| Arc::ptr_eq(&job.outcome, &node.outcome));
        own.flat_map(|job| &job.tasks).any(|task| lacking.contains(task.name()))
    }

    pub(super) fn into_list(self) -> Vec<NotCompared> {
        self.list
    }
}
