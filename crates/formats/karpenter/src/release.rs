//! What each release of Karpenter keeps and does.

use std::fmt;

use touchpaper_format::{Context, manifest::Object, options::KarpenterVersion};

use Change::*;

/// Something that holds from some release on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change<'k> {
    /// This key of `settings.kubernetes` survives.
    Keeps(&'k str),
    /// Nodes register with the taint `karpenter.sh/unregistered`.
    UnregisteredTaint,
    /// Bootstrap commands are decoded into fixed fields, and RAID0 adds one.
    BootstrapCommands,
    /// Nodes get the label `karpenter.sh/do-not-sync-taints`.
    DoNotSyncTaints,
    /// The RAID0 command leaves the directories to a node that knows them.
    ShortBind,
    /// No label under `kubernetes.io` or `k8s.io` goes into the user data.
    FiltersKubernetesLabels,
    /// `userData` may be TOML 1.1, and its keys match only in their own case.
    Toml1_1,
    /// `maxPods` and reservations may be expressions.
    Expressions,
    /// `podsPerCore` and a second `clusterDNS` are refused, rather than ignored.
    RefusesIgnoredFields,
    /// `kubelet` is hashed as its JSON text, and not as a structure.
    HashesKubeletAsText,
    /// A selector term with an empty `tags`, `name` or `ssmParameter` is refused.
    RefusesEmptyTerms,
}

/// The newest release that is known.
pub const NEWEST_KNOWN: KarpenterVersion = HISTORY[HISTORY.len() - 1].0;

/// Without a release, whatever has changed since this one is pointed out, since people still run it.
const STILL_RUN: KarpenterVersion = KarpenterVersion::series(1, 14);

/// The keys of `settings.kubernetes` that every release keeps. Any other is dropped until a row below says otherwise.
#[rustfmt::skip]
const ALWAYS_KEPT: &[&str] = &[
    "allowed-unsafe-sysctls", "api-server", "cloud-provider", "cluster-certificate", "cluster-dns-ip", "cluster-domain",
    "cluster-name", "container-log-max-files", "container-log-max-size", "cpu-cfs-quota-enforced", "cpu-manager-policy",
    "cpu-manager-reconcile-period", "credential-providers", "event-burst", "event-qps", "eviction-hard",
    "image-gc-high-threshold-percent", "image-gc-low-threshold-percent", "kube-api-burst", "kube-api-qps", "kube-reserved",
    "max-pods", "node-labels", "node-taints", "registry-burst", "registry-qps", "seccomp-default", "server-tls-bootstrap",
    "shutdown-grace-period", "shutdown-grace-period-for-critical-pods", "static-pods", "system-reserved",
    "topology-manager-policy", "topology-manager-scope",
];

/// A new release is one more row here, even if it changes nothing.
#[rustfmt::skip]
const HISTORY: &[(KarpenterVersion, &[Change<'static>])] = &[
    (KarpenterVersion::new(1, 0, 0), &[Keeps("pod-pids-limit"), UnregisteredTaint]),
    (KarpenterVersion::new(1, 1, 0), &[BootstrapCommands]),
    (KarpenterVersion::new(1, 2, 2), &[Keeps("device-ownership-from-security-context")]),
    (KarpenterVersion::new(1, 5, 0), &[
        Keeps("eviction-soft"), Keeps("eviction-soft-grace-period"), Keeps("eviction-max-pod-grace-period"),
        Keeps("single-process-oom-kill"), DoNotSyncTaints,
    ]),
    (KarpenterVersion::new(1, 6, 0), &[Keeps("container-log-max-workers"), Keeps("container-log-monitor-interval")]),
    (KarpenterVersion::new(1, 8, 0), &[ShortBind]),
    (KarpenterVersion::new(1, 9, 0), &[
        Keeps("cpu-manager-policy-options"), Keeps("hostname-override-source"), Keeps("ids-per-pod"),
        Keeps("log-level"), FiltersKubernetesLabels,
    ]),
    (KarpenterVersion::new(1, 10, 0), &[Keeps("memory-manager-policy")]),
    (KarpenterVersion::new(1, 13, 0), &[Keeps("topology-manager-policy-options"), Toml1_1]),
    (KarpenterVersion::new(1, 15, 0), &[
        Keeps("memory-manager-reserved-memory"), Expressions, RefusesIgnoredFields, HashesKubeletAsText,
    ]),
    (KarpenterVersion::new(1, 16, 0), &[
        Keeps("memory-swap-behavior"), Keeps("memory-reservation-policy"), Keeps("memory-throttling-factor"),
        RefusesEmptyTerms,
    ]),
];

/// The last release that had only `v1beta1`, and the first that no longer served it.
const V1BETA1: KarpenterVersion = KarpenterVersion::series(0, 37);
const ONLY_V1: KarpenterVersion = KarpenterVersion::new(1, 1, 0);

/// The Karpenter that reads a class. If its release is not given, it is the newest.
#[derive(Clone, Copy)]
pub(crate) struct Karpenter(Option<KarpenterVersion>);

impl Karpenter {
    pub(crate) const NEWEST: Self = Self(Some(KarpenterVersion::LATEST));

    pub(crate) fn given(version: Option<KarpenterVersion>) -> Self {
        Self(version)
    }

    pub(crate) fn of(cx: Context<'_>, class: Object<'_>) -> Self {
        let configured = || cx.defaults(class.span(), class.environment).karpenter_version;
        let given = cx.options.karpenter_version.or_else(configured);
        if is_v1beta1(class) {
            Self(given.filter(|version| *version < ONLY_V1).or(Some(V1BETA1)))
        } else {
            Self(given)
        }
    }

    pub(crate) fn has(self, change: Change<'_>) -> bool {
        self.0.zip(first_with(change)).is_none_or(|(version, first)| version >= first)
    }

    /// Whether it has `change` only because no release was given, and one that people still run has not.
    pub(crate) fn is_assumed_to_have(self, change: Change<'_>) -> bool {
        self.0.is_none() && first_with(change) > Some(STILL_RUN)
    }
}

impl fmt::Display for Karpenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.filter(|version| *version != KarpenterVersion::LATEST) {
            Some(version) => write!(f, "Karpenter {version}"),
            None => f.write_str("Karpenter"),
        }
    }
}

/// `None` for a key that has always been kept.
fn first_with(change: Change<'_>) -> Option<KarpenterVersion> {
    HISTORY.iter().find(|(_, changes)| changes.contains(&change)).map(|(version, _)| *version)
}

/// Whether any release keeps this key of `settings.kubernetes`.
pub(crate) fn is_ever_kept(key: &str) -> bool {
    ALWAYS_KEPT.contains(&key) || first_with(Keeps(key)).is_some()
}

/// Whether hardly anybody can have `change` yet.
pub(crate) fn is_only_in_newest(change: Change<'_>) -> bool {
    first_with(change) == Some(NEWEST_KNOWN)
}

/// The releases that lack `change`, in words.
pub(crate) fn releases_without(change: Change<'_>) -> String {
    format!("Karpenter before {}", first_with(change).unwrap_or(NEWEST_KNOWN))
}

/// The advice to move to a release that has `change`.
pub(crate) fn upgrade_for(change: Change<'_>) -> String {
    format!("use Karpenter {} or later", first_with(change).unwrap_or(NEWEST_KNOWN))
}

pub(crate) fn is_v1beta1(object: Object<'_>) -> bool {
    object.version == "v1beta1"
}
