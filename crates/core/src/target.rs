//! The OS release and variant that user data is meant for.

mod image;
mod published;

use std::{error, fmt, ops::BitAnd, str::FromStr};

pub use image::Image;
pub use published::MissingImage;

use crate::Shown;

/// A Bottlerocket release, such as `1.50.0`, or `latest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u16, u16, u16);

impl Release {
    /// The first release.
    pub const FIRST: Self = Self(1, 0, 0);
    /// The newest release whose settings are declared.
    pub const NEWEST_KNOWN: Self = published::NEWEST;
    /// Whatever is newest when the node launches.
    pub const LATEST: Self = Self(u16::MAX, 0, 0);

    /// The release `major.minor.patch`.
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self(major, minor, patch)
    }

    /// Whether it is a numbered release that may have settings which are not declared. Under
    /// [`LATEST`](Self::LATEST), an unknown key is far likelier to be a mistake.
    pub fn is_beyond_known(self) -> bool {
        self > Self::NEWEST_KNOWN && self != Self::LATEST
    }

    /// Whether its defaults were not read from its own sources, but carried over from other releases.
    pub fn has_assumed_defaults(self) -> bool {
        !published::DEFAULTS_READ.contains(&self)
    }
}

impl FromStr for Release {
    type Err = ParseError;

    /// Takes `latest`, `1.50.0`, `v1.50.0`, `1.50`, or an image's `1.50.0-80378023`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text == "latest" {
            return Ok(Self::LATEST);
        }
        let version = text.strip_prefix('v').unwrap_or(text);
        let numbers = version.split_once('-').map_or(version, |(numbers, _)| numbers);
        let numbers: Option<Vec<u16>> = numbers.split('.').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major @ (1..), minor]) => Ok(Self(major, minor, 0)),
            Some(&[major @ (1..), minor, patch]) => Ok(Self(major, minor, patch)),
            _ => Err(ParseError::new(text, "a Bottlerocket release, such as 1.50.0 or latest")),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LATEST => f.write_str("latest"),
            Self(major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

/// A set of variant families. The variants of one family take the same settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variants(u16);

const FAMILIES: [&str; Variants::COUNT] = [
    "aws-k8s",
    "aws-k8s-nvidia",
    "vmware-k8s",
    "metal-k8s",
    "aws-ecs-1",
    "aws-ecs-2",
    "aws-ecs-3",
    "aws-dev",
    "vmware-dev",
    "metal-dev",
    "aws-mantle-1",
];

impl Variants {
    pub(crate) const COUNT: usize = 11;
    /// No family.
    pub const NONE: Self = Self(0);
    /// `aws-k8s-1.N`, with or without `-fips`.
    pub const AWS_K8S: Self = Self(1);
    /// `aws-k8s-1.N-nvidia`, with or without `-fips`.
    pub const AWS_K8S_NVIDIA: Self = Self(1 << 1);
    /// `vmware-k8s-1.N`.
    pub const VMWARE_K8S: Self = Self(1 << 2);
    /// `metal-k8s-1.N`.
    pub const METAL_K8S: Self = Self(1 << 3);
    /// `aws-ecs-1`.
    pub const ECS_1: Self = Self(1 << 4);
    /// `aws-ecs-2`.
    pub const ECS_2: Self = Self(1 << 5);
    /// `aws-ecs-3` and later.
    pub const ECS_3: Self = Self(1 << 6);
    /// `aws-dev`.
    pub const AWS_DEV: Self = Self(1 << 7);
    /// `vmware-dev`.
    pub const VMWARE_DEV: Self = Self(1 << 8);
    /// The development variants of every platform.
    pub const DEV: Self = Self::AWS_DEV.and(Self::VMWARE_DEV).and(Self(1 << 9));
    /// `aws-mantle-1`, which has no orchestrator.
    pub const MANTLE: Self = Self(1 << 10);
    /// Kubernetes on AWS.
    pub const EKS: Self = Self::AWS_K8S.and(Self::AWS_K8S_NVIDIA);
    /// Kubernetes on VMware or bare metal.
    pub const ON_PREMISES_K8S: Self = Self::VMWARE_K8S.and(Self::METAL_K8S);
    /// Every Kubernetes variant.
    pub const KUBERNETES: Self = Self::EKS.and(Self::ON_PREMISES_K8S);
    /// Every ECS variant.
    pub const ECS: Self = Self::ECS_1.and(Self::ECS_2).and(Self::ECS_3);
    /// Every variant that runs on EC2.
    pub const AWS: Self = Self::EKS.and(Self::ECS).and(Self::AWS_DEV).and(Self::MANTLE);
    /// Every variant.
    pub const ALL: Self = Self((1 << Self::COUNT) - 1);

    /// The families that have `-nvidia` variants.
    const WITH_NVIDIA: Self = Self::AWS_K8S_NVIDIA.and(Self::ECS).and(Self::MANTLE);

    fn named(name: &str) -> Option<Self> {
        FAMILIES.iter().position(|known| *known == name).map(|index| Self(1 << index))
    }

    /// These families and the others.
    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// These families without the others.
    pub const fn except(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether all of these are among `others`.
    pub fn within(self, others: Self) -> bool {
        self.except(others) == Self::NONE
    }

    /// Whether any of these is among `others`.
    pub fn overlaps(self, others: Self) -> bool {
        self & others != Self::NONE
    }

    /// Each family alone, with its position among all families.
    pub(crate) fn each(self) -> impl Iterator<Item = (usize, Self)> {
        (0..Self::COUNT)
            .map(|index| (index, Self(1 << index)))
            .filter(move |(_, one)| one.within(self))
    }

    /// The name of each family, which also parses as a [`Variant`].
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.each().map(|(index, _)| FAMILIES[index])
    }
}

impl BitAnd for Variants {
    type Output = Self;

    fn bitand(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }
}

impl fmt::Display for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALL {
            return f.write_str("all variants");
        }
        f.write_str(&self.names().collect::<Vec<_>>().join(", "))
    }
}

