//! Errors that come from a placeholder which nothing fills in.

use std::{collections::HashMap, ops::Range};

use touchpaper_core::{Fault, Sources, Span, Stage};
use touchpaper_syntax::template;

use super::Judgement;
use crate::rules::UNFILLED_PLACEHOLDER;

/// A longer placeholder is not quoted.
const LONGEST_SHOWN: usize = 60;

/// Has each error that a placeholder causes in [unfilled](crate::Diagnostics::unfilled) text name it.
pub fn explain_unfilled(sources: &Sources, judgement: &mut Judgement) {
    let mut unfilled_by_file = HashMap::<Span, Vec<(Span, &str)>>::new();
    for (span, advice) in judgement.all_diagnostics().flat_map(|found| &found.unfilled) {
        let span = sources.resolve(*span);
        unfilled_by_file.entry(span.with_range(0..0)).or_default().push((span, advice));
    }
    unfilled_by_file.values_mut().for_each(|stretches| stretches.sort_unstable());
    let mut placeholders_by_file: HashMap<Span, Vec<Range<usize>>> = HashMap::new();
    let mut explain = |fault: &Fault| {
        let written = sources.resolve(fault.span());
        let file =
            sources.of(written).filter(|_| fault.is_error() && !fault.is(&UNFILLED_PLACEHOLDER))?;
        let stretches = unfilled_by_file.get(&file.span(0..0))?;
        let after =
            stretches.partition_point(|(span, _)| span.range().start <= written.range().start);
        let (_, advice) = stretches[..after].last().filter(|(span, _)| span.contains(written))?;
        let placeholders = placeholders_by_file
            .entry(file.span(0..0))
            .or_insert_with(|| template::all_blanks(file));
        let cause = cause(file.text(), placeholders, written.range(), fault.rule_stage())?;
        Some(match &file.text()[cause] {
            placeholder if placeholder.len() <= LONGEST_SHOWN => {
                format!("nothing fills in `{placeholder}`: {advice}")
            }
            _ => format!("nothing fills in this placeholder: {advice}"),
        })
    };
    judgement.change_faults(|fault| {
        Some(match explain(&fault) {
            Some(help) => fault.help(help),
            None => fault,
        })
    });
}

/// The one of `placeholders`, which are in order, that a fault at `place` is about.
fn cause(
    text: &str,
    placeholders: &[Range<usize>],
    place: Range<usize>,
    stage: Stage,
) -> Option<Range<usize>> {
    let placeholder = placeholders
        .get(placeholders.partition_point(|placeholder| placeholder.end <= place.start))?;
    // A fault that covers several lines is about more than one of them.
    let is_on_one_line = !text.get(place.clone())?.trim_end().contains('\n');
    // A parser may give up just before the placeholder.
    let slack = if stage == Stage::Input { 2 } else { 0 };
    (is_on_one_line && placeholder.start < place.end + slack).then(|| placeholder.clone())
}
