//! kustomize's builds and Flux's variables, evaluated with the origin of every value.
//!
//! A [`Builder`] gives what `kustomize build` would, for custom resources, ConfigMaps and Secrets.
//! Kubernetes' other kinds have rules of their own in kustomize, so only their metadata is followed.
//! Nothing is fetched or run: what would need that is an [`UnknownPart`].
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.

mod accumulation;
mod builder;
mod context;
mod field_path;
mod field_spec;
mod fields;
mod flux;
mod generate;
mod kustomization;
mod label_selector;
mod object;
mod placeholders;
mod plugin;
mod quirks;
mod resources;
mod scalar;
mod selector;
mod splice;
mod transform;

pub use accumulation::{Patch, UnknownPart};
pub use builder::{Build, Builder};
pub use context::{Failure, Interest};
pub use flux::Variables;
pub use kustomization::{FILE_NAMES, is_remote, named_paths};
pub use object::Object;
