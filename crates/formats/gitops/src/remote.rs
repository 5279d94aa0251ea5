//! What deployers name and we cannot build. Each is listed if it may bear on Bottlerocket nodes.

use std::borrow::Cow;

use touchpaper_core::{Data, Fingerprint, HOLE, Span, Unknown, Value, limits};
use touchpaper_files::path;
use touchpaper_fleet::signs::mentions_bottlerocket;
use touchpaper_format::recognise::readable;
use touchpaper_format_helm::Layer;
use touchpaper_format_kustomize::speaks_of_nodes;

use crate::{
    argo,
    deployer::{Deployer, list},
    repository::{Repository, ValuesFile},
};

/// Fields that say when and how a deployer works, and not what it deploys.
const SCHEDULING: [&str; 13] = [
    "dependsOn",
    "driftDetection",
    "healthChecks",
    "install",
    "interval",
    "maxHistory",
    "retryInterval",
    "revisionHistoryLimit",
    "rollback",
    "syncPolicy",
    "timeout",
    "upgrade",
    "wait",
];

/// What something that is not built is computed from.
pub(crate) struct Inputs<'r, 'd> {
    repository: &'r Repository<'d>,
    fingerprint: Fingerprint,
    pub(crate) bears_on_nodes: bool,
}

impl<'r, 'd> Inputs<'r, 'd> {
    /// Those that `config`, which is a part of `deployer`, gives.
    pub(crate) fn of(
        repository: &'r Repository<'d>,
        deployer: &Deployer<'_>,
        config: &Value<'_>,
    ) -> Self {
        let bears_on_nodes = speaks_of_nodes(repository.cx.registry, deployer.object.name());
        let mut inputs = Self { repository, fingerprint: Fingerprint::of(()), bears_on_nodes };
        for entry in config.entries().filter(|entry| !SCHEDULING.contains(&entry.key().as_str())) {
            inputs.add_text(entry.key().as_str());
            inputs.add(entry.value());
        }
        inputs
    }

