//! The guard that every edit passes: a new check must find what the old one did, less what was corrected.

use std::collections::{HashMap, HashSet};

use crate::{Finding, Location, Report};

/// What stays the same about a finding when the text around it is edited.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    file: String,
    code: &'static str,
    key: String,
}

impl Subject {
    pub(super) fn of(finding: &Finding) -> Self {
        let file = finding.location().map(Location::file).unwrap_or_default().to_owned();
        Self { file, code: finding.code(), key: finding.key().unwrap_or_default().to_owned() }
    }
}

/// Those of the `corrected` findings whose edits are to blame for a finding that is new or has stayed,
/// or for text that is no longer checked.
pub(super) fn harmful(before: &Report, corrected: &[Finding], after: &Report) -> HashSet<Subject> {
    let mut expected = HashMap::<Subject, isize>::new();
    for (findings, change) in [(&before.findings[..], 1), (corrected, -1)] {
        for finding in findings {
            *expected.entry(Subject::of(finding)).or_default() += change;
        }
    }
    let mut harmed: Vec<(&str, usize)> = Vec::new();
    for finding in &after.findings {
        let left = expected.entry(Subject::of(finding)).or_default();
        *left -= 1;
        if *left < 0 {
            let places = finding.location().into_iter().chain(finding.related());
            harmed.extend(places.map(|place| (place.file(), place.line())));
        }
    }
    let mut unchecked = HashMap::<&str, isize>::new();
    for place in &before.not_checked {
        *unchecked.entry(place.file()).or_default() += 1;
    }
    for place in &after.not_checked {
        let left = unchecked.entry(place.file()).or_default();
        *left -= 1;
        if *left < 0 {
            harmed.push((place.file(), place.line()));
        }
    }
    if harmed.is_empty() && after.nodes >= before.nodes {
        return HashSet::new();
    }
    blame(corrected, &harmed)
}

/// The corrections on the `harmed` lines. If there are none, those in the same files, or else all.
fn blame(corrected: &[Finding], harmed: &[(&str, usize)]) -> HashSet<Subject> {
    let lines: HashSet<_> = harmed.iter().copied().collect();
    let files: HashSet<_> = harmed.iter().map(|(file, _)| *file).collect();
    let suspects: [&dyn Fn(&Location) -> bool; 2] =
        [&|place| lines.contains(&(place.file(), place.line())), &|place| {
            files.contains(place.file())
        }];
    for is_suspect in suspects {
        let blamed = corrected.iter().filter(|finding| finding.location().is_some_and(is_suspect));
        let blamed: HashSet<_> = blamed.map(Subject::of).collect();
        if !blamed.is_empty() {
            return blamed;
        }
    }
    corrected.iter().map(Subject::of).collect()
}
