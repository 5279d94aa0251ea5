//! Kubernetes versions, read as leniently as Gardener reads them.

use semver::Version;

use crate::{Error, error::check_pair};

pub(crate) const VERSION_LABEL: &str = "worker.gardener.cloud/kubernetes-version";

/// A leading `v` and missing numbers are forgiven: `v1.33` is 1.33.0.
pub(crate) fn parse(text: &str) -> Result<Version, Error> {
    let bare = text.strip_prefix('v').unwrap_or(text);
    let (numbers, suffix) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    let zeros = ".0".repeat(2_usize.saturating_sub(numbers.matches('.').count()));
    let version = Version::parse(&format!("{numbers}{zeros}{suffix}"))
        .map_err(|_| Error::new(text, "is not a Kubernetes version", "write it as in `1.33.4`"))?;
    check_pair("label", VERSION_LABEL, &version.to_string())?;
    Ok(version)
}

/// Whether `version` belongs to a release before 1.`minor`.
pub(crate) fn is_before(version: &Version, minor: u64) -> bool {
    (version.major, version.minor) < (1, minor)
}