/// A Bottlerocket variant, such as `aws-k8s-1.33-nvidia`, or as much as is known of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    families: Variants,
    kubernetes: Option<u16>,
    /// The `N` of `aws-ecs-N`, since one family has several.
    ecs: Option<u16>,
    /// Kubernetes has a family for NVIDIA, so this is set only for the others.
    nvidia: Option<bool>,
    fips: Option<bool>,
}

impl Variant {
    /// Some variant of these families, for Kubernetes `1.minor` if that is known.
    pub const fn among(families: Variants, kubernetes_minor: Option<u16>) -> Self {
        Self { families, kubernetes: kubernetes_minor, ecs: None, nvidia: None, fips: None }
    }

    /// The same, known to be a `-fips` variant or known not to be one.
    pub const fn with_fips(self, fips: bool) -> Self {
        Self { fips: Some(fips), ..self }
    }

    fn or(self, fallback: Self) -> Self {
        if !self.families.overlaps(fallback.families) {
            return Self { kubernetes: self.kubernetes.or(fallback.kubernetes), ..self };
        }
        let is_narrower = fallback.families.within(self.families);
        Self {
            families: if is_narrower { fallback.families } else { self.families },
            kubernetes: self.kubernetes.or(fallback.kubernetes),
            ecs: self.ecs.or(fallback.ecs),
            nvidia: self.nvidia.or(fallback.nvidia),
            fips: self.fips.or(fallback.fips),
        }
    }
}

impl FromStr for Variant {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (name, fips) = without_suffix(text, "-fips");
        let (name, nvidia) = without_suffix(name, "-nvidia");
        let versioned = name.split_once("-1.").filter(|(family, _)| family.ends_with("-k8s"));
        let (family, kubernetes) = match versioned.map(|(family, minor)| (family, minor.parse())) {
            Some((family, Ok(minor))) => (family, Some(minor)),
            _ => (name, None),
        };
        let ecs = family.strip_prefix("aws-ecs-").and_then(|number| number.parse().ok());
        let family = match family {
            "aws-k8s" if nvidia => "aws-k8s-nvidia",
            "aws-ecs-4" => "aws-ecs-3",
            other => other,
        };
        let families = Variants::named(family)
            .filter(|family| !nvidia || family.within(Variants::WITH_NVIDIA))
            .ok_or_else(|| {
                let wanted = "a Bottlerocket variant, such as aws-k8s-1.33, aws-k8s-1.33-nvidia, \
                              vmware-k8s-1.33, metal-k8s-1.29 or aws-ecs-2";
                ParseError::new(text, wanted)
            })?;
        let nvidia = (!families.within(Variants::KUBERNETES)).then_some(nvidia);
        Ok(Self { families, kubernetes, ecs, nvidia, fips: Some(fips) })
    }
}

