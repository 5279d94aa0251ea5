//! Finds the values files outside a chart that a pipeline passes to it with `-f`.

use touchpaper_files::path;
use touchpaper_format::{
    Context,
    recognise::{is_yaml, stem},
};
use touchpaper_lang_helm::Chart;
use touchpaper_syntax::yaml;

use crate::names::{is_chart, owns};

/// What folders of values are called.
const HOMES: [&str; 6] = ["clusters", "env", "environments", "envs", "stages", "values"];
/// Where they lie, as seen from the chart.
const LEVELS: [&str; 2] = ["..", "../.."];
/// How many folders deep they are searched.
const DEEPEST: usize = 3;

/// Their paths from the chart in `folder`. Each sets only keys that the chart takes, and has the
/// chart's name in its path. A chart that stands alone also takes those that name no program.
pub(crate) fn values_nearby(cx: Context<'_>, folder: &str, chart: &Chart<'_>) -> Vec<String> {
    let mut paths = Vec::new();
    for level in LEVELS {
        for home in HOMES {
            add_yaml_files(cx, folder, &format!("{level}/{home}"), DEEPEST, &mut paths);
        }
    }
    if paths.is_empty() {
        return paths;
    }
    let siblings = cx.files.folders_in(&path::join(folder, ".."));
    let is_alone = siblings.iter().filter(|sibling| is_chart(cx, sibling)).count() <= 1;
    let name = path::base_name(folder);
    let is_named_for_it = |file: &str| {
        let own = stem(file).trim_start_matches("values-").trim_end_matches("-values");
        own == name || file.split('/').any(|part| part == name)
    };
    // Such as `envs/prod/values.yaml` or `envs/prod.yaml`, and not `envs/prod/ingress.yaml`.
    let names_no_program = |file: &str| {
        stem(file) == "values" || HOMES.contains(&path::base_name(path::folder_of(file)))
    };
    paths.retain(|file| {
        (is_alone && names_no_program(file) || is_named_for_it(file))
            && sets_only_its_keys(cx, &path::join(folder, file), chart)
    });
    paths
}

fn add_yaml_files(
    cx: Context<'_>,
    chart: &str,
    below: &str,
    depth: usize,
    paths: &mut Vec<String>,
) {
    let folder = path::join(chart, below);
    if depth == 0 || path::is_within(chart, &folder) || !cx.files.is_folder(&folder) {
        return;
    }
    let from_chart = |name: &String| format!("{below}/{}", path::base_name(name));
    let files = cx.files.files_in(&folder);
    if files.iter().any(|name| owns(name)) {
        return;
    }
    paths.extend(files.iter().filter(|name| is_yaml(name)).map(from_chart));
    for inner in cx.files.folders_in(&folder) {
        add_yaml_files(cx, chart, &from_chart(&inner), depth - 1, paths);
    }
}

fn sets_only_its_keys(cx: Context<'_>, file: &str, chart: &Chart<'_>) -> bool {
    let Ok(source) = cx.files.text(file) else { return false };
    // Something else fills it in, or it is an object.
    if ["{{", "${", "apiVersion:"].iter().any(|sign| source.text().contains(sign)) {
        return false;
    }
    yaml::parse_keeping_last(cx.sources, source).documents.first().is_some_and(|document| {
        let mut keys = document.entries().map(|entry| entry.key().as_str()).peekable();
        keys.peek().is_some() && keys.all(|key| chart.takes_key(key))
    })
}
