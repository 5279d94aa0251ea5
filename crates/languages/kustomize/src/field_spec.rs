//! Field specs, which tell a transformer where to act, and the `configurations` that add to them.

use std::collections::{BTreeMap, BTreeSet};

use touchpaper_core::{Data, Fingerprint, Span, Value, limits};

use crate::{
    context::{Context, Outcome, fails},
    fields::{flag, is_null, list, text},
    object::{Id, Object, set, table_at},
};

/// A group, version and kind. An empty part matches any.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kinds([String; 3]);

impl Kinds {
    pub(crate) fn parse(config: &Value<'_>) -> Self {
        Self(["group", "version", "kind"].map(|key| text(config, key).to_owned()))
    }

    pub(crate) fn include(&self, id: Id<'_>) -> bool {
        let own = [id.group, id.version, id.kind];
        self.0.iter().zip(own).all(|(wanted, own)| wanted.is_empty() || wanted == own)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FieldSpec {
    pub(crate) kinds: Kinds,
    pub(crate) path: String,
    creates: bool,
}

/// What a step does at each field of a [`FieldSpec`].
pub(crate) struct Visit<'v, 's> {
    /// What a field that is created starts as.
    pub(crate) blank: Option<Data<'s>>,
    pub(crate) cause: Span,
    /// All that the step depends on.
    pub(crate) step: Fingerprint,
    pub(crate) change: &'v mut dyn FnMut(&mut Value<'s>) -> Outcome,
}

impl FieldSpec {
    pub(crate) fn new(path: &str, creates: bool) -> Self {
        Self { kinds: Kinds::default(), path: path.to_owned(), creates }
    }

    pub(crate) fn parse_all(configs: &[Value<'_>]) -> BTreeSet<Self> {
        let parse = |config| Self {
            kinds: Kinds::parse(config),
            path: text(config, "path").to_owned(),
            creates: flag(config, "create"),
        };
        configs.iter().map(parse).collect()
    }

    /// The keys on its path. `\/` is a slash within a key.
    fn keys(&self) -> Vec<String> {
        let path = self.path.trim_start_matches('/').replace("\\/", "\n");
        path.split('/').take(limits::DEPTH).map(|key| key.replace('\n', "/")).collect()
    }

    pub(crate) fn visit<'s>(
        &self,
        cx: &Context<'s>,
        object: &mut Object<'s>,
        visit: &mut Visit<'_, 's>,
    ) -> Outcome {
        if !self.kinds.include(object.id()) {
            return Ok(());
        }
        let keys = self.keys();
        let first = keys.first().map_or("", |key| key.trim_end_matches("[]"));
        if !self.creates && object.value().get(first).is_none() {
            return Ok(());
        }
        self.descend(cx, object.edit(cx)?, &keys, visit)
    }

    fn descend<'s>(
        &self,
        cx: &Context<'s>,
        value: &mut Value<'s>,
        keys: &[String],
        visit: &mut Visit<'_, 's>,
    ) -> Outcome {
        let Some((key, rest)) = keys.split_first() else { return (visit.change)(value) };
        match value.data_mut() {
            Data::List(items) => {
                cx.spend(items.len(), visit.cause)?;
                return items.iter_mut().try_for_each(|item| self.descend(cx, item, keys, visit));
            }
            Data::Unknown => cx.alter_unknown(value, visit.step),
            Data::Table(_) | Data::Null => {}
            _ => {
                return fails(
                    visit.cause,
                    "a field spec for this step leads through a field that is no mapping",
                    "correct its path",
                );
            }
        }
        let is_list = key.ends_with("[]");
        let key = key.trim_end_matches("[]");
        match visit.blank.as_ref().filter(|_| self.creates && !is_list) {
            Some(_) if !rest.is_empty() => drop(table_at(value, key, visit.cause)),
            Some(blank) if value.get(key).is_none_or(is_null) => {
                set(value, key, Value::new(blank.clone(), visit.cause));
            }
            _ => {}
        }
        match value.as_table_mut().and_then(|table| table.get_mut(key)) {
            Some(next) => self.descend(cx, next, rest, visit),
            None => Ok(()),
        }
    }
}

/// The field specs that `configurations` have added. Overlays inherit them.
#[derive(Clone, Default)]
pub(crate) struct Configuration {
    sections: BTreeMap<String, BTreeSet<FieldSpec>>,
    /// Kinds of object, each with a field that holds the name of one.
    pub(crate) references: BTreeSet<(Kinds, FieldSpec)>,
}

impl Configuration {
    pub(crate) fn add(&mut self, document: &Value<'_>) {
        for entry in document.entries() {
            let specs = FieldSpec::parse_all(entry.value().as_list().unwrap_or_default());
            self.sections.entry(entry.key().as_str().to_lowercase()).or_default().extend(specs);
        }
        for reference in list(document, "nameReference") {
            let specs = FieldSpec::parse_all(list(reference, "fieldSpecs"));
            self.references.extend(specs.into_iter().map(|spec| (Kinds::parse(reference), spec)));
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (name, specs) in &other.sections {
            self.sections.entry(name.clone()).or_default().extend(specs.iter().cloned());
        }
        self.references.extend(other.references.iter().cloned());
    }

    pub(crate) fn weight(&self) -> usize {
        self.references.len() + self.sections.values().map(|specs| 1 + specs.len()).sum::<usize>()
    }

    /// The specs of a section such as `commonLabels`, with kustomize's own `defaults`.
    pub(crate) fn specs(&self, section: &str, defaults: &[FieldSpec]) -> BTreeSet<FieldSpec> {
        let added = self.sections.get(&section.to_lowercase()).into_iter().flatten();
        let is_new = |spec: &&FieldSpec| defaults.iter().all(|known| known.path != spec.path);
        added.filter(is_new).chain(defaults).cloned().collect()
    }
}
