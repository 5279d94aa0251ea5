//! `none` is said only of the fields that are known to be harmless.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use touchpaper::{Compiler, Rollout};

use super::{Sample, assert_covered};

/// The only fields that may be changed, added to or removed with no verdict.
const HARMLESS: &[&str] = &[
    // Bookkeeping, and what upstream drops or never reads.
    ".metadata.invented",
    "EC2NodeClass.spec.amiSelectorTerms.invented",
    "OIDCConfig.apiVersion",
    "OIDCConfig.invented",
    "VSphereMachineConfig.invented",
    "VSphereMachineConfig.spec.invented",
    "VSphereMachineConfig.spec.users.invented",
    "hostOSConfiguration.invented",
    "ntpConfiguration.invented",
    "bottlerocketConfiguration.invented",
    "boot.invented",
    "kernel.invented",
    // What is implied without it.
    "EC2NodeClass.spec.amiFamily",
    "kubeletConfiguration.kind",
    "machineGroupRef.kind",
    // How many nodes there are, and how they are looked after.
    "controlPlaneConfiguration.count",
    "workerNodeGroupConfigurations.count",
    "nodeGroups.desiredCapacity",
    "nodeGroups.maxSize",
    "nodeGroups.minSize",
    "managedNodeGroups.updateConfig",
    ".spec.replicas",
    "NodePool.spec.disruption",
    "NodePool.spec.limits",
    "NodePool.spec.weight",
    "rollout.strategy",
    // What reaches no Bottlerocket node.
    "Cluster.spec.gitOpsRef",
    "ClusterConfig.addons",
    "clusterConfiguration.dns",
    "proxyConfiguration.httpProxy",
];

/// Each is a small change to `value`.
fn variations(value: &Json) -> Vec<Json> {
    match value {
        Json::Bool(boolean) => vec![(!boolean).into()],
        Json::Number(number) => vec![(number.as_i64().unwrap() + 1).into(), 0.into()],
        Json::String(text) => vec![format!("{text}1").into()],
        Json::Array(items) if !items[0].is_object() => {
            variations(&items[0]).into_iter().map(|item| vec![item].into()).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_change_to_an_undeclared_field_leaves_nodes_alone() {
    let (compiler, mut harmless, mut compared) = (Compiler::new(), BTreeSet::new(), 0);
    for sample in Sample::all() {
        let old = compiler.inspect(sample.input()).unwrap();
        let mut try_out = |name: String, changed: Sample| {
            // What cannot be inspected fails the comparison, and so is not called harmless.
            let Ok(new) = compiler.inspect(changed.input()) else { return };
            compared += 1;
            for diff in [compiler.diff(&old, &new), compiler.diff(&new, &old)].map(Result::unwrap) {
                let is_left_alone = diff.nodes().iter().all(|node| node.rollout() == Rollout::None);
                if is_left_alone && diff.not_compared().is_empty() {
                    harmless.insert(name.clone());
                }
            }
        };
        for mapping in sample.mappings() {
            let set = |key: &str, value| {
                sample.clone().with(&mapping, |fields| _ = fields.insert(key.into(), value))
            };
            try_out(format!("{}.invented", mapping.name), set("invented", "1".into()));
            for (key, value) in &mapping.fields {
                let name = format!("{}.{key}", mapping.name);
                try_out(
                    name.clone(),
                    sample.clone().with(&mapping, |fields| _ = fields.remove(key)),
                );
                variations(value)
                    .into_iter()
                    .for_each(|other| try_out(name.clone(), set(key, other)));
            }
        }
    }
    assert!(compared > 400, "only {compared} changes could be compared");
    assert_covered(&harmless, HARMLESS);
}
