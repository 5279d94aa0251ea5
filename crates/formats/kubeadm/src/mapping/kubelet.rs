//! The `kubernetes` block.

use touchpaper_core::{Entry, Fault, Settings, Shown, Value, rules};
use touchpaper_format::manifest::{Fields, Map, located};

#[derive(Clone, Copy)]
enum Type {
    Text,
    Texts,
    TextMap,
    Integer,
    Boolean,
    Duration,
    /// Read by code of its own.
    Special,
}

const KUBELET: [(&str, &str, Type); 31] = [
    ("allowedUnsafeSysctls", "kubernetes.allowed-unsafe-sysctls", Type::Texts),
    ("clusterDNSIPs", "kubernetes.cluster-dns-ip", Type::Texts),
    ("clusterDomain", "kubernetes.cluster-domain", Type::Special),
    ("containerLogMaxFiles", "kubernetes.container-log-max-files", Type::Integer),
    ("containerLogMaxSize", "kubernetes.container-log-max-size", Type::Text),
    ("cpuCFSQuota", "kubernetes.cpu-cfs-quota-enforced", Type::Boolean),
    ("cpuManagerPolicy", "kubernetes.cpu-manager-policy", Type::Text),
    ("cpuManagerPolicyOptions", "kubernetes.cpu-manager-policy-options", Type::Special),
    ("cpuManagerReconcilePeriod", "kubernetes.cpu-manager-reconcile-period", Type::Duration),
    ("eventBurst", "kubernetes.event-burst", Type::Integer),
    ("eventRecordQPS", "kubernetes.event-qps", Type::Integer),
    ("evictionHard", "kubernetes.eviction-hard", Type::TextMap),
    ("evictionMaxPodGracePeriod", "kubernetes.eviction-max-pod-grace-period", Type::Integer),
    ("evictionSoft", "kubernetes.eviction-soft", Type::TextMap),
    ("evictionSoftGracePeriod", "kubernetes.eviction-soft-grace-period", Type::TextMap),
    ("imageGCHighThresholdPercent", "kubernetes.image-gc-high-threshold-percent", Type::Integer),
    ("imageGCLowThresholdPercent", "kubernetes.image-gc-low-threshold-percent", Type::Integer),
    ("kubeAPIBurst", "kubernetes.kube-api-burst", Type::Integer),
    ("kubeAPIQPS", "kubernetes.kube-api-qps", Type::Integer),
    ("kubeReserved", "kubernetes.kube-reserved", Type::TextMap),
    ("maxPods", "kubernetes.max-pods", Type::Integer),
    ("memoryManagerPolicy", "kubernetes.memory-manager-policy", Type::Text),
    ("podPidsLimit", "kubernetes.pod-pids-limit", Type::Integer),
    ("providerID", "kubernetes.provider-id", Type::Special),
    ("registryBurst", "kubernetes.registry-burst", Type::Integer),
    ("registryPullQPS", "kubernetes.registry-qps", Type::Integer),
    ("shutdownGracePeriod", "kubernetes.shutdown-grace-period", Type::Duration),
    (
        "shutdownGracePeriodCriticalPods",
        "kubernetes.shutdown-grace-period-for-critical-pods",
        Type::Duration,
    ),
    ("systemReserved", "kubernetes.system-reserved", Type::TextMap),
    ("topologyManagerPolicy", "kubernetes.topology-manager-policy", Type::Text),
    ("topologyManagerScope", "kubernetes.topology-manager-scope", Type::Text),
];

/// The fields of the block.
pub const FIELD_NAMES: [&str; KUBELET.len()] = {
    let (mut names, mut index) = ([""; KUBELET.len()], 0);
    while index < names.len() {
        names[index] = KUBELET[index].0;
        index += 1;
    }
    names
};

/// What EKS Anywhere's renderer gets wrong in the block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defect {
    /// It writes a duration without quotes.
    UnquotedDuration,
    /// It leaves a zero out.
    DroppedZero,
    /// `full-pcpus-only: "false"`
    OptionTurnedOn,
}

