//! Judges every branch of templates, and keeps only the faults that hold whatever fills them in.

use std::collections::{HashMap, hash_map::Entry};

use touchpaper_core::{Fault, Severity, Sources, Span};
use touchpaper_syntax::template::{Rendering, Renderings};

use super::{JudgedGroup, Judgement};
use crate::Digest;

/// Has `judge` judge one rendering of each of `templates` at a time, until all have had their turn.
/// `branches` stands for their conditions. A group that turns out in several ways gets an alternative for each.
pub fn each_rendering<'s>(
    sources: &Sources,
    templates: &[Renderings<'s>],
    branches: Digest,
    mut judge: impl FnMut(&[&Rendering<'s>]) -> Judgement,
) -> Judgement {
    let rounds = templates.iter().map(|template| template.each.len()).max().unwrap_or(1);
    let mut judgement = Judgement::default();
    for round in 0..rounds {
        let chosen: Vec<_> =
            templates.iter().map(|template| &template.each[round % template.each.len()]).collect();
        let mut found = judge(&chosen);
        if rounds > 1 {
            found.change_faults(|fault| weigh_repeat(sources, &chosen, fault));
        }
        judgement.absorb(found);
    }
    if templates.iter().any(|template| template.entangled) {
        keep_absences_of_every_round(sources, &mut judgement, rounds);
    }
    if rounds > 1 {
        judgement.groups = alternatives(std::mem::take(&mut judgement.groups), rounds, branches);
    }
    for template in templates.iter().filter(|template| template.unchecked > 0) {
        let reason = "this template has too many branches for each to be checked";
        judgement.diagnostics.unknown(template.each[0].source.span(0..0), reason);
    }
    judgement
}

/// A repeat between two conditionals happens only if both hold, and they may exclude each other.
fn weigh_repeat(sources: &Sources, chosen: &[&Rendering<'_>], fault: Fault) -> Option<Fault> {
    if chosen.iter().any(|one| one.may_exclude(sources, &fault)) {
        return None;
    }
    if chosen.iter().all(|one| one.conditions_of_repeat(sources, &fault).is_none()) {
        return Some(fault);
    }
    let help = "this happens whenever both conditions hold: write it once, outside the two";
    Some(fault.severity(Severity::Warning).help(help))
}

/// The groups of all rounds, with each way that one turns out only once.
fn alternatives(groups: Vec<JudgedGroup>, rounds: usize, branches: Digest) -> Vec<JudgedGroup> {
    let (mut kept, mut positions) = (Vec::<JudgedGroup>::new(), HashMap::<_, usize>::new());
    // For each group: in how many rounds it is there, and in how many ways.
    let mut counts = HashMap::<_, (usize, usize)>::new();
    let identity =
        |group: &JudgedGroup| (group.environment.clone(), group.name.clone(), group.launcher);
    for group in groups {
        let (present, ways) = counts.entry(identity(&group)).or_default();
        *present += 1;
        match positions.entry((identity(&group), group.outcome())) {
            Entry::Occupied(first) => kept[*first.get()].diagnostics.absorb(group.diagnostics),
            Entry::Vacant(place) => {
                *ways += 1;
                place.insert(kept.len());
                kept.push(group);
            }
        }
    }
    for group in &mut kept {
        let (present, ways) = counts[&identity(group)];
        let with_branches =
            |own: Option<Digest>| Some(own.map_or(branches, |own| own.and(branches)));
        if present < rounds {
            group.condition = with_branches(group.condition);
        } else if ways > 1 {
            group.branches = with_branches(group.branches);
        }
    }
    kept
}

/// One condition may supply what another leaves out, so only what every rendering lacks counts.
fn keep_absences_of_every_round(sources: &Sources, judgement: &mut Judgement, rounds: usize) {
    let mut counts: HashMap<Span, usize> = HashMap::new();
    for fault in judgement.faults().filter(|fault| fault.needs_complete()) {
        *counts.entry(sources.resolve(fault.span())).or_default() += 1;
    }
    let holds =
        |fault: &Fault| !fault.needs_complete() || counts[&sources.resolve(fault.span())] >= rounds;
    judgement.change_faults(|fault| Some(fault).filter(holds));
}
