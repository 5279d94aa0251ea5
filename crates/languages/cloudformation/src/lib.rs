//! CloudFormation's intrinsic functions, evaluated with the origin of every value.
//!
//! A [`Stack`] evaluates the resources of one template to [`Term`]s. What is known only at deployment
//! is an unknown with a fingerprint, and a condition that is not decided keeps both of its sides.

mod identity;
mod lookups;
mod outcome;
mod stack;
mod term;

pub use outcome::Outcome;
pub use stack::{Defaults, Resource, Stack};
pub use term::{Shape, Term};
