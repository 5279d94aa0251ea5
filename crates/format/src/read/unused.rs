//! Checks what no environment deploys.

use touchpaper_core::Fault;

use super::Reading;
use crate::{Context, Unused};

impl Reading<'_> {
    pub(super) fn faults_of_unused(self, unused: Unused<'_>) -> Vec<Fault> {
        let Unused { description, mut places } = unused;
        places.sort_unstable();
        // Nothing should look for its objects, nor be looked for by them.
        let cx = Context { references: &Default::default(), ..self.cx };
        let judgement = Reading { cx, depth: self.depth + 1, ..self }.description(description, &[]);
        let is_at_a_place = |fault: &Fault| {
            let written = cx.sources.resolve(fault.span());
            let start = written.range().start;
            let after =
                places.partition_point(|place| *place <= written.with_range(start..usize::MAX));
            places[..after].last().is_some_and(|place| place.contains(written))
        };
        // What is missing, or clashes with something else, depends on which branches go together.
        let stands_alone =
            |fault: &Fault| !fault.needs_complete() && fault.related_span().is_none();
        judgement
            .faults()
            .filter(|fault| stands_alone(fault) && is_at_a_place(fault))
            .cloned()
            .collect()
    }
}
