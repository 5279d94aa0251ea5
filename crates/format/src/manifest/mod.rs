//! YAML and the Kubernetes-style objects in it, and the one reader of their fields.

mod fields;
pub(crate) mod gaps;
mod group;
mod map;
mod names;
mod object;
pub(crate) mod parsed;
mod placement;
mod schema;
pub(crate) mod text;
mod watch;

pub use fields::{Fields, Typing};
pub use group::{admit, group_of, weight_of_group};
pub use map::{Map, each_string, located, overridden};
pub use names::{belongs_under, unknown_field};
pub use object::{Document, Object};
pub use schema::{Empty, Field};
pub use text::{Built, Manifest, PlannedResource, Strictness, Use};
pub use watch::{Watcher, digest, unknown_beside};
