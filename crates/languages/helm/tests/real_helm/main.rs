//! The evaluator against real Helm, on the cases' charts and on generated ones. `.ci/real/helm` runs it.
//!
//! Wherever the evaluator claims to know a byte, Helm must print that byte.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod cases;
mod compare;
mod expressions;
mod grammar;
mod values;
