//! One manifest after parsing, and what is to be said where it could not be read.

use touchpaper_core::{Data, Severity, Source, Sources, Span, Value, rules};
use touchpaper_fleet::{Diagnostics, Digest, signs};
use touchpaper_syntax::{
    template::{GAP, Part, Rendering},
    yaml::{self, Stream},
};

use super::text::{Built, Manifest, Strictness};
use crate::{Context, recognise};

pub(crate) struct Parsed<'s> {
    pub(crate) manifest: &'s Manifest<'s>,
    /// There is none if a language has built the objects.
    pub(crate) source: Option<Source<'s>>,
    pub(crate) stream: Stream<'s>,
    /// The names that each document had before.
    pub(crate) former_names: Vec<&'s [String]>,
    /// The lines that a template fills in, if it may supply fields that cannot be seen.
    pub(crate) unseen_lines: Option<Digest>,
    must_parse: bool,
    /// Whether it is worth saying that it could not be read.
    shows_signs: bool,
}

impl<'s> Parsed<'s> {
    pub(crate) fn text(cx: Context<'_>, manifest: &'s Manifest<'s>, source: Source<'s>) -> Self {
        let parse = if manifest.keeps_last_key { yaml::parse_keeping_last } else { yaml::parse };
        let (mut stream, text) = (parse(cx.sources, source), source.text());
        stream
            .faults
            .extend(stream.repeats.drain(..).map(|fault| fault.severity(Severity::Warning)));
        let is_broken = !stream.faults.is_empty();
        let is_ours = is_broken && recognise::is_our_manifest(cx.formats.kinds(), text);
        let may_be_ours = || {
            signs::mentions_settings(cx.registry, text)
                || recognise::names_a_kind(cx.formats.kinds(), text)
        };
        Self {
            manifest,
            source: Some(source),
            former_names: Vec::new(),
            unseen_lines: None,
            must_parse: manifest.strictness == Strictness::Always
                || manifest.strictness == Strictness::IfOurs && is_ours,
            shows_signs: is_ours || is_broken && may_be_ours(),
            stream,
        }
    }

    pub(crate) fn rendered(
        cx: Context<'_>,
        manifest: &'s Manifest<'s>,
        parts: &[Part<'_>],
        rendering: &Rendering<'s>,
    ) -> Self {
        let mut parsed = Self::text(cx, manifest, rendering.source);
        // A line of a script that is one variable says nothing about the fields around the script.
        let in_strings = match manifest.strictness {
            Strictness::Never => 0,
            _ => parsed.stream.documents.iter().map(gaps_in_strings).sum(),
        };
        if rendering.has_loops || parsed.gaps().count() > in_strings {
            let loops =
                if rendering.has_loops { Digest::of_branches(cx.sources, parts) } else { None };
            let gaps =
                parsed.gaps().map(|gap| Digest::unknown(cx.sources.fingerprint_of_holes(gap, 1)));
            parsed.unseen_lines = Some(Digest::of_all(gaps.chain(loops)));
            parsed.must_parse = false;
        }
        parsed
    }

    pub(crate) fn built(manifest: &'s Manifest<'s>, objects: &'s [Built<'s>]) -> Self {
        let numbered = |object: &'s Built<'s>| {
            let mut value = object.value.borrowed();
            if let Some(table) = value.as_table_mut() {
                table.number_values();
            }
            value
        };
        Self {
            manifest,
            source: None,
            stream: Stream {
                documents: objects.iter().map(numbered).collect(),
                ..Stream::default()
            },
            former_names: objects.iter().map(|object| &object.former_names[..]).collect(),
            unseen_lines: None,
            must_parse: false,
            shows_signs: false,
        }
    }

    /// Whether the text at `span` is a part of it.
    pub(crate) fn holds(&self, sources: &Sources, span: Span) -> bool {
        self.source.is_some_and(|source| sources.resolve_into(span, source).is_some())
    }

    /// The placeholders that stand alone on their lines.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = Span> {
        self.source.filter(|source| source.is_template()).into_iter().flat_map(|source| {
            source.text().match_indices(GAP).map(move |(at, gap)| source.span(at..at + gap.len()))
        })
    }

    /// `is_ours` says for each document whether it holds an object that is read here.
    pub(crate) fn unreadable(&self, is_ours: &[bool]) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        for fault in &self.stream.faults {
            let start = fault.span().range().start;
            let after = self
                .stream
                .documents
                .partition_point(|document| document.span().range().start <= start);
            if fault.is(&rules::DUPLICATE_KEY) {
                if self.must_parse && after > 0 && is_ours[after - 1] {
                    diagnostics.report(fault.clone());
                }
            } else if self.must_parse {
                diagnostics.report(fault.clone());
            } else if self.shows_signs {
                diagnostics.unknown(fault.span(), "from here on this cannot be read as YAML; if it is a template, check what is made from it");
            }
        }
        diagnostics
    }
}

fn gaps_in_strings(value: &Value<'_>) -> usize {
    match value.data() {
        Data::Partial(text) => text.matches(GAP).count(),
        Data::List(items) => items.iter().map(gaps_in_strings).sum(),
        _ => value.entries().map(|entry| gaps_in_strings(entry.value())).sum(),
    }
}
