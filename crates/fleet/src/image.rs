//! What a node group boots, as far as that is known.

use touchpaper_core::{Architecture, HOLE, Release, Span, Target, Variant, Variants};

use crate::signs::mentions_bottlerocket;

/// An operating system, as far as its user data goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum System {
    /// It reads TOML.
    Bottlerocket,
    /// It reads a script or cloud-init.
    Other,
    /// The user data has to speak for itself.
    #[default]
    Unknown,
}

/// An image. Each part is known or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Image {
    /// Its operating system.
    pub system: System,
    /// As much of its variant and release as the input says.
    pub target: Target,
    /// Its architecture.
    pub architecture: Option<Architecture>,
    /// Where it is chosen.
    pub span: Span,
    /// Whether it is whichever release is newest, so that any apply may replace the nodes.
    pub floats: bool,
}

/// Words in the names of other systems' images.
const OTHER_SYSTEMS: [&str; 9] = [
    "al2023",
    "amazon-eks-",
    "amazon-linux",
    "amzn",
    "debian",
    "ubuntu",
    "windows",
    "/ecs/optimized-ami",
    "/eks/optimized-ami",
];

impl Image {
    /// Some image of `system` among `variants`, which is chosen at `span`.
    pub fn among(system: System, variants: Variants, span: Span) -> Self {
        Self { system, target: Variant::among(variants, None).into(), span, ..Self::default() }
    }

    /// Bottlerocket, for as much of a `target` as is known.
    pub fn bottlerocket(target: Target, span: Span) -> Self {
        Self { system: System::Bottlerocket, target, span, ..Self::default() }
    }

    /// By an SSM path, such as `/aws/service/bottlerocket/aws-k8s-1.33/arm64/1.50.0/image_id`, or an
    /// image's name, such as `bottlerocket-aws-k8s-1.33-x86_64-v1.50.0-0a1b2c3d`. It may have holes.
    pub fn named(name: &str, span: Span) -> Self {
        let lowercase = name.to_ascii_lowercase();
        let is_other = OTHER_SYSTEMS.iter().any(|system| lowercase.contains(system));
        let system = match (mentions_bottlerocket(name), is_other) {
            (true, false) => System::Bottlerocket,
            (false, true) => System::Other,
            _ => System::Unknown,
        };
        let open = Self::among(system, Variants::AWS, span);
        if system != System::Bottlerocket {
            return open;
        }
        let target = target_in(name).unwrap_or(open.target);
        let floats = target.stated_release() == Some(Release::LATEST)
            || name.ends_with("-*") && target.stated_release().is_none();
        Self { target, architecture: architecture_in(&lowercase), floats, ..open }
    }

    /// The image that EKS picks for an AMI type, such as `BOTTLEROCKET_x86_64_NVIDIA`, which may
    /// have holes. `kubernetes` is such as `1.33`, and `release` is the group's release version.
    pub fn of_ami_type(
        ami_type: &str,
        kubernetes: Option<&str>,
        release: Option<&str>,
        span: Span,
    ) -> Self {
        let name = ami_type.to_ascii_lowercase();
        if !name.starts_with("bottlerocket") {
            let is_open = name == "custom" || name.is_empty() || name.starts_with(HOLE);
            return Self::among(
                if is_open { System::Unknown } else { System::Other },
                Variants::EKS,
                span,
            );
        }
        let minor = kubernetes.and_then(|version| version.strip_prefix("1.")?.parse().ok());
        let variant = if name.contains(HOLE) {
            Variant::among(Variants::EKS, minor)
        } else {
            let family =
                if name.contains("nvidia") { Variants::AWS_K8S_NVIDIA } else { Variants::AWS_K8S };
            Variant::among(family, minor).with_fips(name.contains("fips"))
        };
        let target = Target::new(release.and_then(|release| release.parse().ok()), Some(variant));
        Self { architecture: architecture_in(&name), ..Self::bottlerocket(target, span) }
    }

    /// What holds whichever of the two is booted.
    #[must_use]
    pub fn common(self, other: Self) -> Self {
        let open = Self::among(System::Unknown, Variants::AWS, self.span);
        Self {
            system: if self.system == other.system { self.system } else { open.system },
            target: if self.target == other.target { self.target } else { open.target },
            architecture: self.architecture.filter(|own| other.architecture == Some(*own)),
            floats: self.floats || other.floats,
            ..open
        }
    }
}

fn architecture_in(lowercase: &str) -> Option<Architecture> {
    let is_arm = ["aarch64", "arm64", "arm_64"].iter().any(|word| lowercase.contains(word));
    match (lowercase.contains("x86_64"), is_arm) {
        (true, false) => Some(Architecture::X86_64),
        (false, true) => Some(Architecture::Arm64),
        _ => None,
    }
}

fn target_in(name: &str) -> Option<Target> {
    if let Some((_, path)) = name.split_once("/bottlerocket/") {
        let mut steps = path.split('/');
        return target(steps.next()?, steps.nth(1));
    }
    let name = name.strip_prefix("bottlerocket-")?;
    let (variant, rest) = name.split_once("-x86_64-").or_else(|| name.split_once("-aarch64-"))?;
    target(variant, rest.split('-').next().filter(|version| version.split('.').count() == 3))
}

fn target(variant: &str, release: Option<&str>) -> Option<Target> {
    let variant = match variant.parse() {
        Ok(known) if !variant.contains([HOLE, '\n']) => known,
        _ if variant.starts_with("aws-k8s") => Variant::among(Variants::EKS, None),
        _ if variant.starts_with("aws-ecs") => Variant::among(Variants::ECS, None),
        _ => return None,
    };
    Some(Target::new(release.and_then(|release| release.parse().ok()), Some(variant)))
}
