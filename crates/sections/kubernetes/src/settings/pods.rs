//! How kubelet runs pods, and fetches and keeps their images and logs.

use touchpaper_core::{
    Data, Kind, NoEffect, Release, Setting, Value, Variants, decode_base64,
    defaults::{Bool, Int, Str, preset},
    mentions_secret,
};
use touchpaper_strings::{BASE64, SINGLE_LINE, url::URL};

use super::{
    DURATION,
    defaults::{self, for_ecr, kubelet_own},
};
use crate::formats::{PERCENT, QUANTITY};

const LINE: Kind = Kind::Text(&SINGLE_LINE);
const GC_PERCENT: Kind = Kind::Either(&[
    Kind::Since(Release::new(1, 14, 0), &Kind::Integer(0, 100)),
    Kind::Text(&PERCENT),
]);

const IDS_MISPLACED: NoEffect = NoEffect::on(
    |image| image.before(1, 67, 0),
    "before Bottlerocket 1.67.0, which is the first to write it where kubelet looks",
    "use release 1.67.0 or later",
);
const OWNERSHIP_ON_NVIDIA: NoEffect = NoEffect::on(
    |image| image.is_nvidia() && image.before(1, 31, 0),
    "on NVIDIA variants before Bottlerocket 1.31.0",
    "use release 1.31.0 or later",
);

pub(super) const SETTINGS: &[Setting] = &[
    Setting::new(
        "max-pods",
        Kind::U32,
        "110",
        "The most pods on the node. On AWS it is worked out from the instance type if unset.",
    )
    .defaults(defaults::MAX_PODS),
    Setting::new(
        "pod-pids-limit",
        Kind::I64,
        "4096",
        "The most processes in one pod, or -1 for no limit.",
    )
    .defaults(&[preset(Int(1_048_576))])
    .elsewhere(&["pod-max-pids"])
    .since(1, 8, 0),
    Setting::new(
        "allowed-unsafe-sysctls",
        Kind::List(&LINE),
        r#"["net.core.somaxconn"]"#,
        "Further sysctls that pods may set. A name may end in `*`.",
    )
    .since(1, 0, 8),
    Setting::new(
        "seccomp-default",
        Kind::Boolean,
        "true",
        "Gives pods the runtime's seccomp profile unless they name another.",
    )
    .defaults(&[preset(Bool(true)).kubernetes(33), preset(Bool(false)).kubernetes(25)])
    .since(1, 15, 0),
    Setting::new(
        "device-ownership-from-security-context",
        Kind::Boolean,
        "true",
        "Makes a container's devices belong to the user and group that it runs as.",
    )
    .defaults(&[preset(Bool(true)).on(Variants::AWS_K8S).kubernetes(32), preset(Bool(false))])
    .no_effect(&OWNERSHIP_ON_NVIDIA)
    .since(1, 30, 0)
    .restarts(&["containerd"]),
    Setting::new(
        "single-process-oom-kill",
        Kind::Boolean,
        "true",
        "When memory runs out, kills one process instead of its whole container.",
    )
    .kubernetes(32)
    .since(1, 39, 0),
    Setting::new(
        "static-pods-enabled",
        Kind::Boolean,
        "false",
        "Whether kubelet runs static pods at all.",
    )
    .defaults(&[preset(Bool(true))])
    .since(1, 46, 0),
    Setting::new(
        "shutdown-grace-period",
        DURATION,
        r#""30s""#,
        "How long a shutdown waits for pods to stop.",
    )
    .defaults(&[preset(Str("150s")).on(Variants::EKS).kubernetes(34)])
    .since(1, 14, 0),
    Setting::new(
        "shutdown-grace-period-for-critical-pods",
        DURATION,
        r#""0s""#,
        "The last part of `shutdown-grace-period`, which is kept for critical pods.",
    )
    .defaults(&[preset(Str("30s")).on(Variants::EKS).kubernetes(34)])
    .elsewhere(&["shutdownGracePeriodCriticalPods"])
    .since(1, 14, 0),
    Setting::new(
        "pod-infra-container-image",
        LINE,
        r#""registry.example.com/pause:3.10""#,
        "The pause image, which is now part of the OS.",
    )
    .defaults(defaults::PAUSE_IMAGE)
    .retired(1, 21, 0)
    .restarts(&[]),
    Setting::new(
        "registry-qps",
        Kind::I32,
        "10",
        "The steady rate of image pulls, per second. Zero means no limit.",
    )
    .defaults(&[kubelet_own(Int(5))])
    .elsewhere(&["registryPullQPS"])
    .since(1, 1, 0),
    Setting::new("registry-burst", Kind::I32, "20", "The most image pulls in a burst.")
        .defaults(&[kubelet_own(Int(10))])
        .since(1, 1, 0),
    Setting::new(
        "image-gc-high-threshold-percent",
        GC_PERCENT,
        r#""88""#,
        "The disk use at which unused images are deleted.",
    )
    .defaults(&[kubelet_own(Int(85))])
    .elsewhere(&["image-gc-high-threshold"])
    .since(1, 9, 0)
    .compared_as(as_integer),
    Setting::new(
        "image-gc-low-threshold-percent",
        GC_PERCENT,
        r#""75""#,
        "The disk use at which deleting images stops.",
    )
    .defaults(&[kubelet_own(Int(80))])
    .elsewhere(&["image-gc-low-threshold"])
    .since(1, 9, 0)
    .compared_as(as_integer),
    Setting::new(
        "container-log-max-size",
        Kind::Text(&QUANTITY),
        r#""50Mi""#,
        "The size at which a container's log is rotated. A negative size turns rotation off.",
    )
    .defaults(&[kubelet_own(Str("10Mi"))])
    .since(1, 1, 2),
    Setting::new(
        "container-log-max-files",
        Kind::I32,
        "5",
        "How many log files each container keeps.",
    )
    .defaults(&[kubelet_own(Int(5))])
    .since(1, 1, 2),
    Setting::new("container-log-max-workers", Kind::I32, "2", "How many logs are rotated at once.")
        .since(1, 39, 0)
        .kubernetes(30),
    Setting::new(
        "container-log-monitor-interval",
        DURATION,
        r#""10s""#,
        "How often the size of logs is checked.",
    )
    .since(1, 39, 0)
    .kubernetes(30),
];

