//! Applies what a plan says of its manifests to the node groups that are made of them.

use std::collections::HashMap;

use touchpaper_fleet::Judgement;

use crate::manifest::Manifest;

pub(super) fn apply(manifests: &[Manifest<'_>], judgement: &mut Judgement) {
    let (mut by_name, mut is_sensitive) = (HashMap::new(), false);
    for manifest in manifests {
        if let Some(resource) = &manifest.resource {
            by_name.insert((manifest.environment.clone(), resource.name.clone()), resource);
            is_sensitive |= resource.is_sensitive;
        }
    }
    if by_name.is_empty() {
        return;
    }
    for group in &mut judgement.groups {
        if let Some(resource) = by_name.get(&(group.environment.clone(), group.name.clone())) {
            group.name.clone_from(&resource.address);
            if resource.is_recreated {
                group.delivery.recreate();
            }
        }
    }
    // A group is made of several objects, and any of them may be the sensitive one.
    if is_sensitive {
        judgement.withhold_values();
    }
}
