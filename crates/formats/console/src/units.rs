//! The units that systemd reports as failed.

use std::collections::{BTreeMap, HashMap};

use crate::{cause::name_after, log::Line};

/// A unit that failed, and did not start afterwards.
pub(crate) struct Failure<'l> {
    pub(crate) line: &'l Line,
    /// Its name without `.service`, or nothing if the log gives only its description.
    pub(crate) unit: &'l str,
}

/// How many lines may lie between a failure and the line that names its unit.
const NEARBY: usize = 4;

/// The last failure of each unit, in the order of the log.
pub(crate) fn failures(boot: &[Line]) -> Vec<Failure<'_>> {
    let mut by_description = HashMap::new();
    for (index, line) in boot.iter().enumerate() {
        if let Some(description) = line.after("Failed to start ").filter(|_| is_systemd(line)) {
            let unit = unit_near(boot, index).unwrap_or_else(|| by_description_alone(description));
            by_description.insert(description.trim(), Failure { line, unit });
        } else if let Some(description) = line.after("Started ").or(line.after("Finished ")) {
            by_description.remove(description.trim());
        }
    }
    let in_order: BTreeMap<_, _> =
        by_description.into_values().map(|failure| (failure.line.number, failure)).collect();
    in_order.into_values().collect()
}

fn is_systemd(line: &Line) -> bool {
    line.writer() == "[FAILED]" || line.writer().starts_with("systemd[")
}

/// A console names the unit just after its failure, and a journal just before.
fn unit_near(boot: &[Line], index: usize) -> Option<&str> {
    let is_same_failure = |line: &&Line| !line.text.contains("Failed to start ");
    let mut after = boot[index + 1..].iter().take(NEARBY).take_while(is_same_failure);
    let mut before = boot[..index].iter().rev().take(NEARBY).take_while(is_same_failure);
    let in_console = after.find_map(|line| {
        name_after(&line.text, "systemctl status ")
            .or(name_after(&line.text, "systemctl status \""))
    });
    let in_journal = || {
        let is_about_a_failure = |line: &&Line| {
            is_systemd(line)
                && [": Failed with", ": Main process"].iter().any(|words| line.text.contains(words))
        };
        name_after(&before.find(is_about_a_failure)?.text, "]: ")
    };
    let name = in_console.or_else(in_journal)?;
    Some(name.strip_suffix(".service").unwrap_or(name))
}

/// Descriptions are often shortened, so they serve only where a paste lacks the name.
fn by_description_alone(description: &str) -> &'static str {
    [("Kubelet", "kubelet"), ("Metricdog", "metricdog"), ("userdata", "early-boot-config")]
        .into_iter()
        .find(|(word, _)| description.contains(word))
        .map_or("", |(_, unit)| unit)
}

/// Whether systemd gave up on a stage of the boot.
pub(crate) fn has_halted(boot: &[Line]) -> bool {
    boot.iter().any(|line| line.text.contains("Dependency failed for "))
        && !boot.iter().any(Line::ends_a_boot)
}
