//! The launch beside the user data, and the rules that hold for it in every format.
//!
//! A format describes what it knows for certain, with the place of each thing. What a placeholder
//! could change, it leaves out or marks as unknown, and the rules then say nothing.

mod architecture;
mod disks;
mod identity;
mod merge;
mod release;
mod system;

use touchpaper_core::{Fault, Rule, Sources, Table, Target, Text};

use crate::{Diagnostics, Image};
pub use disks::{Disk, DiskSize, Disks};
pub use identity::{CLUSTER_KEYS, LeftToUser, missing_details};
pub use merge::Writer;
pub use release::ReleaseVersion;
pub use system::MadeFor;
pub(crate) use system::settings_for_another_system;

/// Every rule of this module.
pub static RULES: &[&Rule] = &[
    &architecture::WRONG_ARCHITECTURE,
    &disks::INVALID_DEVICE_NAME,
    &disks::OS_VOLUME_TOO_SMALL,
    &disks::SIZE_ON_OS_VOLUME,
    &identity::NO_CLUSTER_DETAILS,
    &merge::UNMERGEABLE,
    &release::INVALID_RELEASE_VERSION,
    &system::IMAGE_MISMATCH,
];

/// What is known of the way that nodes are launched.
#[derive(Clone, Default)]
pub struct Launch {
    /// The AWS region.
    pub region: Option<Text<'static>>,
    /// What tells a node of its cluster.
    pub cluster_details: ClusterDetails,
    /// Its block device mappings.
    pub disks: Disks,
    /// The instance types that it names, such as `m5.large`.
    pub instance_types: Vec<Text<'static>>,
    /// The release that it asks EKS for.
    pub release_version: Option<ReleaseVersion>,
    /// The system that its launcher makes user data for, if a field chooses that apart from the image.
    pub made_for: Option<MadeFor>,
}

/// What adds the cluster's name, endpoint and certificate to the user's settings.
#[derive(Clone, Copy, Default)]
pub enum ClusterDetails {
    /// Something unseen may add those, and anything else.
    #[default]
    Unknown,
    /// The launcher adds them, and nothing that is not seen.
    FromLauncher,
    /// EKS reads the user data of a managed group, and merges them in.
    MergedByEks(Writer),
    /// Nothing does.
    Missing(LeftToUser),
}

impl Launch {
    /// The faults of launching `image`, which is Bottlerocket and is held to `target`.
    pub(crate) fn check(&self, image: &Image, target: Target) -> Diagnostics {
        let mut diagnostics = self.disks.check(target);
        diagnostics.faults.extend(architecture::check(image, &self.instance_types));
        diagnostics.faults.extend(self.release_version.as_ref().and_then(ReleaseVersion::check));
        diagnostics
    }

    /// The faults of launching with the user's own `settings`.
    pub(crate) fn check_settings(&self, sources: &Sources, settings: &Table<'_>) -> Vec<Fault> {
        match self.cluster_details {
            ClusterDetails::Unknown | ClusterDetails::FromLauncher => Vec::new(),
            ClusterDetails::MergedByEks(writer) => merge::check(sources, writer, settings),
            ClusterDetails::Missing(cause) => Vec::from_iter(identity::check(cause, settings)),
        }
    }
}
