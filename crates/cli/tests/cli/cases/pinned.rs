//! A case's snapshot. A clean case would pass if its file were never read, but for its node groups.

use serde_json::Value as Json;
use touchpaper_conformance::snapshot;

use super::{
    diff,
    trial::{Trial, json, list, text},
};

/// The findings, the unchecked places and the node groups of a case, and its comparison if it has one.
pub(super) fn describe(trial: &Trial) -> Result<String, String> {
    let mut pinned = String::new();
    let checked = trial.on_input("check", &["--format", "json"]);
    match json(&checked) {
        Ok(report) => {
            pinned.extend(list(&report["findings"]).iter().map(snapshot::describe));
            pinned.extend(list(&report["not_checked"]).iter().map(unchecked_place));
            let shown = json(&trial.on_input("show", &["--format", "json"]));
            let shown = shown.map_err(|complaint| format!("show: {complaint}"))?;
            pinned.extend(list(&shown["nodes"]).iter().map(node_group));
        }
        Err(complaint) => pinned += &format!("check: {complaint}\n"),
    }
    if trial.sides().is_some() {
        let compared = trial.on_sides("diff", &["--format", "json"]);
        let lines = json(&compared).map(|diff| diff::summary(&diff)).unwrap_or_default();
        pinned.extend(lines.iter().map(|line| format!("diff: {line}\n")));
        pinned += &format!("diff: status {}\n", compared.status.ok_or("diff was killed")?);
    }
    Ok(pinned)
}

fn place(json: &Json) -> String {
    format!("{}:{}", text(&json["file"]), json["line"])
}

fn unchecked_place(unchecked: &Json) -> String {
    format!("not checked: {}: {}\n", place(unchecked), text(&unchecked["reason"]))
}

fn node_group(group: &Json) -> String {
    let mut line = format!("node group: {} at {}", text(&group["name"]), place(group));
    for field in ["environment", "launcher", "variant", "os_version"] {
        if let Some(value) = group[field].as_str() {
            line += &format!(", {field} {value}");
        }
    }
    let settings = group["settings"].as_object().into_iter().flat_map(|settings| settings.values());
    let written = settings.filter(|setting| setting["from"] == "user-data").count();
    format!("{line}, {written} written, {} unknown\n", list(&group["unknown"]).len())
}
