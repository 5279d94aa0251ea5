//! Turns faults into findings, in time linear in the files and the faults.

use std::{collections::HashMap, sync::Arc};

use super::{
    Concealed,
    excerpt::{Allowed, Line, allowed_at},
    fault::Fix,
    position::{Cursor, Position},
    strings::LongStrings,
    withheld::secrets_near,
};
use crate::{
    Edit, Fault, Finding, Location, Source, Sources, Span, limits, one_line, source::Mark,
};

impl Sources {
    /// The findings for `faults`, sorted and without repeats.
    pub fn locate(&self, faults: Vec<Fault>) -> Vec<Finding> {
        let mut findings = self.locate_each(faults);
        Finding::put_in_order(&mut findings);
        findings
    }

    /// The finding for each of `faults`, in their order, as far as the limits allow.
    pub fn locate_each(&self, mut faults: Vec<Fault>) -> Vec<Finding> {
        for span in faults.iter().filter_map(|fault| fault.secret) {
            self.conceal(span);
        }
        keep_within_limits(&mut faults);
        if faults.is_empty() {
            return Vec::new();
        }
        self.conceal_passed_secrets();
        let spans = faults.iter().flat_map(|fault| [Some(fault.span), fault.related_span()]);
        let concealed = self.marked(Mark::Concealed);
        let moves = self.moves(spans.clone().flatten());
        let places = self.places_after(&moves, spans.flatten(), &concealed);
        let pinned = self.marked(Mark::Pinned);
        let mut newlines = HashMap::new();
        let mut allowed_within = HashMap::new();
        let mut long_strings = LongStrings::of(self);
        let finding = |fault: Fault| {
            let string = long_strings.around(fault.span);
            let embedded = self.of(fault.span).filter(|source| source.name().is_empty());
            let embedded_line = embedded.map(|source| {
                let all =
                    || memchr::memchr_iter(b'\n', source.text().as_bytes()).collect::<Vec<_>>();
                let newlines = newlines.entry(fault.span.source).or_insert_with(all);
                1 + newlines.partition_point(|newline| *newline < fault.span.range().start)
            });
            let is_allowed_within = embedded.zip(embedded_line).is_some_and(|(source, line)| {
                let start =
                    line.checked_sub(2).map_or(0, |at| newlines[&fault.span.source][at] + 1);
                let allowed = allowed_within.entry((fault.span.source, line));
                allowed
                    .or_insert_with(|| allowed_at(source.text(), start))
                    .contains(fault.rule.code())
            });
            let place = places.get(&fault.span);
            let related =
                fault.related.and_then(|(span, words)| Some((&places.get(&span)?.0, words)));
            let secrets = secrets_near(self, &concealed, self.resolve(fault.span));
            let conceal =
                |text: &str| Concealed::new(&one_line(text), &secrets, limits::TEXT_BYTES);
            let part = place.and_then(|(own, _)| own.part.as_deref());
            let statement = &match part {
                Some(part) => format!("{part}: {}", fault.message),
                None => fault.message,
            };
            let with_related = related.as_ref().map(|(other, words)| match place {
                _ if other.part.as_deref() != part => {
                    format!(
                        "{statement}; {words} in {}",
                        other.part.as_ref().unwrap_or(&other.file)
                    )
                }
                Some((own, _)) if own.file == other.file => {
                    format!("{statement}; {words} at line {}", other.line())
                }
                _ => format!("{statement}; {words} at {}:{}", other.file, other.line()),
            });
            Finding {
                rule: fault.rule,
                severity: fault.severity,
                is_passed_on: fault.is_passed_on,
                opening: string.map(|(opening, _)| opening.clone()),
                silenced: is_allowed_within
                    || string.is_some_and(|(_, allowed)| allowed.contains(fault.rule.code()))
                    || place.is_some_and(|(_, allowed)| allowed.contains(fault.rule.code())),
                location: place.map(|(location, _)| location.clone()),
                related: related.map(|(location, _)| location.clone()),
                embedded_line,
                size: fault.size,
                environments: Vec::from_iter(fault.environment),
                key: fault.key.as_deref().map(conceal),
                statement: conceal(statement),
                with_related: with_related.as_deref().map(conceal),
                help: fault.help.as_deref().map(conceal),
                edit: fault
                    .fix
                    .filter(|_| !moves.contains_key(&fault.span))
                    .and_then(|fix| self.edit(fault.span, *fix, &pinned)),
                suggestion: fault
                    .suggestion
                    .and_then(|fix| self.edit(fault.span, *fix, &pinned))
                    .map(Box::new),
            }
        };
        faults.into_iter().map(finding).collect()
    }

