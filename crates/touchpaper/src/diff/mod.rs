//! What changes for each node group, and what that does to running nodes.

mod launch_values;
mod node;
mod not_compared;
mod pairs;
mod settings;
mod unwritten;
mod upgrade;

use std::{collections::HashSet, sync::Arc};

use serde::Serialize;

pub use node::{NodeDiff, Rollout};
pub use not_compared::NotCompared;
pub(crate) use pairs::Pairing;
pub use upgrade::Upgrade;

use crate::{
    Compiler, Error, Finding, Inspection, Report, Stage, inspect::is_obstacle, project::job::Job,
};

/// The difference between two inputs. It holds no secret value.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    differs: bool,
    nodes: Vec<NodeDiff>,
    not_compared: Vec<NotCompared>,
    #[serde(skip)]
    report: Report,
    #[serde(skip)]
    is_broken: bool,
}

impl Compiler {
    /// Compares what the node groups will get, pairing them by name. Two lone groups always pair.
    ///
    /// ```
    /// # #[cfg(all(feature = "toml", feature = "kubernetes"))] {
    /// use touchpaper::{Compiler, Input};
    ///
    /// let compiler = Compiler::new();
    /// let old = compiler.inspect([Input::new("old.toml", "settings.kubernetes.max-pods = 58")])?;
    /// let new = compiler.inspect([Input::new("new.toml", "[settings.kubernetes]\nmax-pods = 110")])?;
    /// let diff = compiler.diff(&old, &new)?;
    /// assert_eq!(diff.nodes()[0].changes()[0].cost(), Some("restarts kubelet"));
    /// # }
    /// # Ok::<(), touchpaper::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If neither input has anything to compare, or groups of one input share a name.
    pub fn diff(&self, old: &Inspection, new: &Inspection) -> Result<Diff, Error> {
        if let Some(name) = pairs::repeated_name(old).or_else(|| pairs::repeated_name(new)) {
            return Err(Error::RepeatedName(name.to_owned()));
        }
        let diff = Diff::of(self, old, new, Pairing::Inputs);
        if diff.nodes.is_empty()
            && diff.not_compared.is_empty()
            && !diff.is_broken
            && new.report.not_checked.is_empty()
        {
            return Err(Error::NoNodes(new.report.clone().into()));
        }
        Ok(diff)
    }
}

/// The jobs of `own` that the change has touched, which `other` does not share.
fn touched<'i>(own: &'i Inspection, other: &Inspection) -> Vec<&'i Job> {
    let shared: HashSet<_> = other.jobs.iter().map(Arc::as_ptr).collect();
    own.jobs.iter().filter(|job| !shared.contains(&Arc::as_ptr(job))).map(|job| &**job).collect()
}

impl Diff {
    pub(crate) fn of_plan(compiler: &Compiler, planned: &Inspection) -> Result<Self, Error> {
        let is_unreadable =
            |finding: &Finding| finding.is_error() && finding.stage() == Stage::Input;
        if let Some(before) = planned.before() {
            return Ok(Self::of(compiler, &before, planned, Pairing::Plan));
        }
        let mut report = planned.report.clone();
        for job in &planned.jobs {
            report.findings.extend(job.outcome.findings_when_rendered.iter().cloned());
        }
        if report.findings.iter().any(is_unreadable) {
            return Err(Error::Invalid(report.into()));
        }
        Err(Error::NotAPlan)
    }

    pub(crate) fn of(
        compiler: &Compiler,
        old: &Inspection,
        new: &Inspection,
        pairing: Pairing,
    ) -> Self {
        let (before, after) = (touched(old, new), touched(new, old));
        let (pairs, ambiguous) = pairs::pair(old, new, pairing);
        let doubts = not_compared::Doubts::between(&before, &after);
        let mut not_compared: Vec<_> =
            ambiguous.into_iter().map(NotCompared::for_repeated_name).collect();

        let unknown_keys = pairs::UnknownKeys::among(&pairs);
        let mut nodes = Vec::with_capacity(pairs.len());
        let mut is_broken = false;
        for pair in &pairs {
            let may_be_hidden = doubts.may_hide(pair) || unknown_keys.may_be(pair);
            let node = NodeDiff::of(compiler, pair, may_be_hidden);
            not_compared.extend(NotCompared::for_unseen_user_data(pair, &node));
            if let Some(lost) = not_compared::lost_object(pair, &after) {
                not_compared.push(lost);
                is_broken = true;
            }
            is_broken |=
                node.is_changed() && pair.new.is_some_and(|new| new.findings().any(is_obstacle));
            nodes.push(node);
        }
        not_compared.extend(doubts.into_list());
        not_compared.sort();
        not_compared.dedup();

        let mut report = Report {
            findings: findings_in(&after, new),
            notes: new.report.notes.clone(),
            ..Report::default()
        };
        report.put_in_order();
        // In a checkout, an old error beside the change is no fault of the change.
        let known: HashSet<_> = findings_in(&before, old)
            .iter()
            .map(|finding| (finding.code(), finding.key().map(str::to_owned)))
            .collect();
        is_broken |= report.findings.iter().filter(|finding| is_obstacle(finding)).any(|error| {
            pairing != Pairing::Checkouts
                || error.stage() == Stage::Input
                || !known.contains(&(error.code(), error.key().map(str::to_owned)))
        });
        Self { differs: any_differs(&nodes), nodes, not_compared, report, is_broken }
    }

    /// The same, with `more` that was not compared.
    pub(crate) fn and_not_compared(mut self, more: Vec<NotCompared>) -> Self {
        self.not_compared.extend(more);
        self.not_compared.sort();
        self.not_compared.dedup();
        self
    }

    /// Whether any node group would get other settings.
    pub fn differs(&self) -> bool {
        self.differs
    }

    /// Whether any running nodes are certain to be replaced.
    pub fn replaces_nodes(&self) -> bool {
        self.nodes.iter().any(|node| node.rollout() == Rollout::Replaced)
    }

    /// Whether the change leaves the input of some node unreadable, or refused by the node or on the way.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// The findings of the new side, in whatever the change has touched.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Every Bottlerocket node group of either side, in order of environment and name.
    pub fn nodes(&self) -> &[NodeDiff] {
        &self.nodes
    }

    /// What has changed, may bear on nodes, and could not be compared.
    pub fn not_compared(&self) -> &[NotCompared] {
        &self.not_compared
    }

    /// The same for only the node group of this name.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn only(self, name: &str) -> Result<Self, Error> {
        let (nodes, others): (Vec<_>, Vec<_>) =
            self.nodes.into_iter().partition(|node| node.name() == name);
        if nodes.is_empty() {
            return Err(Error::NoSuchNode(
                others.iter().map(|node| node.name().to_owned()).collect(),
            ));
        }
        Ok(Self { differs: any_differs(&nodes), nodes, ..self })
    }
}

/// The findings of `jobs` that `side` reports.
fn findings_in(jobs: &[&Job], side: &Inspection) -> Vec<Finding> {
    let all = jobs.iter().flat_map(|job| &job.outcome.findings);
    all.filter(|finding| side.report.findings.binary_search(finding).is_ok()).cloned().collect()
}

fn any_differs(nodes: &[NodeDiff]) -> bool {
    nodes.iter().any(|node| node.kind().is_some())
}
