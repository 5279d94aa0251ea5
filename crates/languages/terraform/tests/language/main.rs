//! What the evaluator promises to formats.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

#[path = "../common/mod.rs"]
mod common;
mod fingerprints;
mod instances;
mod limits;
mod properties;
mod sharing;
