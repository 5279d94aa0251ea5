//! The steps that alter the objects of a kustomization.

mod json_patch;
mod merge;
mod metadata;
mod order;
mod patch;
pub(crate) mod references;
mod replace;
mod step;

pub(crate) use step::Transform;
