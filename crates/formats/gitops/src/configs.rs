//! The ConfigMaps, Secrets and sources that Flux's objects refer to by name.

use std::collections::HashMap;

use touchpaper_core::{Data, Fingerprint, Unknown, Value};
use touchpaper_lang_kustomize::Object;

use crate::{
    deployer::{Deployer, text},
    repository::Repository,
};

pub(crate) const KINDS: [&str; 5] =
    ["ConfigMap", "Secret", "GitRepository", "OCIRepository", "HelmChart"];

/// Those of one cluster, by kind and name.
pub(crate) struct Configs<'c, 'd> {
    repository: &'c Repository<'d>,
    objects: HashMap<(String, String), Vec<Object<'d>>>,
}

/// What a reference leads to.
pub(crate) struct Referent<'d> {
    /// It is absent if the project has none, or several that differ.
    pub(crate) object: Option<Object<'d>>,
    /// That of the reference, and of all that it may mean.
    pub(crate) fingerprint: Fingerprint,
}

impl<'c, 'd> Configs<'c, 'd> {
    pub(crate) fn new(repository: &'c Repository<'d>) -> Self {
        Self { repository, objects: HashMap::new() }
    }

    /// Adds any among `objects`, which the cluster has. They take the place of those of the same name.
    pub(crate) fn add(&mut self, objects: &[Object<'d>]) {
        for object in self.opened(objects) {
            let named = self.objects.entry(key_of(&object)).or_default();
            named.retain(|other| other.namespace() != object.namespace());
            named.push(object);
        }
    }

    /// Adds any among `objects`, which merely lie near, if the cluster has none of that name.
    pub(crate) fn add_nearby(&mut self, objects: &[Object<'d>]) {
        let mut nearby = self.opened(objects);
        nearby.retain(|object| !self.objects.contains_key(&key_of(object)));
        for object in nearby {
            self.objects.entry(key_of(&object)).or_default().push(object);
        }
    }

    fn opened(&self, objects: &[Object<'d>]) -> Vec<Object<'d>> {
        let mut own: Vec<_> =
            objects.iter().filter(|object| KINDS.contains(&object.kind())).cloned().collect();
        own.iter_mut().for_each(|object| self.repository.builder().open_variables(object));
        own
    }

    pub(crate) fn has(&self, reference: &Value<'_>) -> bool {
        self.objects.contains_key(&key_of_reference(reference))
    }

    /// What `reference`, with its `kind` and `name`, means to `deployer`.
    pub(crate) fn look_up(&self, deployer: &Deployer<'_>, reference: &Value<'_>) -> Referent<'d> {
        let named =
            self.objects.get(&key_of_reference(reference)).map(Vec::as_slice).unwrap_or_default();
        let wanted =
            reference.get("namespace").and_then(Value::as_str).or(deployer.object.namespace());
        let mut meant: Vec<_> =
            named.iter().filter(|object| object.namespace() == wanted).collect();
        if meant.is_empty() {
            // An object without a namespace gets one when it is applied.
            meant.extend(
                named.iter().filter(|object| object.namespace().is_none() || wanted.is_none()),
            );
        }
        meant.dedup_by(|left, right| left.value() == right.value());
        let builder = self.repository.builder();
        let each = meant.iter().map(|object| builder.fingerprint(object.value()));
        Referent {
            object: meant.first().filter(|_| meant.len() == 1).map(|object| (*object).clone()),
            fingerprint: each.fold(builder.fingerprint(reference), Fingerprint::and),
        }
    }
}

fn key_of(object: &Object<'_>) -> (String, String) {
    (object.kind().to_owned(), object.name().to_owned())
}

fn key_of_reference(reference: &Value<'_>) -> (String, String) {
    let name = reference.get("name").and_then(Value::as_text).unwrap_or_default();
    (text(reference, "kind").to_owned(), name.as_str().to_owned())
}

impl<'d> Referent<'d> {
    /// The keys of a ConfigMap or Secret with their values, unless which keys it has is not known.
    /// What is secret or encrypted is never read: it is unknown, as computed from its text.
    pub(crate) fn entries(&self, repository: &Repository<'d>) -> Option<Vec<(String, Value<'d>)>> {
        let (object, sources) = (self.object.as_ref()?.value(), repository.cx.sources);
        let sections = ["data", "stringData"].into_iter().filter_map(|section| object.get(section));
        if sections.clone().any(|section| matches!(section.data(), Data::Unknown)) {
            return None;
        }
        let is_secret = text(object, "kind") == "Secret" || object.get("sops").is_some();
        let entries = sections.flat_map(Value::entries).map(|entry| {
            let mut value = entry.value().clone();
            if is_secret {
                let unknown = Unknown::new(entry.key().span(), "this is secret, so it is not read");
                let unknown = unknown.computed_from(repository.builder().fingerprint(&value));
                value = Value::new(Data::Unknown, sources.unknown(unknown));
            }
            (entry.key().as_str().to_owned(), value)
        });
        Some(entries.collect())
    }
}
