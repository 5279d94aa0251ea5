//! The file that describes a build.

use touchpaper_core::{Data, Entry, Table, Value};
use touchpaper_files::path;

use crate::{
    context::{Context, Failure},
    fields::{field, list, text},
};

/// What a kustomization's file may be called.
pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const FIELDS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components \
    configMapGenerator configurations crds generatorOptions generators helmChartInflationGenerator \
    helmCharts helmGlobals imageTags images kind labels metadata namePrefix nameSuffix namespace \
    openapi patches patchesJson6902 patchesStrategicMerge replacements replicas resources \
    secretGenerator sortOptions transformers validators vars";
const PATCH_FIELDS: &str = "options patch path target";
const TARGET_FIELDS: &str = "annotationSelector group kind labelSelector name namespace version";

/// Whether kustomize would fetch `address`, if nothing of that name is on the disk.
pub fn is_remote(address: &str) -> bool {
    ["://", "?ref=", "?version=", ".git/"].iter().any(|sign| address.contains(sign))
        || ["git@", "git::", "github.com"].iter().any(|start| address.starts_with(start))
}

/// The name of the kustomization file in `folder`.
pub(crate) fn file_in(cx: &Context<'_>, folder: &str) -> Option<String> {
    FILE_NAMES.iter().map(|name| path::join(folder, name)).find(|name| cx.reader.is_file(name))
}

pub(crate) fn is_component(kustomization: &Value<'_>) -> bool {
    text(kustomization, "kind") == "Component"
}

pub(crate) fn resources<'k, 's>(
    kustomization: &'k Value<'s>,
) -> impl Iterator<Item = &'k Value<'s>> {
    list(kustomization, "resources").iter().chain(list(kustomization, "bases"))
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
