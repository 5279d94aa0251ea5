//! Values as text, exactly as Go's libraries write them.
//!
//! Each writer recurses over a value, which must have been [paid for](crate::work::Work::spend_on_value).
//! It gives `None` for a value whose text it does not know.

pub(crate) mod go;
pub(crate) mod json;
pub(crate) mod printf;
pub(crate) mod toml;
pub(crate) mod yaml;
mod yaml_scalar;
