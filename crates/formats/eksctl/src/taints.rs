//! A group's `taints`, as a list or as a mapping.

use touchpaper_core::{Entry, Fault, Text, Value};
use touchpaper_fleet::rules::GENERATOR_DEFECT;
use touchpaper_format::manifest::{Fields, Map, unknown_field};
use touchpaper_taints::Taint;

use crate::rules::REFUSES;

const FIELDS: [&str; 3] = ["key", "value", "effect"];

pub(crate) fn read<'d>(
    fields: &mut Fields<'_>,
    group: Map<'d>,
    is_managed: bool,
) -> Vec<Taint<'d>> {
    let Some(entry) = group.entry("taints") else { return Vec::new() };
    if entry.value().as_table().is_none() {
        if !is_managed {
            fields.diagnostics.faults.extend(check_shared_keys(entry));
        }
        let items = fields.maps(group, "taints");
        return items.into_iter().map(|item| from_fields(fields, item)).collect();
    }
    if is_managed {
        let fault = Fault::at_key(
            &REFUSES,
            entry,
            "eksctl refuses `taints` as a mapping in a managed group",
        );
        fields.report(fault.help("write a list of `{key, value, effect}`"));
    }
    let taint = |(key, text): (Text<'d>, Text<'d>)| {
        let (value, effect) = text.as_str().rsplit_once(':').unwrap_or(("", text.as_str()));
        Taint::new(key, text.derive(value.to_owned()), text.derive(effect.to_owned()))
    };
    fields.text_map(group, "taints").into_iter().map(taint).collect()
}

/// Unlike every other field of the file, these match in any letter case.
fn from_fields<'d>(fields: &mut Fields<'_>, item: Map<'d>) -> Taint<'d> {
    let [key, value, effect] = FIELDS.map(|field| spelling(item, field));
    if let Some(entry) = item.entry("timeAdded") {
        fields.report(unknown_field(&REFUSES, entry).help("remove it: the cluster sets it"));
    }
    fields.only(item, &[key, value, effect, "timeAdded"]);
    Taint::new(
        fields.required(item, key),
        fields.text(item, value).unwrap_or_default(),
        fields.required(item, effect),
    )
}

/// How `item` spells `field`.
fn spelling<'d>(item: Map<'d>, field: &'static str) -> &'d str {
    item.entries()
        .filter_map(Entry::name)
        .find(|name| name.eq_ignore_ascii_case(field))
        .unwrap_or(field)
}

fn check_shared_keys(taints: &Entry<'_>) -> Option<Fault> {
    let items = taints.value().items().iter().map(|item| Map(Some(item)));
    let mut keys: Vec<_> = items
        .filter_map(|item| item.get(spelling(item, "key")))
        .filter_map(Value::as_str)
        .collect();
    keys.sort_unstable();
    keys.windows(2).any(|pair| pair[0] == pair[1]).then(|| {
        let message = "all of these `taints` are rendered here, but of those that share a key eksctl keeps only the last";
        Fault::at_key(&GENERATOR_DEFECT, taints, message)
            .help("let Touchpaper render them, or use distinct keys")
    })
}
