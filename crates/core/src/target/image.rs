//! One image, of which everything is known.

use super::{Release, Variants};

/// One variant of one release.
///
/// A [`Target`](super::Target) may leave much open. A rule says which images have a fault, and
/// is asked about each image that the target may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) release: Release,
    pub(super) family: Variants,
    pub(super) kubernetes: Option<u16>,
    pub(super) nvidia: bool,
    pub(super) fips: bool,
}

impl Image {
    /// Whether its variant is among `variants`.
    pub fn is(self, variants: Variants) -> bool {
        self.family.within(variants)
    }

    /// Its release.
    pub fn release(self) -> Release {
        self.release
    }

    /// Whether it is a `-nvidia` variant.
    pub fn is_nvidia(self) -> bool {
        self.nvidia
    }

    /// Whether it is a `-fips` variant.
    pub fn is_fips(self) -> bool {
        self.fips
    }

    /// Whether its release is this one or a later one.
    pub fn since(self, major: u16, minor: u16, patch: u16) -> bool {
        self.release >= Release::new(major, minor, patch)
    }

    /// Whether its release is older than this one.
    pub fn before(self, major: u16, minor: u16, patch: u16) -> bool {
        !self.since(major, minor, patch)
    }

    /// Whether it has Kubernetes `1.N` for an `N` among `minors`.
    pub fn has_kubernetes(self, minors: impl std::ops::RangeBounds<u16>) -> bool {
        self.kubernetes.is_some_and(|minor| minors.contains(&minor))
    }

    /// Whether it runs containerd 2 rather than 1.
    pub fn has_containerd_2(self) -> bool {
        self.has_kubernetes(33..)
            || self.is(Variants::AWS_K8S_NVIDIA) && self.fips
            || self.is(Variants::ECS_3)
    }
}
