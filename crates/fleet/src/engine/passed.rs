//! Whose fault a fault is: the text's, or that of a value which was passed into it.

use std::collections::{BTreeMap, HashMap, HashSet};

use touchpaper_core::{Fault, Passage, Sources, Span, Stage};
use touchpaper_syntax::template::{Part, edit};

use super::Judgement;

/// Takes the values that are suspected of a fault out of texts.
pub struct Blanking<'s> {
    sources: &'s Sources,
    /// Where the suspects are used.
    markers: HashSet<Span>,
}

impl Blanking<'_> {
    /// `parts`, with a hole for each suspect.
    pub fn apply<'p>(&self, parts: &[Part<'p>]) -> Vec<Part<'p>> {
        edit::rewrite(parts, &mut |_, span, part| {
            let is_suspect = self
                .sources
                .passage_at(span)
                .is_some_and(|value| self.markers.contains(&value.used));
            vec![if is_suspect { Part::Hole(span) } else { part.clone() }]
        })
    }
}

/// Moves each fault of `judgement` that a [passed](Sources::pass) value causes to where that is
/// written. `texts` were judged, and `judge_again` judges them without the suspects.
pub fn trace_passed_values<'p>(
    sources: &Sources,
    judgement: &mut Judgement,
    texts: impl IntoIterator<Item = &'p [Part<'p>]>,
    judge_again: impl FnOnce(&Blanking<'_>) -> Judgement,
) {
    if judgement.faults().next().is_none() {
        return;
    }
    // An empty value leaves no trace in the text that was judged.
    let mut empty = Vec::new();
    for parts in texts {
        each_passed_value(sources, parts, &mut |value, text| {
            empty.extend(text.is_empty().then_some(value))
        });
    }
    let suspects: Vec<_> =
        judgement.faults().map(|fault| suspects(sources, fault, &empty)).collect();

    // A fault that remains without the values is the text's own, and the same for all callers.
    let markers: HashSet<Span> = suspects.iter().flatten().map(|value| value.used).collect();
    let mut own_faults = HashMap::new();
    if !markers.is_empty() {
        let without = judge_again(&Blanking { sources, markers });
        own_faults.extend(without.faults().map(|fault| (identity(sources, fault), fault.clone())));
    }
    let mut suspects = suspects.into_iter();
    judgement.change_faults(|fault| {
        let suspects = suspects.next().unwrap_or_default();
        Some(match own_faults.get(&identity(sources, &fault)) {
            _ if suspects.is_empty() => fault,
            Some(own) => own.clone().traced(),
            None => blame(sources, fault, &suspects).traced(),
        })
    });
}

/// Calls `visit` with each value that was passed straight into `parts`, and its text.
fn each_passed_value<'s>(
    sources: &'s Sources,
    parts: &[Part<'_>],
    visit: &mut impl FnMut(&'s Passage, &str),
) {
    for part in parts {
        match part {
            Part::Text(text, span, _) => {
                sources.passage_at(*span).into_iter().for_each(|value| visit(value, text))
            }
            Part::Hole(_) => {}
            Part::If(_, then, otherwise) => {
                each_passed_value(sources, then, visit);
                each_passed_value(sources, otherwise, visit);
            }
            Part::Repeat(body) => each_passed_value(sources, body, visit),
        }
    }
}

pub(super) fn has_passed_values(sources: &Sources, parts: &[Part<'_>]) -> bool {
    let mut has_any = false;
    each_passed_value(sources, parts, &mut |_, _| has_any = true);
    has_any
}

fn identity(
    sources: &Sources,
    fault: &Fault,
) -> (&'static str, Span, Option<crate::EnvironmentName>) {
    let place = sources.resolve(fault.span());
    (
        fault.code(),
        place.with_range(place.range().start..place.range().start),
        fault.environment().cloned(),
    )
}

/// The values that were passed into the text at `fault`.
fn suspects<'s>(sources: &'s Sources, fault: &Fault, empty: &[&'s Passage]) -> Vec<&'s Passage> {
    if fault.is_traced() {
        return Vec::new();
    }
    let mut values = sources.passages_in(fault.span());
    if values.is_empty() {
        let place = sources.resolve(fault.span());
        values.extend(empty.iter().filter(|value| place.contains(sources.resolve(value.used))));
    }
    values.dedup_by_key(|value| value.written);
    values
}

fn with_use(fault: Fault, passage: &Passage) -> Fault {
    let words = match passage.via.as_str() {
        "" => "it is used".to_owned(),
        via => format!("it passes through `{via}` and is used"),
    };
    fault.passed(passage.used, words)
}

fn blame(sources: &Sources, fault: Fault, values: &[&Passage]) -> Fault {
    if fault.related_span().is_some() {
        return fault;
    }
    // Text that cannot be read does not say whether a value in it is a secret.
    if fault.rule_stage() == Stage::Input {
        values.iter().for_each(|value| sources.conceal(value.written));
    }
    match values {
        [] => fault,
        [only] => with_use(fault.moved_to(only.written), only),
        // Any of them may be at fault.
        [.., last] => {
            let words = match last.via.as_str() {
                "" => "a part of it is written".to_owned(),
                via => format!("a part of it passes through `{via}` and is written"),
            };
            fault.passed(last.written, words)
        }
    }
}

/// Has each fault in [whole lines that were passed](Sources::pass_lines) name their last use.
pub fn name_uses_of_lines(sources: &Sources, judgement: &mut Judgement) {
    if judgement.faults().next().is_none() {
        return;
    }
    let uses: BTreeMap<Span, &Passage> =
        sources.passed_lines().map(|lines| (sources.resolve(lines.written), lines)).collect();
    judgement.change_faults(|fault| {
        let place = sources.resolve(fault.span());
        let nearest = uses.range(..=place.with_range(place.range().start..usize::MAX)).next_back();
        Some(match nearest {
            Some((lines, passage)) if lines.contains(place) && fault.related_span().is_none() => {
                with_use(fault, passage)
            }
            _ => fault,
        })
    });
}
