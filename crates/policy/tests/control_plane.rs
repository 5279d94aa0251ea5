//! Upstream's semantics for a KubeadmControlPlane, one rule at a time.

use serde_json::{Value, json};
use touchpaper_policy::{Error, Manifest, Policy, Verdict};

const TODAY: &str = "eks-anywhere-2026";
const IN_2023: &str = "eks-anywhere-2023";
/// A user's policy under which every change shows.
const FROZEN: &str = "";
const NONE: [&str; 0] = [];

fn object(api_version: &str, mut spec: Value) -> Value {
    if spec.get("version").is_none() {
        spec["version"] = "v1.33.1".into();
    }
    json!({
        "apiVersion": format!("controlplane.cluster.x-k8s.io/{api_version}"),
        "kind": "KubeadmControlPlane",
        "metadata": {"name": "demo", "namespace": "eksa-system"},
        "spec": spec,
    })
}

fn v1(spec: Value) -> Value {
    object("v1beta1", spec)
}

fn v2(spec: Value) -> Value {
    object("v1beta2", spec)
}

fn config(fields: Value) -> Value {
    json!({"kubeadmConfigSpec": fields})
}

fn cluster(mut fields: Value) -> Value {
    fields["certificatesDir"] = "/var/lib/kubeadm/pki".into();
    config(json!({"clusterConfiguration": fields}))
}

fn check(policy: &str, old: &Value, new: &Value) -> Result<Verdict, Error> {
    let policy = Policy::built_in(policy).map_or_else(|| Policy::parse("own", policy), Ok)?;
    policy.check(Manifest::new("old", &old.to_string()), Manifest::new("new", &new.to_string()))
}

/// The forbidden paths, less the prefixes that most share.
fn forbidden(policy: &str, old: &Value, new: &Value) -> Vec<String> {
    let verdict = check(policy, old, new).expect("the objects pair");
    assert_eq!(verdict.is_allowed(), verdict.forbidden().is_empty());
    let short = |path: &str| {
        path.replace("spec.kubeadmConfigSpec.", "").replace("clusterConfiguration.", "")
    };
    verdict.forbidden().into_iter().map(short).collect()
}

#[test]
fn every_built_in_policy_parses() {
    assert!(Policy::built_in_names().all(|name| Policy::built_in(name).is_some()));
}

#[test]
fn defaults_are_no_change() {
    let strategy = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}});
    let live = v2(json!({"replicas": 1, "rollout": {"strategy": strategy}}));
    assert_eq!(forbidden(FROZEN, &live, &v2(json!({"version": "1.33.1"}))), NONE);

    let reference = |fields| v1(json!({"machineTemplate": {"infrastructureRef": fields}}));
    let live = reference(json!({"name": "a", "namespace": "eksa-system"}));
    let mut manifest = reference(json!({"name": "b"}));
    manifest["metadata"] = json!({"name": "demo"});
    assert_eq!(forbidden(IN_2023, &live, &manifest), NONE);
}

#[test]
fn zero_values_vanish_unless_they_are_pointers_or_map_entries() {
    let bare = v2(json!({}));
    let hollow = json!({"joinConfiguration": {"proxy": {"noProxy": []}, "caCertPath": ""}});
    assert_eq!(forbidden(FROZEN, &v2(config(hollow)), &bare), NONE);
    for (fields, path) in [
        (json!({"ntp": {"enabled": false}}), "ntp.enabled"),
        (json!({"verbosity": 0}), "verbosity"),
        (
            json!({"initConfiguration": {"nodeRegistration": {"taints": []}}}),
            "initConfiguration.nodeRegistration.taints",
        ),
        (
            json!({"clusterConfiguration": {"bottlerocket": {"boot": {"bootKernelParameters": {"quiet": []}}}}}),
            "bottlerocket.boot.bootKernelParameters.quiet",
        ),
    ] {
        assert_eq!(forbidden(FROZEN, &bare, &v2(config(fields))), [path]);
    }
    let settings = v2(cluster(json!({"bottlerocket": {}})));
    assert_eq!(forbidden(TODAY, &settings, &v2(cluster(json!({})))), ["bottlerocket"]);
}