/// As much of its name as is known.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_nvidia = self.families == Variants::AWS_K8S_NVIDIA || self.nvidia == Some(true);
        let nvidia = if is_nvidia { "-nvidia" } else { "" };
        let fips = if self.fips == Some(true) { "-fips" } else { "" };
        let families: Vec<_> = self.families.names().collect();
        let base = match (&families[..], self.ecs, self.kubernetes) {
            (_, Some(number), _) => format!("aws-ecs-{number}"),
            ([family], _, Some(minor)) if self.families.within(Variants::KUBERNETES) => {
                format!("{}-1.{minor}", family.trim_end_matches("-nvidia"))
            }
            ([family], ..) => family.trim_end_matches("-nvidia").to_owned(),
            (_, _, Some(minor)) => return write!(f, "Kubernetes 1.{minor}"),
            _ => return self.families.fmt(f),
        };
        write!(f, "{base}{nvidia}{fips}")
    }
}

/// `name` without `suffix`, and whether it had it.
fn without_suffix<'n>(name: &'n str, suffix: &str) -> (&'n str, bool) {
    name.strip_suffix(suffix).map_or((name, false), |rest| (rest, true))
}

/// The release and variant to check against. The default is the newest known release, and
/// whatever some variant accepts.
///
/// It parses from a variant's name, or from that of an image, which gives the release too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    release: Option<Release>,
    variant: Variant,
}

impl Default for Target {
    fn default() -> Self {
        Variant::among(Variants::ALL, None).into()
    }
}

impl From<Variant> for Target {
    fn from(variant: Variant) -> Self {
        Self { release: None, variant }
    }
}

impl FromStr for Target {
    type Err = ParseError;

    /// Takes `aws-k8s-1.33`, or `bottlerocket-aws-k8s-1.33-x86_64-v1.50.0-80378023`.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let Some(name) = text.strip_prefix("bottlerocket-") else {
            return text.parse::<Variant>().map(Self::from);
        };
        let parts = ["-x86_64-", "-aarch64-"].iter().find_map(|between| name.split_once(between));
        let (variant, release) = parts.ok_or_else(|| {
            let wanted = "the name of a Bottlerocket image, such as \
                          bottlerocket-aws-k8s-1.33-x86_64-v1.50.0-80378023";
            ParseError::new(text, wanted)
        })?;
        let release = release.strip_suffix(".ova").unwrap_or(release);
        Ok(Self::new(Some(release.parse()?), Some(variant.parse()?)))
    }
}

impl Target {
    /// A target from whichever parts are known.
    pub fn new(release: Option<Release>, variant: Option<Variant>) -> Self {
        Self { release, ..variant.map(Self::from).unwrap_or_default() }
    }

    /// The same variant on `release`.
    pub fn with_release(self, release: Release) -> Self {
        Self { release: Some(release), ..self }
    }

    /// This target, with whatever it leaves open taken from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            release: self.release.or(fallback.release),
            variant: self.variant.or(fallback.variant),
        }
    }

    /// The release. If none was given, it is the newest known one that has the variant.
    pub fn release(self) -> Release {
        self.release.unwrap_or_else(|| published::last_release(self.variant))
    }

    /// The release, if one was given.
    pub fn stated_release(self) -> Option<Release> {
        self.release
    }

    /// The variant, as far as it is known.
    pub fn variant(self) -> Variant {
        self.variant
    }

    /// The families that the variant may belong to.
    pub fn variants(self) -> Variants {
        self.variant.families
    }

    /// The `N` of Kubernetes `1.N`, if known.
    pub fn kubernetes_minor(self) -> Option<u16> {
        self.variant.kubernetes
    }
}

/// Text that names no release, variant or encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(String);

impl ParseError {
    /// Says that `text` is not what is `wanted`.
    #[doc(hidden)]
    pub fn new(text: &str, wanted: &str) -> Self {
        Self(format!("{} is not {wanted}", Shown(text)))
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for ParseError {}
