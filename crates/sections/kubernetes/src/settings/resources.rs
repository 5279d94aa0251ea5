//! How kubelet reserves, assigns and reclaims CPU, memory and disk.

use touchpaper_core::{
    Data, Kind, NoEffect, Release, Setting, Value,
    defaults::{Bool, Str, preset},
};

use super::{
    DURATION,
    defaults::{self, kubelet_own},
};
use crate::formats::{CPU_SET, QUANTITY, THRESHOLD};

const AMOUNT: Kind = Kind::Text(&QUANTITY);

const SIGNALS: &[(&str, &str)] = &[
    ("memory.available", "free memory"),
    ("nodefs.available", "free space on the node's disk"),
    ("nodefs.inodesFree", "free inodes on the node's disk"),
    ("imagefs.available", "free space for images"),
    ("imagefs.inodesFree", "free inodes for images"),
    ("pid.available", "free process IDs"),
];

const RESOURCES: &[(&str, &str)] =
    &[("cpu", "CPU"), ("memory", "Memory"), ("ephemeral-storage", "Disk space")];

const CPU_POLICY_OPTION: Kind = Kind::Either(&[
    Kind::Choice(&["full-pcpus-only"]),
    Kind::Since(
        Release::new(1, 51, 0),
        &Kind::Choice(&[
            "strict-cpu-reservation",
            "distribute-cpus-across-numa",
            "prefer-align-cpus-by-uncorecache",
        ]),
    ),
]);

const NOT_IN_TEMPLATE: NoEffect = NoEffect::on(
    |image| image.has_kubernetes(36..=37),
    "on Kubernetes 1.36 and 1.37, whose kubelet configuration leaves it out",
    "do not rely on it here; the variants up to Kubernetes 1.35 pass it on",
);

