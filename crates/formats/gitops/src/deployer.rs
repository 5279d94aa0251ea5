//! An object that deploys others.

use touchpaper_core::{Data, Fingerprint, HOLE, Table, Unknown, Value};
use touchpaper_fleet::EnvironmentName;
use touchpaper_format::recognise::Kind;
use touchpaper_lang_kustomize::Object;
use touchpaper_syntax::yaml::typed_1_1;

pub(crate) const KINDS: [Kind; 4] = [
    Kind::new("kustomize.toolkit.fluxcd.io", "Kustomization").common_name(),
    Kind::new("helm.toolkit.fluxcd.io", "HelmRelease"),
    Kind::new("argoproj.io", "Application").common_name(),
    Kind::new("argoproj.io", "ApplicationSet").common_name(),
];

pub(crate) fn is_deployer(object: &Object<'_>) -> bool {
    KINDS.iter().any(|kind| kind.matches(object.group(), object.kind()))
}

pub(crate) struct Deployer<'d> {
    pub(crate) object: Object<'d>,
    /// The name of the file that it is written in.
    pub(crate) file: &'d str,
    /// The file or the environment from which it was reached.
    pub(crate) origin: EnvironmentName,
}

impl<'d> Deployer<'d> {
    pub(crate) fn find(&self, path: &str) -> Option<&Value<'d>> {
        find(self.object.value(), path)
    }

    /// The name of the environment in which it deploys `folder`.
    pub(crate) fn environment(&self, folder: &str) -> EnvironmentName {
        self.around_origin(folder).join(&*self.origin).into()
    }

    /// Whether it was reached through its own deployment of `folder`, as a chart of applications may be.
    pub(crate) fn has_deployed(&self, folder: &str) -> bool {
        self.around_origin(folder).iter().all(|part| self.origin.contains(part))
    }

    /// `unknown`, told from the like of another deployer. Else prod could take staging's version unseen.
    pub(crate) fn own(&self, unknown: Unknown) -> Unknown {
        let identity = Fingerprint::of((&self.origin, self.object.namespace(), self.object.name()));
        unknown.computed_from(unknown.fingerprint().and(identity))
    }

    fn around_origin(&self, folder: &str) -> [String; 2] {
        let folder = if folder.is_empty() { "." } else { folder };
        [format!("{folder} ("), format!(": {})", self.object.name().replace(HOLE, "?"))]
    }
}

/// The value at a dotted path, unless it is absent or null.
pub(crate) fn find<'v, 'd>(value: &'v Value<'d>, path: &str) -> Option<&'v Value<'d>> {
    value.find(path).filter(|found| !matches!(found.data(), Data::Null))
}

/// The text at a dotted path, which is empty if it is absent or not known.
pub(crate) fn text<'v>(value: &'v Value<'_>, path: &str) -> &'v str {
    value.find(path).and_then(Value::as_str).unwrap_or_default()
}

pub(crate) fn list<'v, 'd>(value: &'v Value<'d>, path: &str) -> &'v [Value<'d>] {
    find(value, path).map(Value::items).unwrap_or_default()
}

pub(crate) fn flag(value: &Value<'_>, path: &str) -> bool {
    value.find(path).and_then(Value::as_bool) == Some(true)
        || matches!(typed_1_1(text(value, path)), Some(Data::Boolean(true)))
}

/// Edits to a kustomization: each of its fields, with the path in `spec` that gives it.
pub(crate) fn edits<'d, const N: usize>(
    spec: &Value<'d>,
    fields: [(&'static str, &str); N],
) -> Table<'d> {
    Table::of(spec.span(), fields.map(|(field, path)| (field, find(spec, path).cloned())))
}
