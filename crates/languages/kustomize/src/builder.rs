//! Whole builds.

use touchpaper_core::{Budget, Data, Fault, Source, Span, Table, Value, limits};
use touchpaper_files::{Reader, path};

use crate::{
    accumulation::{Accumulation, Patch, UnknownPart},
    context::{Context, Failure, Interest, Outcome},
    fields::{change_scalars, is_null, list, text_of},
    flux::Variables,
    generate, kustomization,
    object::Object,
    resources::Resources,
    scalar,
    transform::references,
};

/// Builds kustomizations. A file is parsed once and a base is built once, however many use it.
pub struct Builder<'s> {
    resources: Resources<'s>,
}

/// What `kustomize build` gives. A step that fails is left out, and the others are still taken.
#[derive(Debug, Default)]
pub struct Build<'s> {
    /// Its custom resources, ConfigMaps and Secrets.
    pub objects: Vec<Object<'s>>,
    /// What may add or alter objects unseen.
    pub unknown_parts: Vec<UnknownPart>,
    /// Its kustomizations, and the files that they list as resources or configuration.
    pub files: Vec<Source<'s>>,
    /// Its patches, whether or not they matched anything.
    pub patches: Vec<Patch<'s>>,
    /// Why kustomize would refuse it.
    pub failures: Vec<Failure>,
    /// What keeps its files from being read as YAML.
    pub faults: Vec<Fault>,
}

impl<'s> Builder<'s> {
    /// A builder that reads through `reader`.
    pub fn new(reader: &'s Reader<'s>, budget: &'s Budget, interest: Interest<'s>) -> Self {
        Self { resources: Resources::new(Context::new(reader, budget, interest)) }
    }

    fn cx(&self) -> &Context<'s> {
        &self.resources.cx
    }

    /// The kustomization file of `folder`.
    pub fn file_in(&self, folder: &str) -> Option<Source<'s>> {
        self.cx().reader.text(&kustomization::file_in(self.cx(), folder)?).ok()
    }

    /// Whether the kustomization of `folder` is a Component, which is built only as part of another.
    pub fn is_component(&self, folder: &str) -> bool {
        let stream = self.file_in(folder).map(|file| self.cx().parse_file(file));
        stream
            .is_some_and(|stream| stream.documents.first().is_some_and(kustomization::is_component))
    }

    /// The names of the files and folders whose objects the kustomization of `folder` takes in.
    pub fn includes(&self, folder: &str) -> Vec<String> {
        let Some(file) = self.file_in(folder) else { return Vec::new() };
        let stream = self.cx().parse_file(file);
        let Some(kustomization) = stream.documents.first() else { return Vec::new() };
        let keys = ["resources", "bases", "components", "generators", "transformers"];
        let named = keys.iter().flat_map(|key| list(kustomization, key));
        named.map(|named| path::join(folder, text_of(named))).collect()
    }

    /// Builds `folder`, with `edits` to the fields of its kustomization: lists grow, tables merge and
    /// the rest is replaced. Without a kustomization, its resources are those that Flux would find.
    pub fn build(&self, folder: &str, edits: &Table<'s>) -> Build<'s> {
        let mut all = Accumulation::default();
        let mut kustomization = match self.file_in(folder) {
            Some(file) => self.resources.parse(&mut all, file).documents.first().cloned(),
            None => {
                let found = Value::list(self.resources_below(folder, folder, 0));
                Some(Table::of(Span::NONE, [("resources", Some(found))]).into())
            }
        };
        if let Some(kustomization) = &mut kustomization {
            kustomization::edit(kustomization, edits);
            self.resources.run(&mut all, kustomization, folder);
        }
        let outcome = self.finish(&mut all);
        all.note_alteration(self.cx(), &Table::default().into(), outcome);
        let Accumulation { objects, unknown_parts, files, patches, mut failures, faults, .. } = all;
        failures.sort_unstable();
        failures.dedup();
        let objects = if self.cx().budget.is_overrun() { Vec::new() } else { objects };
        Build { objects, unknown_parts, files, patches, failures, faults }
    }

    /// The YAML files at any depth of `folder` and the folders with a kustomization, from `top`.
    fn resources_below(&self, top: &str, folder: &str, depth: usize) -> Vec<Value<'s>> {
        let reader = self.cx().reader;
        let named = |name: &str, file: Option<Source<'s>>| {
            let relative = name.strip_prefix(top).unwrap_or(name).trim_start_matches('/');
            Some(Value::from(relative.to_owned()).at(file?.span(0..0)))
        };
        let mut files = reader.files_in(folder);
        files.retain(|name| name.ends_with(".yaml") || name.ends_with(".yml"));
        let mut found: Vec<_> =
            files.iter().filter_map(|name| named(name, reader.text(name).ok())).collect();
        for inner in reader.folders_in(folder).iter().filter(|_| depth < limits::DEPTH) {
            match named(inner, self.file_in(inner)) {
                Some(kustomization) => found.push(kustomization),
                None => found.extend(self.resources_below(top, inner, depth + 1)),
            }
        }
        found
    }

    fn finish(&self, all: &mut Accumulation<'s>) -> Outcome {
        let cx = self.cx();
        generate::add_hashes(cx, all)?;
        references::mend_names(cx, all)?;
        references::expand_vars(cx, all)?;
        all.objects.retain(|object| {
            let local = object.metadata("annotations", "config.kubernetes.io/local-config");
            local.is_none_or(|local| local == "false") && !object.id().has_own_rules()
        });
        all.refuse_duplicates();
        all.objects.iter_mut().try_for_each(|object| {
            print_annotations(object.edit(cx)?);
            object.reprint(cx).map(drop)
        })
    }

    /// Fills in Flux's `variables`, in an object that a build gave.
    pub fn substitute(&self, object: &mut Object<'s>, variables: &Variables<'s>) {
        variables.substitute(self.cx(), object);
    }

    /// What `value` holds, wherever it is written.
    pub fn fingerprint(&self, value: &Value<'_>) -> touchpaper_core::Fingerprint {
        self.cx().fingerprint(value)
    }
}

/// kustomize prints each annotation as a string, and leaves out a table with none.
fn print_annotations(object: &mut Value<'_>) {
    let metadata = object.as_table_mut().and_then(|table| table.get_mut("metadata"));
    if let Some(metadata) = metadata.and_then(Value::as_table_mut) {
        if let Some(annotations) = metadata.get_mut("annotations") {
            change_scalars(annotations, &mut scalar::quote);
        }
        let is_empty = |value: &Value<'_>| match value.data() {
            Data::Table(table) => table.is_empty(),
            _ => is_null(value),
        };
        metadata.retain(|entry| entry.key().as_str() != "annotations" || !is_empty(entry.value()));
    }
}
