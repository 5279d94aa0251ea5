//! An object of a build, and the names that it has had.

use std::rc::Rc;

use touchpaper_core::{Budget, Data, Entry, Span, Table, Text, Unknown, Value};

use crate::{
    context::{Context, Outcome},
    fields::text_of,
    quirks::Quirks,
};

/// A Kubernetes object. Each of its values has the place where it was written.
#[derive(Clone, Debug)]
pub struct Object<'s> {
    value: Rc<Value<'s>>,
    written_name: Rc<str>,
    /// What it was called before each step that could rename it, oldest first.
    former_ids: Vec<FormerId>,
    pub(crate) prefixes: Vec<Rc<str>>,
    pub(crate) suffixes: Vec<Rc<str>>,
    /// Whether it was generated, and its name is to end in a hash of its content.
    pub(crate) needs_hash: bool,
    pub(crate) quirks: Quirks,
    /// Whether Flux has filled in its variables.
    pub(crate) is_substituted: bool,
}

/// What tells an object from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id<'o> {
    pub(crate) group: &'o str,
    pub(crate) version: &'o str,
    pub(crate) kind: &'o str,
    pub(crate) name: &'o str,
    /// `default` if it has none.
    pub(crate) namespace: &'o str,
}

#[derive(Clone, Debug, PartialEq)]
struct FormerId {
    kind: Rc<str>,
    name: Rc<str>,
    namespace: Rc<str>,
}

impl<'o> Id<'o> {
    pub(crate) fn of(value: &'o Value<'_>) -> Self {
        let text = |path| value.find(path).map(text_of).unwrap_or_default();
        let api_version = text("apiVersion");
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let namespace = Some(text("metadata.namespace")).filter(|text| !text.is_empty());
        let namespace = namespace.unwrap_or("default");
        Self { group, version, kind: text("kind"), name: text("metadata.name"), namespace }
    }

    /// Whether kustomize has rules of its own for the kind, which we do not follow.
    pub(crate) fn has_own_rules(self) -> bool {
        match self.group {
            "" => self.version == "v1" && !["ConfigMap", "Secret"].contains(&self.kind),
            "apps" | "autoscaling" | "batch" | "extensions" | "policy" => true,
            group => group.ends_with(".k8s.io"),
        }
    }
}

impl<'s> Object<'s> {
    /// An object that is as it is written.
    pub fn new(value: Value<'s>) -> Self {
        Self {
            written_name: Id::of(&value).name.into(),
            value: Rc::new(value),
            former_ids: Vec::new(),
            prefixes: Vec::new(),
            suffixes: Vec::new(),
            needs_hash: false,
            is_substituted: false,
            quirks: Quirks::default(),
        }
    }

