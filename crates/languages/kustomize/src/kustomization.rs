//! The file that describes a build.

use touchpaper_core::{Data, Entry, Sources, Span, Table, Value, closest};
use touchpaper_files::path;
use touchpaper_syntax::yaml;

use crate::{
    context::{Context, Failure},
    fields::{each_scalar, field, list, text, text_of},
};

/// What a kustomization's file may be called.
pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const FIELDS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components \
    configMapGenerator configurations crds generatorOptions generators helmChartInflationGenerator \
    helmCharts helmGlobals imageTags images kind labels metadata namePrefix nameSuffix namespace \
    openapi patches patchesJson6902 patchesStrategicMerge replacements replicas resources \
    secretGenerator sortOptions transformers validators vars";
const LISTS_OF_PATHS: &str = "bases components generators resources transformers";
const PATCH_FIELDS: &str = "options patch path target";
const TARGET_FIELDS: &str = "annotationSelector group kind labelSelector name namespace version";

/// Whether kustomize would fetch `address`, if nothing of that name is on the disk.
pub fn is_remote(address: &str) -> bool {
    ["://", "?ref=", "?version=", ".git/"].iter().any(|sign| address.contains(sign))
        || ["git@", "git::", "github.com"].iter().any(|start| address.starts_with(start))
}

/// The name of each file and folder that the kustomization with this `text` in `folder` may read.
pub fn named_paths(folder: &str, text: &str) -> Vec<String> {
    let sources = Sources::default();
    let stream = yaml::parse(&sources, sources.add("", text));
    let mut names = Vec::new();
    if stream.documents.first().is_none_or(|first| first.as_table().is_none()) {
        // It cannot be read, but what its lists hold still tells what it is for.
        let in_brackets =
            text.lines().filter_map(|line| line.split_once(" [")?.1.split(']').next());
        let items = text.lines().filter_map(|line| line.trim_start().strip_prefix("- "));
        let items = items.chain(in_brackets.flat_map(|list| list.split(',')));
        names.extend(items.map(|item| path::join(folder, item.trim().trim_matches(['"', '\'']))));
    }
    for entry in stream.documents.iter().take(1).flat_map(Value::entries) {
        let key = entry.key().as_str();
        let are_paths = closest(key, LISTS_OF_PATHS.split(' ')).is_some();
        each_scalar(entry.value(), &mut |scalar| {
            // A generator's file may have its key before it.
            let written = text_of(scalar).rsplit('=').next().unwrap_or_default();
            let has_ending = path::base_name(written).contains('.');
            if (are_paths || has_ending)
                && !written.contains([' ', '\n', ':'])
                && !is_remote(text_of(scalar))
            {
                names.push(path::join(folder, written));
            }
        });
    }
    names.sort_unstable();
    names.dedup();
    names.retain(|name| name != folder);
    names
}

/// The name of the kustomization file in `folder`.
pub(crate) fn file_in(cx: &Context<'_>, folder: &str) -> Option<String> {
    FILE_NAMES.iter().map(|name| path::join(folder, name)).find(|name| cx.reader.is_file(name))
}

/// What the path `named` in `folder` may be meant for, if it leads nowhere or to a folder with no kustomization.
pub(crate) fn meant_by(cx: &Context<'_>, folder: &str, named: &Value<'_>) -> Vec<String> {
    let name = path::join(folder, text_of(named));
    let around = path::folder_of(&name);
    let beside = cx.reader.files_in(around).len() + cx.reader.folders_in(around).len();
    if cx.spend(beside, Span::NONE).is_err() {
        return Vec::new();
    }
    if cx.reader.is_folder(&name) && file_in(cx, &name).is_none() {
        let mut files = cx.reader.files_in(&name);
        files.retain(|file| file.ends_with(".yaml") || file.ends_with(".yml"));
        return files;
    }
    Vec::from_iter(cx.reader.meant_by(&name, folder))
}

pub(crate) fn is_component(kustomization: &Value<'_>) -> bool {
    text(kustomization, "kind") == "Component"
}

pub(crate) fn resources<'k, 's>(
    kustomization: &'k Value<'s>,
) -> impl Iterator<Item = &'k Value<'s>> {
    list(kustomization, "resources").iter().chain(list(kustomization, "bases"))
}

/// What it lists under a misspelling of those fields.
pub(crate) fn misplaced_resources<'k, 's>(
    kustomization: &'k Value<'s>,
) -> impl Iterator<Item = &'k Value<'s>> {
    let is_slip = |key: &str| {
        closest(key, ["bases", "resources"]).is_some_and(|meant| !meant.eq_ignore_ascii_case(key))
    };
    let misspelt = kustomization.entries().filter(move |entry| is_slip(entry.key().as_str()));
    misspelt.flat_map(|entry| entry.value().items())
}

/// Finds each field that kustomize does not have.
pub(crate) fn unknown_fields(kustomization: &Value<'_>) -> Vec<Failure> {
    let mut tables = vec![(kustomization, FIELDS)];
    for patch in list(kustomization, "patches") {
        tables.push((patch, PATCH_FIELDS));
        tables.extend(field(patch, "target").map(|target| (target, TARGET_FIELDS)));
    }
    let mut failures = Vec::new();
    for (table, known) in tables {
        for key in table.entries().map(Entry::key) {
            if !known.split(' ').any(|name| name.eq_ignore_ascii_case(key.as_str())) {
                failures.push(Failure {
                    span: key.span(),
                    cause: "a kustomization has no such field here",
                    help: "check its spelling and its indentation",
                });
            }
        }
    }
    failures
}

/// Edits a kustomization as Flux and Argo CD do: lists grow, tables merge and the rest is replaced.
pub(crate) fn edit<'s>(kustomization: &mut Value<'s>, edits: &Table<'s>) {
    let Some(table) = kustomization.as_table_mut() else { return };
    for edit in edits {
        match (table.get_mut(edit.key().as_str()).map(Value::data_mut), edit.value().data()) {
            (Some(Data::List(items)), Data::List(more)) => items.extend_from_slice(more),
            (Some(Data::Table(own)), Data::Table(more)) => {
                own.merge(more.clone(), &mut |_, _, _| ())
            }
            _ => drop(table.insert(edit.clone())),
        }
    }
}
