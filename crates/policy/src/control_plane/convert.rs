//! Converts a pruned v1beta1 `spec` to v1beta2, losing what upstream's conversion loses.

use touchpaper_core::{Data, Entry, Table, Value};

use super::{CLUSTER, INIT, JOIN};
use crate::edit::{fill, rename, table_mut, take, value_mut};

/// Maps in v1beta1, and lists of `{name, value}` in v1beta2.
pub(super) const ARGUMENTS: [(&str, &str); 6] = [
    (CLUSTER, "apiServer.extraArgs"),
    (CLUSTER, "controllerManager.extraArgs"),
    (CLUSTER, "etcd.local.extraArgs"),
    (CLUSTER, "scheduler.extraArgs"),
    (INIT, "nodeRegistration.kubeletExtraArgs"),
    (JOIN, "nodeRegistration.kubeletExtraArgs"),
];

const HOST_CONTAINERS: &str = "bottlerocketCustomHostContainers";

const DROPPED: [(&str, &[&str]); 5] = [
    ("kubeadmConfigSpec", &["useExperimentalRetryJoin"]),
    (CLUSTER, &["apiVersion", "clusterName", "kind", "kubernetesVersion", "networking"]),
    (INIT, &["apiVersion", "kind"]),
    // Losing the containers is a defect, but it decides what upstream admits.
    (JOIN, &["apiVersion", "kind", HOST_CONTAINERS]),
    ("machineTemplate.infrastructureRef", &["fieldPath", "namespace", "resourceVersion", "uid"]),
];

const RENAMED: [(&str, &str); 8] = [
    ("machineNamingStrategy", "machineNaming"),
    ("machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef"),
    ("machineTemplate.readinessGates", "machineTemplate.spec.readinessGates"),
    ("machineTemplate.taints", "machineTemplate.spec.taints"),
    ("remediationStrategy", "remediation"),
    ("rolloutAfter", "rollout.after"),
    ("rolloutBefore", "rollout.before"),
    ("rolloutStrategy", "rollout.strategy"),
];

/// A duration, after renaming, and the fields that get it as whole seconds.
const DURATIONS: [(&str, &[&str]); 7] = [
    (
        "kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane",
        &[
            "kubeadmConfigSpec.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
            "kubeadmConfigSpec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
        ],
    ),
    (
        "kubeadmConfigSpec.joinConfiguration.discovery.timeout",
        &["kubeadmConfigSpec.joinConfiguration.timeouts.tlsBootstrapSeconds"],
    ),
    (
        "machineTemplate.nodeDeletionTimeout",
        &["machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds"],
    ),
    (
        "machineTemplate.nodeDrainTimeout",
        &["machineTemplate.spec.deletion.nodeDrainTimeoutSeconds"],
    ),
    (
        "machineTemplate.nodeVolumeDetachTimeout",
        &["machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds"],
    ),
    ("remediation.minHealthyPeriod", &["remediation.minHealthyPeriodSeconds"]),
    ("remediation.retryPeriod", &["remediation.retryPeriodSeconds"]),
];

pub(super) fn to_v1beta2(spec: &mut Table<'_>) {
    for (parent, keys) in DROPPED {
        if let Some(parent) = table_mut(spec, parent) {
            parent.retain(|entry| !keys.contains(&entry.key().as_str()));
        }
    }
    for (from, to) in RENAMED {
        rename(spec, from, to);
    }
    for (from, to) in DURATIONS {
        move_duration(spec, from, to);
    }
    for (configuration, path) in ARGUMENTS {
        if let Some(arguments) = field_mut(spec, configuration, path) {
            list_arguments(arguments);
        }
    }
    if let Some(reference) = table_mut(spec, "machineTemplate.spec.infrastructureRef") {
        keep_group_only(reference);
    }
    for container in tables_in(field_mut(spec, CLUSTER, HOST_CONTAINERS)) {
        rename(container, "source.imageRepository", "imageRepository");
        rename(container, "source.imageTag", "imageTag");
    }
    for token in tables_in(field_mut(spec, INIT, "bootstrapTokens")) {
        move_duration(token, "ttl", &["ttlSeconds"]);
    }
}

fn field_mut<'t, 's>(
    spec: &'t mut Table<'s>,
    configuration: &str,
    path: &str,
) -> Option<&'t mut Value<'s>> {
    value_mut(table_mut(spec, configuration)?, path)
}

fn tables_in<'t, 's>(list: Option<&'t mut Value<'s>>) -> impl Iterator<Item = &'t mut Table<'s>> {
    let items = match list.map(Value::data_mut) {
        Some(Data::List(items)) => items.as_mut_slice(),
        _ => &mut [],
    };
    items.iter_mut().filter_map(Value::as_table_mut)
}

fn move_duration(table: &mut Table<'_>, from: &str, to: &[&'static str]) {
    let Some(mut duration) = take(table, from) else { return };
    if let Data::Float(seconds) = *duration.data() {
        *duration.data_mut() = Data::Integer(seconds as i64);
    }
    to.iter().for_each(|path| fill(table, path, duration.clone()));
}

/// The list comes out sorted by name, as upstream's does.
fn list_arguments(arguments: &mut Value<'_>) {
    let Some(map) = arguments.as_table_mut().map(std::mem::take) else { return };
    let items = map.into_entries().into_iter().map(Entry::into_parts).map(|(name, value)| {
        Table::of(name.span(), [("name", Some(name.into())), ("value", Some(value))]).into()
    });
    *arguments.data_mut() = Data::List(items.collect());
}

fn keep_group_only(reference: &mut Table<'_>) {
    if let Some(api_version) = take(reference, "apiVersion")
        && let Some((group, _)) = api_version.as_str().and_then(|text| text.split_once('/'))
    {
        fill(reference, "apiGroup", Value::from(group.to_owned()).at(api_version.span()));
    }
}
