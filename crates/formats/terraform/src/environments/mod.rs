//! Finds what there is to evaluate: the roots of a project, and the environments of each.

mod callees;
mod entries;
mod inputs;
mod layers;
mod outline;
mod owners;
mod scan;
mod signs;

pub(crate) use callees::{enters, is_slip_for_ours, leads_to_ours};
pub(crate) use entries::entries;
pub(crate) use inputs::of;
pub(crate) use outline::{outline, owns};
pub(crate) use signs::{Interest, shows_signs};

#[cfg(test)]
mod tests;
