//! Which operating system a group runs.

use touchpaper_core::{Fault, Severity, Shown, Value, closest, rules::INVALID_FIELD};
use touchpaper_fleet::System;
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, unknown_beside},
};

use crate::rules::REFUSES;

const FAMILIES: [&str; 2] = ["Bottlerocket", "BottlerocketFips"];

/// A group that was plainly meant to be Bottlerocket's, and is not, is reported.
pub(crate) fn system(
    cx: Context<'_>,
    fields: &mut Fields<'_>,
    item: &Value<'_>,
    is_managed: bool,
) -> System {
    let group = Map(Some(item));
    let is_family = |name: &str| FAMILIES.iter().any(|family| family.eq_ignore_ascii_case(name));
    let family = group.get("amiFamily");
    match family.map(Value::as_str) {
        Some(Some(name)) if is_family(name) => return System::Bottlerocket,
        // A placeholder: the block says what is meant.
        Some(None) if group.get("bottlerocket").is_some() => return System::Bottlerocket,
        Some(None) => {
            let reason = "the operating system of this group is filled in later";
            let span = family.map_or(group.span(), Value::span);
            fields.diagnostics.unknowns.push(unknown_beside(cx.sources, item, span, reason));
            return System::Unknown;
        }
        _ => {}
    }
    let misspelt = family
        .and_then(|value| Some((value, value.as_str()?, closest(value.as_str()?, FAMILIES)?)));
    if let Some((value, name, meant)) = misspelt {
        fields.report(
            Fault::at(&INVALID_FIELD, value, format!("{} is not an AMI family", Shown(name)))
                .did_you_mean(name, meant),
        );
    } else if family.is_none()
        && group.entries().any(|entry| {
            entry.name() != Some("name") && entry.value().as_str().is_some_and(is_family)
        })
    {
        fields.no_typos(group, &["amiFamily"]);
    } else if let Some(entry) = group.entry("bottlerocket") {
        let (what, severity) =
            if is_managed { ("ignores", Severity::Warning) } else { ("refuses", Severity::Error) };
        let fault = Fault::at_key(
            &REFUSES,
            entry,
            format!(
                "eksctl {what} the `bottlerocket` block, because this group's `amiFamily` is not Bottlerocket"
            ),
        );
        fields.report(
            fault.severity(severity).help("add `amiFamily: Bottlerocket`, or remove the block"),
        );
    }
    let below = group
        .entries()
        .filter(|entry| family.is_none() && !matches!(entry.name(), Some("labels" | "tags")));
    let below = below.flat_map(|entry| entry.value().items());
    for inner in
        below.filter(|inner| inner.get("amiFamily").and_then(Value::as_str).is_some_and(is_family))
    {
        fields.misplaced(Map(Some(inner)), &["amiFamily"], "nodeGroups[]` or `managedNodeGroups[]");
    }
    System::Other
}
