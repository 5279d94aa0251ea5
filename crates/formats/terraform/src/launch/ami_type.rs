//! The AMI types of EKS.

use touchpaper_core::{Fault, Shown, rules::INVALID_FIELD};
use touchpaper_format::recognise::folded;
use touchpaper_lang_terraform::Term;

const TYPES: [&str; 8] = [
    "BOTTLEROCKET_x86_64",
    "BOTTLEROCKET_ARM_64",
    "BOTTLEROCKET_x86_64_NVIDIA",
    "BOTTLEROCKET_ARM_64_NVIDIA",
    "BOTTLEROCKET_x86_64_FIPS",
    "BOTTLEROCKET_ARM_64_FIPS",
    "BOTTLEROCKET_x86_64_NVIDIA_FIPS",
    "BOTTLEROCKET_ARM_64_NVIDIA_FIPS",
];

/// The type that `name` is, but for capitals and underscores.
pub(crate) fn listed(name: &str) -> Option<&'static str> {
    TYPES.into_iter().find(|listed| folded(listed) == folded(name))
}

pub(crate) fn check_spelling(ami_type: &Term<'_>) -> Option<Fault> {
    let name = ami_type.constant()?;
    let meant = listed(&name).filter(|meant| *meant != name)?;
    let fault =
        Fault::new(&INVALID_FIELD, ami_type.span, format!("{} is not an AMI type", Shown(&name)));
    Some(fault.key("ami_type").did_you_mean(&name, meant))
}