pub(super) const SETTINGS: &[Setting] = &[
    Setting::new("eviction-hard.{}", Kind::Text(&THRESHOLD), r#""10%""#, "Pods are evicted at once below this level of {}. Setting any one signal drops kubelet's defaults for the others, unless `merge-default-eviction-settings` is on.").defaults(defaults::EVICTION_HARD).each(SIGNALS).since(1, 0, 8),
    Setting::new("eviction-soft.{}", Kind::Text(&THRESHOLD), r#""15%""#, "Pods are evicted below this level of {}, after its grace period.").each(SIGNALS).since(1, 14, 0),
    Setting::new("eviction-soft-grace-period.{}", DURATION, r#""90s""#, "How long {} may stay below the soft threshold.").each(SIGNALS).since(1, 14, 0),
    Setting::new("eviction-max-pod-grace-period", Kind::Integer(0, i32::MAX as i64), "60", "The most seconds that a pod gets to stop after a soft eviction.").since(1, 14, 0),
    Setting::new("merge-default-eviction-settings", Kind::Boolean, "true", "Keeps kubelet's default hard thresholds for the signals that `eviction-hard` does not name.").defaults(&[kubelet_own(Bool(false)).kubernetes(33)]).since(1, 69, 0).kubernetes(33),
    Setting::new("kube-reserved.{}", AMOUNT, r#""1""#, "{} kept back for kubelet and the container runtime.").defaults(defaults::KUBE_RESERVED).each(RESOURCES).since(1, 0, 8),
    Setting::new("kube-reserved.pid", AMOUNT, r#""1000""#, "Process IDs kept back for kubelet and the container runtime.").since(1, 50, 0),
    Setting::new("system-reserved.{}", AMOUNT, r#""1""#, "{} kept back for the rest of the OS.").each(RESOURCES).since(1, 1, 2),
    Setting::new("system-reserved.pid", AMOUNT, r#""1000""#, "Process IDs kept back for the rest of the OS.").since(1, 50, 0),
    Setting::new("reserved-cpus", Kind::Text(&CPU_SET), r#""0-1""#, "The CPUs kept back for the OS and kubelet. Write a single one as a range: \"0-0\".").elsewhere(&["reservedSystemCPUs"]).since(1, 21, 0),
    Setting::new("cpu-cfs-quota-enforced", Kind::Boolean, "false", "Whether containers are throttled at their CPU limits.").defaults(&[preset(Bool(true))]).elsewhere(&["cpuCFSQuota"]).since(1, 14, 0),
    Setting::new("cpu-manager-policy", Kind::Choice(&["static", "none", "Static", "None"]), r#""static""#, "Whether guaranteed pods get CPUs of their own. kubelet knows only the lower-case spellings.").defaults(&[preset(Str("none"))]).since(1, 1, 3),
    Setting::new("cpu-manager-reconcile-period", DURATION, r#""10s""#, "How often CPU assignments are brought up to date.").defaults(&[kubelet_own(Str("10s"))]).since(1, 1, 3),
    Setting::new("cpu-manager-policy-options", Kind::List(&CPU_POLICY_OPTION), r#"["full-pcpus-only"]"#, "Options of the `static` CPU policy. All but `full-pcpus-only` arrived in 1.51.0.").since(1, 14, 0),
    Setting::new("topology-manager-scope", Kind::Choice(&["container", "pod"]), r#""pod""#, "Whether resources are aligned for each container or for the whole pod.").defaults(&[kubelet_own(Str("container"))]).since(1, 2, 0),
    Setting::new("topology-manager-policy", Kind::Choice(&["none", "restricted", "best-effort", "single-numa-node"]), r#""best-effort""#, "How strictly a pod's resources must share NUMA nodes.").defaults(&[kubelet_own(Str("none"))]).since(1, 2, 0),
    Setting::new("memory-manager-policy", Kind::Choice(&["Static", "None", "static", "none"]), r#""None""#, "Whether guaranteed pods get memory on fixed NUMA nodes. It reaches kubelet only beside an enabled `memory-manager-reserved-memory` entry.").defaults(&[kubelet_own(Str("None"))]).since(1, 14, 0).compared_as(one_spelling),
    Setting::new("memory-swap-behavior", Kind::Choice(&["NoSwap", "LimitedSwap", "no-swap", "limited-swap"]), r#""LimitedSwap""#, "Whether pods may use swap.").kubernetes(30).elsewhere(&["memorySwap", "swapBehavior"]).since(1, 42, 0).compared_as(one_spelling),
];

pub(super) const RECENT: &[Setting] = &[
    Setting::new(
        "topology-manager-policy-options.prefer-closest-numa-nodes",
        Kind::Boolean,
        "true",
        "Favours NUMA nodes that are near each other.",
    )
    .since(1, 60, 0)
    .no_effect(&NOT_IN_TEMPLATE),
    Setting::new(
        "topology-manager-policy-options.max-allowable-numa-nodes",
        Kind::Integer(8, u32::MAX as i64),
        "16",
        "The most NUMA nodes with which the topology manager runs.",
    )
    .since(1, 60, 0)
    .no_effect(&NOT_IN_TEMPLATE),
    Setting::new(
        "memory-reservation-policy",
        Kind::Choice(&["None", "TieredReservation", "none", "tiered-reservation"]),
        r#""TieredReservation""#,
        "Whether the memory that pods request is shielded from reclaim.",
    )
    .since(1, 66, 0)
    .kubernetes(37)
    .compared_as(one_spelling),
    Setting::new(
        "memory-throttling-factor",
        Kind::Fraction,
        "0.9",
        "How near its memory limit a container is slowed down.",
    )
    .since(1, 66, 0)
    .kubernetes(37),
];

pub(super) const RESERVED_MEMORY: &[Setting] = &[
    Setting::new(
        "enabled",
        Kind::Boolean,
        "true",
        "Whether memory is kept back on the NUMA node of this number.",
    )
    .required(),
    Setting::new("memory", AMOUNT, r#""1Gi""#, "How much is kept back as ordinary memory.")
        .elsewhere(&["reservedMemory"]),
    Setting::new("{}", AMOUNT, r#""1Gi""#, "How much is kept back in {} pages.")
        .each(&[("hugepages-2Mi", "2 MiB"), ("hugepages-1Gi", "1 GiB")])
        .retired(1, 55, 0),
];

/// The node stores `no-swap` and `NoSwap` alike.
fn one_spelling(value: &mut Value<'_>) {
    if let Some(text) = value.as_str() {
        *value.data_mut() = Data::String(text.replace('-', "").to_lowercase().into());
    }
}
