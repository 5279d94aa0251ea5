//! A field that stands one level off is not lost without a word.

use std::collections::BTreeSet;

use touchpaper::Compiler;

use super::{Mapping, Sample, assert_covered};

/// The moves that need no finding.
const SILENT: &[&str] = &[
    // The field is valid in both places.
    "kubernetesVersion into Cluster.spec.workerNodeGroupConfigurations;",
    "volumeName into ClusterConfig.nodeGroups;",
    "into ClusterConfig.nodeGroups.additionalVolumes;",
    "nodeGroups.iam into ClusterConfig;",
    "EC2NodeClass.spec.tags into",
    "infrastructureRef into KubeadmControlPlane.spec.machineTemplate;",
    "rollout.strategy into KubeadmControlPlane.spec;",
    // It is another program's, and has nothing to do with the user data.
    "ClusterConfig.addons into",
    "ClusterConfig.vpc into",
    "ClusterConfig.vpc.cidr into",
    "apiServer.certSANs into",
    "into KubeadmControlPlane.spec.rollout.strategy;",
    "rollout.strategy.type into",
    "OIDCConfig.",
    "VSphereDatacenterConfig.spec.network into",
];

/// Whether its keys are the user's to choose.
fn takes_any_key(mapping: &Mapping) -> bool {
    [".labels", ".annotations", ".tags", ".limits"].iter().any(|name| mapping.name.ends_with(name))
}

/// Whether `inner` is the value of a field of `outer`, or an item of one.
fn is_directly_in(inner: &Mapping, outer: &Mapping) -> bool {
    let rest = inner.pointer.strip_prefix(&format!("{}/", outer.pointer));
    rest.is_some_and(|rest| {
        rest.split('/').filter(|step| step.parse::<usize>().is_err()).count() == 1
    })
}

#[test]
fn each_field_is_reported_one_level_up_and_one_level_down() {
    let (compiler, mut silent, mut tried) = (Compiler::new(), BTreeSet::new(), 0);
    let has_something_to_say = |sample: &Sample| {
        let report = compiler.check(sample.input());
        !report.findings().is_empty() || !report.not_checked().is_empty()
    };
    for sample in Sample::all() {
        assert!(!has_something_to_say(&sample), "{:#?}", compiler.check(sample.input()));
        let mappings = sample.mappings();
        let pairs = mappings.iter().flat_map(|from| mappings.iter().map(move |to| (from, to)));
        for (from, to) in
            pairs.filter(|(from, to)| is_directly_in(from, to) || is_directly_in(to, from))
        {
            for (key, value) in &from.fields {
                let holds_target =
                    format!("{}/", to.pointer).starts_with(&format!("{}/{key}/", from.pointer));
                let names_object =
                    !from.name.contains('.') && ["apiVersion", "kind"].contains(&key.as_str());
                let is_scalar = !value.is_object() && !value.is_array() && key != "userData";
                let is_users_own = takes_any_key(from) || takes_any_key(to) && is_scalar;
                if holds_target || is_users_own || names_object || to.fields.contains_key(key) {
                    continue;
                }
                let moved =
                    sample.clone().with(to, |fields| _ = fields.insert(key.clone(), value.clone()));
                tried += 1;
                if !has_something_to_say(&moved.with(from, |fields| _ = fields.remove(key))) {
                    silent.insert(format!("{}.{key} into {};", from.name, to.name));
                }
            }
        }
    }
    assert!(tried > 1000, "only {tried} moves were tried");
    assert_covered(&silent, SILENT);
}
