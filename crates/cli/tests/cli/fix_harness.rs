//! The fixes of every case, and of generated documents.

use std::panic;

use touchpaper::{Compiler, project::Selection};
use touchpaper_conformance::{
    cases::{self, Case, check_all},
    fixes::{self, Contents},
    properties::lenient,
};

/// Holds each of `projects` to the properties of fixes, and counts those that were changed.
fn fix_each(projects: impl Iterator<Item = (String, Contents)>, path: &str) -> usize {
    let mut changed = 0;
    check_all(projects, |(name, files)| {
        let fixed = panic::catch_unwind(|| {
            let selection = Selection::default().path(path);
            fixes::touch_only_their_findings(&Compiler::new(), &files, &selection)
        });
        changed += usize::from(fixed.map_err(|_| name)? != files);
        Ok(())
    });
    changed
}

#[test]
fn each_case_is_fixed_as_its_findings_promise() {
    let changed = fix_each(Case::selected().map(|case| (case.name(), case.inputs())), ".");
    assert!(changed > 0 || std::env::var_os("TOUCHPAPER_CASES").is_some(), "nothing was fixed");
}

#[test]
fn each_verdict_is_fixed_as_its_findings_promise() {
    let rejected = cases::verdicts().into_iter().filter(|case| case["verdict"] == "reject");
    let projects = rejected.map(|case| {
        (case.to_string(), [("a.toml".into(), case["toml"].as_str().unwrap().into())].into())
    });
    assert!(fix_each(projects, "a.toml") > 0, "nothing was fixed");
}

#[test]
fn fixes_restore_a_spoiled_document() {
    let compiler = lenient();
    for seed in 1..=100_u32 {
        let choices: Vec<u8> = (1..=400)
            .map(|step: u32| ((seed * step).wrapping_mul(2_654_435_761) >> 24) as u8)
            .collect();
        fixes::restore_a_spoiled_document(&compiler, &choices);
    }
}
