//! A chart, read and parsed once for all of its releases.

mod catalog;
mod family;
mod folder;
mod ignore;
mod outline;

pub(crate) use catalog::{Catalog, Interest, Listed, Shared};
pub(crate) use family::{Family, Member};
pub use folder::read_values;
pub(crate) use ignore::glob;
use std::rc::Rc;

use touchpaper_core::{Budget, Fault, Fingerprint, Source, Span, Unknown, Value};
use touchpaper_files::Reader;

/// A chart with its local subcharts.
pub struct Chart<'s> {
    pub(crate) family: Family<'s>,
    pub(crate) catalog: Catalog,
    is_wanted: IsWanted,
}

/// Whether a text has one of the words that the caller wants, such as a kind of object.
pub type IsWanted = Rc<dyn Fn(&str) -> bool>;

impl<'s> Chart<'s> {
    /// The chart in `folder`, if that has a `Chart.yaml`.
    ///
    /// Only the templates that may print a wanted word will be run.
    /// No fix will edit what the others use.
    pub fn open(
        reader: &Reader<'s>,
        budget: &Budget,
        folder: &str,
        is_wanted: IsWanted,
    ) -> Option<Self> {
        let family = Family::load(reader, budget, folder)?;
        let catalog = Catalog::new(reader.sources(), &family, &*is_wanted);
        Some(Self { family, catalog, is_wanted })
    }

    /// The start of its `Chart.yaml`.
    pub fn span(&self) -> Span {
        self.family.members[0].folder.start
    }

    /// Its folder, and then those of its subcharts.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.family.members.iter().map(|member| member.folder.name.as_str())
    }

    /// Each file of templates, with those of its subcharts and those that cannot be parsed.
    pub fn template_files(&self) -> impl Iterator<Item = Source<'s>> {
        self.family.members.iter().flat_map(|member| {
            let broken = member.folder.broken.iter().map(|(source, _)| *source);
            member.folder.templates.iter().map(|file| file.source).chain(broken)
        })
    }

    /// The default values of its subcharts, and then its own.
    pub fn defaults(&self) -> impl Iterator<Item = &Value<'s>> {
        self.family.members.iter().rev().flat_map(|member| &member.folder.defaults)
    }

    /// Every key that it [takes](Self::takes_key).
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let defaults = self.family.members[0].folder.defaults.iter().flat_map(Value::entries);
        defaults
            .map(|entry| entry.key().as_str())
            .chain(self.catalog.fields.iter().map(String::as_str))
    }

    /// Whether a values file could set something under `key`.
    pub fn takes_key(&self, key: &str) -> bool {
        self.catalog.fields.contains(key)
            || self.family.members[0].folder.defaults.iter().any(|layer| layer.get(key).is_some())
    }

    /// Whether the value under these `keys` may go to a template that is not run, or to a subchart that is not there.
    pub fn may_use_unseen(&self, keys: &[&str]) -> bool {
        let is_for_absent = self.family.absent.is_some()
            && keys.first().is_some_and(|top| !self.catalog.fields.contains(*top));
        is_for_absent || keys.iter().any(|key| self.catalog.shared.keys.contains(*key))
    }

    /// Whether it may print one of the wanted words, given these layers of `values`.
    pub fn may_print_wanted(&self, values: &[Value<'_>]) -> bool {
        let has = |wanted: fn(Interest) -> bool| {
            self.catalog.templates.iter().any(|listed| wanted(listed.interest))
        };
        let mut broken = self.family.members.iter().flat_map(|member| &member.folder.broken);
        has(|interest| matches!(interest, Interest::Prints | Interest::Uncalled))
            || has(|interest| matches!(interest, Interest::ByValues { .. }))
                && self.values_mention_a_word(values)
            || broken.any(|(source, _)| (self.is_wanted)(source.text()))
    }

    pub(crate) fn values_mention_a_word(&self, values: &[Value<'_>]) -> bool {
        let is_wanted = &*self.is_wanted;
        values.iter().any(|layer| has_string(layer, is_wanted))
            || self.defaults().any(|layer| has_string(layer, is_wanted))
    }

    /// What is wrong with the templates that Go cannot parse.
    pub fn template_faults(&self) -> impl Iterator<Item = &Fault> {
        self.family.members.iter().flat_map(|member| &member.folder.broken).map(|(_, fault)| fault)
    }

    /// What is wrong with its default values, and with those of its subcharts.
    pub fn values_faults(&self) -> impl Iterator<Item = &Fault> {
        self.family.members.iter().flat_map(|member| &member.folder.faults)
    }

    /// What its templates and files hold, and which subcharts it has that are not in the project.
    pub fn fingerprint(&self, reader: &Reader<'_>) -> Fingerprint {
        let folders = self.family.members.iter().map(|member| member.folder.content(reader));
        folders
            .chain(self.family.absent.map(Unknown::fingerprint))
            .fold(Fingerprint::of(()), Fingerprint::and)
    }
}

/// Whether any string in `value`, at any depth, is wanted.
pub fn has_string(value: &Value<'_>, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match value.as_text() {
        Some(text) => is_wanted(text.as_str()),
        None => {
            value.entries().any(|entry| has_string(entry.value(), is_wanted))
                || value
                    .as_list()
                    .unwrap_or_default()
                    .iter()
                    .any(|item| has_string(item, is_wanted))
        }
    }
}
