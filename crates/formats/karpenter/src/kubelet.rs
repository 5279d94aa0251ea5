//! `spec.kubelet`, which outranks `userData`.

use touchpaper_core::{Entry, Fault, Registry, Settings, Severity, Span, Table, Text};
use touchpaper_fleet::LaunchValue;
use touchpaper_format::manifest::{Fields, Map, located};
use touchpaper_kubernetes::Quantity;

use crate::{
    release::{Change, Karpenter, releases_without, upgrade_for},
    rules::{DROPS, REFUSES, UNPLANNED_RESERVATION},
};

const MAX_PODS: (&str, &str) = ("maxPods", "kubernetes.max-pods");
const CLUSTER_DNS: (&str, &str) = ("clusterDNS", "kubernetes.cluster-dns-ip");
pub(crate) const FIELDS: [(&str, &str); 11] = [
    MAX_PODS,
    CLUSTER_DNS,
    ("kubeReserved", "kubernetes.kube-reserved"),
    ("systemReserved", "kubernetes.system-reserved"),
    ("evictionHard", "kubernetes.eviction-hard"),
    ("evictionSoft", "kubernetes.eviction-soft"),
    ("evictionSoftGracePeriod", "kubernetes.eviction-soft-grace-period"),
    ("evictionMaxPodGracePeriod", "kubernetes.eviction-max-pod-grace-period"),
    ("imageGCHighThresholdPercent", "kubernetes.image-gc-high-threshold-percent"),
    ("imageGCLowThresholdPercent", "kubernetes.image-gc-low-threshold-percent"),
    ("cpuCFSQuota", "kubernetes.cpu-cfs-quota-enforced"),
];
const RESOURCES: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pid"];
const EXPRESSION: &str = "an expression of the instance type";
/// What an expression can ask of the instance type.
const VARIABLES: [&str; 6] =
    ["vcpus", "memory_mib", "default_enis", "ips_per_eni", "max_pods", "instance_type"];

/// Returns each field that takes the place of a key of `settings.kubernetes`, with that key.
pub(crate) fn lower<'d>(
    registry: &Registry,
    fields: &mut Fields<'_>,
    karpenter: Karpenter,
    spec: Map<'d>,
    settings: &mut Settings<'d>,
    late: &mut Vec<LaunchValue>,
) -> Vec<(&'static str, &'static str)> {
    let kubelet = fields.map(spec, "kubelet");
    let known = [&FIELDS.map(|(field, _)| field)[..], &["podsPerCore"]];
    fields.unknown_with_advice(kubelet, &known, Some(&REFUSES), |name| {
        let path = registry.called_elsewhere(name)?.path();
        Some(format!(
            "Bottlerocket calls it `{}`: set that in `userData`",
            path.trim_end_matches(".<name>")
        ))
    });
    if let Some(entry) = kubelet.entry("podsPerCore") {
        fields.report(unsupported(karpenter, entry, "`podsPerCore`").help("use `maxPods`"));
    }
    let mut replaced = Vec::with_capacity(FIELDS.len());
    for (field, path) in FIELDS {
        let given = kubelet.get(field);
        let key = path.trim_start_matches("kubernetes.");
        if !karpenter.has(Change::Keeps(key)) {
            if let Some(entry) = kubelet.entry(field) {
                let message =
                    format!("{karpenter} leaves `{field}` out of a Bottlerocket node's user data");
                fields.report(
                    Fault::at_key(&DROPS, entry, message).help(upgrade_for(Change::Keeps(key))),
                );
            }
            continue;
        }
        match (field, given) {
            ("maxPods", None) => late.push(LaunchValue::new(path, None, "from the instance type")),
            ("maxPods", Some(value)) if value.as_str().is_some_and(is_expression) => {
                let fault = check_expression(karpenter, field, value.span());
                fields.diagnostics.faults.extend(fault);
                let text = value.as_str().unwrap_or_default();
                late.push(LaunchValue::new(path, None, format!("{EXPRESSION}: {text}")));
            }
            ("clusterDNS", _) => match cluster_dns(fields, karpenter, kubelet) {
                Some(address) => settings.set(path, address),
                None => late.push(LaunchValue::new(path, None, "from the kube-dns Service")),
            },
            ("evictionSoftGracePeriod", None) => {
                grace_periods(fields, kubelet);
                continue;
            }
            (_, None) => continue,
            ("maxPods" | "evictionMaxPodGracePeriod", _) => {
                settings.set_some(path, fields.integer(kubelet, field).map(located))
            }
            ("imageGCHighThresholdPercent" | "imageGCLowThresholdPercent", _) => {
                settings.set_some(
                    path,
                    fields
                        .integer(kubelet, field)
                        .map(|(percent, span)| Text::new(percent.to_string(), span)),
                );
            }
            ("cpuCFSQuota", _) => {
                settings.set_some(path, fields.boolean(kubelet, field).map(located))
            }
            ("evictionSoftGracePeriod", _) => {
                settings.set_each(path, grace_periods(fields, kubelet))
            }
            _ => {
                let mut values = fields.text_map(kubelet, field);
                if field.ends_with("Reserved") {
                    fields.unknown(Map(given), &[&RESOURCES], Some(&REFUSES));
                    values
                        .retain(|(key, _)| key.known().is_none_or(|key| RESOURCES.contains(&key)));
                }
                let is_late = |value: &Text<'_>| value.known().is_some_and(is_expression);
                for (key, value) in values
                    .extract_if(.., |(_, value)| field.ends_with("Reserved") && is_late(value))
                {
                    let fault = check_expression(karpenter, field, value.span());
                    fields.diagnostics.faults.extend(fault);
                    late.push(LaunchValue::new(
                        path,
                        Some(key.as_str()),
                        format!("{EXPRESSION}: {}", value.as_str()),
                    ));
                }
                settings.set_each(path, values);
            }
        }
        replaced.push((field, key));
    }
    replaced
}

