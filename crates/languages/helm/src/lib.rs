//! Go's templates and Helm's charts, evaluated with the origin of every byte.
//!
//! [Open](Chart::open) a chart once, and [render](Chart::render) it for each [`Release`]. What is
//! known of the output equals what Helm prints, to the byte. Whatever depends on the cluster, on
//! chance or on a function that is not evaluated is an unknown, and the rest is still known.
//!
//! It knows nothing of Bottlerocket. It is an internal part of the `touchpaper` crate and makes no
//! promise of its own.

mod chart;
mod context;
mod encode;
mod evaluate;
mod failure;
mod functions;
mod manifest;
mod parts;
mod release;
mod render;
mod syntax;
mod text;
mod value;
mod values;
mod work;

pub use chart::{Chart, IsWanted, has_string, read_values};
pub use failure::Failure;
pub use release::{Output, Release, Rendered};
pub use values::set;
