//! The node groups of some files, as far as they are known.

use std::{collections::HashMap, fmt, sync::Arc};

use touchpaper_core::{Entry, Finding, Sources, Stage, Value};
use touchpaper_fleet::{JudgedGroup, System};

use crate::{
    Error, Report,
    project::{
        graph::Graph,
        job::{Job, Outcome},
        survey::Survey,
    },
};

/// The node groups of some files, and the findings about them.
pub struct Inspection {
    pub(crate) nodes: Vec<Node>,
    /// The groups that are not known to run Bottlerocket. A change may move one to it.
    pub(crate) others: Vec<Node>,
    /// The names of the groups that were left out because another was asked for.
    pub(crate) left_out: Vec<String>,
    pub(crate) jobs: Vec<Arc<Job>>,
    pub(crate) report: Report,
}

/// A node group, as far as its input decides it.
#[derive(Clone)]
pub struct Node {
    pub(crate) outcome: Arc<Outcome>,
    /// Those of the outcome's groups that are its alternatives. There is at least one.
    positions: Vec<usize>,
}

/// Whether `finding` keeps a node from getting its settings.
pub(crate) fn is_obstacle(finding: &Finding) -> bool {
    finding.is_error()
        && finding.stage() != Stage::Node
        && finding.code() != touchpaper_core::rules::TOO_LARGE_FOR_EC2.code()
}

impl Inspection {
    pub(crate) fn of(survey: &Survey, graph: &Graph) -> Self {
        let jobs: Vec<_> =
            graph.standing.iter().filter(|job| survey.concerns(job)).cloned().collect();
        let mut all: Vec<_> = jobs.iter().flat_map(|job| Node::all_in(&job.outcome)).collect();
        all.retain(|node| survey.is_asked_for(node.environment()));
        let (mut nodes, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(Node::is_bottlerocket);
        let mut report = survey.report(&graph.standing);

        let wanted = survey.compiler.node.as_deref();
        // Beside a node group, stray text is rendered only on request.
        let skips_strays =
            survey.compiler.detail.is_printed && nodes.iter().any(|node| !node.group().is_stray);
        let is_left_out = |node: &mut Node| {
            wanted.map_or(skips_strays && node.group().is_stray, |name| name != node.name())
        };
        let left_out: Vec<_> = nodes.extract_if(.., is_left_out).collect();
        let [own, foreign] = [&nodes, &left_out].map(|nodes| {
            let mut findings: Vec<_> =
                nodes.iter().filter(|_| !left_out.is_empty()).flat_map(Node::findings).collect();
            findings.sort_unstable();
            findings
        });
        report.findings.retain(|finding| {
            own.binary_search(&finding).is_ok() || foreign.binary_search(&finding).is_err()
        });
        let left_out = left_out.iter().map(|node| node.name().to_owned()).collect();
        Self { nodes, others, left_out, jobs, report }
    }

    /// What there is now, if this is what a plan would make.
    pub(crate) fn before(&self) -> Option<Self> {
        let before = |job: &Arc<Job>| Some(Arc::new(job.as_before()?));
        let jobs: Vec<_> = self.jobs.iter().filter_map(before).collect();
        let all = jobs.iter().flat_map(|job| Node::all_in(&job.outcome));
        let (nodes, others) = all.partition(Node::is_bottlerocket);
        let findings = jobs.iter().flat_map(|job| job.outcome.findings.clone()).collect();
        let report = Report { findings, ..Report::default() };
        (!jobs.is_empty()).then_some(Self { nodes, others, left_out: Vec::new(), jobs, report })
    }

    /// Fails if a finding `stops` the work, or if there is no group to work on.
    pub(crate) fn require_nodes(self, stops: impl Fn(&Finding) -> bool) -> Result<Self, Error> {
        match (self.report.findings.iter().any(stops), self.nodes.is_empty()) {
            (true, _) => Err(Error::Invalid(self.report.into())),
            (false, true) if self.left_out.is_empty() => Err(Error::NoNodes(self.report.into())),
            (false, true) => Err(Error::NoSuchNode(self.left_out)),
            (false, false) => Ok(self),
        }
    }

    /// The Bottlerocket node groups. [`Compiler::inspect`](crate::Compiler::inspect) gives at least one.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The findings, which may include errors.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl Node {
    fn all_in(outcome: &Arc<Outcome>) -> Vec<Self> {
        let (mut nodes, mut with_alternatives) = (Vec::<Self>::new(), HashMap::new());
        for (position, (group, _)) in outcome.groups.iter().enumerate() {
            let has_alternatives = group.branches.is_some() || group.condition.is_some();
            let own = if has_alternatives {
                *with_alternatives
                    .entry((&group.environment, &group.name, group.launcher))
                    .or_insert(nodes.len())
            } else {
                nodes.len()
            };
            match nodes.get_mut(own) {
                Some(node) => node.positions.push(position),
                None => nodes.push(Self { outcome: outcome.clone(), positions: vec![position] }),
            }
        }
        nodes
    }

    /// Each way that it can turn out.
    pub(crate) fn alternatives(&self) -> impl Iterator<Item = &JudgedGroup> + Clone {
        self.positions.iter().map(|position| &self.outcome.groups[*position].0)
    }

    /// Its first alternative that runs Bottlerocket, or else its first.
    pub(crate) fn group(&self) -> &JudgedGroup {
        let first = &self.outcome.groups[self.positions[0]].0;
        self.alternatives().find(|group| group.system == System::Bottlerocket).unwrap_or(first)
    }

    pub(crate) fn is_bottlerocket(&self) -> bool {
        self.group().system == System::Bottlerocket
    }

    /// The texts that its spans lie in.
    pub(crate) fn sources(&self) -> &Sources {
        &self.outcome.sources
    }

    /// Whether `value`, which is one of its settings, is made of something that is secret where it is written.
    pub(crate) fn has_secret_in(&self, value: &Value<'_>) -> bool {
        self.outcome.secrets.reach(self.sources(), value)
    }

    /// The findings about it alone.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.positions.iter().flat_map(|position| &self.outcome.groups[*position].1)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.group().name
    }

    /// Where it is deployed, if its input has environments.
    pub fn environment(&self) -> Option<&str> {
        self.group().environment.as_deref()
    }

    /// The name of the file that describes it.
    pub fn file(&self) -> &str {
        self.sources().file_of(self.group().span).map_or("", |file| file.name())
    }

    /// The key and value of each label, in order of key. A value is `None` if it is not known.
    pub fn labels(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.entries("kubernetes.node-labels")
            .map(|label| (label.key().as_str(), label.value().as_str()))
    }

    /// The key and the `value:Effect` of each taint, in order of key. That is `None` if it is not known.
    pub fn taints(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.entries("kubernetes.node-taints").flat_map(|taints| {
            taints.value().items().iter().map(|taint| (taints.key().as_str(), taint.as_str()))
        })
    }

    /// Each setting that Karpenter adds only at launch, and what decides it.
    pub fn decided_at_launch(&self) -> impl Iterator<Item = (String, &str)> {
        self.group().launch_values.iter().map(|late| (late.key(), &*late.reason))
    }

    fn entries(&self, path: &'static str) -> impl Iterator<Item = &Entry<'static>> {
        [&self.group().settings]
            .into_iter()
            .chain(&self.group().registered)
            .filter_map(|table| table.find(path))
            .flat_map(Value::entries)
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspection")
            .field("nodes", &self.nodes)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
