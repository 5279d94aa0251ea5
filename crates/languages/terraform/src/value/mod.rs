//! What is known of values and blocks without running Terraform.

mod alternatives;
mod digest;
mod instance;
pub(crate) mod json;
pub(crate) mod number;
pub mod parts;
mod questions;
mod term;

pub use alternatives::Alternative;
pub use digest::Digest;
pub use instance::{Instance, Key, Kind, Reference};
pub(crate) use term::Note;
pub use term::{Field, Node, Object, Shape, Syntax, Term};
