//! What lies in the folder of one chart.

use std::sync::OnceLock;

use touchpaper_core::{
    Budget, Data, Fault, Fingerprint, Source, Span, Unknown, Value, limits, rules,
    without_byte_order_mark,
};
use touchpaper_files::{Reader, Unreadable, path};
use touchpaper_syntax::yaml;

use super::ignore::Ignore;
use crate::syntax::{self, Cause, SyntaxError, Template};

/// A file below `templates`.
pub(crate) struct TemplateFile<'s> {
    /// Its path within the chart.
    pub(crate) path: String,
    pub(crate) source: Source<'s>,
    pub(crate) template: Template,
}

pub(crate) struct ChartFolder<'s> {
    pub(crate) name: String,
    /// `Chart.yaml`.
    pub(crate) metadata: Value<'s>,
    pub(crate) start: Span,
    /// The layers of `values.yaml`.
    pub(crate) defaults: Vec<Value<'s>>,
    pub(crate) templates: Vec<TemplateFile<'s>>,
    /// The templates that Go cannot parse, and why.
    pub(crate) broken: Vec<(Source<'s>, Fault)>,
    /// What is wrong with `values.yaml`.
    pub(crate) faults: Vec<Fault>,
    /// The templates that could not be read.
    pub(crate) unread: Vec<Unknown>,
    /// Of the text of `Chart.yaml`.
    pub(crate) fingerprint: Fingerprint,
    ignore: Ignore,
    files: OnceLock<Vec<String>>,
    content: OnceLock<Fingerprint>,
}

/// Reads a values file as Helm does: its documents are layers, and of a repeated key the last counts.
///
/// An excerpt of the file will show only the value at fault.
pub fn read_values<'s>(reader: &Reader<'s>, source: Source<'s>) -> (Vec<Value<'s>>, Vec<Fault>) {
    if !source.name().is_empty() {
        reader.sources().quote_values_only(source);
    }
    let stream = yaml::parse_keeping_last(reader.sources(), source);
    let mut layers = stream.documents;
    if let Some(fault) = stream.faults.first() {
        let unknown = Unknown::new(fault.span(), "these values cannot be read");
        layers.push(Value::new(Data::Unknown, reader.sources().unknown(unknown)));
    }
    (layers, stream.faults)
}

impl<'s> ChartFolder<'s> {
    pub(super) fn open(reader: &Reader<'s>, budget: &Budget, name: &str) -> Option<Self> {
        let sources = reader.sources();
        let description = reader.text(&path::join(name, "Chart.yaml")).ok()?;
        let metadata = yaml::parse_keeping_last(sources, description).documents.into_iter().next();
        let ignore =
            reader.text(&path::join(name, ".helmignore")).map(Source::text).unwrap_or_default();
        let mut folder = Self {
            name: name.to_owned(),
            metadata: metadata.unwrap_or(Value::new(Data::Null, Span::NONE)),
            start: description.span(0..0),
            defaults: Vec::new(),
            templates: Vec::new(),
            broken: Vec::new(),
            faults: Vec::new(),
            unread: Vec::new(),
            fingerprint: Fingerprint::of(description.text()),
            files: OnceLock::new(),
            content: OnceLock::new(),
            ignore: Ignore::parse(without_byte_order_mark(ignore)),
        };
        folder.read_defaults(reader, budget);
        for path in folder.paths_below(reader, "templates") {
            folder.read_template(reader, budget, path);
        }
        Some(folder)
    }

    fn read_defaults(&mut self, reader: &Reader<'s>, budget: &Budget) {
        match reader.text(&path::join(&self.name, "values.yaml")) {
            Ok(source) => {
                budget.allow(source.text().len());
                (self.defaults, self.faults) = read_values(reader, source);
            }
            Err(Unreadable::Missing) => {}
            Err(unreadable) => {
                let unknown =
                    reader.sources().unknown(Unknown::new(self.start, unreadable.reason()));
                self.defaults.push(Value::new(Data::Unknown, unknown));
            }
        }
    }

    fn read_template(&mut self, reader: &Reader<'s>, budget: &Budget, path: String) {
        let source = match reader.text(&path::join(&self.name, &path)) {
            Ok(source) => source,
            Err(Unreadable::OutOfReach) => {
                let reason = "a template of this chart lies outside the project, so it is not read";
                return self.unread.push(Unknown::new(self.start, reason));
            }
            Err(_) => {
                return self
                    .unread
                    .push(Unknown::new(self.start, "a template of this chart cannot be read"));
            }
        };
        budget.allow(source.text().len());
        match syntax::parse(reader.sources(), source) {
            Ok(template) => self.templates.push(TemplateFile { path, source, template }),
            Err(error) => self.broken.push((source, fault_of(error))),
        }
    }

    /// The paths within the chart of the files below `start`, without those that it ignores.
    fn paths_below(&self, reader: &Reader<'_>, start: &str) -> Vec<String> {
        let (mut paths, mut folders) = (Vec::new(), vec![start.to_owned()]);
        while let Some(folder) = folders.pop() {
            if !folder.is_empty() && self.ignore.names(&folder, true)
                || folder.matches('/').count() > limits::DEPTH
            {
                continue;
            }
            let within = |name: String| path::join(&folder, path::base_name(&name));
            let name = path::join(&self.name, &folder);
            paths.extend(
                reader
                    .files_in(&name)
                    .into_iter()
                    .map(within)
                    .filter(|path| !self.ignore.names(path, false)),
            );
            folders.extend(reader.folders_in(&name).into_iter().map(within));
        }
        paths.sort_unstable();
        paths
    }

    /// The paths that `.Files` holds, in order.
    pub(crate) fn files(&self, reader: &Reader<'_>) -> &[String] {
        self.files.get_or_init(|| {
            self.paths_below(reader, "").into_iter().filter(|path| self.offers(path)).collect()
        })
    }

    /// What its templates and files hold.
    pub(crate) fn content(&self, reader: &Reader<'_>) -> Fingerprint {
        *self.content.get_or_init(|| {
            let templates =
                self.templates.iter().map(|file| Fingerprint::of((&file.path, file.source.text())));
            let files = self
                .files(reader)
                .iter()
                .map(|file| Fingerprint::of((file, reader.bytes(&path::join(&self.name, file)))));
            templates.chain(files).fold(self.fingerprint, Fingerprint::and)
        })
    }

    /// Whether `.Files` would hold a file at `path`.
    pub(crate) fn offers(&self, path: &str) -> bool {
        const HELMS_OWN: [&str; 4] =
            ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json"];
        path.split('/').all(|step| !matches!(step, "" | "." | ".."))
            && !HELMS_OWN.contains(&path)
            && !path.starts_with("templates/")
            && !path.starts_with("charts/")
            && !self.ignore.hides(path)
    }

    pub(super) fn ignores_folder(&self, path: &str) -> bool {
        self.ignore.names("charts", true) || self.ignore.names(path, true)
    }

    pub(crate) fn field(&self, key: &str) -> Option<&str> {
        self.metadata.get(key)?.as_str()
    }
}

fn fault_of(error: SyntaxError) -> Fault {
    match error.cause {
        Cause::TooDeep => touchpaper_syntax::too_deep(error.span),
        Cause::Invalid(reason) => Fault::new(
            &rules::SYNTAX_ERROR,
            error.span,
            format!("Helm cannot read this template: {reason}"),
        )
        .help("correct the action; `helm template` refuses the whole chart until then"),
    }
}
