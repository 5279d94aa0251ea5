//! Finds what there is to evaluate: the roots of a project, and the environments of each.

mod entries;
mod inputs;
mod layers;
mod outline;
mod owners;
mod scan;
mod signs;

pub(crate) use entries::entries;
pub(crate) use inputs::{deploys_ours, enters, of};
pub(crate) use outline::{outline, owns};
pub(crate) use signs::{Interest, shows_signs};

#[cfg(test)]
mod tests;
