//! A module that nothing in the project calls, and that is written for others to call.

use touchpaper_core::Source;
use touchpaper_fleet::{NodeGroup, System, UserData, signs};
use touchpaper_format::{Context, Description, Entry};
use touchpaper_lang_terraform::{Defaults, Inputs, Module, variable_files};
use touchpaper_syntax::template;

use crate::environments;

/// Whether `root` is a module for others to call, which makes Bottlerocket's nodes only when asked.
/// With its defaults as values, no change to those nodes would be seen.
pub(crate) fn hides_its_groups(
    cx: Context<'_>,
    entry: &Entry,
    root: &Module<'_>,
    inputs: &Inputs,
    found: &Description<'_>,
) -> bool {
    let (registry, files) = (cx.registry, &root.files);
    let is_deployed = |file: &Source<'_>| {
        let mut lines = file.text().lines().map(str::trim_start);
        lines.any(|line| line.starts_with("backend \"") || line.starts_with("provider \""))
    };
    let is_given_values = !inputs.variable_files.is_empty()
        || inputs.workspace.is_some()
        || entry.files.iter().any(|name| variable_files::is_automatic(name));
    let is_ours = |group: &NodeGroup<'_>| match (group.image.system, &group.user_data) {
        _ if group.delivery.by.is_none() => false,
        (System::Unknown, UserData::Written(written)) => {
            signs::looks_like_settings(registry, &template::outline(&written.parts), true)
        }
        (system, _) => system == System::Bottlerocket,
    };
    inputs.defaults == Defaults::Values
        && !is_given_values
        && found.manifests.is_empty()
        && !found.groups.iter().any(is_ours)
        && !files.iter().any(is_deployed)
        && files.iter().any(|file| environments::shows_signs(registry, file.text()))
}
