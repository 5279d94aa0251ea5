//! Finds charts, and the environments of one that nothing is known to deploy.

use touchpaper_core::{Registry, Sources, Value};
use touchpaper_files::path;
use touchpaper_fleet::signs;
use touchpaper_format::{
    Context, Description, Entry, Environment, Outline,
    recognise::{is_yaml, stem},
};
use touchpaper_lang_helm::Chart;
use touchpaper_syntax::yaml;

use crate::{
    Deployment, Layer, charts::Charts, names::owns, nearby::values_nearby, releases::Values,
};

/// The folders of a chart whose YAML is never deployed as values.
const OTHER_FOLDERS: [&str; 5] = ["charts", "crds", "docs", "files", "templates"];
const TEST_FOLDERS: [&str; 4] = ["ci", "example", "examples", "tests"];
const HELMS_OWN: [&str; 3] = ["Chart.yaml", "requirements.yaml", "values.yaml"];
/// How many folders below a chart its values files may lie.
const DEEPEST: usize = 4;
/// The words in the name of a values file that only shows what could be set.
const EXAMPLES: [&str; 4] = ["example", "examples", "sample", "template"];
/// The words in the name of a values file that lies under each of the others.
const SHARED: [&str; 4] = ["base", "common", "global", "shared"];

pub(crate) fn outline(_: &Registry, name: &str, text: &str) -> Outline {
    let (folder, sources) = (path::folder_of(name), Sources::default());
    let documents = yaml::parse(&sources, sources.add(name, text)).documents;
    let dependencies = documents
        .first()
        .and_then(|chart| chart.get("dependencies")?.as_list())
        .unwrap_or_default();
    let local = dependencies
        .iter()
        .filter_map(|entry| entry.get("repository")?.as_str()?.strip_prefix("file://"));
    let calls = local.chain(["charts", "."]).map(|path| path::join(folder, path)).collect();
    // It has to do with Bottlerocket if a file in one of these folders has.
    Outline { has_signs: false, calls, words: Vec::new() }
}

pub(crate) fn entries(files: &[(&str, &Outline)]) -> Vec<Entry> {
    let entry = |(name, outline): &(&str, &Outline)| Entry {
        name: path::folder_of(name).to_owned(),
        files: vec![(*name).to_owned()],
        has_signs: outline.has_signs,
        calls: outline.calls.clone(),
        has_spare_environments: true,
        ..Entry::default()
    };
    files.iter().map(entry).collect()
}

pub(crate) fn describe<'s>(cx: Context<'s>, entries: &[&Entry]) -> Description<'s> {
    let (mut charts, mut description) = (Charts::new(cx), Description::default());
    for entry in entries {
        let Some(opened) = charts.open(&entry.name) else { continue };
        let mut environments = match &entry.environments[..] {
            [] => guess(cx, &entry.name, &opened.chart),
            named => named.to_vec(),
        };
        if let Some(judged) = &entry.judged_elsewhere {
            // Defaults and shared values are no environment once something uses the chart.
            let is_spare = |file: &String| !judged.contains(file) && !has_word(file, &SHARED);
            environments.retain(|environment| environment.files.last().is_some_and(is_spare));
        }
        let span = opened.chart.span();
        let deploy = |environment: Environment| Deployment {
            environment: Some(environment.name),
            values: environment
                .files
                .into_iter()
                .map(|name| Layer::File { name, span, is_optional: false })
                .collect(),
            ..Deployment::default()
        };
        let deployments: Vec<_> = environments.into_iter().map(deploy).collect();
        description.absorb(opened.describe(cx, &deployments, Values::Guessed));
        if opened.is_explored.get() {
            pass_over_tests(cx, &entry.name);
            if entry.environments.is_empty() && entry.judged_elsewhere.is_none() {
                cx.files.mark_open(&entry.name, opened.chart.keys());
            }
        }
    }
    description
}

