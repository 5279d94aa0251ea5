//! Each kustomization is an entry, and one that nothing includes is an environment.

use touchpaper_core::{Registry, Table};
use touchpaper_files::path::{base_name, folder_of};
use touchpaper_fleet::{EnvironmentName, signs};
use touchpaper_format::{Context, Description, Entry, Outline};
use touchpaper_lang_kustomize::{FILE_NAMES, named_paths};

use crate::{overlays::Overlays, signs::speaks_of_nodes};

pub(crate) fn owns(name: &str) -> bool {
    FILE_NAMES.contains(&base_name(name))
}

pub(crate) fn outline(registry: &Registry, name: &str, text: &str) -> Outline {
    let has_signs = speaks_of_nodes(registry, text)
        || signs::mentions_bottlerocket(text)
        || ["NodePool", ".toolkit.fluxcd.io/", "argoproj.io/"]
            .iter()
            .any(|sign| text.contains(sign));
    Outline { has_signs, calls: named_paths(folder_of(name), text), words: Vec::new() }
}

pub(crate) fn entries(files: &[(&str, &Outline)]) -> Vec<Entry> {
    let entry = |(name, outline): &(&str, &Outline)| Entry {
        name: folder_of(name).to_owned(),
        files: vec![(*name).to_owned()],
        has_signs: outline.has_signs,
        calls: outline.calls.clone(),
        ..Entry::default()
    };
    files.iter().map(entry).collect()
}

pub(crate) fn describe<'s>(cx: Context<'s>, entries: &[&Entry]) -> Description<'s> {
    let overlays = Overlays::new(cx);
    let describe = |entry: &&Entry| {
        let (builder, folder) = (overlays.builder(), entry.name.as_str());
        if builder.file_in(folder).is_none() {
            return entry.files.iter().map(|name| overlays.unreadable(name)).collect();
        }
        let mut build = builder.build(folder, &Table::default());
        if builder.is_component(folder) {
            // It is meant for objects that it has not been given.
            build.failures.clear();
            return overlays.describe(build, None);
        }
        let own_name = || EnvironmentName::from(if folder.is_empty() { "." } else { folder });
        let name = entry.environments.first().map_or_else(own_name, |named| named.name.clone());
        overlays.describe(build, Some(&name))
    };
    entries.iter().map(describe).collect()
}
