//! YAML and the Kubernetes-style objects in it, and the one reader of their fields.

mod fields;
mod map;
mod object;
pub(crate) mod parsed;
pub(crate) mod text;

pub use fields::{Fields, Typing, belongs_under, unknown_field};
pub use map::{Map, each_string, located, overridden};
pub use object::{Document, Object};
pub use text::{Built, Manifest, PlannedResource, Strictness, Use};