    /// The location of each of `spans` that has one.
    pub fn locations(&self, spans: &[Span]) -> HashMap<Span, Location> {
        self.conceal_passed_secrets();
        let moves = self.moves(spans.iter().copied());
        let places =
            self.places_after(&moves, spans.iter().copied(), &self.marked(Mark::Concealed));
        places.into_iter().map(|(span, (location, _))| (span, location)).collect()
    }

    /// Where each of `spans` is reported, if that is not where it stands.
    fn moves(&self, spans: impl Iterator<Item = Span>) -> HashMap<Span, Span> {
        let attributions = self.attributions();
        spans.filter_map(|span| Some((span, attributions.of(self.resolve(span))?))).collect()
    }

    /// Like [`places`](Self::places), with each span that `moves` keeping its own excerpt.
    fn places_after(
        &self,
        moves: &HashMap<Span, Span>,
        spans: impl Iterator<Item = Span>,
        concealed: &[Span],
    ) -> HashMap<Span, (Location, Allowed<'_>)> {
        let mut places = self.places(spans.chain(moves.values().copied()), concealed);
        for (span, written) in moves {
            if let Some((there, allowed)) = places.get(written).cloned()
                && let Some(place) = places.get_mut(span)
            {
                *place = (Location { excerpt: place.0.excerpt.clone(), ..there }, allowed);
            }
        }
        places
    }

    /// Each span's location, and the codes that a comment allows there.
    fn places(
        &self,
        spans: impl Iterator<Item = Span>,
        concealed: &[Span],
    ) -> HashMap<Span, (Location, Allowed<'_>)> {
        let mut spans: Vec<(Span, Span)> = spans.map(|span| (self.resolve(span), span)).collect();
        spans.sort_unstable();
        spans.dedup();
        let values_files = self.marked(Mark::ValuesOnly);
        let mut places = HashMap::with_capacity(spans.len());
        for in_file in spans.chunk_by(|left, right| left.0.source == right.0.source) {
            let Some(source) = self.of(in_file[0].0) else { continue };
            let file: Arc<str> = source.name().into();
            let marked =
                values_files.binary_search_by_key(&in_file[0].0.source, |file| file.source);
            let mut line = Line::first(source, concealed, marked.is_ok());
            let ends = positions(source, in_file.iter().map(|(written, _)| written.range().end));
            for (written, span) in in_file {
                let (start, excerpt) = line.advance_to(written.range());
                let end = ends[&written.range().end].max(start);
                let location =
                    Location { file: file.clone(), part: source.part(), start, end, excerpt };
                places.insert(*span, (location, line.allowed()));
            }
        }
        places
    }

    fn edit(&self, span: Span, fix: Fix, pinned: &[Span]) -> Option<Edit> {
        let (span, text) = match fix {
            Fix::Replace(text) => (span, text),
            Fix::Substitute(written, meant) => {
                let start = span.range().start + self.text_at(span)?.find(&written)?;
                (span.with_range(start..start + written.len()), meant)
            }
            Fix::Respell(wrong, right) => {
                let written = self.text_at(span)?.trim_end_matches(['"', '\'']);
                let start = span.range().start + written.strip_suffix(&wrong)?.len();
                (span.with_range(start..start + wrong.len()), right)
            }
        };
        let (span, replacement) = self.resolve_edit(span, text)?;
        let next = pinned.partition_point(|pin| (pin.source, pin.end) <= (span.source, span.start));
        let is_pinned =
            pinned.get(next).is_some_and(|pin| pin.contains(span) || span.contains(*pin));
        (!is_pinned && self.text_at(span).is_some())
            .then(|| Edit { range: span.range(), replacement })
    }
}

/// Puts one error in the place of the faults that are too many, or hold too much text.
fn keep_within_limits(faults: &mut Vec<Fault>) {
    let mut bytes = 0;
    let too_much = faults.iter().take(limits::FINDINGS).position(|fault| {
        bytes += fault.text_bytes();
        bytes > limits::REPORT_BYTES
    });
    let kept = too_much.unwrap_or(limits::FINDINGS);
    if let Some(first_left_out) = faults.get(kept).map(Fault::span) {
        faults.truncate(kept);
        faults.push(limits::too_many_findings(first_left_out));
        faults.shrink_to_fit();
    }
}

/// The position of each of `bytes`, which come in any order.
fn positions(source: Source<'_>, bytes: impl Iterator<Item = usize>) -> HashMap<usize, Position> {
    let mut bytes: Vec<usize> = bytes.collect();
    bytes.sort_unstable();
    let mut cursor = Cursor::new(source);
    bytes.into_iter().map(|byte| (byte, cursor.advance(byte))).collect()
}
