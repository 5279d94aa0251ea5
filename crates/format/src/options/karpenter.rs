//! Which release of Karpenter reads the manifests.

use std::{fmt, str::FromStr};

use touchpaper_core::ParseError;

/// Stands for the newest there is, in any of the three places.
const NEWEST: u16 = u16::MAX;

/// A release of Karpenter, such as `1.8.2`, or `latest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KarpenterVersion(u16, u16, u16);

impl KarpenterVersion {
    /// Whatever is newest.
    pub const LATEST: Self = Self(NEWEST, NEWEST, NEWEST);

    /// The release `major.minor.patch`.
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self(major, minor, patch)
    }

    /// The newest patch of `major.minor`.
    pub const fn series(major: u16, minor: u16) -> Self {
        Self(major, minor, NEWEST)
    }
}

impl FromStr for KarpenterVersion {
    type Err = ParseError;

    /// Takes `latest`, `1.8.2`, `v1.8.2`, or `1.8` for its newest patch.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text == "latest" {
            return Ok(Self::LATEST);
        }
        let parts = text.strip_prefix('v').unwrap_or(text).split('.');
        let numbers: Option<Vec<u16>> = parts.map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major, minor]) => Ok(Self::series(major, minor)),
            Some(&[major, minor, patch]) => Ok(Self(major, minor, patch)),
            _ => Err(ParseError::new(text, "a Karpenter release, such as 1.8.2 or latest")),
        }
    }
}

impl fmt::Display for KarpenterVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LATEST => f.write_str("latest"),
            Self(major, minor, NEWEST) => write!(f, "{major}.{minor}"),
            Self(major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}
