//! The one runner of `conformance/cases`, whose README says what each field of `expected.json` means.
//!
//! `TOUCHPAPER_CASES=pull-requests/helm,parity` runs only the cases whose names hold one of those words.

mod check;
mod diff;
mod effective;
mod expected;
mod pinned;
mod trial;
mod update;

use rayon::prelude::*;
use touchpaper_conformance::{
    cases::{Case, check_all},
    snapshot,
};

use self::{expected::Expected, trial::Trial};

/// Fails with the complaints about every case, and not only the first.
fn judge(cases: impl Iterator<Item = Case>, complaints: impl Fn(&Case) -> Vec<String> + Sync) {
    let cases: Vec<Case> = cases.collect();
    let judged = |case: &Case| match complaints(case).as_slice() {
        [] => Ok(()),
        complaints => Err(format!("FAILED {}\n    {}", case.name(), complaints.join("\n    "))),
    };
    let results: Vec<_> = cases.par_iter().map(judged).collect();
    check_all(results, |result| result);
}

#[test]
fn expectations_hold() {
    judge(Case::selected().filter(|case| case.file("expected.json").is_some()), |case| {
        let expected: Expected = match serde_json::from_value(case.json("expected.json")) {
            Ok(expected) => expected,
            Err(error) => return vec![format!("expected.json: {error}")],
        };
        if !(expected.is_for_check() || expected.is_for_diff() || expected.allowed.is_some()) {
            return vec!["expected.json expects nothing".to_owned()];
        }
        let trial = Trial::of(case);
        let mut complaints = Vec::new();
        if expected.is_for_check() {
            complaints.extend(check::complaints(&trial, &expected));
        }
        if expected.is_for_diff() {
            complaints.extend(diff::complaints(&trial, &expected));
        }
        if expected.allowed.is_some() {
            complaints.extend(update::complaints(case, &trial));
        }
        complaints
    });
}

#[test]
fn snapshots_are_unchanged() {
    let has_node_groups =
        |case: &Case| !["fuzz/", "gardener/", "update/"].iter().any(|g| case.name().starts_with(g));
    let cases: Vec<Case> = Case::selected().filter(has_node_groups).collect();
    if cases.is_empty() && Case::selected().next().is_some() {
        return;
    }
    judge(cases.into_iter(), |case| {
        let compared = pinned::describe(&Trial::of(case))
            .and_then(|actual| snapshot::compare(&case.0.join("pinned.snap"), &actual));
        compared.err().into_iter().collect()
    });
}
