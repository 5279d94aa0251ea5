//! Inputs on which a fuzz target once failed.

use touchpaper_conformance::{cases, fuzz};

#[test]
fn every_target_handles_every_input_that_once_failed() {
    for path in cases::list(&cases::root().join("fuzz")) {
        println!("{}", path.display());
        let bytes = std::fs::read(path).unwrap();
        [
            fuzz::chart,
            fuzz::encoded,
            fuzz::hcl,
            fuzz::render,
            fuzz::template,
            fuzz::toml,
            fuzz::yaml,
        ]
        .iter()
        .for_each(|target| target(&bytes));
    }
}
