//! Flux's Kustomizations.

use touchpaper_core::{Table, Value};
use touchpaper_files::path;
use touchpaper_lang_kustomize::{Build, Variables};

use crate::{
    configs::Configs,
    deployer::{Deployer, edits, flag, list, text},
    repository::Repository,
};

/// The source that `flux bootstrap` makes for the repository itself.
const OWN_SOURCE: &str = "flux-system";

/// The folder of this repository that a Kustomization deploys.
pub(crate) fn folder_of(repository: &Repository<'_>, deployer: &Deployer<'_>) -> Option<String> {
    let spec = deployer.find("spec").filter(|_| deployer.object.kind() == "Kustomization")?;
    let written = deployer.find("spec.path").map_or(Some(""), Value::as_str)?;
    // Every repository has a top, so that this one has says nothing.
    let is_top = path::join("", written.trim_start_matches('/')).is_empty();
    if is_top && text(spec, "sourceRef.name") != OWN_SOURCE {
        return None;
    }
    Some(repository.folder(deployer.file, written, |_| true)?.folder)
}

/// What a Kustomization adds to the kustomization in `folder`.
pub(crate) fn edits_of<'d>(
    repository: &Repository<'d>,
    deployer: &Deployer<'d>,
    folder: &str,
) -> Table<'d> {
    let Some(spec) = deployer.find("spec") else { return Table::default() };
    let fields = [
        ("namespace", "targetNamespace"),
        ("namePrefix", "namePrefix"),
        ("nameSuffix", "nameSuffix"),
        ("patches", "patches"),
        ("components", "components"),
        ("images", "images"),
    ];
    let mut edits = edits(spec, fields);
    if let Some(components) =
        edits.get_mut("components").filter(|_| flag(spec, "ignoreMissingComponents"))
    {
        let is_there = |named: &&Value<'_>| {
            repository.cx.files.is_folder(&path::join(folder, named.as_str().unwrap_or_default()))
        };
        *components = Value::list(components.items().iter().filter(is_there).cloned());
    }
    edits
}

/// Builds `folder`, short of filling in variables.
pub(crate) fn build<'d>(
    repository: &Repository<'d>,
    deployer: &Deployer<'d>,
    folder: &str,
) -> Build<'d> {
    repository.builder().build(folder, &edits_of(repository, deployer, folder))
}

pub(crate) fn variables_of<'d>(
    repository: &Repository<'d>,
    deployer: &Deployer<'d>,
    configs: &Configs<'_, 'd>,
) -> Variables<'d> {
    let sources = repository.cx.sources;
    let mut variables = Variables::default();
    let set = |variables: &mut Variables<'d>, name: &str, value: Value<'d>| {
        // The variables beside it may be anything.
        sources.file_of(value.span()).into_iter().for_each(|file| sources.quote_values_only(file));
        variables.set(name, value);
    };
    for reference in list(deployer.object.value(), "spec.postBuild.substituteFrom") {
        let referent = configs.look_up(deployer, reference);
        let Some(entries) = referent.entries(repository) else {
            variables.add_unseen(referent.fingerprint);
            continue;
        };
        for (name, value) in entries {
            set(&mut variables, &name, value);
        }
    }
    for entry in deployer.find("spec.postBuild.substitute").into_iter().flat_map(Value::entries) {
        set(&mut variables, entry.key().as_str(), entry.value().clone());
    }
    variables
}

/// Whether any key or text in `value` has a `${x}`.
pub(crate) fn has_variable(value: &Value<'_>) -> bool {
    value.as_text().is_some_and(|text| text.as_str().contains("${"))
        || value.as_list().unwrap_or_default().iter().any(has_variable)
        || value
            .entries()
            .any(|entry| entry.key().as_str().contains("${") || has_variable(entry.value()))
}
