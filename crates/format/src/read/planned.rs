//! Applies what a plan says of its manifests to the node groups that are made of them.

use std::collections::HashMap;

use touchpaper_core::{Sources, Span};
use touchpaper_fleet::Judgement;

use crate::manifest::{Manifest, PlannedResource};

pub(super) fn apply(sources: &Sources, manifests: &[Manifest<'_>], judgement: &mut Judgement) {
    let resources = manifests.iter().filter_map(|manifest| manifest.resource.as_ref());
    let by_place: HashMap<Span, &PlannedResource> =
        resources.map(|resource| (resource.place, resource)).collect();
    if by_place.is_empty() {
        return;
    }
    for group in &mut judgement.groups {
        if let Some(resource) = by_place.get(&sources.resolve(group.span).with_range(0..0)) {
            group.name.clone_from(&resource.address);
            if resource.is_recreated {
                group.delivery.recreate();
            }
        }
    }
    // A group is made of several objects, and any of them may be the sensitive one.
    if by_place.values().any(|resource| resource.is_sensitive) {
        judgement.withhold_values();
    }
}
