//! Which objects are read here, and which were plainly meant to be.

use touchpaper_core::{Fault, Source, Sources, Span, Text, Value, closest, rules};

use super::budget::Budget;
use crate::{input::File, recognise};

/// An object of a kind that can describe nodes.
#[derive(Clone, Copy)]
pub(crate) struct Object<'d> {
    pub(crate) value: &'d Value<'d>,
    pub(crate) kind: &'d str,
    /// The part of `apiVersion` after the group.
    pub(crate) version: &'d str,
    /// The file that it was written in.
    pub(crate) file: Option<Source<'d>>,
    /// What the nodes of that file have used of the limit on values.
    pub(crate) budget: &'d Budget,
    /// Whether its document is the first of that file.
    pub(crate) is_first: bool,
    /// Its keys that take the place of one from `<<`, if it is the first document.
    pub(crate) overrides: &'d [Text<'d>],
    /// Whether a template, or the object that it patches, may supply fields that cannot be seen.
    pub(crate) has_gaps: bool,
    pub(crate) is_patch: bool,
    pub(super) format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    NodeSpec,
    Kubeadm,
    Eksctl,
    Karpenter,
}

/// The group and kind of each object of another program that is read here.
const KINDS: [(&str, &str, Format); 6] = [
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfig", Format::Kubeadm),
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate", Format::Kubeadm),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane", Format::Kubeadm),
    ("eksctl.io", "ClusterConfig", Format::Eksctl),
    ("karpenter.k8s.aws", "EC2NodeClass", Format::Karpenter),
    ("karpenter.sh", "NodePool", Format::Karpenter),
];

/// An object that would be passed over only because its kind or group is misspelt.
fn near_miss(value: &Value<'_>, own_group: &str, own_kind: &str) -> Option<Fault> {
    let is_near = |own, known| closest(own, [known]).is_some();
    let (group, kind, _) = KINDS
        .iter()
        .find(|(group, kind, _)| is_near(own_kind, *kind) && is_near(own_group, *group))?;
    let (key, meant) = if own_kind == *kind { ("apiVersion", group) } else { ("kind", kind) };
    let fault = Fault::new(
        &rules::INVALID_FIELD,
        value.get(key)?.span(),
        format!("no object has this `{key}`, so it is refused"),
    );
    Some(fault.key(key).help(format!("did you mean `{meant}`?")))
}

/// A manifest that would be passed over only because YAML takes all of it for one string.
pub(super) fn read_as_string(sources: &Sources, document: &Value<'_>) -> Option<Fault> {
    let text = document.as_str().filter(|text| text.contains("apiVersion"))?;
    recognise::is_our_manifest(text).then(|| {
        sources.conceal(document.span());
        Fault::new(
            &rules::SYNTAX_ERROR,
            document.span(),
            "this reads as one string, not as an object",
        )
        .help("remove any `//` comment or quotes around it, and in YAML put a space after each `:`")
    })
}

impl<'d> Object<'d> {
    pub(super) fn recognise(
        value: &'d Value<'d>,
        budget: &'d Budget,
        faults: &mut Vec<Fault>,
    ) -> Option<Self> {
        let field = |name| value.get(name).and_then(Value::as_str).unwrap_or_default();
        let (group, version) =
            field("apiVersion").rsplit_once('/').unwrap_or((field("apiVersion"), ""));
        let format = match (group, field("kind")) {
            ("touchpaper", _) => Format::NodeSpec,
            (_, "NodeSpec") if !group.contains('.') => Format::NodeSpec,
            own => {
                let known = KINDS.iter().find(|(group, kind, _)| (*group, *kind) == own);
                faults.extend(known.is_none().then(|| near_miss(value, own.0, own.1)).flatten());
                known?.2
            }
        };
        Some(Self {
            value,
            budget,
            kind: field("kind"),
            version,
            file: None,
            is_first: true,
            overrides: &[],
            has_gaps: false,
            is_patch: false,
            format,
        })
    }

    /// Its name, or else its file's.
    pub(crate) fn name(&self) -> String {
        match self.value.find("metadata.name").and_then(Value::as_text) {
            Some(name) => name.as_str().to_owned(),
            None => self.file.map(File::stem).unwrap_or_default().to_owned(),
        }
    }

    /// Where findings about the object as a whole go.
    pub(crate) fn span(&self) -> Span {
        self.value.get("kind").unwrap_or(self.value).span()
    }
}
