//! What the forms for people say alike, and in what order.

use std::collections::{BTreeMap, BTreeSet};

use touchpaper::{ChangeKind, Diff, Finding, NodeDiff, Rollout};

use crate::output::count;

pub(super) const FLOATING_IMAGE: &str =
    "its image follows the newest release, so any apply or new release may replace its nodes";

/// Lower is worse.
fn rank(node: &NodeDiff) -> u8 {
    match node.rollout() {
        Rollout::Replaced => 0,
        Rollout::InPlace => 2,
        Rollout::NewNodesOnly => 3,
        Rollout::None => 4,
        _ => 1,
    }
}

fn is_touched(node: &NodeDiff) -> bool {
    node.is_changed() || node.bytes_differ() || node.rollout() != Rollout::None
}

/// The node groups that the change touches, the worst verdicts first. The others are only counted.
pub(super) fn touched(diff: &Diff) -> Vec<&NodeDiff> {
    let mut nodes: Vec<_> = diff.nodes().iter().filter(|node| is_touched(node)).collect();
    nodes.sort_by_key(|node| rank(node));
    nodes
}

/// `items` by environment. Each environment stands where its first item did.
pub(super) fn by_environment<'d, T>(
    items: impl IntoIterator<Item = (&'d NodeDiff, T)>,
) -> Vec<(Option<&'d str>, Vec<T>)> {
    let (mut environments, mut positions) = (Vec::new(), BTreeMap::new());
    for (node, item) in items {
        let position = *positions.entry(node.environment()).or_insert_with(|| {
            environments.push((node.environment(), Vec::new()));
            environments.len() - 1
        });
        environments[position].1.push(item);
    }
    environments
}

/// The verdict on the whole change. It speaks only for Bottlerocket's node groups, and says so.
pub(super) fn headline(diff: &Diff) -> String {
    let mut sentences = Vec::new();
    let files: BTreeSet<_> = diff.not_compared().iter().map(|place| place.file()).collect();
    if !files.is_empty() {
        sentences.push(format!("Changes in {} could not be compared.", count(files.len(), "file")));
    }
    if diff.is_broken() {
        sentences
            .push("The change leaves errors that keep nodes from getting their settings.".into());
    }
    let is_partial = !sentences.is_empty();

    let nodes = diff.nodes();
    let having = |rollout| nodes.iter().filter(|node| node.rollout() == rollout).count();
    let among = |some| format!("{some} of {}", count(nodes.len(), "Bottlerocket node group"));
    let touched = nodes.iter().filter(|node| is_touched(node)).count();
    sentences.extend(match (having(Rollout::Replaced), having(Rollout::Unknown)) {
        (0, 0) if is_partial => None,
        (0, 0) if nodes.is_empty() => Some("No Bottlerocket node group was found.".into()),
        (0, 0) if touched == 0 => Some("No Bottlerocket node group changes.".into()),
        (0, 0) => Some(format!(
            "The change reaches {}, and replaces none of their nodes.",
            among(touched)
        )),
        (0, unknown) => Some(format!("Nodes may be replaced in {}.", among(unknown))),
        (replaced, 0) => Some(format!("Nodes are replaced in {}.", among(replaced))),
        (replaced, unknown) => Some(format!(
            "Nodes are replaced in {}, and may be in {unknown} more.",
            among(replaced)
        )),
    });
    let for_nothing = nodes.iter().filter(|node| node.gains_nothing()).count();
    if for_nothing > 0 {
        sentences.push(format!(
            "In {} THEY ARE REPLACED ALTHOUGH NOTHING CHANGES for them.",
            count(for_nothing, "node group")
        ));
    }
    sentences.join(" ")
}

/// What follows a node group's name: the verdict, and then how its settings differ.
pub(super) fn verdict(node: &NodeDiff) -> String {
    if node.gains_nothing() {
        return "NODES ARE REPLACED, although nothing changes for them".to_owned();
    }
    let rollout = match node.rollout() {
        Rollout::Replaced => "nodes are replaced",
        Rollout::NewNodesOnly => "new nodes only",
        Rollout::InPlace => "nodes are updated in place",
        Rollout::None => "running nodes are left alone",
        _ => "it is unknown whether nodes are replaced",
    };
    let settings = match node.kind() {
        Some(ChangeKind::Changed) => count(node.changes().len(), "change"),
        Some(kind) => format!("node group {kind}"),
        None if !node.is_complete() => "its user data could not be compared".to_owned(),
        None if node.bytes_differ() => "the settings are the same, but the bytes differ".to_owned(),
        None => return rollout.to_owned(),
    };
    format!("{rollout}; {settings}")
}

/// How many node groups the change does not touch, if there are any.
pub(super) fn untouched(diff: &Diff) -> Option<String> {
    let nodes: Vec<_> = diff.nodes().iter().filter(|node| !is_touched(node)).collect();
    let scope = if diff.not_compared().is_empty() { "" } else { " in what could be compared" };
    let mut sentences = format!("Unchanged{scope}: {}.", count(nodes.len(), "node group"));
    let floating = nodes.iter().filter(|node| node.has_floating_image()).count();
    if floating > 0 {
        sentences += &format!(
            " The image of {floating} follows the newest release, so any apply or new release may replace nodes."
        );
    }
    (!nodes.is_empty()).then_some(sentences)
}

/// A finding on one line, without its place.
pub(super) fn finding(finding: &Finding) -> String {
    let key = finding.key().map(|key| format!(" {key}")).unwrap_or_default();
    format!("{}[{}]{key}: {}", finding.severity(), finding.code(), finding.statement())
}