/// The values of a chart's tests and examples reach no node. Any settings in them are still checked alone.
fn pass_over_tests(cx: Context<'_>, chart: &str) {
    let names =
        TEST_FOLDERS.iter().flat_map(|folder| cx.files.files_in(&path::join(chart, folder)));
    for source in names.filter(|name| is_yaml(name)).filter_map(|name| cx.files.text(&name).ok()) {
        let has_objects = || yaml::parse(cx.sources, source).documents.iter().any(is_object);
        if !signs::mentions_settings(cx.registry, source.text()) && !has_objects() {
            cx.files.mark_judged(source.name());
        }
    }
}

fn is_object(document: &Value<'_>) -> bool {
    document.get("apiVersion").is_some() && document.get("kind").is_some()
}

/// One for each values file, or else one for the defaults.
fn guess(cx: Context<'_>, folder: &str, chart: &Chart<'_>) -> Vec<Environment> {
    let shown = if folder.is_empty() { "." } else { folder };
    let paths =
        other_files(cx, folder).into_iter().filter(|file| is_values_file(cx, folder, chart, file));
    let paths = paths.chain(values_nearby(cx, folder, chart));
    let (shared, own): (Vec<String>, Vec<String>) = paths.partition(|file| has_word(file, &SHARED));
    if own.is_empty() {
        let files = shared.iter().map(|file| path::join(folder, file)).collect();
        return vec![Environment { name: shown.into(), files }];
    }
    let environment = |file: &String| {
        let lies_under = |layer: &&String| match path::folder_of(layer) {
            "" => true,
            shared_by => path::is_within(file, shared_by),
        };
        let below = shared.iter().filter(lies_under);
        let files = below.chain([file]).map(|file| path::join(folder, file)).collect();
        let file = if file.starts_with("../") { &path::join(folder, file) } else { file };
        Environment { name: format!("{shown} ({file})").into(), files }
    };
    own.iter().map(environment).collect()
}

/// The paths within a chart of its files, in order, but for Helm's own and those of other charts.
/// `.helmignore` often names values files, so it does not count.
fn other_files(cx: Context<'_>, folder: &str) -> Vec<String> {
    let (mut paths, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(below) = folders.pop() {
        let within = |name: String| path::join(&below, path::base_name(&name));
        let files = cx.files.files_in(&path::join(folder, &below));
        if !below.is_empty() && files.iter().any(|name| owns(name)) {
            continue;
        }
        paths.extend(
            files.into_iter().map(within).filter(|path| !HELMS_OWN.contains(&path.as_str())),
        );
        let may_hold_values = |path: &String| {
            !OTHER_FOLDERS.contains(&path.as_str())
                && !TEST_FOLDERS.contains(&path.as_str())
                && !path::base_name(path).starts_with('.')
                && path.matches('/').count() < DEEPEST
        };
        folders.extend(
            cx.files
                .folders_in(&path::join(folder, &below))
                .into_iter()
                .map(within)
                .filter(may_hold_values),
        );
    }
    paths.sort_unstable();
    paths
}

fn has_word(file: &str, words: &[&str]) -> bool {
    path::base_name(file).split(['-', '_', '.']).any(|word| words.contains(&word))
}

/// `file` is a path within the chart.
fn is_values_file(cx: Context<'_>, folder: &str, chart: &Chart<'_>, file: &str) -> bool {
    let is_hidden = path::base_name(file).starts_with('.');
    if !is_yaml(file) || is_hidden || has_word(file, &EXAMPLES) {
        return false;
    }
    let Ok(source) = cx.files.text(&path::join(folder, file)) else { return false };
    let stream = yaml::parse_keeping_last(cx.sources, source);
    let is_named_so = file.starts_with("values/") || stem(file).contains("values");
    match stream.documents.first() {
        // SOPS has encrypted it.
        Some(document) if is_object(document) || document.get("sops").is_some() => false,
        // It may be the input of a tool that makes values.
        Some(_) if source.text().contains("{{") => is_named_so,
        Some(document) => {
            is_named_so || document.entries().any(|entry| chart.takes_key(entry.key().as_str()))
        }
        None => is_named_so,
    }
}
