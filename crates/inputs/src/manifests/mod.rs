//! Hands each object of a set of YAML files to the format that it belongs to.

pub(crate) mod budget;
mod object;
#[cfg(feature = "toml")]
mod stray;

use touchpaper_core::{Fault, Text, limits, rules};
use touchpaper_syntax::{
    template::{self, Rendering},
    yaml::{self, Stream},
};

use crate::{Purpose, draft::Draft, input::File, recognise, run::Run};
use budget::Budget;
pub(crate) use object::Object;
use object::{Format, read_as_string};

/// A text that has been parsed.
struct Parsed<'s> {
    stream: Stream<'s>,
    has_gaps: bool,
    is_patch: bool,
    /// Whether text that cannot be read is a fault, or merely goes unchecked.
    must_parse: bool,
    budget: Budget,
}

impl<'s> From<Stream<'s>> for Parsed<'s> {
    fn from(stream: Stream<'s>) -> Self {
        let budget = Budget::default();
        Self { stream, has_gaps: false, is_patch: false, must_parse: false, budget }
    }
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
        Parsed { has_gaps, is_patch, must_parse, ..stream.into() }
    }

    pub(crate) fn rendered_manifests(&mut self, rendering: &Rendering<'s>, is_literal: bool) {
        let stream = yaml::parse(self.sources, rendering.source);
        let must_parse = is_literal && recognise::is_our_manifest(rendering.source.text());
        self.lower(&[Parsed { has_gaps: rendering.has_gaps, must_parse, ..stream.into() }]);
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
                let patch = Parsed { has_gaps: true, is_patch: true, ..stream.into() };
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
                self.results.faults.extend(read_as_string(self.sources, document));
                for value in yaml::objects(std::slice::from_ref(document)) {
                    let Some(object) =
                        Object::recognise(value, &text.budget, &mut self.results.faults)
                    else {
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
        for object in objects.iter().filter(|object| !object.budget.is_overrun()) {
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
        self.results.faults.extend(texts.iter().filter_map(|text| text.budget.fault()));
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
