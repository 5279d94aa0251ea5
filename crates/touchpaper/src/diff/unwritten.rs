//! Defaults and computed values that move with a change, although nobody wrote them.

use touchpaper_core::{DefaultChange, Effective, InstanceType, Registry};
use touchpaper_fleet::{JudgedGroup, Visibility};

use crate::{Node, instance_types};

/// What moves because the `new` node's settings get another image than the `old` one's.
pub(super) fn with_the_image(registry: &Registry, old: &Node, new: &Node) -> Vec<DefaultChange> {
    let (settings, types) = (new.group().all_settings(), instance_types::of(new.group()));
    let [before, after] =
        [old, new].map(|node| Effective::new(registry, &settings, node.group().target));
    on_every_type((before, &types), (after, &types))
}

/// What moves because the settings or the instance types differ, on the `new` node's image.
pub(super) fn with_the_rest(
    registry: &Registry,
    old: &Node,
    new: &Node,
    settings_differ: bool,
) -> Vec<DefaultChange> {
    let (Some(old), Some(new)) = (wholly_known(old), wholly_known(new)) else { return Vec::new() };
    let [old_types, new_types] = [old, new].map(instance_types::of);
    if !settings_differ && old_types == new_types {
        return Vec::new();
    }
    let settings = [old, new].map(JudgedGroup::all_settings);
    let [before, after] = settings.each_ref().map(|own| Effective::new(registry, own, new.target));
    on_every_type((before, &old_types), (after, &new_types))
}

fn wholly_known(node: &Node) -> Option<&JudgedGroup> {
    let group = node.group();
    let is_known = node.is_bottlerocket()
        && node.alternatives().count() == 1
        && group.visibility == Visibility::Plain
        && !group.has_gaps;
    is_known.then_some(group)
}

/// The changes that are the same on each of a group's instance types.
fn on_every_type(
    (old, old_types): (Effective<'_>, &[InstanceType]),
    (new, new_types): (Effective<'_>, &[InstanceType]),
) -> Vec<DefaultChange> {
    let changes = |before, after| {
        old.clone().on_instance(before).unwritten_changes(&new.clone().on_instance(after))
    };
    let Some((first, others)) = new_types.split_first().filter(|_| old_types == new_types) else {
        return changes(instance_types::only(old_types), instance_types::only(new_types));
    };
    let mut common = changes(Some(*first), Some(*first));
    for other in others {
        let own = changes(Some(*other), Some(*other));
        common.retain(|change| own.contains(change));
    }
    common
}
