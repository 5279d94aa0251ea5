//! The objects of a set, and which one a reference means.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Fault, Shown, Text, Value};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Nearest, ObjectName,
    manifest::{Map, Object},
};

use crate::{
    decoding::Respelled,
    provider::{IDENTITY_KINDS, Provider, TEMPLATE_KIND},
    rules::REFUSES,
};

/// An object, with its fields [respelled](Respelled).
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub(crate) object: Object<'a>,
    /// Its place in the set.
    pub(crate) position: usize,
    pub(crate) unknown_fields: &'a Diagnostics,
}

pub(crate) struct Objects<'a> {
    all: Vec<Found<'a>>,
    by_name: Nearest<'a, usize>,
    /// The same objects, as `namespace/name`.
    by_full_name: Nearest<'a, usize>,
    cluster_files: HashSet<&'a str>,
}

/// Why a reference leads nowhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Absent,
    /// Several files have such an object, and none is nearer than the rest.
    Ambiguous,
}

/// By file and kind, the name of an object that no Cluster uses.
pub(crate) type Spares<'a> = HashMap<(&'a str, &'a str), String>;

impl<'a> Objects<'a> {
    pub(crate) fn new(written: &[Object<'a>], respelled: &'a [Respelled<'a>]) -> Self {
        let mut objects = Self {
            all: Vec::new(),
            by_name: Nearest::default(),
            by_full_name: Nearest::default(),
            cluster_files: HashSet::new(),
        };
        for (position, (object, respelled)) in written.iter().zip(respelled).enumerate() {
            let object = Object { value: &respelled.value, ..*object };
            objects.all.push(Found { object, position, unknown_fields: &respelled.diagnostics });
            if let Some(name) = name_to_refer_to(object) {
                let (environment, file) = (environment(object), object.file_name);
                objects.by_full_name.add(
                    &in_namespace_of(object, &name),
                    environment,
                    file,
                    position,
                );
                objects.by_name.add(&name, environment, file, position);
            } else if object.kind == "Cluster" && !object.is_patch {
                objects.cluster_files.insert(object.file_name);
            }
        }
        objects
    }

    pub(crate) fn clusters(&self) -> impl Iterator<Item = Found<'a>> {
        self.all.iter().copied().filter(|found| found.object.kind == "Cluster")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Found<'a>> {
        self.all.iter().copied()
    }

    pub(crate) fn has_cluster_in(&self, file: &str) -> bool {
        self.cluster_files.contains(file)
    }

    /// The objects whose positions are not among `used`, if their names are known.
    pub(crate) fn spares(&self, used: &HashSet<usize>) -> Spares<'a> {
        let unused = self.all.iter().filter(|found| !used.contains(&found.position));
        unused
            .filter_map(|&Found { object, .. }| {
                let name = object.value.find("metadata.name")?.as_str()?;
                Some(((object.file_name, object.kind), name.to_owned()))
            })
            .collect()
    }

    /// The object that `from` means by `name`. Of several in one file, the later wins.
    pub(crate) fn find(&self, from: Object<'a>, name: &ObjectName) -> Result<Found<'a>, Missing> {
        let file = from.file_name;
        let mut nearest =
            self.by_full_name.find(&in_namespace_of(from, name), environment(from), file);
        if nearest.is_empty() {
            nearest = self.by_name.find(name, environment(from), file);
        }
        let (first, last) = nearest.first().zip(nearest.last()).ok_or(Missing::Absent)?;
        let (first, last) = (self.all[*first], self.all[*last]);
        let namespaces = namespace(from).zip(namespace(last.object));
        let is_elsewhere = namespaces.is_some_and(|(own, other)| own != other);
        if is_elsewhere && last.object.file_name != file {
            Err(Missing::Absent)
        } else if first.object.file_name != last.object.file_name {
            Err(Missing::Ambiguous)
        } else {
            Ok(last)
        }
    }
}

impl<'a> Found<'a> {
    pub(crate) fn spec(self) -> Map<'a> {
        Map(self.object.value.get("spec"))
    }

    /// The fault of `reference` in `from` naming this object, if that is in another namespace.
    pub(crate) fn check_namespace(self, from: Object<'_>, reference: &Text<'_>) -> Option<Fault> {
        let (own, other) = namespace(from).zip(namespace(self.object))?;
        (own != other).then(|| {
            let message = format!(
                "this {} is in the namespace {}, so EKS Anywhere does not find it from {}",
                self.object.kind,
                Shown(other),
                Shown(own)
            );
            Fault::new(&REFUSES, reference.span(), message)
                .key("metadata.namespace")
                .related(self.object.span(), "it is described")
                .help("give both objects the same `metadata.namespace`")
        })
    }
}

/// What a reference calls `object`, if one can lead to it.
pub(crate) fn name_to_refer_to(object: Object<'_>) -> Option<ObjectName> {
    let kinds = Provider::ALL.map(|provider| [provider.machine_kind(), provider.datacenter_kind()]);
    let kind = kinds
        .into_iter()
        .flatten()
        .chain([TEMPLATE_KIND])
        .chain(IDENTITY_KINDS)
        .find(|kind| *kind == object.kind)?;
    (!object.is_patch).then(|| object.name_as(kind))
}

fn environment(object: Object<'_>) -> Option<&str> {
    object.environment.map(|name| &**name)
}

/// Without one, whatever applies the object may supply it.
fn namespace(object: Object<'_>) -> Option<&str> {
    object.value.find("metadata.namespace").and_then(Value::as_str).filter(|name| !name.is_empty())
}

fn in_namespace_of(object: Object<'_>, name: &ObjectName) -> ObjectName {
    let namespace = namespace(object).unwrap_or_default();
    ObjectName { kind: name.kind, name: format!("{namespace}/{}", name.name) }
}
