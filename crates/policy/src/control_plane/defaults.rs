//! Adds what upstream's webhook defaults, and what its Go types always write.

use touchpaper_core::{Data, Table};

use super::{ApiVersion, CLUSTER, INIT, JOIN};
use crate::edit::{fill, table_mut, value_mut};

/// These exist whenever their parent does, so removing one changes its leaves and not itself.
const BOTTLEROCKET_STRUCTS: [&str; 6] = [
    "bottlerocketAdmin",
    "bottlerocketBootstrap",
    "bottlerocketControl",
    "pause",
    "proxy",
    "registryMirror",
];

/// The same holds in v1beta1 for every struct that is not a pointer.
const V1BETA1_STRUCTS: [(&str, &[&str]); 5] = [
    ("machineTemplate", &["infrastructureRef", "metadata"]),
    (CLUSTER, &["apiServer", "controllerManager", "dns", "etcd", "networking", "scheduler"]),
    (INIT, &["localAPIEndpoint", "nodeRegistration"]),
    (JOIN, &["discovery", "nodeRegistration"]),
    ("kubeadmConfigSpec.joinConfiguration.controlPlane", &["localAPIEndpoint"]),
];

pub(super) fn apply<'s>(spec: &mut Table<'s>, version: ApiVersion, namespace: Option<&'s str>) {
    fill(spec, "replicas", 1);
    if let Some(Data::String(text)) = value_mut(spec, "version").map(|value| value.data_mut())
        && !text.starts_with('v')
    {
        text.to_mut().insert(0, 'v');
    }
    for configuration in [CLUSTER, JOIN] {
        add_structs(spec, configuration, &BOTTLEROCKET_STRUCTS);
    }
    match version {
        ApiVersion::V1Beta1 => {
            default_strategy(spec, "rolloutStrategy");
            apply_v1beta1(spec, namespace);
        }
        ApiVersion::V1Beta2 => default_strategy(spec, "rollout.strategy"),
    }
}

fn apply_v1beta1<'s>(spec: &mut Table<'s>, namespace: Option<&'s str>) {
    fill(spec, "kubeadmConfigSpec.format", "cloud-config");
    if let Some(namespace) = namespace {
        fill(spec, "machineTemplate.infrastructureRef.namespace", namespace);
    }
    for (parent, structs) in V1BETA1_STRUCTS {
        add_structs(spec, parent, structs);
    }
    for configuration in [INIT, JOIN] {
        if let Some(configuration) = table_mut(spec, configuration) {
            fill(configuration, "nodeRegistration.imagePullPolicy", "IfNotPresent");
        }
    }
    if let Some(etcd) = table_mut(spec, CLUSTER).and_then(|table| table_mut(table, "etcd.external"))
    {
        for written_even_if_empty in ["caFile", "certFile", "keyFile"] {
            fill(etcd, written_even_if_empty, "");
        }
    }
}

fn default_strategy(spec: &mut Table<'_>, path: &'static str) {
    const ROLLING_UPDATE: &str = "RollingUpdate";
    fill(spec, path, Table::default());
    if let Some(strategy) = table_mut(spec, path) {
        fill(strategy, "type", ROLLING_UPDATE);
        if strategy.get("type").and_then(|value| value.as_str()) == Some(ROLLING_UPDATE) {
            fill(strategy, "rollingUpdate.maxSurge", 1);
        }
    }
}

fn add_structs(spec: &mut Table<'_>, parent: &str, structs: &[&'static str]) {
    if let Some(parent) = table_mut(spec, parent) {
        structs.iter().for_each(|name| fill(parent, name, Table::default()));
    }
}
