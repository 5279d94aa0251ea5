//! What a case expects of `diff`.

use serde_json::Value as Json;

use super::{
    expected::{Expected, ExpectedGroup},
    trial::{Trial, both_streams, json, list, text},
};

pub(super) fn complaints(trial: &Trial, expected: &Expected) -> Vec<String> {
    let ran = trial.on_sides("diff", &["--format", "json"]);
    let mut complaints = Vec::new();
    if let Some(status) = expected.status.filter(|status| ran.status != Some(*status)) {
        complaints.push(format!("status: expected {status}, found {:?}", ran.status));
    }
    if let Some(gate) = expected.gate {
        let found = trial.on_sides("diff", &["--fail-on", "replacement"]).status;
        if found != Some(gate) {
            complaints.push(format!("gate: expected {gate}, found {found:?}"));
        }
    }
    match json(&ran) {
        Ok(diff) => {
            complaints.extend(about_comparison(&diff, expected));
            if !complaints.is_empty() {
                complaints.push(format!("why: {}", expected.why));
                complaints.extend(summary(&diff).iter().map(|line| format!("  found {line}")));
            }
        }
        Err(complaint) if expected.needs_comparison() || !complaints.is_empty() => {
            complaints.push(format!("diff: {complaint}"));
        }
        Err(_) => {}
    }

    if !(expected.never.is_empty() && expected.banner.is_empty()) {
        let output = |format| both_streams(trial.on_sides("diff", &["--format", format]));
        complaints
            .extend(expected.complaints_about_words(&["human", "json", "markdown"].map(output)));
    }
    complaints
}

fn about_comparison(diff: &Json, expected: &Expected) -> Vec<String> {
    let groups = list(&diff["nodes"]);
    let mut complaints = Vec::new();
    if let Some(differs) = expected.differs.filter(|differs| diff["differs"] != *differs) {
        complaints.push(format!("differs: expected {differs}"));
    }
    for words in expected.changed.iter().flatten() {
        if !groups.iter().any(|group| changes(group, words)) {
            complaints.push(format!("changed: no changed key holds `{words}`"));
        }
    }
    let not_compared = list(&diff["not_compared"]);
    if expected.not_compared == Some(not_compared.is_empty()) {
        complaints.push(format!("not_compared: {} places are listed", not_compared.len()));
    }
    if let Some(rollout) = &expected.rollout
        && !matches!(groups, [group] if group["rollout"] == *rollout)
    {
        complaints.push(format!("rollout: expected one node group, which is {rollout}"));
    }
    for (name, rollout) in &expected.rollouts {
        let named: Vec<_> = groups.iter().filter(|group| group["name"] == *name).collect();
        if named.is_empty() || named.iter().any(|group| group["rollout"] != *rollout) {
            complaints.push(format!("rollouts: expected {name} to be {rollout}"));
        }
    }

    let replaced = groups.iter().filter(|group| group["rollout"] == "replaced");
    let mut replaced: Vec<&str> = replaced.map(|group| text(&group["name"])).collect();
    replaced.sort_unstable();
    if let Some(mut names) = expected.replaces.clone() {
        names.sort_unstable();
        if names != replaced {
            complaints.push(format!("replaces: expected {names:?}"));
        }
    }
    if expected.replaces_any == Some(replaced.is_empty()) {
        complaints.push(format!("replaces_any: {} node groups are replaced", replaced.len()));
    }
    for wanted in expected.nodes.iter().filter(|wanted| !holds(wanted, groups)) {
        complaints.push(format!("nodes: expected {wanted:?}"));
    }
    complaints
}

fn changed_keys(group: &Json) -> impl Iterator<Item = &str> {
    list(&group["changes"]).iter().map(|change| text(&change["key"]))
}

fn changes(group: &Json, words: &str) -> bool {
    changed_keys(group).any(|key| key.contains(words))
}

fn holds(wanted: &ExpectedGroup, groups: &[Json]) -> bool {
    let environment = wanted.environment.as_deref().unwrap_or_default();
    let is_meant = |group: &&Json| {
        text(&group["name"]).contains(&wanted.name)
            && text(&group["environment"]).contains(environment)
    };
    let is_right = |group: &&Json| {
        group["rollout"] == wanted.rollout
            && wanted.changed.iter().all(|words| changes(group, words))
    };
    let meant: Vec<&Json> = groups.iter().filter(is_meant).collect();
    !meant.is_empty() && meant.iter().all(is_right)
}

/// A line for each node group, and for each place that was not compared.
pub(super) fn summary(diff: &Json) -> Vec<String> {
    let group = |group: &Json| {
        let keys: Vec<_> = changed_keys(group).collect();
        let [name, environment, rollout, because] =
            ["name", "environment", "rollout", "because"].map(|field| &group[field]);
        format!("{name} in {environment} is {rollout} because {because}; changed: {keys:?}")
    };
    let not_compared = list(&diff["not_compared"]).iter();
    let not_compared = not_compared.map(|place| format!("not compared {place}"));
    list(&diff["nodes"]).iter().map(group).chain(not_compared).collect()
}