    pub(crate) fn add_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.fingerprint = self.fingerprint.and(fingerprint);
    }

    fn add(&mut self, value: &Value<'_>) {
        self.add_fingerprint(self.repository.builder().fingerprint(value));
        self.bears_on_nodes |= self.repository.builder().is_of_interest(value);
    }

    fn add_text(&mut self, text: &str) {
        self.add_fingerprint(Fingerprint::of(text));
        self.bears_on_nodes |= speaks_of_nodes(self.repository.cx.registry, text);
    }

    fn add_file(&mut self, name: &str) {
        let repository = self.repository;
        if self.bears_on_nodes && !repository.cx.options.compares_unknowns {
            return;
        }
        let mut summaries = repository.values_files.borrow_mut();
        let summary =
            summaries.entry(name.to_owned()).or_insert_with(|| Self::of_file(repository, name));
        self.add_fingerprint(summary.fingerprint);
        self.bears_on_nodes |= summary.bears_on_nodes;
    }

    fn of_file(repository: &'r Repository<'d>, name: &str) -> ValuesFile {
        let cx = repository.cx;
        let mut own = Self { repository, fingerprint: Fingerprint::of(()), bears_on_nodes: false };
        let text = match cx.files.text(name) {
            Ok(file) => Cow::from(file.text()),
            Err(_) => readable(&cx.files.bytes(name).unwrap_or_default()).into_owned().into(),
        };
        if cx.options.compares_unknowns
            || mentions_bottlerocket(&text)
            || speaks_of_nodes(cx.registry, &text)
        {
            // Comments and layout mean nothing, unless the file is no YAML.
            let read = repository.builder().read(&[name.to_owned()]);
            read.objects.iter().for_each(|document| own.add(document.value()));
            if read.objects.is_empty() {
                own.add_text(&text);
            }
        }
        ValuesFile { fingerprint: own.fingerprint, bears_on_nodes: own.bears_on_nodes }
    }

    pub(crate) fn add_values(&mut self, layers: &[Layer<'_>]) {
        for layer in layers {
            match layer {
                Layer::File { name, .. } => self.add_file(name),
                Layer::Values(values) => self.add(values),
                Layer::Yaml(source) => self.add(&match source.is_template() {
                    true => Value::new(Data::Partial(source.text().into()), source.whole()),
                    false => source.text().into(),
                }),
                Layer::Set { value, .. } => self.add(&value.borrowed().into()),
                Layer::Unknown(unknown) => self.add_fingerprint(unknown.fingerprint()),
            }
        }
    }

    /// Looks for Bottlerocket in the folders of this repository that any `path` in `value` may lead to.
    pub(crate) fn follow_paths(&mut self, deployer: &Deployer<'_>, value: &Value<'_>) {
        let pattern = value.get("path").map(as_pattern).unwrap_or_default();
        let fixed = fixed_folder(&pattern);
        if !matches!(fixed, "" | ".") && !self.bears_on_nodes {
            let has_bottlerocket = |folder: &str| self.repository.has_bottlerocket(folder);
            self.bears_on_nodes =
                self.repository.folder(deployer.file, fixed, has_bottlerocket).is_some();
        }
        let written = ["path", "chart"].into_iter().filter_map(|key| value.get(key)?.as_str());
        for path in written.filter(|path| path.contains('/')) {
            self.bears_on_nodes =
                self.bears_on_nodes || self.repository.is_slip_for_ours(deployer.file, path);
        }
        let items = value.as_list().unwrap_or_default().iter();
        for inner in items.chain(value.entries().map(|entry| entry.value())) {
            self.follow_paths(deployer, inner);
        }
    }

    /// Adds the files that an ApplicationSet's generators read, and the values files outside its charts.
    pub(crate) fn add_files_of_set(&mut self, deployer: &Deployer<'_>, value: &Value<'_>) {
        let generated =
            list(value, "files").iter().filter_map(|file| file.get("path")).map(as_pattern);
        let values = list(value, "valueFiles").iter().map(as_pattern);
        let outside = values
            .filter(|pattern| ["../", "/", "*/"].iter().any(|start| pattern.starts_with(start)));
        for pattern in generated.chain(outside) {
            let pattern =
                pattern.trim_start_matches("*/").trim_start_matches("../").trim_start_matches('/');
            let folder =
                pattern.find('*').map_or(path::folder_of(pattern), |_| fixed_folder(pattern));
            let Some(found) = self.repository.folder(deployer.file, folder, |_| true) else {
                continue;
            };
            let pattern = path::join(&found.top, &pattern.replace("**/", "*"));
            let mut names = self.repository.manifests_in(&found.folder, limits::DEPTH);
            names.retain(|name| argo::matches(&pattern, name));
            for name in names {
                self.add_fingerprint(Fingerprint::of(&name));
                self.add_file(&name);
            }
        }
        let items = value.as_list().unwrap_or_default().iter();
        for inner in items.chain(value.entries().map(|entry| entry.value())) {
            self.add_files_of_set(deployer, inner);
        }
    }

    pub(crate) fn unknown(&self, span: Span, reason: &'static str) -> Unknown {
        Unknown::new(span, reason).computed_from(self.fingerprint)
    }
}

/// A path with `*` for each step that has a placeholder in it.
fn as_pattern(path: &Value<'_>) -> String {
    let path = path.as_text().unwrap_or_default();
    let steps = path
        .as_str()
        .split('/')
        .map(|step| if step.contains(['{', '}', '$', HOLE]) { "*" } else { step });
    steps.collect::<Vec<_>>().join("/")
}

/// The folder in which all that `pattern` matches lies, or else all of it.
fn fixed_folder(pattern: &str) -> &str {
    pattern.find('*').map_or(pattern, |star| path::folder_of(&pattern[..star]))
}

/// The unknown for a `revision` that need not be the one that is checked out. A main branch is taken to be.
pub(crate) fn other_revision(repository: &Repository<'_>, revision: &Value<'_>) -> Option<Unknown> {
    let name = revision.get("branch").filter(|_| revision.entries().len() == 1).unwrap_or(revision);
    let reason = "this deploys another revision of its folder, which may differ from the one that is checked";
    let unknown =
        Unknown::new(name.span(), reason).computed_from(repository.builder().fingerprint(revision));
    (!matches!(name.as_str(), Some("" | "HEAD" | "main" | "master"))).then_some(unknown)
}
