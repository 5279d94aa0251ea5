//! A difference, for a comment on a pull request.

use std::{
    collections::HashSet,
    io::{self, Write},
};

use touchpaper::{Change, DefaultChange, Diff, NodeDiff, Upgrade};

use super::{
    markup::{cell, code, prose},
    words,
};
use crate::output::{self, count};

/// GitHub takes 65,536 characters in a comment. The rest is left for a marker or a title.
const MOST_BYTES: usize = 65_000;
/// For each list that is not about one node group.
const LIST_BYTES: usize = 8_000;
/// For each list or table that is.
const GROUP_BYTES: usize = 10_000;
const LEFT_OUT: &str = "Some details did not fit here. `touchpaper diff` prints them all.\n\n";

pub(super) fn write(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    let touched = words::touched(diff);
    let start = format!("### {}\n\n{}{}", words::headline(diff), not_compared(diff), errors(diff));
    let end = words::untouched(diff).unwrap_or_default();

    let groups = groups(
        &touched,
        MOST_BYTES - output::written_length(&start) - output::written_length(&end),
    );
    let whole = start + &groups + &end;
    whole.trim_end().lines().try_for_each(|line| output::write_line(out, line))
}

fn not_compared(diff: &Diff) -> String {
    let items = diff.not_compared().iter().map(|place| {
        format!("{}: {} ({})", code(place.file()), prose(place.reason()), prose(place.help()))
    });
    titled("Not compared", list(items, LIST_BYTES))
}

fn errors(diff: &Diff) -> String {
    let errors = diff.report().findings().iter().filter(|finding| finding.is_error());
    let items = errors.map(|error| match error.location() {
        Some(place) => format!("{}: {}", code(&place.to_string()), prose(error.message())),
        None => prose(error.message()),
    });
    titled("Errors", list(items, LIST_BYTES))
}

fn titled(title: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("#### {title}\n\n{text}") }
}

fn heading(environment: Option<&str>) -> String {
    format!(
        "#### {}\n\n",
        environment.map_or("Node groups".to_owned(), |name| format!("In {}", code(name)))
    )
}

/// As much of `nodes` as fits in `room`. No group's details take the place of another's verdict.
fn groups(nodes: &[&NodeDiff], room: usize) -> String {
    // The last two sentences need room too.
    let mut room = room.saturating_sub(LEFT_OUT.len() + 100);
    let mut fits = |text: &str| {
        room.checked_sub(output::written_length(text)).map(|left| room = left).is_some()
    };
    let mut environments = HashSet::new();
    let mut shown = Vec::new();
    for node in nodes {
        let is_first = environments.insert(node.environment());
        let verdict = verdict(node);
        if is_first && !fits(&heading(node.environment())) || !fits(&verdict) {
            break;
        }
        shown.push((*node, verdict));
    }
    let (unlisted, mut is_whole) = (nodes.len() - shown.len(), true);
    for (node, text) in &mut shown {
        let details = details(node);
        if fits(&details) {
            *text += &details;
        } else {
            is_whole = false;
        }
    }

    let mut text = String::new();
    let has_headings = environments.iter().any(Option::is_some);
    for (environment, groups) in words::by_environment(shown) {
        if has_headings {
            text += &heading(environment);
        }
        text.extend(groups);
    }
    if unlisted > 0 {
        text += &format!("The change reaches {} more. ", count(unlisted, "node group"));
    }
    if unlisted > 0 || !is_whole {
        text += LEFT_OUT;
    }
    text
}

fn verdict(node: &NodeDiff) -> String {
    let (name, verdict) = (code(node.name()), words::verdict(node));
    if node.gains_nothing() {
        format!("> **{name}**: **{verdict}**\n\n")
    } else {
        format!("**{name}**: {verdict}\n\n")
    }
}

fn details(node: &NodeDiff) -> String {
    let floating = node.has_floating_image().then(|| words::FLOATING_IMAGE.to_owned());
    let reasons = node.because().iter().map(|reason| prose(reason)).chain(floating);
    let computed = node.computed().iter().map(|value| format!("And so {}", movement(value)));
    list(reasons, GROUP_BYTES)
        + &changes(node)
        + &list(computed, GROUP_BYTES)
        + &node.upgrade().map(upgrade).unwrap_or_default()
}

fn changes(node: &NodeDiff) -> String {
    if node.changes().is_empty() {
        return String::new();
    }
    let shows_cost = !node.has_known_delivery();
    let row = |change: &Change| {
        let absent = if change.is_secret() { "*not shown*" } else { "" };
        let [old, new] =
            [change.old_value(), change.new_value()].map(|value| value.map_or(absent.into(), cell));
        let cost = change.cost().unwrap_or("not known");
        let cost = if shows_cost { format!(" {cost} |") } else { String::new() };
        format!("| {} | {} | {old} | {new} |{cost}\n", cell(change.key()), change.kind())
    };
    let (title, rule) = if shows_cost { (" Cost |", "---|") } else { ("", "") };
    let rows = lines_within(node.changes().iter().map(row), GROUP_BYTES);
    format!("| Setting | Change | Old | New |{title}\n|---|---|---|---|{rule}\n{rows}")
}

fn upgrade(upgrade: &Upgrade) -> String {
    let mut items = Vec::new();
    for (verb, findings) in [("Brings", upgrade.brings()), ("Ends", upgrade.ends())] {
        items.extend(
            findings.iter().map(|found| format!("{verb} {}", code(&words::finding(found)))),
        );
    }
    let defaults = upgrade.defaults().iter();
    items.extend(defaults.map(|default| format!("The default of {}", movement(default))));
    let (old, new) = (code(upgrade.old_image()), code(upgrade.new_image()));
    format!("The image goes from {old} to {new}.\n\n{}", list(items.into_iter(), GROUP_BYTES))
}

fn movement(value: &DefaultChange) -> String {
    let [old, new] =
        [value.old_value(), value.new_value()].map(|side| side.map_or("unset".into(), code));
    format!("{} goes from {old} to {new}", code(value.key()))
}

fn list(items: impl Iterator<Item = String>, room: usize) -> String {
    lines_within(items.map(|item| format!("- {item}\n")), room)
}

/// A paragraph of as many of `lines` as fit in `room`, with the number of the others.
fn lines_within(mut lines: impl Iterator<Item = String>, room: usize) -> String {
    let mut text = String::new();
    while let Some(line) = lines.next() {
        if text.len() + line.len() > room {
            return format!("{text}\nAnd {} more.\n\n", 1 + lines.count());
        }
        text += &line;
    }
    if text.is_empty() { text } else { text + "\n" }
}
