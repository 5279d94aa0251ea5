//! Joins the two readings of a template: with the defaults of its parameters, and without.

use std::collections::{HashMap, HashSet};

use touchpaper_core::Value;
use touchpaper_fleet::{Image, NodeGroup, System, UserData, signs, user_data::Written};
use touchpaper_format::Context;
use touchpaper_syntax::template::{Part, outline};

pub(crate) fn has_any(template: &Value<'_>) -> bool {
    let mut parameters = template.get("Parameters").map(Value::entries).unwrap_or_default();
    parameters.any(|parameter| parameter.value().get("Default").is_some())
}

/// Tells each of `groups` what it is `by_default`, unless conditions make that one of several things.
pub(crate) fn consult<'d>(groups: &mut [NodeGroup<'d>], by_default: Vec<NodeGroup<'d>>) {
    let plain = by_default.into_iter().filter(|group| group.branches.is_none());
    let by_name: HashMap<String, NodeGroup<'d>> =
        plain.map(|group| (group.name.clone(), group)).collect();
    for group in groups.iter_mut().filter(|group| group.branches.is_none()) {
        let Some(default) = by_name.get(&group.name) else { continue };
        // A condition in the text may well ask whether the default was replaced.
        let has_conditions = matches!(&group.user_data, UserData::Written(written)
            if written.parts.iter().any(|part| matches!(part, Part::If(..))));
        let systems = (group.image.system, default.image.system);
        if systems == (System::Unknown, System::Bottlerocket) && !has_conditions {
            // Whoever gives another instance type gives another image too.
            group.image = Image { architecture: None, ..default.image };
        }
        if let (UserData::Written(written), UserData::Written(Written { parts, .. })) =
            (&mut group.user_data, &default.user_data)
        {
            written.with_defaults = Some(parts.clone());
        }
    }
}

/// Where only other values than the defaults make a group Bottlerocket's, takes its `open` reading.
/// A template that offers several systems would otherwise have no group to compare.
pub(crate) fn look_beyond<'d>(
    cx: Context<'_>,
    groups: &mut Vec<NodeGroup<'d>>,
    open: Vec<NodeGroup<'d>>,
) {
    let names_of_ours = |groups: &[NodeGroup<'_>]| -> HashSet<String> {
        groups.iter().filter(|group| is_ours(cx, group)).map(|group| group.name.clone()).collect()
    };
    let hidden = &names_of_ours(&open) - &names_of_ours(groups);
    groups.retain(|group| !hidden.contains(&group.name));
    groups.extend(open.into_iter().filter(|group| hidden.contains(&group.name)));
}

fn is_ours(cx: Context<'_>, group: &NodeGroup<'_>) -> bool {
    match (group.image.system, &group.user_data) {
        (System::Unknown, UserData::Written(written)) => {
            signs::holds_settings(cx.registry, &outline(&written.parts))
        }
        (system, _) => system == System::Bottlerocket,
    }
}
