//! The AMI types of EKS, and the versions of the module that know them.

use touchpaper_core::{Fault, Shown, rules::INVALID_FIELD};
use touchpaper_format::recognise::folded;
use touchpaper_lang_terraform::Term;

use super::group::V21;
use crate::modules::source::ModuleVersion;

/// The first version that picks its template by `ami_type`.
pub(super) const FIRST_READ: ModuleVersion = [20, 9, 0];

/// Each Bottlerocket type, and the first version that has a template for it.
const TYPES: [(&str, ModuleVersion); 8] = [
    ("BOTTLEROCKET_x86_64", FIRST_READ),
    ("BOTTLEROCKET_ARM_64", FIRST_READ),
    ("BOTTLEROCKET_x86_64_NVIDIA", FIRST_READ),
    ("BOTTLEROCKET_ARM_64_NVIDIA", FIRST_READ),
    ("BOTTLEROCKET_x86_64_FIPS", [20, 32, 0]),
    ("BOTTLEROCKET_ARM_64_FIPS", [20, 32, 0]),
    ("BOTTLEROCKET_x86_64_NVIDIA_FIPS", V21),
    ("BOTTLEROCKET_ARM_64_NVIDIA_FIPS", V21),
];

/// The listed type that `name` is, but for capitals and underscores.
fn listed(name: &str) -> Option<(&'static str, ModuleVersion)> {
    TYPES.into_iter().find(|(listed, _)| folded(listed) == folded(name))
}

/// The first version that may have a template for the Bottlerocket type `name`.
pub(super) fn first_to_know(name: &str) -> ModuleVersion {
    listed(name).map_or(V21, |(_, first)| first)
}

pub(super) fn check_spelling(ami_type: &Term<'_>) -> Option<Fault> {
    let name = ami_type.constant()?;
    let (meant, _) = listed(&name).filter(|(meant, _)| *meant != name)?;
    let fault =
        Fault::new(&INVALID_FIELD, ami_type.span, format!("{} is not an AMI type", Shown(&name)));
    Some(fault.key("ami_type").did_you_mean(&name, meant))
}
