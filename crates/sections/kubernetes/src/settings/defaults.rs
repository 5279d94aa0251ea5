//! The longer defaults of `settings.kubernetes`, and the formulas that the node applies.

use touchpaper_core::{
    ImageDefault, Variants,
    defaults::{Basis, Int, List, Literal, Outcome, Str, built_into, computed, described, preset},
};

pub(super) const fn kubelet_own(value: Literal) -> ImageDefault {
    built_into("kubelet", value)
}

pub(super) const MAX_PODS: &[ImageDefault] = &[
    computed("what the instance type's addresses allow, if the release lists it", pods_of_instance)
        .on(Variants::EKS),
    preset(Int(110)),
];

fn pods_of_instance(node: &Basis<'_>) -> Outcome<'static> {
    let Some(instance) = node.instance_type() else { return Outcome::DEPENDS_ON_INSTANCE };
    match (instance.is_listed_in(node.image().release()), instance.pods_by_addresses()) {
        (Some(false), _) => Outcome::Unset,
        (Some(true), Some(pods)) => Outcome::Known(i64::from(pods).into()),
        _ => Outcome::Unknown("what this release lists for the instance type is not recorded"),
    }
}

pub(super) const KUBE_RESERVED: &[ImageDefault] = &[
    computed("60m, 70m or 75m for 1 to 3 vCPUs; from 4, 80m and 2.5m for each more", reserved_cpu)
        .named(&["cpu"]),
    computed(
        "255Mi + 11Mi × max-pods, if that is set or the release lists the type",
        reserved_memory,
    )
    .named(&["memory"]),
    preset(Str("1Gi")).named(&["ephemeral-storage"]),
];

fn reserved_cpu(node: &Basis<'_>) -> Outcome<'static> {
    let Some(instance) = node.instance_type() else { return Outcome::DEPENDS_ON_INSTANCE };
    let thousandths = match instance.vcpus() {
        0 | 1 => 60,
        2 => 70,
        3 => 75,
        more => 80 + 5 * (more - 4) / 2,
    };
    Outcome::Known(format!("{thousandths}m").into())
}

fn reserved_memory(node: &Basis<'_>) -> Outcome<'static> {
    let pods = match node.written("kubernetes.max-pods") {
        Outcome::Unset if node.image().is(Variants::EKS) => pods_of_instance(node),
        Outcome::Unknown(_) => Outcome::Unknown("it depends on `max-pods`"),
        written => written,
    };
    if let Outcome::Unknown(why) = pods {
        return Outcome::Unknown(why);
    }
    match pods.known().and_then(|pods| pods.as_integer()) {
        Some(pods @ 1..) => Outcome::Known(format!("{}Mi", 255 + 11 * i128::from(pods)).into()),
        _ => Outcome::Unset,
    }
}

pub(super) const EVICTION_HARD: &[ImageDefault] = &[
    threshold(&["memory.available"], "100Mi"),
    threshold(&["nodefs.available"], "10%"),
    threshold(&["nodefs.inodesFree"], "5%"),
    threshold(&["imagefs.available"], "15%"),
    // Older sources were not read.
    threshold(&["imagefs.inodesFree"], "5%").kubernetes(31),
];

const fn threshold(signal: &'static [&'static str], level: &'static str) -> ImageDefault {
    let words = "while `eviction-hard` is empty or merged with the defaults";
    kubelet_own(Str(level)).named(signal).only(words, keeps_default_thresholds)
}

fn keeps_default_thresholds(node: &Basis<'_>) -> Option<bool> {
    if node.is_written("kubernetes.eviction-hard") == Some(false) {
        return Some(true);
    }
    let merges = node.is_written_as("kubernetes.merge-default-eviction-settings", true)?;
    Some(merges && node.image().has_kubernetes(33..))
}

pub(super) const PAUSE_IMAGE: &[ImageDefault] = &[
    preset(Str("public.ecr.aws/eks-distro/kubernetes/pause:3.3")).on(Variants::VMWARE_K8S),
    preset(Str("public.ecr.aws/eks-distro/kubernetes/pause:3.5")).on(Variants::METAL_K8S),
];

pub(super) const fn for_ecr(default: ImageDefault) -> ImageDefault {
    default.named(&["ecr-credential-provider"]).on(Variants::EKS).kubernetes(27)
}

/// The patterns from 1.36.0, which differ only in those for dual-stack endpoints.
macro_rules! with_public_ecr {
    ($($dual_stack:literal),+) => {
        preset(List(&[
            "*.dkr.ecr.*.amazonaws.com",
            "*.dkr.ecr.*.amazonaws.com.cn",
            $($dual_stack,)+
            "*.dkr.ecr-fips.*.amazonaws.com",
            "*.dkr.ecr.*.cloud.adc-e.uk",
            "*.dkr.ecr-fips.*.cloud.adc-e.uk",
            "*.dkr.ecr.*.c2s.ic.gov",
            "*.dkr.ecr-fips.*.c2s.ic.gov",
            "*.dkr.ecr.*.sc2s.sgov.gov",
            "*.dkr.ecr-fips.*.sc2s.sgov.gov",
            "*.dkr.ecr.*.csp.hci.ic.gov",
            "*.dkr.ecr-fips.*.csp.hci.ic.gov",
            "public.ecr.aws",
        ]))
    };
}

pub(super) const ECR_PATTERNS: &[ImageDefault] = &[
    for_ecr(described("ECR and ECR Public, both also dual-stack, and amazonaws.eu"))
        .since(1, 60, 0),
    for_ecr(described("ECR, dual-stack ECR, ECR Public and amazonaws.eu")).since(1, 51, 0),
    for_ecr(with_public_ecr!("*.dkr-ecr.*.on.aws", "*.dkr-ecr.*.on.amazonwebservices.com.cn"))
        .since(1, 41, 0),
    for_ecr(with_public_ecr!("*.dkr.ecr.*.on.aws", "*.dkr.ecr.*.on.amazonwebservices.com.cn"))
        .since(1, 36, 0),
    for_ecr(preset(List(&[
        "*.dkr.ecr.*.amazonaws.com",
        "*.dkr.ecr.*.amazonaws.com.cn",
        "*.dkr.ecr-fips.*.amazonaws.com",
        "*.dkr.ecr.eu-isoe-west-1.cloud.adc-e.uk",
        "*.dkr.ecr-fips.eu-isoe-west-1.cloud.adc-e.uk",
        "*.dkr.ecr.us-iso-east-1.c2s.ic.gov",
        "*.dkr.ecr.us-isob-east-1.sc2s.sgov.gov",
    ])))
    .since(1, 34, 0),
    for_ecr(preset(List(&[
        "*.dkr.ecr.*.amazonaws.com",
        "*.dkr.ecr.*.amazonaws.com.cn",
        "*.dkr.ecr-fips.*.amazonaws.com",
        "*.dkr.ecr.us-iso-east-1.c2s.ic.gov",
        "*.dkr.ecr.us-isob-east-1.sc2s.sgov.gov",
    ]))),
];
