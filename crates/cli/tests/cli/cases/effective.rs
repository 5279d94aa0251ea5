//! Each line of `effective.jsonl` is user data, and what `show` says that a node makes of it.

use touchpaper_conformance::cases::{check_all, json_lines};

use super::trial::{json, text};
use crate::sandbox::Sandbox;

#[test]
fn nodes_get_their_effective_settings() {
    check_all(json_lines("effective.jsonl"), |case| {
        let [variant, release, instance_type, why] =
            ["variant", "os_version", "instance_type", "why"].map(|field| text(&case[field]));
        let instance = Some(instance_type).filter(|name| !name.is_empty());
        let instance = instance.map(|name| format!(" --instance-type {name}")).unwrap_or_default();
        let shown = json(&Sandbox::with(&[("input.toml", text(&case["toml"]))]).run(&format!(
            "show input.toml --format json --variant {variant} --os-version {release}{instance}"
        )))?;
        let group = &shown["nodes"][0];
        let mut wrong = Vec::new();
        for (key, expected) in case["expected"].as_object().unwrap() {
            let found = &group["settings"][key]["value"];
            if found != expected {
                wrong.push(format!("{key} is {found}, and not {expected}"));
            }
        }
        if case["allocatable"].is_object() && case["allocatable"] != group["allocatable"] {
            wrong.push(format!("allocatable is {}", group["allocatable"]));
        }
        if wrong.is_empty() { Ok(()) } else { Err(format!("{why}: {}", wrong.join("; "))) }
    });
}
