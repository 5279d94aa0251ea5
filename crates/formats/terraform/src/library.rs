//! A module that nothing in the project calls, and that is written for others to call.
//!
//! It may make Bottlerocket's nodes only when asked. With its defaults as values, no change to those
//! nodes would be seen, so its variables are then left open.

use touchpaper_core::{Registry, Source};
use touchpaper_fleet::{NodeGroup, System, UserData, signs};
use touchpaper_format::{Description, Entry};
use touchpaper_lang_terraform::{Defaults, Inputs, Module, variable_files};
use touchpaper_syntax::template;

use crate::environments::shows_signs;

/// Whether `root` is such a module, names Bottlerocket, and has only its defaults for values.
pub(crate) fn has_only_defaults(
    registry: &Registry,
    entry: &Entry,
    root: &Module<'_>,
    inputs: &Inputs,
) -> bool {
    // A library may well configure Helm or Kubernetes, for the cluster that it makes.
    let is_deployed = |file: &Source<'_>| {
        let mut lines = file.text().lines().map(str::trim_start);
        lines.any(|line| line.starts_with("backend \"") || line.starts_with("provider \"aws\""))
    };
    let is_given_values = !inputs.variable_files.is_empty()
        || inputs.workspace.is_some()
        || entry.files.iter().any(|name| variable_files::is_automatic(name));
    inputs.defaults == Defaults::Values
        && !is_given_values
        && !root.files.iter().any(is_deployed)
        && root.files.iter().any(|file| shows_signs(registry, file.text()))
}

/// Whether something in `found` launches Bottlerocket's nodes, or is an object that may.
pub(crate) fn launches_ours(registry: &Registry, found: &Description<'_>) -> bool {
    let is_ours = |group: &NodeGroup<'_>| match (group.image.system, &group.user_data) {
        _ if group.delivery.by.is_none() => false,
        (System::Unknown, UserData::Written(written)) => {
            signs::looks_like_settings(registry, &template::outline(&written.parts), true)
        }
        (system, _) => system == System::Bottlerocket,
    };
    !found.manifests.is_empty() || found.groups.iter().any(is_ours)
}