/// Whether an expression decides some reservation.
pub(crate) fn reserves_late(late: &[LaunchValue]) -> bool {
    let reservations = ["kubernetes.kube-reserved", "kubernetes.system-reserved"];
    late.iter().any(|late| reservations.iter().any(|path| late.key_in(path).is_some()))
}

/// Karpenter sizes a node by `kubelet`, whose path is `path`, and not by the user's own `settings`.
pub(crate) fn check_unplanned_reservations(settings: &Table<'_>, path: &str) -> Vec<Fault> {
    let reservations = FIELDS.iter().filter(|(field, _)| field.ends_with("Reserved"));
    let check = |(field, setting): &(&str, &str)| {
        let entry = settings.find_entry(setting).filter(|entry| !entry.value().is_hollow())?;
        let message = format!(
            "Karpenter does not see `{}` here when it sizes a node, so it misjudges how many pods fit",
            entry.key().as_str()
        );
        let fault = Fault::new(&UNPLANNED_RESERVATION, entry.key().span(), message);
        let help = format!("move it to `{path}.{field}`, which also reaches the node");
        Some(fault.key(format!("settings.{setting}")).help(help).if_complete())
    };
    reservations.filter_map(check).collect()
}

/// A CEL expression, which Karpenter evaluates if its gate `NodeClassCEL` is on.
fn is_expression(text: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let computes = ["(", "*", "/", " + ", " - "].iter().any(|operator| text.contains(operator));
    Quantity::parse(text).is_none() && (computes || words.any(|word| VARIABLES.contains(&word)))
}

fn check_expression(karpenter: Karpenter, field: &str, span: Span) -> Option<Fault> {
    let (severity, who) = if !karpenter.has(Change::Expressions) {
        (Severity::Error, karpenter.to_string())
    } else if karpenter.is_assumed_to_have(Change::Expressions) {
        (Severity::Warning, releases_without(Change::Expressions))
    } else {
        return None;
    };
    let message = format!("{who} refuses an expression in `{field}`");
    let help = format!(
        "give a fixed value, or {} with its gate `NodeClassCEL`",
        upgrade_for(Change::Expressions)
    );
    Some(Fault::new(&REFUSES, span, message).key(field).severity(severity).help(help))
}

/// The fault of `what`, which no release puts in Bottlerocket's user data.
fn unsupported(karpenter: Karpenter, entry: &Entry<'_>, what: &str) -> Fault {
    if karpenter.is_assumed_to_have(Change::RefusesIgnoredFields) {
        let message = format!(
            "{} ignores {what} for Bottlerocket, and later releases refuse it",
            releases_without(Change::RefusesIgnoredFields)
        );
        Fault::at_key(&DROPS, entry, message)
    } else if karpenter.has(Change::RefusesIgnoredFields) {
        Fault::at_key(&REFUSES, entry, format!("{karpenter} refuses {what} for Bottlerocket"))
    } else {
        Fault::at_key(&DROPS, entry, format!("{karpenter} ignores {what} for Bottlerocket"))
    }
}

fn cluster_dns<'d>(
    fields: &mut Fields<'_>,
    karpenter: Karpenter,
    kubelet: Map<'d>,
) -> Option<Text<'d>> {
    let addresses = fields.texts(kubelet, CLUSTER_DNS.0);
    if let Some(entry) = kubelet.entry(CLUSTER_DNS.0).filter(|_| addresses.len() > 1) {
        let fault = unsupported(karpenter, entry, "a second `clusterDNS` address");
        fields.report(fault.help("give one address"));
    }
    addresses.into_iter().next()
}

/// Karpenter wants a threshold and a grace period in pairs, and both in `spec.kubelet`.
fn grace_periods<'d>(fields: &mut Fields<'_>, kubelet: Map<'d>) -> Vec<(Text<'d>, Text<'d>)> {
    let thresholds = kubelet.get("evictionSoft");
    let mut periods = Vec::new();
    for entry in fields.map(kubelet, "evictionSoftGracePeriod").entries() {
        let signal = entry.key().as_str();
        if entry.name().is_some() && thresholds.is_none_or(|thresholds| thresholds.lacks(signal)) {
            let fault = Fault::at_key(
                &REFUSES,
                entry,
                format!("Karpenter refuses a grace period for `{signal}` without a threshold"),
            );
            fields.report(fault.help("add it to `evictionSoft`, or remove it here").if_complete());
        }
        periods.push((entry.key().borrowed(), fields.duration(signal, entry.value())));
    }
    for entry in Map(thresholds).entries().filter(|entry| {
        entry.name().is_some()
            && kubelet
                .get("evictionSoftGracePeriod")
                .is_none_or(|all| all.lacks(entry.key().as_str()))
    }) {
        let fault = Fault::at_key(
            &REFUSES,
            entry,
            format!(
                "Karpenter refuses a soft threshold for `{}` without a grace period",
                entry.key().as_str()
            ),
        );
        fields.report(fault.help("add it to `evictionSoftGracePeriod`").if_complete());
    }
    periods
}
