//! A difference, for a terminal.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use touchpaper::{Change, ChangeKind, DefaultChange, Diff, NodeDiff, Upgrade};
use touchpaper_core::one_line;

use super::words;
use crate::output;

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    let touched = words::touched(diff);
    let not_compared = diff.not_compared().iter().map(|place| format!("not compared: {place}"));
    let mut paragraphs = vec![vec![words::headline(diff)], not_compared.collect()];
    for (environment, nodes) in words::by_environment(touched.iter().map(|node| (*node, *node))) {
        let mut lines = Vec::from_iter(environment.map(|name| format!("In {name}:")));
        let indentation = if environment.is_some() { "  " } else { "" };
        let described = nodes.into_iter().flat_map(describe);
        lines.extend(described.map(|line| format!("{indentation}{line}")));
        paragraphs.push(lines);
    }
    let late = decided_at_launch(&touched);
    paragraphs.push(late.into_iter().chain(words::untouched(diff)).collect());

    for (index, lines) in paragraphs.iter().filter(|lines| !lines.is_empty()).enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        lines.iter().try_for_each(|line| output::write_line(out, &one_line(line)))?;
    }
    Ok(())
}

/// The settings that any of `nodes` leaves until launch, by their short names.
fn decided_at_launch(nodes: &[&NodeDiff]) -> Option<String> {
    let keys = nodes.iter().flat_map(|node| node.decided_at_launch());
    let names: BTreeSet<&str> = keys.map(|key| key.splitn(3, '.').last().unwrap_or(key)).collect();
    (!names.is_empty()).then(|| format!("Decided at launch: {}.", Vec::from_iter(names).join(", ")))
}

fn describe(node: &NodeDiff) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", node.name(), words::verdict(node))];
    lines.extend(node.because().iter().map(|reason| format!("  because {reason}")));
    lines.extend(node.changes().iter().map(|change| describe_change(node, change)));
    lines.extend(node.computed().iter().map(|moved| format!("  and so {}", describe_move(moved))));
    lines.extend(node.upgrade().into_iter().flat_map(describe_upgrade));
    if node.has_floating_image() {
        lines.push(format!("  note: {}", words::FLOATING_IMAGE));
    }
    lines
}

fn describe_change(node: &NodeDiff, change: &Change) -> String {
    let sign = match change.kind() {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        _ => '~',
    };
    let values = if change.is_secret() {
        format!("{} (not shown: it may be a secret)", change.kind())
    } else {
        let values: Vec<_> = change.old_value().into_iter().chain(change.new_value()).collect();
        values.join(" -> ")
    };
    let cost = change.cost().filter(|_| !node.has_known_delivery());
    let cost = cost.map(|cost| format!("  [{cost}]")).unwrap_or_default();
    format!("  {sign} {}: {values}{cost}", change.key())
}

fn describe_move(moved: &DefaultChange) -> String {
    let [old, new] = [moved.old_value(), moved.new_value()].map(|value| value.unwrap_or("(unset)"));
    format!("{}: {old} -> {new}", moved.key())
}

fn describe_upgrade(upgrade: &Upgrade) -> Vec<String> {
    let mut lines = vec![format!("  image: {} -> {}", upgrade.old_image(), upgrade.new_image())];
    for (verb, findings) in [("brings", upgrade.brings()), ("ends", upgrade.ends())] {
        lines.extend(findings.iter().map(|found| format!("    {verb} {}", words::finding(found))));
    }
    let defaults = upgrade.defaults().iter();
    lines.extend(defaults.map(|default| format!("    default of {}", describe_move(default))));
    lines
}
