//! One Kubernetes object: who it is, and the part of it that its author owns.

use std::fmt;

use touchpaper_core::{Data, Span, Table, Value};
use touchpaper_syntax::yaml;

use crate::{Error, edit, manifest::File};

/// What pairing has settled, and what the API server and controllers write.
const NOT_CHANGES: [&str; 15] = [
    "apiVersion",
    "kind",
    "status",
    "metadata.name",
    "metadata.namespace",
    "metadata.creationTimestamp",
    "metadata.deletionGracePeriodSeconds",
    "metadata.deletionTimestamp",
    "metadata.finalizers",
    "metadata.generation",
    "metadata.managedFields",
    "metadata.ownerReferences",
    "metadata.resourceVersion",
    "metadata.selfLink",
    "metadata.uid",
];

/// Copies of the object that tools keep inside it.
const BOOKKEEPING_ANNOTATIONS: [&str; 2] =
    ["cluster.x-k8s.io/conversion-data", "kubectl.kubernetes.io/last-applied-configuration"];

#[derive(Clone, Copy)]
pub(crate) struct Object<'f> {
    pub(crate) file: &'f File<'f>,
    pub(crate) span: Span,
    pub(crate) group: &'f str,
    pub(crate) version: &'f str,
    pub(crate) kind: &'f str,
    pub(crate) namespace: Option<&'f str>,
    pub(crate) name: Option<&'f str>,
    written: &'f Table<'f>,
}

impl<'f> Object<'f> {
    /// The objects of `file` that are `wanted`.
    pub(crate) fn all_in(
        file: &'f File<'f>,
        wanted: impl Fn(&Object<'_>) -> bool,
    ) -> Result<Vec<Self>, Error> {
        // `yaml::objects` passes over a stray scalar, but it may be what is left of an object.
        let is_scalar =
            |value: &&Value<'_>| value.as_table().is_none() && value.as_list().is_none();
        if let Some(scalar) = file.documents().iter().find(is_scalar) {
            return Err(file.error(scalar.span(), "this is not a Kubernetes object"));
        }
        let mut objects = Vec::new();
        for document in yaml::objects(file.documents()) {
            let object = Self::new(file, document)?;
            if wanted(&object) {
                objects.push(object);
            }
        }
        Ok(objects)
    }

    fn new(file: &'f File<'f>, document: &'f Value<'f>) -> Result<Self, Error> {
        let text = |path| document.find(path)?.as_str().filter(|text| !text.is_empty());
        let span = document.span();
        let (Some(written), Some(kind)) = (document.as_table(), text("kind")) else {
            return Err(file.error(span, "this is not a Kubernetes object: it has no `kind`"));
        };
        let api_version = text("apiVersion").unwrap_or_default();
        let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
        let (namespace, name) = (text("metadata.namespace"), text("metadata.name"));
        Ok(Self { file, span, group, version, kind, namespace, name, written })
    }

    /// The fields that an update can change, typed as `kubectl` sends them.
    pub(crate) fn fields(&self) -> Table<'f> {
        let mut fields = self.written.borrowed();
        for path in NOT_CHANGES {
            edit::take(&mut fields, path);
        }
        type_fields(&mut fields);
        if let Some(annotations) = edit::table_mut(&mut fields, "metadata.annotations") {
            annotations.retain(|entry| !BOOKKEEPING_ANNOTATIONS.contains(&entry.key().as_str()));
        }
        edit::fill(&mut fields, "metadata", Table::default());
        if let Some(metadata) = edit::table_mut(&mut fields, "metadata") {
            metadata.retain(|entry| !entry.value().is_hollow());
        }
        fields
    }

    /// An error at the start of this object, whose name is the subject of `predicate`.
    pub(crate) fn error(&self, predicate: impl fmt::Display) -> Error {
        self.file.error(self.span, format_args!("{self} {predicate}"))
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.namespace, self.name) {
            (Some(namespace), Some(name)) => write!(f, "{} {namespace}/{name}", self.kind),
            (None, Some(name)) => write!(f, "{} {name}", self.kind),
            (_, None) => f.write_str(self.kind),
        }
    }
}

/// Types unquoted scalars and drops nulls, which in a merge patch mean absence.
fn type_fields(table: &mut Table<'_>) {
    table.retain(|entry| {
        type_value(entry.value_mut());
        !matches!(entry.value().data(), Data::Null)
    });
}

fn type_value(value: &mut Value<'_>) {
    let data = value.data_mut();
    match data {
        Data::Table(table) => type_fields(table),
        Data::List(items) => items.iter_mut().for_each(type_value),
        Data::Plain(text) => {
            *data = yaml::typed_1_1(text).unwrap_or_else(|| Data::String(std::mem::take(text)));
        }
        _ => {}
    }
}
