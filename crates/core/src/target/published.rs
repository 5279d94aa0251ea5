//! The releases, and the variants that each has. The list is whole from 1.20.0.
//!
//! A release that adds no setting is an edit of the data here, and of nothing else.

use std::{fmt, ops::RangeInclusive};

use super::{Image, Release, Target, Variant, Variants};

/// Variants that arrived together and were dropped together.
struct Series {
    families: Variants,
    kubernetes: Option<u16>,
    ecs: Option<u16>,
    first: Release,
    last: Release,
    fips: Fips,
}

/// Which variants of a series have a `-fips` twin.
#[derive(Clone, Copy)]
enum Fips {
    None,
    ExceptNvidia,
    All,
}

pub(super) const NEWEST: Release = v(70, 0);
pub(super) const DEFAULTS_READ: RangeInclusive<Release> = v(26, 1)..=v(50, 0);

const EARLIER: Release = Release::FIRST;
const CURRENT: Release = Release::LATEST;
const FIRST_FIPS: Release = v(27, 0);
const FIRST_NVIDIA_FIPS: Release = v(51, 0);
const EKS_AND_VMWARE: Variants = Variants::EKS.and(Variants::VMWARE_K8S);

const SERIES: &[Series] = &[
    kubernetes(EKS_AND_VMWARE, 37, v(66, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 36, v(61, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 35, v(53, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 34, v(47, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 33, v(39, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 32, v(30, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 31, v(22, 0), CURRENT, Fips::All),
    kubernetes(EKS_AND_VMWARE, 30, v(20, 0), v(63, 0), Fips::All),
    kubernetes(EKS_AND_VMWARE, 29, EARLIER, v(57, 0), Fips::All),
    kubernetes(EKS_AND_VMWARE, 28, EARLIER, v(51, 0), Fips::ExceptNvidia),
    kubernetes(Variants::EKS, 27, EARLIER, v(43, 0), Fips::None),
    kubernetes(Variants::EKS, 26, EARLIER, v(40, 0), Fips::None),
    kubernetes(Variants::EKS, 25, EARLIER, v(37, 0), Fips::None),
    kubernetes(Variants::EKS, 24, EARLIER, v(32, 0), Fips::None),
    kubernetes(Variants::EKS, 23, EARLIER, v(24, 1), Fips::None),
    kubernetes(Variants::METAL_K8S, 29, EARLIER, v(26, 2), Fips::None),
    kubernetes(Variants::METAL_K8S, 28, EARLIER, v(26, 2), Fips::None),
    kubernetes(Variants::ON_PREMISES_K8S, 27, EARLIER, v(20, 5), Fips::None),
    kubernetes(Variants::ON_PREMISES_K8S, 26, EARLIER, v(20, 5), Fips::None),
    kubernetes(Variants::ON_PREMISES_K8S, 25, EARLIER, v(19, 5), Fips::None),
    ecs(Variants::ECS_3, 4, v(61, 0), CURRENT, Fips::None),
    ecs(Variants::ECS_3, 3, v(51, 0), CURRENT, Fips::All),
    ecs(Variants::ECS_2, 2, EARLIER, CURRENT, Fips::All),
    ecs(Variants::ECS_1, 1, EARLIER, v(43, 0), Fips::None),
    series(Variants::MANTLE, v(65, 0), CURRENT, Fips::All),
    series(Variants::DEV, EARLIER, CURRENT, Fips::None),
];

/// Older Kubernetes versions left some platforms before the list begins.
const OLDEST_WHOLLY_LISTED: u16 = 25;

const fn v(minor: u16, patch: u16) -> Release {
    Release::new(1, minor, patch)
}

const fn series(families: Variants, first: Release, last: Release, fips: Fips) -> Series {
    Series { families, kubernetes: None, ecs: None, first, last, fips }
}

const fn kubernetes(on: Variants, minor: u16, first: Release, last: Release, fips: Fips) -> Series {
    Series { kubernetes: Some(minor), ..series(on, first, last, fips) }
}

const fn ecs(family: Variants, number: u16, first: Release, last: Release, fips: Fips) -> Series {
    Series { ecs: Some(number), ..series(family, first, last, fips) }
}

/// Whether two facts agree, as they do if either is unknown.
fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
    left.zip(right).is_none_or(|(left, right)| left == right)
}

impl Series {
    fn may_hold(&self, variant: Variant) -> bool {
        self.families.overlaps(variant.families)
            && agree(self.kubernetes, variant.kubernetes)
            && agree(self.ecs, variant.ecs)
    }

    /// The first release of one of its variants, if there is such a variant.
    fn first_of(&self, family: Variants, nvidia: bool, fips: bool) -> Option<Release> {
        let has_flavour = if nvidia {
            family.within(Variants::WITH_NVIDIA)
        } else {
            family != Variants::AWS_K8S_NVIDIA
        };
        match self.fips {
            _ if !has_flavour => None,
            _ if !fips => Some(self.first),
            Fips::All if nvidia => Some(self.first.max(FIRST_NVIDIA_FIPS)),
            Fips::All | Fips::ExceptNvidia if !nvidia => Some(self.first.max(FIRST_FIPS)),
            _ => None,
        }
    }
}

/// The series that may hold `variant`.
fn series_of(variant: Variant) -> impl Iterator<Item = &'static Series> {
    SERIES.iter().filter(move |series| series.may_hold(variant))
}

/// One variant that was published, and the releases that have it.
struct Published {
    image: Image,
    first: Release,
    last: Release,
}

/// Every published variant that `variant` may be, as an image of `release`.
fn published(variant: Variant, release: Release) -> Vec<Published> {
    const FLAVOURS: [(bool, bool); 4] =
        [(false, false), (false, true), (true, false), (true, true)];
    let mut found = Vec::with_capacity(series_of(variant).count() * FLAVOURS.len());
    for series in series_of(variant) {
        for (_, family) in (series.families & variant.families).each() {
            for (nvidia, fips) in FLAVOURS {
                if agree(variant.nvidia, Some(nvidia))
                    && agree(variant.fips, Some(fips))
                    && let Some(first) = series.first_of(family, nvidia, fips)
                {
                    let kubernetes = series.kubernetes;
                    let image = Image { release, family, kubernetes, nvidia, fips };
                    found.push(Published { image, first, last: series.last });
                }
            }
        }
    }
    found
}

/// The newest known release that has `variant`.
pub(super) fn last_release(variant: Variant) -> Release {
    let lasts = series_of(variant).map(|series| series.last);
    lasts.max().unwrap_or(CURRENT).min(Release::NEWEST_KNOWN)
}

impl Target {
    /// Each image that a node of this target may boot, if it is of one of `families`.
    ///
    /// A target that was never published is taken at its word.
    pub(crate) fn images(self, families: Variants) -> Vec<Image> {
        let (variant, release) = (Variant { families, ..self.variant }, self.release());
        let mut found = published(variant, release);
        let is_in_release = |one: &Published| (one.first..=one.last).contains(&release);
        if found.iter().any(is_in_release) {
            found.retain(is_in_release);
        }
        if !found.is_empty() {
            return found.into_iter().map(|one| one.image).collect();
        }
        let as_stated = |(_, family): (usize, Variants)| Image {
            release,
            family,
            kubernetes: variant.kubernetes.filter(|_| family.within(Variants::KUBERNETES)),
            nvidia: family == Variants::AWS_K8S_NVIDIA || variant.nvidia == Some(true),
            fips: variant.fips == Some(true),
        };
        families.each().map(as_stated).collect()
    }

    /// Why no image was ever published for this release and variant, if that is known.
    ///
    /// ```
    /// use touchpaper_core::{Release, Target};
    ///
    /// let target: Target = "aws-k8s-1.35".parse().unwrap();
    /// assert!(target.missing_image().is_none());
    /// assert_eq!(
    ///     target.with_release(Release::new(1, 36, 0)).missing_image().unwrap().to_string(),
    ///     "Bottlerocket 1.36.0 has no image for aws-k8s-1.35, which arrived in 1.53.0",
    /// );
    /// ```
    pub fn missing_image(self) -> Option<MissingImage> {
        let (variant, release) = (self.variant, self.release());
        if release == Release::LATEST {
            return None;
        }
        let found = published(variant, release);
        let first = found.iter().map(|one| one.first).min();
        let last = found.iter().map(|one| one.last).max();
        let reason = match first.zip(last) {
            Some((first, _)) if release < first => Reason::ArrivedIn(first),
            Some((_, last)) if release > last => Reason::EndedWith(last),
            None if !self.may_be_unlisted() => Reason::Never,
            _ => return None,
        };
        Some(MissingImage { variant, release, reason })
    }

    /// Whether its image may be older or newer than the list.
    fn may_be_unlisted(self) -> bool {
        let newest = SERIES.iter().filter_map(|series| series.kubernetes).max();
        let minor = self.variant.kubernetes;
        self.release().is_beyond_known()
            || minor.is_some_and(|minor| minor < OLDEST_WHOLLY_LISTED)
            || self.release.is_none() && minor > newest
    }
}

/// A release and a variant that were never published together. It displays as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingImage {
    variant: Variant,
    release: Release,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    ArrivedIn(Release),
    EndedWith(Release),
    Never,
}

impl MissingImage {
    /// How to correct the target.
    pub fn help(&self) -> String {
        match self.reason {
            Reason::ArrivedIn(first) => format!("use release {first} or later, or another variant"),
            Reason::EndedWith(last) => format!("use release {last} or earlier, or a newer variant"),
            Reason::Never => "check the variant's name and its Kubernetes version".to_owned(),
        }
    }
}

impl fmt::Display for MissingImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bottlerocket {} has no image for {}", self.release, self.variant)?;
        match self.reason {
            Reason::ArrivedIn(first) => write!(f, ", which arrived in {first}"),
            Reason::EndedWith(last) => write!(f, ", which ended with {last}"),
            Reason::Never => write!(f, ", nor has any release up to {}", Release::NEWEST_KNOWN),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Target;

    fn target(variant: &str, release: Option<&str>) -> Target {
        Target::new(release.map(|text| text.parse().unwrap()), Some(variant.parse().unwrap()))
    }

    #[test]
    fn a_dropped_variant_defaults_to_its_last_release() {
        for (variant, release) in [
            ("aws-k8s-1.29-nvidia", "1.57.0"),
            ("vmware-k8s-1.27", "1.20.5"),
            ("metal-k8s-1.29", "1.26.2"),
            ("aws-ecs-1", "1.43.0"),
        ] {
            assert_eq!(target(variant, None).release().to_string(), release, "{variant}");
        }
        for variant in ["aws-ecs-3", "aws-k8s-1.99"] {
            assert_eq!(target(variant, None).release(), super::NEWEST, "{variant}");
        }
    }

    #[test]
    fn the_name_of_an_image_gives_its_variant_and_release() {
        for (name, variant) in [
            ("bottlerocket-aws-k8s-1.33-nvidia-aarch64-v1.50.0-80378023", "aws-k8s-1.33-nvidia"),
            ("bottlerocket-aws-ecs-2-fips-x86_64-v1.50.0-80378023", "aws-ecs-2-fips"),
            ("bottlerocket-vmware-k8s-1.32-x86_64-v1.50.0.ova", "vmware-k8s-1.32"),
        ] {
            assert_eq!(name.parse(), Ok(target(variant, Some("1.50.0"))));
            assert_eq!(target(variant, None).variant().to_string(), variant);
        }
        assert!("bottlerocket-aws-k8s-1.33".parse::<Target>().is_err());
    }

    #[test]
    fn an_image_is_missing_outside_its_releases_only() {
        for (variant, release, reason) in [
            ("aws-k8s-1.30", Some("1.19.5"), Some("aws-k8s-1.30, which arrived in 1.20.0")),
            ("aws-k8s-1.30", Some("1.20.0"), None),
            ("aws-k8s-1.30", Some("1.63.0"), None),
            ("aws-k8s-1.30", Some("1.64.0"), Some("which ended with 1.63.0")),
            ("aws-k8s-1.30", Some("latest"), None),
            ("aws-k8s-1.31-fips", Some("1.26.2"), Some("1.31-fips, which arrived in 1.27.0")),
            (
                "aws-k8s-1.31-nvidia-fips",
                Some("1.50.0"),
                Some("nvidia-fips, which arrived in 1.51.0"),
            ),
            ("aws-k8s-1.28-nvidia-fips", None, Some("nor has any release")),
            ("aws-ecs-4-nvidia", Some("1.60.0"), Some("aws-ecs-4-nvidia, which arrived in 1.61.0")),
            ("aws-ecs-3", Some("1.60.0"), None),
            ("metal-k8s-1.31", None, Some("nor has any release")),
            ("aws-k8s-1.21", Some("1.10.0"), None),
            ("aws-k8s-1.38", None, None),
            ("aws-k8s-1.38", Some("1.999.0"), None),
            ("aws-k8s-1.38", Some("1.60.0"), Some("nor has any release")),
        ] {
            let found = target(variant, release).missing_image().map(|missing| missing.to_string());
            assert_eq!(found.is_some(), reason.is_some(), "{variant} {release:?}: {found:?}");
            assert!(found.unwrap_or_default().contains(reason.unwrap_or_default()), "{variant}");
        }
    }
}