#[test]
fn a_list_is_one_value_whose_items_are_pruned() {
    let containers = |list| v2(cluster(json!({"bottlerocketCustomHostContainers": list})));
    let old = containers(json!([{"name": "a"}, {"name": "b"}]));
    let same = containers(json!([{"name": "a", "userData": ""}, {"name": "b"}]));
    let reordered = containers(json!([{"name": "b"}, {"name": "a"}]));
    assert_eq!(forbidden(TODAY, &old, &same), NONE);
    assert_eq!(forbidden(TODAY, &old, &reordered), ["bottlerocketCustomHostContainers"]);
}

#[test]
fn removing_a_struct_that_always_exists_changes_its_leaves() {
    let proxied = cluster(json!({"proxy": {"httpsProxy": "proxy:3128"}}));
    assert_eq!(forbidden(TODAY, &v2(proxied), &v2(cluster(json!({})))), ["proxy.httpsProxy"]);
    let pinned = cluster(json!({"dns": {"imageTag": "v1.9.3"}}));
    assert_eq!(forbidden(IN_2023, &v1(pinned), &v1(cluster(json!({})))), NONE);
}

#[test]
fn an_unknown_field_counts_as_a_change() {
    assert_eq!(forbidden(TODAY, &v2(json!({})), &v2(json!({"novel": 1}))), ["spec.novel"]);
}

#[test]
fn what_conversion_drops_escapes_todays_policy() {
    let subnet = |cidr| v1(cluster(json!({"networking": {"podSubnet": cidr}})));
    let (old, new) = (subnet("10.0.0.0/16"), subnet("10.1.0.0/16"));
    assert_eq!(forbidden(TODAY, &old, &new), NONE);
    assert_eq!(forbidden(IN_2023, &old, &new), ["networking.podSubnet"]);
}

#[test]
fn an_object_equals_its_own_conversion() {
    let old = v1(json!({
        "rolloutStrategy": {"rollingUpdate": {"maxSurge": 0}},
        "remediationStrategy": {"retryPeriod": "1m30s"},
        "machineTemplate": {
            "infrastructureRef": {"apiVersion": "infra.example.com/v1", "name": "a", "namespace": "x"},
            "nodeDrainTimeout": "0s",
        },
        "kubeadmConfigSpec": {
            "useExperimentalRetryJoin": true,
            "files": [{"path": "/a", "append": false}],
            "clusterConfiguration": {
                "apiServer": {"timeoutForControlPlane": "4m"},
                "bottlerocketCustomHostContainers": [{"name": "a", "source": {"imageTag": "v1"}}],
            },
            "initConfiguration": {"nodeRegistration": {"kubeletExtraArgs": {"v": "2", "a": ""}}},
        },
    }));
    let timeouts = json!({"controlPlaneComponentHealthCheckSeconds": 240});
    let arguments = json!([{"name": "a", "value": ""}, {"name": "v", "value": "2"}]);
    let new = v2(json!({
        "rollout": {"strategy": {"rollingUpdate": {"maxSurge": 0}}},
        "remediation": {"retryPeriodSeconds": 90},
        "machineTemplate": {"spec": {
            "infrastructureRef": {"apiGroup": "infra.example.com", "name": "a"},
            "deletion": {"nodeDrainTimeoutSeconds": 0},
        }},
        "kubeadmConfigSpec": {
            "files": [{"path": "/a"}],
            "clusterConfiguration": {"bottlerocketCustomHostContainers": [{"name": "a", "imageTag": "v1"}]},
            "initConfiguration": {"timeouts": timeouts, "nodeRegistration": {"kubeletExtraArgs": arguments}},
            "joinConfiguration": {"timeouts": timeouts},
        },
    }));
    assert_eq!(forbidden(FROZEN, &old, &new), NONE);
    assert_eq!(forbidden(TODAY, &new, &old), NONE);
}

