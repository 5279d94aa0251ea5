//! Builds, held against what kustomize and Flux give.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod generated;
mod overlays;
mod project;
mod real;
mod unknowns;
mod variables;
