//! Runs one kustomization: it gathers its resources, and then takes its steps.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use touchpaper_core::{Fingerprint, Source, Span, Unknown, Value, limits};
use touchpaper_files::path;
use touchpaper_syntax::{
    template::Actions,
    yaml::{self, Stream},
};

use crate::{
    accumulation::Accumulation,
    context::{Context, Failure, Outcome, Stop, fails, unknown_path},
    fields::{field, is_null, list, text, text_of},
    generate::Generator,
    kustomization::{self, is_component, is_remote},
    object::{Id, Object},
    transform::Transform,
};

pub(crate) struct Resources<'s> {
    pub(crate) cx: Context<'s>,
    /// What each file and each folder gives. Overlays share it.
    gathered: RefCell<HashMap<String, Rc<Accumulation<'s>>>>,
    /// The folders whose kustomizations are being run, outermost first.
    running: RefCell<Vec<String>>,
}

impl<'s> Resources<'s> {
    pub(crate) fn new(cx: Context<'s>) -> Self {
        Self { cx, gathered: RefCell::default(), running: RefCell::default() }
    }

    /// The documents of `file`. What keeps them from being read is noted in `all`.
    pub(crate) fn parse(&self, all: &mut Accumulation<'s>, file: Source<'s>) -> Rc<Stream<'s>> {
        let stream = self.cx.parse_file(file);
        if stream.faults.is_empty() || Actions::of(file).ranges().next().is_none() {
            all.files.push(file);
            all.faults.extend_from_slice(&stream.faults);
            return stream;
        }
        let reason = "this is a template, which must be filled in before kustomize can read it";
        let unknown =
            Unknown::new(file.span(0..0), reason).computed_from(Fingerprint::of(file.text()));
        all.add_unknown(unknown, (self.cx.interest.is_mentioned_in)(file.text()), false);
        Rc::default()
    }

    /// The kustomization in `file`. If it cannot be read, the files that it seems to include are
    /// noted, so that the caller can tell whether that matters.
    pub(crate) fn kustomization(
        &self,
        all: &mut Accumulation<'s>,
        file: Source<'s>,
    ) -> Option<Value<'s>> {
        let stream = self.parse(all, file);
        let misshapen =
            stream.documents.first().filter(|own| own.as_table().is_none() && !is_null(own));
        if let Some(document) = misshapen {
            let (cause, help) =
                ("this is no mapping of fields", "put a `:` after each field's name");
            all.failures.push(Failure { span: document.span(), cause, help });
        }
        if misshapen.is_some() || stream.documents.is_empty() && !stream.faults.is_empty() {
            let folder = path::folder_of(file.name());
            self.running.borrow_mut().push(folder.to_owned());
            for name in kustomization::named_paths(folder, file.text()) {
                self.add_files_of(all, name, file.span(0..0));
            }
            self.running.borrow_mut().pop();
        }
        self.cx.spend(stream.values, file.whole()).ok()?;
        stream.documents.first().cloned()
    }

    /// Notes the files of what a broken build seems to mean, without their objects.
    fn add_files_of(&self, all: &mut Accumulation<'s>, name: String, cause: Span) {
        let mut meant = Accumulation::default();
        if self.add(&mut meant, &Value::from(name).at(cause), "").is_ok() {
            all.meant_files.extend(meant.files.into_iter().chain(meant.meant_files));
        }
    }

    /// Runs `kustomization`, whose paths start from `folder`, on what `all` holds already.
    pub(crate) fn run(&self, all: &mut Accumulation<'s>, kustomization: &Value<'s>, folder: &str) {
        let cx = &self.cx;
        self.running.borrow_mut().push(folder.to_owned());
        all.failures.extend(kustomization::unknown_fields(kustomization));
        for named in kustomization::misplaced_resources(kustomization) {
            self.add_files_of(all, path::join(folder, text_of(named)), named.span());
        }
        for named in kustomization::resources(kustomization) {
            let outcome = self.add(all, named, folder);
            if matches!(outcome, Err(Stop::Fails(_))) {
                for name in kustomization::meant_by(cx, folder, named) {
                    self.add_files_of(all, name, named.span());
                }
            }
            all.note_addition(cx, named, outcome);
        }
        all.refuse_duplicates();
        self.configure(all, kustomization, folder);
        self.generate(all, kustomization, folder);
        for named in list(kustomization, "components") {
            let outcome = self.run_component(all, named, folder);
            all.note_alteration(cx, named, outcome);
        }
        Transform { cx, all, folder }.run_fields(kustomization);
        for config in self.plugins(all, list(kustomization, "transformers"), folder, true) {
            if !(Transform { cx, all, folder }).run_built_in(config.value()) {
                all.add_plugin(cx, config.value(), folder, true);
            }
        }
        all.vars.extend_from_slice(list(kustomization, "vars"));
        all.close(cx);
        self.running.borrow_mut().pop();
    }

    /// Adds the objects of the file or the kustomization that is `named`.
    fn add(&self, all: &mut Accumulation<'s>, named: &Value<'s>, folder: &str) -> Outcome {
        let name = path::join(folder, text_of(named));
        let known = self.gathered.borrow().get(&name).cloned();
        if let Some(gathered) = known {
            return all.absorb(&self.cx, &gathered, named.span());
        }
        let mut gathered = Accumulation::default();
        let (file, is_kustomization) = self.open(named, folder)?;
        if !is_kustomization {
            let stream = self.parse(&mut gathered, file);
            self.load(&mut gathered, &stream);
        } else if let Some(kustomization) = self.kustomization(&mut gathered, file) {
            if is_component(&kustomization) {
                let help = "list it under `components`";
                return fails(named.span(), "this is a Component, and no resource", help);
            }
            self.run(&mut gathered, &kustomization, &name);
        }
        let outcome = all.absorb(&self.cx, &gathered, named.span());
        self.gathered.borrow_mut().insert(name, Rc::new(gathered));
        outcome
    }

    fn load(&self, all: &mut Accumulation<'s>, stream: &Stream<'s>) {
        for document in yaml::objects(&stream.documents) {
            let id = Id::of(document);
            if document.entries().len() == 0 {
                continue;
            }
            if id.kind.is_empty() || id.name.is_empty() {
                let help = "give it a `kind` and a `metadata.name`, or leave its file out";
                let outcome = fails(document.span(), "this resource is no Kubernetes object", help);
                all.note_addition(&self.cx, document, outcome);
                continue;
            }
            // A definition only describes objects, and at great length.
            let is_definition = id.kind == "CustomResourceDefinition";
            if id.has_own_rules() && !is_definition && self.cx.is_of_interest(document) {
                all.unfollowed.push(Object::new(document.clone()));
            }
            all.objects.push(Object::load(&self.cx, document));
        }
    }

    /// The file that is `named`, and whether it is the kustomization of a folder of that name.
    fn open(&self, named: &Value<'s>, folder: &str) -> Outcome<(Source<'s>, bool)> {
        let cx = &self.cx;
        let name = path::join(folder, text_of(named));
        cx.spend(1, named.span())?;
        if !cx.reader.is_folder(&name) {
            if is_remote(text_of(named)) && !cx.reader.is_file(&name) {
                return Err(unknown_path(named, "this is remote, so its objects are not known"));
            }
            return Ok((cx.read(folder, named)?, false));
        }
        let running = self.running.borrow();
        if running.len() >= limits::DEPTH {
            let reason = "this is included more than 64 levels deep, so it is not built";
            return Err(Stop::Unknown(Unknown::new(named.span(), reason)));
        }
        if running.contains(&name) {
            let help = "a kustomization can include only what does not include it";
            return fails(named.span(), "this leads back to itself", help);
        }
        match kustomization::file_in(cx, &name) {
            Some(file) => {
                let file = Value::from(file).at(named.span());
                Ok((cx.read("", &file)?, true))
            }
            None if cx.reader.files_in(&name).is_empty()
                && cx.reader.folders_in(&name).is_empty() =>
            {
                Err(unknown_path(
                    named,
                    "this folder is empty, like a submodule that is not checked out",
                ))
            }
            None => {
                let help = "add a `kustomization.yaml` to it, or list its files";
                fails(named.span(), "this folder has no kustomization", help)
            }
        }
    }

    fn run_component(
        &self,
        all: &mut Accumulation<'s>,
        named: &Value<'s>,
        folder: &str,
    ) -> Outcome {
        let (file, is_kustomization) = self.open(named, folder)?;
        all.pay_to_search(&self.cx, 16, named.span())?;
        let stream = self.parse(all, file);
        self.cx.spend(stream.values, named.span())?;
        match stream.documents.first() {
            Some(component) if is_kustomization && is_component(component) => {
                self.run(all, component, &path::join(folder, text_of(named)));
                Ok(())
            }
            None => Ok(()),
            Some(_) => {
                let help = "give its kustomization `kind: Component`, or list it under `resources`";
                fails(named.span(), "this is no folder with a Component", help)
            }
        }
    }

    fn configure(&self, all: &mut Accumulation<'s>, kustomization: &Value<'s>, folder: &str) {
        for named in list(kustomization, "configurations") {
            let outcome = self.cx.read(folder, named).and_then(|file| {
                let stream = self.parse(all, file);
                self.cx.spend(stream.values, named.span())?;
                stream.documents.iter().take(1).for_each(|first| all.configuration.add(first));
                Ok(())
            });
            all.note_alteration(&self.cx, named, outcome);
        }
        let schema = field(kustomization, "openapi").and_then(|openapi| field(openapi, "path"));
        all.has_schema |= schema.is_some();
        for named in list(kustomization, "crds").iter().chain(schema) {
            all.add_plugin(&self.cx, named, folder, false);
        }
    }

    fn generate(&self, all: &mut Accumulation<'s>, kustomization: &Value<'s>, folder: &str) {
        let cx = &self.cx;
        let run = |all: &mut Accumulation<'s>, kind, config: &Value<'s>, shared_options| {
            let outcome = Generator { kind, config, shared_options, folder }.run(cx, all);
            all.note_addition(cx, config, outcome);
        };
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for config in list(kustomization, key) {
                run(all, kind, config, field(kustomization, "generatorOptions"));
            }
        }
        all.add_charts(cx, kustomization, folder);
        for config in self.plugins(all, list(kustomization, "generators"), folder, false) {
            let config = config.value();
            match (text(config, "apiVersion"), text(config, "kind")) {
                ("builtin", "ConfigMapGenerator") => run(all, "ConfigMap", config, None),
                ("builtin", "SecretGenerator") => run(all, "Secret", config, None),
                _ => all.add_plugin(cx, config, folder, false),
            }
        }
    }

    /// The objects that configure generators or transformers. Each entry is one, or a path to some.
    fn plugins(
        &self,
        all: &mut Accumulation<'s>,
        entries: &[Value<'s>],
        folder: &str,
        alter_objects: bool,
    ) -> Vec<Object<'s>> {
        let cx = &self.cx;
        let mut found = Accumulation::default();
        for entry in entries {
            if text_of(entry).contains("kind:") {
                self.load(&mut found, &cx.parse_once(entry.span(), || cx.source_of(entry)));
            } else {
                let outcome = self.add(&mut found, entry, folder);
                found.note_addition(cx, entry, outcome);
            }
        }
        found.unknown_parts.iter_mut().for_each(|part| part.alters_objects = alter_objects);
        let configs = std::mem::take(&mut found.objects);
        let outcome = all.absorb(cx, &found, entries.first().map_or(Span::NONE, Value::span));
        if outcome.is_ok() { configs } else { Vec::new() }
    }
}