#[test]
fn durations_are_compared_by_length() {
    let wait = |text| v1(config(json!({"joinConfiguration": {"discovery": {"timeout": text}}})));
    assert_eq!(forbidden(IN_2023, &wait("1h30m0s"), &wait("1.5h")), NONE);
    assert_eq!(
        forbidden(IN_2023, &wait("5m"), &wait("5ms")),
        ["joinConfiguration.discovery.timeout"]
    );
}

#[test]
fn an_upgrade_cannot_skip_a_minor_version() {
    for (version, refused) in [
        ("v1.34.99", false),
        ("v1.20.0", false),
        ("v1.34.1-eks-1-34-4", false),
        ("v1.35.0-rc.1", true),
        ("1.35.0", true),
        ("v2.0.0", true),
    ] {
        let paths = forbidden(TODAY, &v2(json!({})), &v2(json!({"version": version})));
        assert_eq!(paths == ["spec.version"], refused, "{version}");
    }
}

#[test]
fn some_releases_were_refused_in_2023_only() {
    let at = |version| v1(json!({"version": version}));
    for (old, new) in [("v1.18.8", "v1.19.0"), ("v1.23.1", "v1.24.8")] {
        assert_eq!(forbidden(IN_2023, &at(old), &at(new)), ["spec.version"]);
        assert_eq!(forbidden(TODAY, &at(old), &at(new)), NONE);
    }
    assert_eq!(forbidden(IN_2023, &at("v1.23.1"), &at("v1.24.9")), NONE);
}

#[test]
fn a_malformed_value_is_refused_but_not_forbidden() {
    for spec in [json!({"version": "v1.34"}), json!({"replicas": "3"})] {
        let verdict = check(TODAY, &v2(json!({})), &v2(spec)).unwrap();
        assert!(!verdict.is_allowed());
        assert_eq!(verdict.forbidden(), NONE);
    }
}

#[test]
fn replicas_are_positive_and_odd_unless_etcd_is_external() {
    let external = cluster(json!({"etcd": {"external": {"endpoints": ["https://etcd"]}}}));
    for (mut spec, replicas, refused) in [
        (json!({}), 0, true),
        (json!({}), 4, true),
        (json!({}), 5, false),
        (external.clone(), 4, false),
        (external, -1, true),
    ] {
        let old = v2(spec.clone());
        spec["replicas"] = replicas.into();
        assert_eq!(forbidden(TODAY, &old, &v2(spec)) == ["spec.replicas"], refused, "{replicas}");
    }
}

#[test]
fn etcd_stays_where_it_is() {
    let etcd = |fields| v1(cluster(json!({"etcd": fields})));
    let (local, external) = (json!({"imageTag": "3.5"}), json!({"endpoints": ["https://etcd"]}));
    let both = etcd(json!({"local": local, "external": external}));
    let (local, external) = (etcd(json!({"local": local})), etcd(json!({"external": external})));
    assert_eq!(forbidden(TODAY, &etcd(json!({})), &external), ["etcd.external"]);
    assert_eq!(forbidden(TODAY, &external, &local), ["etcd.external"]);
    assert_eq!(forbidden(TODAY, &external, &both), ["etcd.local"]);
    assert_eq!(forbidden(IN_2023, &external, &local), ["etcd.external", "etcd.local"]);
    let bad_tag = etcd(json!({"local": {"imageTag": "3.5+new"}}));
    assert_eq!(forbidden(TODAY, &local, &bad_tag), ["etcd.local.imageTag"]);
}

#[test]
fn what_no_api_server_would_decode_is_an_error() {
    let arguments = cluster(json!({"apiServer": {"extraArgs": {"v": "2"}}}));
    for (policy, new, expected) in [
        (TODAY, v2(arguments), "must be a list"),
        (TODAY, object("v1alpha4", json!({})), "needs `apiVersion"),
        (IN_2023, v2(json!({})), "did not exist in 2023"),
    ] {
        let error = check(policy, &v1(json!({})), &new).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
