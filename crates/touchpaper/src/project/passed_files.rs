//! Finds the changed files that only a pipeline may pass to a chart, as with `helm upgrade -f`.

use std::collections::{BTreeSet, HashSet};

use touchpaper_files::path::{folder_of, is_within, path_of};
use touchpaper_format::recognise::{is_yaml, readable};

use super::{
    graph::Graph,
    survey::{Role, Survey},
};
use crate::NotCompared;

/// Those of one side of a change that are not among the `same_files`, and that nothing is known to use.
pub(super) fn find(
    survey: &Survey,
    graph: &Graph,
    same_files: &HashSet<String>,
) -> Vec<NotCompared> {
    let with_groups = graph.standing.iter().filter(|job| !job.outcome.environments.is_empty());
    let takers: Vec<_> = with_groups.flat_map(|job| &job.dependencies.open_keys).collect();
    if takers.is_empty() {
        return Vec::new();
    }
    let judged: HashSet<_> =
        graph.standing.iter().flat_map(|job| &job.dependencies.judged).collect();
    // What lies in a chart or an overlay is that one's own.
    let owned = survey
        .members
        .iter()
        .filter(|(name, file)| matches!(file.role, Role::Owned(..)) && is_yaml(name));
    let homes: Vec<_> =
        owned.map(|(name, _)| folder_of(name)).filter(|home| !home.is_empty()).collect();
    let mut found = Vec::new();
    for (name, file) in &survey.members {
        let is_unused =
            || !judged.contains(name) && !homes.iter().any(|home| is_within(name, home));
        if !file.is_selected
            || file.role != Role::Foreign
            || same_files.contains(name)
            || !is_yaml(name)
            || !is_unused()
        {
            continue;
        }
        let bytes = survey.files.read(path_of(name)).unwrap_or_default();
        let keys = outermost_keys(&readable(&bytes));
        let taker = takers.iter().find(|(_, taken)| !keys.is_empty() && keys.is_subset(taken));
        found.extend(taker.map(|(folder, _)| {
            NotCompared::for_possible_input(name, &path_of(folder).to_string_lossy())
        }));
    }
    found
}

/// It goes by lines, so that a file which is yet to be filled in counts too.
fn outermost_keys(yaml: &str) -> BTreeSet<String> {
    let lines = touchpaper_core::without_byte_order_mark(yaml).lines();
    let at_margin = lines.filter(|line| !line.starts_with([' ', '\t', '#', '-']));
    at_margin
        .filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', '\'']).to_owned()))
        .collect()
}