    /// An object of a file. If its kind has rules of its own, only its metadata is kept.
    pub(crate) fn load(cx: &Context<'s>, document: &Value<'s>) -> Self {
        if !Id::of(document).has_own_rules() {
            return Self::new(document.clone());
        }
        let reason = "kustomize has rules of its own for this kind, which are not followed";
        let outline = |entry: &Entry<'s>| match entry.key().as_str() {
            "apiVersion" | "kind" | "metadata" => entry.clone(),
            _ => {
                let unknown = Unknown::new(entry.key().span(), reason);
                let unknown = unknown.computed_from(cx.fingerprint(entry.value()));
                Entry::new(entry.key().clone(), cx.unknown_value(unknown))
            }
        };
        let table = Table::from_entries(document.entries().map(outline).collect(), |_, _| ());
        Self::new(Value::new(Data::Table(table), document.span()))
    }

    /// All of it.
    pub fn value(&self) -> &Value<'s> {
        &self.value
    }

    /// All of it, by value.
    pub fn into_value(self) -> Value<'s> {
        Rc::unwrap_or_clone(self.value)
    }

    /// The group of its `apiVersion`.
    pub fn group(&self) -> &str {
        self.id().group
    }

    /// Its kind.
    pub fn kind(&self) -> &str {
        self.value.get("kind").map(text_of).unwrap_or_default()
    }

    /// Its name, in which a [`HOLE`](touchpaper_core::HOLE) stands for what is not known.
    pub fn name(&self) -> &str {
        self.value.find("metadata.name").map(text_of).unwrap_or_default()
    }

    /// Its namespace, if it has one.
    pub fn namespace(&self) -> Option<&str> {
        self.value.find("metadata.namespace").map(text_of).filter(|text| !text.is_empty())
    }

    /// The other names that it had before a prefix, a suffix or a patch, oldest first.
    pub fn former_names(&self) -> Vec<&str> {
        let mut names = vec![&*self.written_name];
        names.extend(self.former_ids.iter().map(|id| &*id.name));
        names.dedup();
        names.retain(|name| *name != self.name());
        names
    }

    /// The value, to change. It is copied if another build shares it.
    pub(crate) fn edit(&mut self, cx: &Context<'s>) -> Outcome<&mut Value<'s>> {
        let is_shared = Rc::strong_count(&self.value) > 1;
        cx.spend(if is_shared { Budget::weight_of(&self.value) } else { 1 }, self.value.span())?;
        Ok(Rc::make_mut(&mut self.value))
    }

    /// The value, as it is once kustomize has printed it and read it again.
    pub(crate) fn reprint(&mut self, cx: &Context<'s>) -> Outcome<&mut Value<'s>> {
        let quirks = std::mem::take(&mut self.quirks);
        cx.spend(Budget::weight_of(&self.value), self.value.span())?;
        let value = Rc::make_mut(&mut self.value);
        quirks.settle(cx, value);
        crate::scalar::reprint(value);
        Ok(value)
    }

    /// Does what any strategic merge does to the values that it leaves alone.
    pub(crate) fn end_merge(&mut self) {
        self.quirks.after_merge(Rc::make_mut(&mut self.value));
    }

    pub(crate) fn id(&self) -> Id<'_> {
        Id::of(&self.value)
    }

    pub(crate) fn former_ids(&self) -> impl Iterator<Item = Id<'_>> {
        let id = self.id();
        self.former_ids.iter().map(move |former| Id {
            kind: &former.kind,
            name: &former.name,
            namespace: &former.namespace,
            ..id
        })
    }

    /// Its former identities, and last its present one.
    pub(crate) fn ids(&self) -> impl Iterator<Item = Id<'_>> {
        self.former_ids().chain([self.id()])
    }

    /// Whether any name that it has had `fits`. It rules most objects out more quickly than [`ids`](Self::ids).
    pub(crate) fn has_had_name(&self, fits: impl Fn(&str) -> bool) -> bool {
        fits(self.name()) || self.former_ids.iter().any(|id| fits(&id.name))
    }

    pub(crate) fn original_id(&self) -> Id<'_> {
        self.former_ids().next().unwrap_or_else(|| self.id())
    }

    /// Keeps its present identity, so that patches and references still find it by that.
    pub(crate) fn remember_id(&mut self) {
        let Id { kind, name, namespace, .. } = self.id();
        let id = FormerId { kind: kind.into(), name: name.into(), namespace: namespace.into() };
        if self.former_ids.last() != Some(&id) {
            self.former_ids.push(id);
        }
    }

    /// What a copy of it costs, apart from the value that copies share.
    pub(crate) fn weight(&self) -> usize {
        1 + self.former_ids.len() + self.prefixes.len() + self.suffixes.len() + self.quirks.weight()
    }

    pub(crate) fn name_span(&self) -> Span {
        self.value.find("metadata.name").unwrap_or(&self.value).span()
    }

    /// The value of a label, or with `annotations` for `section`, of an annotation.
    pub(crate) fn metadata(&self, section: &str, key: &str) -> Option<&str> {
        Some(text_of(self.value.get("metadata")?.get(section)?.get(key)?))
    }
}

/// The table under `key`, which is made at `cause` if it is absent or null.
pub(crate) fn table_at<'v, 's>(
    parent: &'v mut Value<'s>,
    key: &str,
    cause: Span,
) -> Option<&'v mut Value<'s>> {
    let table = parent.as_table_mut()?;
    if table.get(key).is_none_or(crate::fields::is_null) {
        let empty = Value::new(Data::Table(Table::default()), cause);
        table.insert(Entry::new(Text::new(key.to_owned(), cause), empty));
    }
    table.get_mut(key)
}

/// Sets `key` of a table. A key that is there keeps its place.
pub(crate) fn set<'s>(parent: &mut Value<'s>, key: &str, value: Value<'s>) {
    let Some(table) = parent.as_table_mut() else { return };
    match table.get_mut(key) {
        Some(old) => *old = value,
        None => drop(table.insert(Entry::new(key.to_owned(), value))),
    }
}
