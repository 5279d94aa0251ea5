//! Whole builds.

use touchpaper_core::{Budget, Data, Fault, Fingerprint, Source, Span, Table, Value, limits};
use touchpaper_files::{Reader, path};
use touchpaper_syntax::yaml;

use crate::{
    accumulation::{Accumulation, Patch, UnknownPart},
    context::{Context, Failure, Interest, Outcome},
    fields::{change_scalars, is_null},
    flux::Variables,
    generate, kustomization,
    object::Object,
    placeholders::Placeholders,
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
    /// Its charts, and its objects of Kubernetes' other kinds, as they are written: those of interest.
    pub unfollowed: Vec<Object<'s>>,
    /// What may add or alter objects unseen.
    pub unknown_parts: Vec<UnknownPart>,
    /// Its kustomizations, and the files that they list as resources or configuration.
    pub files: Vec<Source<'s>>,
    /// Those that it would have, but for what makes it fail.
    pub meant_files: Vec<Source<'s>>,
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

    /// The objects of `files` as they are written, as `kubectl apply` takes them.
    pub fn read(&self, files: &[String]) -> Build<'s> {
        let (cx, mut all) = (self.cx(), Accumulation::default());
        for file in files.iter().filter_map(|name| cx.reader.text(name).ok()) {
            let stream = self.resources.parse(&mut all, file);
            if cx.spend(stream.values, file.whole()).is_ok() {
                let objects = yaml::objects(&stream.documents).into_iter().cloned();
                all.objects.extend(objects.map(Object::new));
            }
        }
        self.result(all)
    }

    /// Builds `folder`, with `edits` to the fields of its kustomization: lists grow, tables merge and
    /// the rest is replaced. Without a kustomization, its resources are those that Flux would find.
    pub fn build(&self, folder: &str, edits: &Table<'s>) -> Build<'s> {
        let mut all = Accumulation::default();
        let mut kustomization = match self.file_in(folder) {
            Some(file) => self.resources.kustomization(&mut all, file),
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
        self.result(all)
    }

    fn result(&self, all: Accumulation<'s>) -> Build<'s> {
        let Accumulation {
            objects,
            unfollowed,
            unknown_parts,
            files,
            meant_files,
            patches,
            mut failures,
            faults,
            ..
        } = all;
        failures.sort_unstable();
        failures.dedup();
        let objects = if self.cx().budget.is_overrun() { Vec::new() } else { objects };
        Build { objects, unfollowed, unknown_parts, files, meant_files, patches, failures, faults }
    }

    /// The YAML files at any depth of `folder` and the folders with a kustomization, from `top`.
    fn resources_below(&self, top: &str, folder: &str, depth: usize) -> Vec<Value<'s>> {
        let reader = self.cx().reader;
        let named = |name: &str, file: Option<Source<'s>>| {
            let relative = name.strip_prefix(top).unwrap_or(name).trim_start_matches('/');
            Some(Value::from(relative.to_owned()).at(file?.span(0..0)))
        };
        let mut files = reader.files_in(folder);
        files.retain(|name| {
            (name.ends_with(".yaml") || name.ends_with(".yml")) && self.may_be_resource(name)
        });
        let mut found: Vec<_> =
            files.iter().filter_map(|name| named(name, reader.text(name).ok())).collect();
        let is_open = |inner: &&String| {
            depth < limits::DEPTH
                && !is_hidden(inner)
                && !reader.is_file(&path::join(inner, "Chart.yaml"))
        };
        for inner in reader.folders_in(folder).iter().filter(is_open) {
            match named(inner, self.file_in(inner)) {
                Some(kustomization) => found.push(kustomization),
                None => found.extend(self.resources_below(top, inner, depth + 1)),
            }
        }
        found
    }

    /// Flux would fail on other YAML, so something must keep that from it, such as `.sourceignore`.
    fn may_be_resource(&self, name: &str) -> bool {
        let Ok(file) = self.cx().reader.text(name) else { return false };
        let stream = self.cx().parse_file(file);
        let is_object = |document: &&Value<'_>| document.find("metadata.name").is_some();
        !is_hidden(name) && yaml::objects(&stream.documents).iter().all(is_object)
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

    /// Fills in Flux's `variables`.
    pub fn substitute(&self, build: &mut Build<'s>, variables: &Variables<'s>) {
        build.objects.iter_mut().for_each(|object| variables.substitute(self.cx(), object));
        for part in &mut build.unknown_parts {
            let inputs = part.unknown.fingerprint().and(variables.fingerprint_of_all(self.cx()));
            part.unknown = part.unknown.computed_from(inputs);
        }
    }

    /// Makes a hole of each `${x}`, `$X`, `{{ x }}` and `<name>` that is left in `object`.
    pub fn open_placeholders(&self, object: &mut Object<'s>) {
        self.open(object, true);
    }

    /// Makes a hole of each `${x}` alone, for an object whose other text may be meant for Helm.
    pub fn open_variables(&self, object: &mut Object<'s>) {
        self.open(object, false);
    }

    fn open(&self, object: &mut Object<'s>, others: bool) {
        let placeholders =
            Placeholders { cx: self.cx(), variables: !object.is_substituted, others };
        if let Ok(value) = object.edit(self.cx()) {
            placeholders.open(value);
        }
    }

    /// Whether any key or text in `value` speaks of what the caller looks for.
    pub fn is_of_interest(&self, value: &Value<'_>) -> bool {
        self.cx().is_of_interest(value)
    }

    /// What `value` holds, wherever it is written.
    pub fn fingerprint(&self, value: &Value<'_>) -> Fingerprint {
        self.cx().fingerprint(value)
    }
}

fn is_hidden(name: &str) -> bool {
    path::base_name(name).starts_with('.')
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
