//! What each environment of a root gives it.

use std::collections::BTreeSet;

use touchpaper_core::Budget;
use touchpaper_files::path::base_name;
use touchpaper_fleet::{EnvironmentName, signs::contains};
use touchpaper_format::{Context, Entry};
use touchpaper_lang_terraform::{
    Defaults, Evaluator, Hooks, Inputs, Modules, is_code, variable_files,
};

use super::{callees::enters, owners::folders_above};

/// A map with more keys than this is not taken for a list of environments.
const MOST_WORKSPACES: usize = 64;

/// The environments of `entry`, of which there is at least one. The root at the top of a project
/// has no name unless something selects one.
pub(crate) fn of<'s>(
    cx: Context<'s>,
    modules: &Modules<'s>,
    entry: &Entry,
) -> Vec<(Option<EnvironmentName>, Inputs)> {
    let own_name = Some(entry.name.as_str()).filter(|name| !name.is_empty());
    let has_automatic = entry.files.iter().any(|name| variable_files::is_automatic(name));
    let with_files = |files: &[String]| {
        let are_values = cx.options.defaults_are_values || has_automatic || !files.is_empty();
        let defaults = if are_values { Defaults::Values } else { Defaults::Placeholders };
        Inputs { variable_files: files.to_vec(), workspace: None, defaults }
    };
    let mut found = Vec::new();
    let mut given = cx.options.var_files.clone();
    given.retain(|file| !is_for_another_root(cx, entry, file));
    if given.is_empty() {
        let named = entry.environments.iter();
        found.extend(named.map(|own| (Some(own.name.clone()), with_files(&own.files))));
    }
    let is_selected = !found.is_empty();
    if !is_selected {
        found.push((own_name.map(EnvironmentName::from), with_files(&given)));
    }

    let mut all = Vec::new();
    for (name, inputs) in found {
        let workspaces = workspaces(cx, modules, entry, &inputs);
        let in_workspace = |workspace: &String| Inputs {
            workspace: Some(workspace.clone()),
            defaults: Defaults::Values,
            ..inputs.clone()
        };
        if inputs.variable_files.is_empty() && !workspaces.is_empty() {
            let named = |workspace: &String| match own_name {
                Some(root) => format!("{root}:{workspace}").into(),
                None => workspace.as_str().into(),
            };
            all.extend(workspaces.iter().map(|own| (Some(named(own)), in_workspace(own))));
            continue;
        }
        // A variable file goes with the workspace that it is called after, and with no other.
        let selector = name
            .as_deref()
            .filter(|_| is_selected)
            .or(inputs.variable_files.last().map(String::as_str));
        let stem = selector
            .map(|own| base_name(own).trim_end_matches(".json").trim_end_matches(".tfvars"));
        let inputs =
            stem.and_then(|stem| workspaces.get(stem)).map_or(inputs.clone(), in_workspace);
        all.push((name, inputs));
    }
    all
}

/// Whether the variable `file` that the caller gives lies with another root, and was not meant for `entry`.
fn is_for_another_root(cx: Context<'_>, entry: &Entry, file: &str) -> bool {
    let code_in = |folder: &str| cx.files.files_in(folder).into_iter().find(|name| is_code(name));
    let Some(others) = folders_above(file).find_map(code_in) else { return false };
    let mut own = entry.environments.iter().flat_map(|environment| &environment.files);
    let is_asked_for = || entry.files.iter().any(|name| cx.scope.is_selected(name));
    !entry.files.contains(&others)
        && !own.any(|name| name == file)
        && (cx.scope.is_selected(&others) || !is_asked_for())
        && !entry.environments.is_empty()
}

fn names_workspace(text: &str) -> bool {
    ["terraform.workspace", "tofu.workspace"].iter().any(|name| contains(text, name))
}

/// The keys of the maps that the root indexes by `terraform.workspace`.
fn workspaces<'s>(
    cx: Context<'s>,
    modules: &Modules<'s>,
    entry: &Entry,
    inputs: &Inputs,
) -> BTreeSet<String> {
    struct Entering<'e, 's>(Context<'s>, &'e Entry);
    impl<'s> Hooks<'s> for Entering<'_, 's> {
        fn enters(&self, folder: &str) -> bool {
            enters(self.0, self.1, folder)
        }

        fn is_of_interest(&self, text: &str) -> bool {
            names_workspace(text)
        }
    }

    let root = modules.in_folder(&entry.name);
    if !root.files.iter().any(|file| names_workspace(file.text())) {
        return BTreeSet::new();
    }
    let (hooks, budget) = (Entering(cx, entry), Budget::default());
    let mut evaluator = Evaluator::new(modules, root, inputs, &budget, &hooks);
    evaluator.visit_all();
    let found = std::mem::take(&mut evaluator.record.workspaces);
    if found.len() > MOST_WORKSPACES { BTreeSet::new() } else { found }
}
