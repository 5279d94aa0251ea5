//! The finished user data of node groups.

use touchpaper_core::{Fault, Finding, conceal};
use touchpaper_fleet::{Fact, Visibility, rules::NOT_RENDERABLE};

use crate::{Error, Inspection, Node, Report, UserData};

/// The user data of each node group of a set, and the warnings about them.
#[derive(Clone, Debug)]
pub struct Rendered {
    nodes: Vec<UserData>,
    report: Report,
}

impl Rendered {
    pub(crate) fn of(inspection: Inspection) -> Result<Self, Error> {
        let (nodes, report) = renderable(inspection, |_| true)?;
        Ok(Self {
            nodes: nodes.iter().map(|node| UserData::of_group(node.group())).collect(),
            report,
        })
    }

    /// The node groups, of which there is at least one.
    pub fn nodes(&self) -> &[UserData] {
        &self.nodes
    }

    /// The warnings and notes.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// The groups to render, once nothing stands in the way. `is_needed` says which facts the result takes.
pub(crate) fn renderable(
    mut inspection: Inspection,
    is_needed: fn(&Fact) -> bool,
) -> Result<(Vec<Node>, Report), Error> {
    let report = &mut inspection.report;
    for job in &inspection.jobs {
        report.findings.extend(job.outcome.findings_when_rendered.iter().cloned());
        report.notes.extend(job.outcome.notes_when_rendered.iter().cloned());
    }
    inspection.nodes.retain(|node| {
        let reason = node.group().not_rendered;
        report.notes.extend(
            reason.map(|why| {
                conceal(&format!("`{}` is checked but not rendered: {why}", node.name()))
            }),
        );
        reason.is_none()
    });
    if inspection.nodes.is_empty() {
        report.notes.extend(report.not_checked.iter().take(3).map(ToString::to_string));
    }
    report.put_in_order();

    let Inspection { nodes, mut report, .. } = inspection.require_nodes(Finding::is_error)?;
    let mut lacks: Vec<_> = nodes
        .iter()
        .flat_map(|node| &node.group().missing_facts)
        .copied()
        .filter(is_needed)
        .collect();
    lacks.sort_unstable();
    lacks.dedup();
    if !lacks.is_empty() {
        return Err(Error::Lacks(lacks));
    }
    if let Some((node, fault)) = nodes.iter().find_map(|node| Some((node, what_is_unknown(node)?)))
    {
        report.findings.extend(node.sources().locate(vec![fault]));
        return Err(Error::Invalid(report.into()));
    }
    Ok((nodes, report))
}

/// The first unknown that keeps `node` from being rendered.
fn what_is_unknown(node: &Node) -> Option<Fault> {
    let group = node.group();
    let is_whole =
        group.bytes.is_none_or(|bytes| bytes.is_known()) && group.visibility != Visibility::Unseen;
    let (span, reason) = match group.diagnostics.unknowns.first() {
        _ if node.alternatives().count() > 1 => {
            (group.span, "it depends on a condition that is not known")
        }
        _ if is_whole && !group.has_gaps => return None,
        Some(unknown) => {
            let cause =
                node.sources().unknowns_in(unknown.span()).first().copied().unwrap_or(*unknown);
            (unknown.span(), cause.reason())
        }
        None => (group.span, "a part of it is filled in later"),
    };
    let fault = Fault::new(
        &NOT_RENDERABLE,
        span,
        format!("`{}` cannot be rendered: {reason}", node.name()),
    );
    Some(fault.help("give that value, or use `touchpaper show` for all that is known"))
}