pub(super) const RECENT: &[Setting] = &[
    Setting::new(
        "image-minimum-gc-age",
        DURATION,
        r#""5m""#,
        "How long an unused image is kept at least.",
    )
    .defaults(&[kubelet_own(Str("2m"))])
    .elsewhere(&["minimum-image-ttl-duration"])
    .since(1, 51, 0),
    Setting::new(
        "image-maximum-gc-age",
        DURATION,
        r#""72h""#,
        "How long an unused image is kept at most. Zero means no limit.",
    )
    .since(1, 51, 0),
    Setting::new("max-parallel-image-pulls", Kind::I32, "4", "The most images pulled at once.")
        .elsewhere(&["serializeImagePulls"])
        .since(1, 51, 0),
    Setting::new(
        "ids-per-pod",
        Kind::Multiple(65_536, 1 << 32),
        "65536",
        "How many user and group IDs a pod's user namespace has.",
    )
    .no_effect(&IDS_MISPLACED)
    .elsewhere(&["userNamespaces"])
    .since(1, 51, 0)
    .kubernetes(33),
    Setting::new(
        "container-runtime-endpoint",
        Kind::Text(&URL),
        r#""unix:///run/containerd/containerd.sock""#,
        "The socket of the container runtime.",
    )
    .since(1, 64, 0),
];

pub(super) const STATIC_PODS: &[Setting] = &[
    Setting::new(
        "enabled",
        Kind::Boolean,
        "false",
        "Whether the static pod runs. The boot halts without this field.",
    ),
    Setting::new(
        "manifest",
        Kind::Text(&BASE64),
        r#""a2luZDogUG9kCg==""#,
        "The pod's manifest, in base64. An enabled pod needs one.",
    )
    .secret_if(may_hold_secret)
    .elsewhere(&["staticPodPath", "pod-manifest-path"]),
];

pub(super) const CREDENTIAL_PROVIDERS: &[Setting] = &[
    Setting::new(
        "enabled",
        Kind::Boolean,
        "true",
        "Whether kubelet asks this program for registry credentials.",
    )
    .defaults(&[for_ecr(preset(Bool(true)))])
    .required()
    .beside_unknown_keys(),
    Setting::new(
        "image-patterns",
        Kind::List(&LINE),
        r#"["*.dkr.ecr.*.amazonaws.com"]"#,
        "The images that it is asked about.",
    )
    .defaults(defaults::ECR_PATTERNS)
    .elsewhere(&["matchImages", "image-credential-provider-config"])
    .required(),
    Setting::new("cache-duration", DURATION, r#""12h""#, "How long its answers are kept.")
        .defaults(&[for_ecr(preset(Str("12h")))])
        .elsewhere(&["defaultCacheDuration"]),
    Setting::new(
        "environment.<name>",
        LINE,
        r#""default""#,
        "An environment variable for the program.",
    )
    .secret(),
];

fn may_hold_secret(manifest: &Value<'_>) -> bool {
    let decoded = manifest.as_str().and_then(decode_base64);
    decoded.is_some_and(|pod| mentions_secret(&String::from_utf8_lossy(&pod)))
}

fn as_integer(value: &mut Value<'_>) {
    if let Some(percent) = crate::check::percent(value) {
        *value.data_mut() = Data::Integer(percent);
    }
}
