//! Merges `override.tf` and its kin into a module, attribute by attribute.

use std::collections::HashMap;

use touchpaper_files::path::base_name;
use touchpaper_syntax::hcl::{Attribute, Block, Body};

pub(super) fn is_override(name: &str) -> bool {
    let stem = base_name(name).rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

pub(super) fn merge_overrides<'s>(blocks: &mut Vec<Block<'s>>, overrides: Vec<Block<'s>>) {
    let (mut by_header, mut by_local) = (HashMap::new(), HashMap::new());
    for (position, block) in blocks.iter().enumerate() {
        by_header.insert((block.kind, block.labels.clone()), position);
        if block.kind == "locals" {
            by_local.extend(block.body.attributes.iter().map(|local| (local.name, position)));
        }
    }
    for mut block in overrides {
        // A local is replaced in whichever block it stands.
        if block.kind == "locals" {
            for local in std::mem::take(&mut block.body.attributes) {
                match by_local.get(local.name) {
                    Some(&position) => set(&mut blocks[position].body, local),
                    None => block.body.attributes.push(local),
                }
            }
            blocks.push(block);
        } else if let Some(&position) = by_header.get(&(block.kind, block.labels.clone())) {
            merge_body(&mut blocks[position].body, block.body);
        } else {
            blocks.push(block);
        }
    }
}

/// Nested blocks replace all those of their kind.
fn merge_body<'s>(original: &mut Body<'s>, replacement: Body<'s>) {
    for attribute in replacement.attributes {
        set(original, attribute);
    }
    original.blocks.retain(|old| replacement.blocks.iter().all(|new| new.kind != old.kind));
    original.blocks.extend(replacement.blocks);
}

fn set<'s>(body: &mut Body<'s>, attribute: Attribute<'s>) {
    match body.attributes.iter_mut().find(|old| old.name == attribute.name) {
        Some(old) => *old = attribute,
        None => body.attributes.push(attribute),
    }
}
