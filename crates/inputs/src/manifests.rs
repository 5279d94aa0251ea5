//! Hands each object of a set of YAML files to the format that it belongs to.

use touchpaper_core::{Fault, Source, Text, Value, closest, limits, rules};
use touchpaper_syntax::{
    template::{self, Rendering},
    yaml::{self, Stream},
};

use crate::{Purpose, draft::Draft, input::File, recognise, run::Run};

/// An object of a kind that can describe nodes.
#[derive(Clone, Copy)]
pub(crate) struct Object<'d> {
    pub(crate) value: &'d Value<'d>,
    pub(crate) kind: &'d str,
    /// The part of `apiVersion` after the group.
    pub(crate) version: &'d str,
    /// The file that it was written in.
    pub(crate) file: Option<Source<'d>>,
    /// Whether its document is the first of that file.
    pub(crate) is_first: bool,
    /// Its keys that take the place of one from `<<`, if it is the first document.
    pub(crate) overrides: &'d [Text<'d>],
    /// Whether a template, or the object that it patches, may supply fields that cannot be seen.
    pub(crate) has_gaps: bool,
    pub(crate) is_patch: bool,
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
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

impl<'d> Object<'d> {
    fn recognise(value: &'d Value<'d>, faults: &mut Vec<Fault>) -> Option<Self> {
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
    pub(crate) fn span(&self) -> touchpaper_core::Span {
        self.value.get("kind").unwrap_or(self.value).span()
    }
}

/// A text that has been parsed.
struct Parsed<'s> {
    stream: Stream<'s>,
    has_gaps: bool,
    is_patch: bool,
    /// Whether text that cannot be read is a fault, or merely goes unchecked.
    must_parse: bool,
}

impl<'s> Run<'s> {
    pub(crate) fn manifest_files(&mut self, files: &[File<'s>]) {
        let parsed: Vec<_> = files.iter().map(|file| self.parse_file(*file)).collect();
        self.lower(&parsed);
        #[cfg(feature = "kubeadm")]
        crate::kubeadm::note_unused_secret(
            self,
            parsed.iter().flat_map(|text| &text.stream.documents),
        );
    }

    fn parse_file(&self, file: File<'s>) -> Parsed<'s> {
        let has_placeholders = self.purpose == Purpose::Check && !self.options.literal;
        let parts = has_placeholders.then(|| template::variables(file.source)).flatten();
        let rendering =
            parts.and_then(|parts| template::render(self.sources, &parts, true).each.pop());
        let (source, has_gaps) = rendering
            .map_or((file.source, false), |rendering| (rendering.source, rendering.has_gaps));
        let stream = yaml::parse(self.sources, source);
        let is_ours = || !file.discovered || recognise::is_our_manifest(file.source.text());
        let must_parse = !has_gaps && !stream.faults.is_empty() && is_ours();
        let is_patch = file.is_patch && self.purpose == Purpose::Check;
        Parsed { stream, has_gaps, is_patch, must_parse }
    }

    pub(crate) fn rendered_manifests(&mut self, rendering: &Rendering<'s>, is_literal: bool) {
        let stream = yaml::parse(self.sources, rendering.source);
        let must_parse = is_literal && recognise::is_our_manifest(rendering.source.text());
        self.lower(&[Parsed { stream, has_gaps: rendering.has_gaps, is_patch: false, must_parse }]);
    }

    fn lower(&mut self, texts: &[Parsed<'_>]) {
        // YAML that was written as strings shares one limit, and is not opened a second level deep.
        let mut values = 0;
        for overlay in self.lower_briefly(texts) {
            let unchecked = if values > limits::VALUES {
                1
            } else {
                let stream = yaml::parse(self.sources, yaml::embed(self.sources, &overlay));
                values += stream.values;
                let patch = Parsed { stream, has_gaps: true, is_patch: true, must_parse: false };
                self.lower_briefly(&[patch]).len()
            };
            self.count_unchecked(unchecked);
        }
    }

    /// Drafts borrow from `texts`, which do not live as long as this run.
    fn lower_briefly(&mut self, texts: &[Parsed<'_>]) -> Vec<Text<'static>> {
        let mut inner = Run::new(self.cx, std::mem::take(&mut self.results));
        let overlays = inner.lower_objects(texts);
        self.results = inner.results;
        overlays
    }

    /// Returns the YAML that other objects hold as strings.
    fn lower_objects(&mut self, texts: &'s [Parsed<'s>]) -> Vec<Text<'static>> {
        let (mut objects, mut overlays) = (Vec::new(), Vec::new());
        for text in texts {
            let mut is_ours = Vec::with_capacity(text.stream.documents.len());
            for (index, document) in text.stream.documents.iter().enumerate() {
                let (before, file) = (objects.len(), self.sources.file_of(document.span()));
                for value in yaml::objects(std::slice::from_ref(document)) {
                    let Some(object) = Object::recognise(value, &mut self.results.faults) else {
                        #[cfg(feature = "toml")]
                        if self.purpose == Purpose::Check {
                            self.strays(value, &mut overlays);
                        }
                        continue;
                    };
                    let is_whole = index == 0 && std::ptr::eq(value, document);
                    objects.push(Object {
                        file,
                        is_first: index == 0,
                        overrides: if is_whole { &text.stream.overrides } else { &[] },
                        has_gaps: text.has_gaps || text.is_patch,
                        is_patch: text.is_patch,
                        ..object
                    });
                }
                is_ours.push(objects.len() > before);
            }
            self.report_unreadable(text, &is_ours);
        }

        let mut drafts: Vec<Draft<'_>> = Vec::new();
        for object in &objects {
            let first = drafts.len();
            match object.format {
                #[cfg(feature = "nodespec")]
                Format::NodeSpec => crate::nodespec::lower(self, *object, &mut drafts),
                #[cfg(feature = "kubeadm")]
                Format::Kubeadm => crate::kubeadm::lower(self, *object, &mut drafts),
                #[cfg(feature = "eksctl")]
                Format::Eksctl => crate::eksctl::lower(self, *object, &mut drafts),
                #[cfg(feature = "karpenter")]
                Format::Karpenter => {}
                #[allow(unreachable_patterns, reason = "it is reached when a format is left out")]
                _ => {
                    let message = format!("the format that reads {} is not built in", object.kind);
                    let help = "enable that format's feature of the touchpaper crate";
                    self.report(
                        Fault::new(&rules::NOT_BUILT_IN, object.span(), message).help(help),
                    );
                }
            }
            drafts[first..].iter_mut().for_each(|draft| draft.has_gaps |= object.has_gaps);
        }
        #[cfg(feature = "karpenter")]
        crate::karpenter::lower(
            self,
            objects.iter().copied().filter(|object| object.format == Format::Karpenter),
            &mut drafts,
        );
        self.finish(drafts);
        overlays
    }

    /// `is_ours` says for each document whether it holds an object that is read here.
    fn report_unreadable(&mut self, text: &Parsed<'_>, is_ours: &[bool]) {
        for fault in &text.stream.faults {
            let start = fault.span().range().start;
            let document = text
                .stream
                .documents
                .partition_point(|document| document.span().range().start <= start);
            match (fault.is(&rules::DUPLICATE_KEY), text.must_parse) {
                (true, true) if !document.checked_sub(1).is_some_and(|index| is_ours[index]) => {}
                (true, false) => {}
                (_, true) => self.report(fault.clone()),
                (false, false) => self.count_unchecked(1),
            }
        }
    }
}
