//! `.Values`: how they are read, set and merged.

mod decode;
mod layers;
mod set;
mod subcharts;

pub(crate) use decode::Decoder;
pub(crate) use layers::Layers;
pub use set::set;
pub(crate) use subcharts::{Enabled, Merged, merge, unknown_values};