/// Who writes the user data in the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Renderer {
    /// The settings are the ones that were meant.
    Touchpaper,
    /// The settings are the ones that the node gets, defects and all.
    Upstream,
}

/// Maps every field but `providerID`, and adds the keys that are always written. `block` may be
/// absent. Returns the fields that upstream gets wrong.
pub fn lower<'d>(
    fields: &mut Fields<'_>,
    settings: &mut Settings<'d>,
    block: Map<'d>,
    renderer: Renderer,
) -> Vec<(&'d Entry<'d>, Defect)> {
    settings.set("kubernetes.authentication-mode", "tls");
    let domain = fields.text(block, "clusterDomain");
    settings.set("kubernetes.cluster-domain", domain.unwrap_or("cluster.local".into()));
    settings.set("kubernetes.server-tls-bootstrap", false);
    settings.set("kubernetes.standalone-mode", true);

    let mut defects = Vec::new();
    for (field, path, kind) in KUBELET {
        let Some(entry) = block.entry(field) else { continue };
        match kind {
            Type::Text => settings.set_some(path, fields.text(block, field)),
            Type::Texts => {
                let items = fields.texts(block, field);
                settings.set_some(path, (!items.is_empty()).then(|| Value::list(items)));
            }
            Type::TextMap => settings.set_each(path, fields.text_map(block, field)),
            Type::Boolean => settings.set_some(path, fields.boolean(block, field).map(located)),
            Type::Integer => {
                let integer = fields.integer(block, field);
                let is_zero = matches!(integer, Some((0, _)));
                if is_zero {
                    defects.push((entry, Defect::DroppedZero));
                }
                if !is_zero || renderer == Renderer::Touchpaper {
                    settings.set_some(path, integer.map(located));
                }
            }
            Type::Duration => {
                defects.push((entry, Defect::UnquotedDuration));
                settings.set(path, fields.duration(field, entry.value()));
            }
            Type::Special => {}
        }
    }
    if let Some((entry, is_on)) = full_pcpus_only(fields, block) {
        if !is_on {
            defects.push((entry, Defect::OptionTurnedOn));
        }
        if is_on || renderer == Renderer::Upstream {
            let options = Value::list([entry.key().borrowed()]);
            settings.set("kubernetes.cpu-manager-policy-options", options);
        }
    }
    defects
}

/// The one CPU policy option that is passed on, and whether it is meant to be on.
fn full_pcpus_only<'d>(fields: &mut Fields<'_>, block: Map<'d>) -> Option<(&'d Entry<'d>, bool)> {
    let has_policy =
        block.get("cpuManagerPolicy").is_some_and(|policy| policy.as_str() != Some(""));
    let mut found = None;
    for entry in fields.map(block, "cpuManagerPolicyOptions").entries() {
        let option = entry.key().as_str();
        match (option, fields.as_text(option, entry.value()).known()) {
            ("full-pcpus-only", _) if !has_policy => fields.no_effect(
                entry,
                "without `cpuManagerPolicy`",
                "add `cpuManagerPolicy: static`",
            ),
            ("full-pcpus-only", None | Some("1" | "t" | "T" | "true" | "True" | "TRUE")) => {
                found = Some((entry, true));
            }
            ("full-pcpus-only", Some("0" | "f" | "F" | "false" | "False" | "FALSE")) => {
                found = Some((entry, false));
            }
            ("full-pcpus-only", Some(other)) => {
                let message = format!("`full-pcpus-only` cannot be {}", Shown(other));
                let fault = Fault::at(&rules::INVALID_FIELD, entry.value(), message);
                fields.report(fault.help("write \"true\" or \"false\""));
            }
            _ => {
                fields.no_effect(entry, "because only `full-pcpus-only` is passed on", "remove it")
            }
        }
    }
    found
}
