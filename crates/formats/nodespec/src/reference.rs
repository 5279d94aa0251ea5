//! `{file: path}` and `{env: NAME}`.

use std::{cell::RefCell, io};

use touchpaper_core::{Data, Fault, Fingerprint, Shown, Table, Text, Unknown, Value};
use touchpaper_files::{
    Unreadable,
    path::{folder_of, join},
};
use touchpaper_fleet::rules::UNRESOLVED_REFERENCE;
use touchpaper_format::{
    Context,
    manifest::Object,
    options::{Switch, pem_text},
};

/// The kind and the argument of `value`, if it has the shape of a reference.
pub(crate) fn reference<'v>(value: &'v Value<'v>) -> Option<(&'v str, Text<'v>)> {
    match value.as_table()?.iter().as_slice() {
        [only] if matches!(only.name(), Some("file" | "env")) => {
            Some((only.key().as_str(), only.value().as_text()?))
        }
        _ => None,
    }
}

/// Why a reference gives no text.
struct Unresolved {
    message: String,
    help: String,
}

pub(crate) struct References<'r> {
    cx: Context<'r>,
    spec: Object<'r>,
    faults: RefCell<Vec<Fault>>,
}

impl<'r> References<'r> {
    pub(crate) fn new(cx: Context<'r>, spec: Object<'r>) -> Self {
        Self { cx, spec, faults: RefCell::default() }
    }

    pub(crate) fn into_faults(self) -> Vec<Fault> {
        self.faults.into_inner()
    }

    /// The text that `value` refers to, if it is a reference. Call it only where text is expected.
    pub(crate) fn resolve(&self, value: &Value<'_>) -> Option<Text<'static>> {
        let (kind, argument) = reference(value)?;
        let (budget, span) = (self.cx.budget, argument.span());
        if budget.is_overrun() {
            return Some(Text::unknown(span));
        }
        let Some(name) = argument.known() else { return Some(Text::unknown(span)) };
        if kind == "env" && !self.cx.options.reads_environment {
            // Two specs that name the same variable agree, whatever it holds.
            let unknown = Unknown::placeholder(span).computed_from(Fingerprint::of((kind, name)));
            return Some(Text::unknown(self.cx.sources.unknown(unknown)));
        }
        let fetched = if kind == "env" { self.variable(name) } else { self.file(name) };
        Some(match fetched {
            Ok(text) if budget.spend_on_text(text.len(), span) => Text::new(text, span),
            Ok(_) => Text::unknown(span),
            Err(Unresolved { message, help }) => {
                let fault = Fault::new(&UNRESOLVED_REFERENCE, span, message);
                self.faults.borrow_mut().push(fault.key(kind).help(help));
                Text::unknown(span)
            }
        })
    }

    fn variable(&self, name: &str) -> Result<String, Unresolved> {
        let resolver = self.cx.options.resolver.as_ref();
        resolver.and_then(|resolver| resolver.env(name)).ok_or_else(|| Unresolved {
            message: format!("the environment variable {} is not set", Shown(name)),
            help: format!("export {name} before rendering"),
        })
    }

    fn file(&self, path: &str) -> Result<String, Unresolved> {
        let resolver = self.cx.options.resolver.as_ref();
        let text = match resolver.map(|resolver| resolver.file(self.spec.file_name, path)) {
            Some(Ok(text)) => Ok(text),
            Some(Err(error)) if error.kind() != io::ErrorKind::Unsupported => {
                Err(error.to_string())
            }
            _ => self.project_file(path).map_err(str::to_owned),
        };
        text.map(pem_text).map_err(|why| Unresolved {
            message: format!("the file {} cannot be read: {why}", Shown(path)),
            help: format!(
                "the path is relative to the spec's folder, or to {}, and must stay inside it",
                self.cx.options.name_of(Switch::FilesDir)
            ),
        })
    }

    fn project_file(&self, path: &str) -> Result<String, &'static str> {
        const OUTSIDE: &str = "it lies outside the folder";
        let (files, files_dir) = (self.cx.files, self.cx.options.files_dir.as_deref());
        let folder = files_dir.unwrap_or(folder_of(self.spec.file_name));
        let name = join(folder, path);
        if files.kind(&name).is_some() && !files.really_lies_in(&name, folder) {
            return Err(OUTSIDE);
        }
        let source = files.text(&name).map_err(|why| match why {
            Unreadable::Missing => "there is no such file",
            Unreadable::OutOfReach => OUTSIDE,
            Unreadable::NotText => "it is not UTF-8 text",
            Unreadable::TooLarge => "it is past the size limit of 16 MiB",
            Unreadable::Refused => "it is not a regular file, or the system refuses it",
        })?;
        Ok(source.text().to_owned())
    }

    /// Resolves the references that stand for a setting, or for an item of one.
    pub(crate) fn resolve_settings(&self, table: &mut Table<'_>, path: &[&str]) {
        for entry in table.iter_mut() {
            let key = entry.key().as_str().to_owned();
            self.resolve_setting(entry.value_mut(), &[path, &[&key]].concat());
        }
    }

    fn resolve_setting(&self, value: &mut Value<'_>, path: &[&str]) {
        let is_setting = !self.cx.registry.is_table(path);
        match (is_setting.then(|| self.resolve(value)).flatten(), value.data_mut()) {
            // Left unquoted, as it were, so that the setting decides its type.
            (Some(text), data) if text.known().is_some() => {
                *data = Data::Plain(text.as_str().to_owned().into())
            }
            (Some(text), _) => *value = Value::new(Data::Unknown, text.span()),
            (None, Data::Table(table)) => self.resolve_settings(table, path),
            (None, Data::List(items)) => {
                items.iter_mut().for_each(|item| self.resolve_setting(item, path))
            }
            (None, _) => {}
        }
    }
}
