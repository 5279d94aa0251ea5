//! What a change does to running nodes.
//!
//! A format describes each group's [`Delivery`] alone. The [`Verdict`] comes from comparing two.

mod delivery;
mod digest;
mod verdict;

pub use delivery::{Consequence, Delivery, Impact};
pub use digest::{Difference, Digest};
pub use verdict::{Meaning, Verdict};
