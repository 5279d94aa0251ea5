//! The binary, as people and scripts use it.
#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod check;
mod diff;
mod fix;
mod limits;
mod reference;
mod render;
mod repository;
mod sandbox;
mod terraform;
