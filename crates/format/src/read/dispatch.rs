//! Sorts parsed documents by format, and has each format describe its own.

use touchpaper_fleet::{Diagnostics, JudgedGroup, Judgement, System};
use touchpaper_syntax::yaml;

use super::{
    DEEPEST, Reading,
    header::{Header, read_as_string},
};
use crate::{
    Description, Format,
    manifest::{Document, Object, Use, gaps, parsed::Parsed},
};

#[derive(Default)]
struct Sorted<'d> {
    objects: Vec<Object<'d>>,
    documents: Vec<Document<'d>>,
    diagnostics: Diagnostics,
}

fn is_owned_by(format: &Format, object: &Object<'_>) -> bool {
    format.kinds.iter().any(|kind| kind.matches(object.group, object.kind))
}

impl<'r> Reading<'r> {
    pub(super) fn dispatch<'d>(self, texts: &[&'d Parsed<'d>], beside: &[Object<'d>]) -> Judgement
    where
        'r: 'd,
    {
        let mut sorted = Sorted { objects: beside.to_vec(), ..Sorted::default() };
        texts.iter().for_each(|text| self.sort(text, &mut sorted));
        let Sorted { mut objects, mut documents, diagnostics } = sorted;

        let mut deployed = Description::default();
        for format in self.cx.formats.iter().filter(|format| format.deploys) {
            let own: Vec<_> =
                objects.extract_if(.., |object| is_owned_by(format, object)).collect();
            deployed.absorb(self.describe(format, &own));
        }
        let mut judgement = Judgement::from(diagnostics);
        if deployed.manifests.is_empty() {
            for format in self.cx.formats.iter() {
                let own: Vec<_> =
                    objects.extract_if(.., |object| is_owned_by(format, object)).collect();
                deployed.absorb(self.describe(format, &own));
            }
        }
        judgement.absorb(self.description(deployed, &objects));
        self.account_for_gaps(texts, &mut judgement);

        for describe in self.cx.formats.iter().filter_map(|format| format.documents) {
            if !documents.is_empty() && self.depth < DEEPEST {
                judgement.absorb(self.description(describe(self.cx, &mut documents), &[]));
            }
        }
        judgement
    }

    fn describe<'d>(self, format: &Format, objects: &[Object<'d>]) -> Description<'d>
    where
        'r: 'd,
    {
        match (format.objects, objects.first()) {
            (Some(_), Some(first)) if format.deploys && self.depth >= DEEPEST => {
                let mut diagnostics = Diagnostics::default();
                diagnostics.unknown(
                    first.span(),
                    "this is deployed through too many other objects to be followed",
                );
                diagnostics.into()
            }
            (Some(describe), Some(_)) => describe(self.cx, objects),
            _ => Description::default(),
        }
    }

    fn sort<'d>(self, text: &'d Parsed<'d>, sorted: &mut Sorted<'d>)
    where
        'r: 'd,
    {
        let (cx, manifest) = (self.cx, text.manifest);
        let environment = manifest.environment.as_ref();
        let (mut is_ours, mut diagnostics) = (Vec::new(), Diagnostics::default());
        for (index, document) in text.stream.documents.iter().enumerate() {
            let before = sorted.objects.len();
            diagnostics.faults.extend(read_as_string(cx.sources, cx.formats, document));
            let is_first = index == 0 || text.source.is_none();
            let is_whole = document.get("kind").is_some() && document.get("items").is_none();
            for value in yaml::objects(std::slice::from_ref(document)) {
                let place = text
                    .source
                    .map_or(value.get("kind").unwrap_or(value).span(), |source| source.span(0..0));
                let file_name = cx.sources.file_of(place).map_or("", |file| file.name());
                let header = Header::of(value);
                if !cx.formats.kinds().any(|kind| kind.matches(header.group, header.kind)) {
                    diagnostics.faults.extend(header.unread(cx.formats, value));
                    let is_quoted = manifest.used_as == Use::Quoted;
                    sorted.documents.push(Document {
                        value,
                        file_name,
                        environment,
                        is_quoted,
                        tags: &text.stream.tags,
                    });
                    continue;
                }
                sorted.objects.push(Object {
                    value,
                    kind: header.kind,
                    group: header.group,
                    version: header.version,
                    file_name,
                    environment,
                    former_names: text.former_names.get(index).copied().unwrap_or_default(),
                    condition: manifest.condition,
                    applied_by: manifest.applied_by,
                    is_first,
                    overrides: if is_first && is_whole { &text.stream.overrides } else { &[] },
                    unseen_lines: text.unseen_lines,
                    has_gaps: has_gaps(text),
                    is_patch: matches!(manifest.used_as, Use::Patch | Use::Quoted),
                    neighbours: &text.stream.documents,
                });
            }
            is_ours.push(sorted.objects.len() > before);
        }
        diagnostics.absorb(text.unreadable(&is_ours));
        sorted.diagnostics.absorb(diagnostics.in_environment(environment));
    }

    /// A line that is one placeholder may hold any field. So nothing counts as missing beside it, and
    /// it is listed if its text describes a Bottlerocket group.
    fn account_for_gaps(self, texts: &[&Parsed<'_>], judgement: &mut Judgement) {
        let sources = self.cx.sources;
        for text in texts.iter().filter(|text| has_gaps(text)) {
            judgement
                .diagnostics
                .faults
                .retain(|fault| !fault.needs_complete() || !text.holds(sources, fault.span()));
            let mut ours =
                judgement.groups.iter().filter(|group| group.system == System::Bottlerocket);
            let describes = |group: &JudgedGroup| {
                text.holds(sources, group.span) || text.holds(sources, group.image.span)
            };
            if let Some(source) = text.source.filter(|_| text.unseen_lines.is_some())
                && ours.any(describes)
            {
                let gaps = gaps::that_may_matter(self.cx.formats.kinds(), source);
                gaps.into_iter().for_each(|gap| judgement.diagnostics.placeholder(gap));
            }
        }
    }
}

fn has_gaps(text: &Parsed<'_>) -> bool {
    text.unseen_lines.is_some() || text.manifest.used_as != Use::Whole
}
