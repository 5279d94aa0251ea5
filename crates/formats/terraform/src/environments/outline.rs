//! What a quick look at one file shows.

use std::collections::BTreeSet;

use touchpaper_core::Registry;
use touchpaper_files::path::{base_name, folder_of};
use touchpaper_format::{
    Outline,
    recognise::{may_hold_user_data, name_shows_signs},
};
use touchpaper_lang_terraform::{is_code, paths, variable_files::is_variable_file};

use super::{scan, signs};

/// Among an outline's words, this stands before the folder of a module that is called. The other
/// words are the variables that the file declares or sets.
const MODULE: &str = "module ";

/// Whether a file of this name is Terraform's or Terragrunt's.
pub(crate) fn owns(name: &str) -> bool {
    [".tf", ".tofu", ".hcl"].iter().any(|ending| name.ends_with(ending)) || is_variable_file(name)
}

/// Terraform passes over hidden code, and its lock file holds none.
pub(super) fn is_passed_over(name: &str) -> bool {
    base_name(name).starts_with('.') && !is_variable_file(name)
}

pub(crate) fn outline(registry: &Registry, name: &str, text: &str) -> Outline {
    if is_passed_over(name) {
        return Outline::default();
    }
    let folder = folder_of(name);
    let has_signs = signs::is_plainly_ours(registry, text) || signs::may_be_ours(text);
    let mut outline = Outline { has_signs, ..Outline::default() };
    if is_variable_file(name) {
        let names = scan::assigned_variables(text, name.ends_with(".json"));
        outline.words.extend(names.into_iter().map(str::to_owned));
    } else if is_code(name) {
        outline.words.extend(scan::declared_variables(text).map(str::to_owned));
        let callees = scan::sources(text).filter_map(|source| paths::local_module(folder, source));
        for callee in callees {
            outline.words.push(format!("{MODULE}{callee}"));
            outline.calls.push(callee);
        }
    }
    for path in BTreeSet::from_iter(scan::paths(text)) {
        add_path(&mut outline, folder, path);
    }
    for list in [&mut outline.calls, &mut outline.words] {
        list.sort_unstable();
        list.dedup();
    }
    outline
}

fn add_path(outline: &mut Outline, folder: &str, path: &str) {
    let Some((start, computed)) = path.split_once("${") else {
        // A folder above is named to get somewhere else from it.
        let is_above = path.split('/').all(|step| ["", ".", ".."].contains(&step));
        return outline.calls.extend(paths::beside(folder, path).filter(|_| !is_above));
    };
    // Any file in that folder may be meant.
    let ending = computed.rsplit_once('}').map_or("", |(_, ending)| ending);
    outline.has_signs |=
        ending.contains('/') && (ending.contains(".toml") || name_shows_signs(ending));
    let is_file_name = ending.is_empty() || may_hold_user_data(&format!("any{ending}"));
    if is_file_name && !(start.is_empty() && ending.is_empty()) {
        outline.calls.extend(paths::beside(folder, folder_of(start)));
    }
}

/// The folders of the local modules that the file calls.
pub(super) fn modules_of(outline: &Outline) -> impl Iterator<Item = &str> {
    outline.words.iter().filter_map(|word| word.strip_prefix(MODULE))
}

/// The variables that the file declares or sets.
pub(super) fn variables_of(outline: &Outline) -> impl Iterator<Item = &str> {
    outline.words.iter().map(String::as_str).filter(|word| !word.starts_with(MODULE))
}
