//! Karpenter, release by release.

use crate::sandbox::{CA, CLASS, POOL, Sandbox, verdicts};

const DROPS: &str = "warning karpenter-drops";
const REFUSES: &str = "error karpenter-refuses";
const RESERVED: &str = "memory-manager-reserved-memory.0 = {enabled = true, memory = \"1Gi\"}";
const BETA_CLASS: &str = "apiVersion: karpenter.k8s.aws/v1beta1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec:\n  amiFamily: Bottlerocket\n";

fn flag(release: &str) -> String {
    if release.is_empty() { String::new() } else { format!("--karpenter-version {release}") }
}

fn kubernetes(line: &str) -> String {
    format!("  userData: |\n    [settings.kubernetes]\n    {line}\n")
}

fn render(manifests: &str, release: &str) -> String {
    let facts = "--cluster-name demo --api-server https://api.example.com --cluster-ca ca.pem";
    let arguments = format!("render a.yaml {facts} {}", flag(release));
    let sandbox = Sandbox::with(&[("a.yaml", manifests), ("ca.pem", CA)]);
    sandbox.run(arguments.trim_end()).ends(0, "").stdout
}

#[test]
fn a_fault_depends_on_the_release() {
    let kubelet = |fields: &str| format!("  kubelet: {{{fields}}}\n");
    let soft = kubelet(
        "evictionSoft: {memory.available: 1Gi}, evictionSoftGracePeriod: {memory.available: 1m}",
    );
    type CodesByRelease<'a> = &'a [(&'a str, &'a [&'a str])];
    let rows: [(String, CodesByRelease); 15] = [
        (kubernetes("log-level = 4"), &[("1.8.9", &[DROPS]), ("v1.9.0", &[]), ("", &[])]),
        (
            kubernetes("device-ownership-from-security-context = true"),
            &[("1.2.1", &[DROPS]), ("1.2.2", &[]), ("1.2", &[])],
        ),
        (kubernetes(RESERVED), &[("1.14.1", &[DROPS]), ("", &[]), ("latest", &[])]),
        (
            kubernetes("Registry-QPS = 9"),
            &[("1.12.2", &[]), ("1.13.0", &["error karpenter-drops"])],
        ),
        (
            kubernetes("node-labels = {a = \"b\",}"),
            &[("1.12.2", &[REFUSES]), ("1.13.0", &[]), ("", &[])],
        ),
        (
            kubelet("podsPerCore: 8"),
            &[("1.14.1", &[DROPS]), ("", &[DROPS]), ("1.15.0", &[REFUSES])],
        ),
        (kubelet("clusterDNS: [10.0.0.2, 10.0.0.3]"), &[("", &[DROPS]), ("latest", &[REFUSES])]),
        (
            kubelet("maxPods: vcpus * 8"),
            &[("1.14.1", &[REFUSES]), ("", &["warning karpenter-refuses"]), ("latest", &[])],
        ),
        (kubelet("maxPods: auto"), &[("latest", &["error invalid-field"])]),
        (kubelet("kubeReserved: {memory: 500 Mi}"), &[("latest", &["error invalid-value"])]),
        (
            kubernetes("memory-swap-behavior = \"NoSwap\""),
            &[("1.15.1", &[DROPS]), ("", &[DROPS]), ("1.16.0", &[])],
        ),
        (kubernetes("merge-default-eviction-settings = true"), &[("latest", &[DROPS])]),
        (
            "  subnetSelectorTerms: [{tags: {}}]\n".into(),
            &[("1.15.1", &[]), ("", &["warning karpenter-refuses"]), ("1.16.0", &[REFUSES])],
        ),
        (soft, &[("1.4.0", &[DROPS, DROPS]), ("1.5.0", &[])]),
        (
            "  instanceStorePolicy: RAID0\n".into(),
            &[("1.0.8", &["warning no-effect"]), ("1.1.0", &[])],
        ),
    ];
    for (fields, by_release) in rows {
        for (release, expected) in by_release {
            let found = verdicts("a.yaml", &format!("{CLASS}{fields}"), &flag(release));
            assert_eq!(found, *expected, "{release}: {fields}");
        }
    }
}

#[test]
fn without_a_release_a_note_names_a_key_that_releases_still_in_use_drop() {
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{CLASS}{}", kubernetes(RESERVED)))]);
    sandbox
        .run("check")
        .ends(0, "before 1.15.0 drops `settings.kubernetes.memory-manager-reserved-memory`");
    assert!(!sandbox.run("check --karpenter-version latest").stderr.contains("1.15"));
}

#[test]
fn what_is_rendered_depends_on_the_release() {
    let labels = "    metadata: {labels: {node.kubernetes.io/pool: a}}\n";
    let set = format!(
        "{CLASS}  instanceStorePolicy: RAID0\n{}---\n{POOL}{labels}",
        kubernetes("log-level = 4")
    );
    for (text, without, with) in [
        ("karpenter.sh/unregistered", "0.37.7", "1.0.0"),
        ("ephemeral-storage", "1.0.8", "1.1.0"),
        ("do-not-sync-taints", "1.4.0", "1.5.0"),
        ("--dirs", "1.8.0", "1.7.1"),
        ("log-level", "1.8.2", "1.9.0"),
        ("node.kubernetes.io/pool", "1.9.0", "1.8.2"),
    ] {
        assert!(!render(&set, without).contains(text), "{text}");
        assert!(render(&set, with).contains(text), "{text}");
    }
    assert_eq!(render(&set, ""), render(&set, "latest"));
}

#[test]
fn v1beta1_has_the_kubelet_on_the_pool() {
    let pool = POOL.replace("/v1", "/v1beta1");
    let toml = render(&format!("{BETA_CLASS}---\n{pool}      kubelet: {{maxPods: 58}}\n"), "");
    assert!(toml.contains("max-pods = 58") && !toml.contains("unregistered"), "{toml}");
    assert_eq!(
        verdicts("a.yaml", &format!("{BETA_CLASS}  kubelet: {{maxPods: 58}}\n"), ""),
        [REFUSES]
    );
}

#[test]
fn the_flag_outranks_the_nearest_configuration() {
    let class = format!("{CLASS}{}", kubernetes("log-level = 4"));
    let sandbox = Sandbox::with(&[
        ("old/touchpaper.toml", "karpenter-version = \"1.8.2\"\n"),
        ("old/a.yaml", &class),
        ("new/a.yaml", &class),
    ]);
    assert_eq!(sandbox.findings(""), ["old/a.yaml:8 karpenter-drops"]);
    assert_eq!(sandbox.findings("--karpenter-version 1.9.0"), [""; 0]);
    sandbox.run("check --karpenter-version soon").stops(2, "not a Karpenter release");
    sandbox.write("old/touchpaper.toml", "karpenter-version = \"soon\"\n");
    sandbox.run("check").ends(2, "`karpenter-version`");
}

#[test]
fn a_pool_may_use_only_the_well_known_labels_of_karpenter() {
    for (key, expected) in [
        ("karpenter.sh/team", &[REFUSES][..]),
        ("karpenter.sh/nodepool", &[REFUSES]),
        ("karpenter.k8s.aws/tier", &[REFUSES]),
        ("karpenter.k8s.aws/instance-family", &[]),
        ("karpenter.sh/capacity-type", &[]),
    ] {
        let label = format!("    metadata: {{labels: {{{key}: spot}}}}\n");
        let requirement =
            format!("      requirements: [{{key: {key}, operator: In, values: [spot]}}]\n");
        for fields in [label, requirement] {
            let found = verdicts("a.yaml", &format!("{CLASS}---\n{POOL}{fields}"), "");
            assert_eq!(found, expected, "{fields}");
        }
    }
}

#[test]
fn the_name_or_path_of_an_image_gives_the_variant_and_the_release() {
    for term in [
        "name: bottlerocket-aws-k8s-1.32-nvidia-x86_64-v1.40.0-0a1b2c3d",
        "ssmParameter: /aws/service/bottlerocket/aws-k8s-1.32-nvidia/x86_64/1.40.0/image_id",
    ] {
        let class = CLASS.replace("alias: bottlerocket@latest", term)
            + "  amiFamily: Bottlerocket\n  userData: settings.kernel.lockdown = 'integrity'\n";
        assert_eq!(verdicts("a.yaml", &class, ""), ["error lockdown-blocks-nvidia"], "{term}");
    }
}

#[test]
fn a_field_that_only_kubelet_has_leads_to_the_setting() {
    let class = format!("{CLASS}  kubelet: {{registryPullQPS: 9}}\n");
    crate::sandbox::Sandbox::with(&[("a.yaml", &class)])
        .run("check")
        .ends(1, "registry-qps`: set that in");
}

fn requiring(key: &str, values: &str) -> String {
    format!("---\n{POOL}      requirements: [{{key: {key}, operator: In, values: [{values}]}}]\n")
}

#[test]
fn a_pool_narrows_the_image() {
    const TYPE: &str = "node.kubernetes.io/instance-type";
    let small = format!(
        "{CLASS}  blockDeviceMappings: [{{deviceName: /dev/xvda, ebs: {{volumeSize: 2Gi}}}}]\n"
    );
    let for_x86 = CLASS
        .replace("alias: bottlerocket@latest", "name: bottlerocket-aws-k8s-1.33-x86_64-*")
        + "  amiFamily: Bottlerocket\n";
    for (class, key, values, expected) in [
        (&small, TYPE, "g5.xlarge, p4d.24xlarge", &["error os-volume-too-small"][..]),
        (&small, "karpenter.k8s.aws/instance-family", "g6", &["error os-volume-too-small"]),
        (&small, TYPE, "g5.xlarge, m5.large", &[]),
        (&small, "karpenter.k8s.aws/instance-family", "g4ad", &[]),
        (&for_x86, TYPE, "m7g.large", &["error wrong-architecture"]),
        (&for_x86, TYPE, "m7g.large, m7i.large", &[]),
        (&for_x86, "kubernetes.io/arch", "arm64", &[REFUSES]),
        (&for_x86, "kubernetes.io/arch", "arm64, amd64", &[]),
    ] {
        let manifests = format!("{class}{}", requiring(key, values));
        assert_eq!(verdicts("a.yaml", &manifests, ""), expected, "{manifests}");
    }
}

#[test]
fn the_root_volume_is_the_one_that_pods_use() {
    let volumes = |data: &str, policy: &str| {
        format!(
            "{CLASS}{policy}  blockDeviceMappings:\n  - {{deviceName: /dev/xvda, rootVolume: true, ebs: {{volumeSize: 10Gi}}}}\n  \
             - {{deviceName: /dev/xvdb, ebs: {{volumeSize: {data}}}}}\n"
        )
    };
    assert_eq!(verdicts("a.yaml", &volumes("50Gi", ""), ""), ["warning wrong-root-volume"]);
    for silent in [
        volumes("10Gi", ""),
        volumes("\"${SIZE}\"", ""),
        volumes("50Gi", "  instanceStorePolicy: RAID0\n"),
    ] {
        assert_eq!(verdicts("a.yaml", &silent, ""), [""; 0], "{silent}");
    }
}

#[test]
fn user_data_that_is_base64_is_refused_and_not_quoted() {
    let encoded = touchpaper_core::base64(b"[settings]\nmotd = \"hello\"\n");
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{CLASS}  userData: {encoded}\n"))]);
    assert_eq!(sandbox.findings(""), ["a.yaml:6 karpenter-refuses"]);
    let ran = sandbox.run("check").ends(1, "is base64");
    assert!(!ran.stdout.contains(&encoded) && !ran.stderr.contains(&encoded));
}

#[test]
fn a_placeholder_is_listed_only_where_a_rule_would_read() {
    for (lines, expected) in [
        ("  tags:\n    ${TAGS}\n", 0),
        ("  kubelet:\n    ${KUBELET}\n", 1),
        ("  tags: {}\n  ${MORE}\n", 1),
    ] {
        let sandbox =
            Sandbox::with(&[("class.yaml", &format!("{CLASS}{lines}")), ("pool.yaml", POOL)]);
        let json = sandbox.run("check --format json").json();
        assert_eq!(json["not_checked"].as_array().unwrap().len(), expected, "{lines}{json}");
    }
}

#[test]
fn a_reference_that_a_prefix_leaves_behind_is_an_error() {
    let files = [
        ("class.yaml", CLASS),
        ("pool.yaml", POOL),
        ("kustomization.yaml", "namePrefix: prod-\nresources: [class.yaml, pool.yaml]\n"),
    ];
    assert_eq!(Sandbox::with(&files).findings(""), ["pool.yaml:7 karpenter-refuses"]);
}

#[test]
fn a_pool_between_two_classes_is_not_checked_and_cannot_be_rendered() {
    let sandbox =
        Sandbox::with(&[("a/class.yaml", CLASS), ("b/class.yaml", CLASS), ("pool.yaml", POOL)]);
    assert_eq!(sandbox.findings(""), [""; 0]);
    sandbox.run("check --show-unchecked").ends(0, "none is nearer");
    sandbox.run("render a/class.yaml b/class.yaml pool.yaml").stops(1, "ambiguous-node-class");
}

#[test]
fn how_kubelet_is_hashed_depends_on_the_release() {
    let soft = |period: &str| {
        format!(
            "{CLASS}  kubelet: {{evictionSoft: {{memory.available: 1Gi}}, evictionSoftGracePeriod: {{memory.available: {period}}}}}\n"
        )
    };
    for (old, new, by_release) in [
        (CLASS.to_owned(), format!("{CLASS}  kubelet: {{}}\n"), ["replaced", "none", "unknown"]),
        (soft("1m"), soft("60s"), ["none", "replaced", "unknown"]),
    ] {
        let sandbox = Sandbox::with(&[("old.yaml", &old), ("new.yaml", &new)]);
        for (release, expected) in ["1.14.1", "1.15.0", ""].into_iter().zip(by_release) {
            let arguments = format!("diff old.yaml new.yaml --format json {}", flag(release));
            assert_eq!(
                sandbox.run(arguments.trim_end()).json()["nodes"][0]["rollout"],
                expected,
                "{release}: {new}"
            );
        }
    }
}

#[test]
fn an_editor_marks_the_keys_that_karpenter_does_not_deliver() {
    let caveat = |class: &str, key: &str| {
        let text = format!("{class}{}", kubernetes(""));
        let offers = touchpaper::Compiler::new().completions("a.yaml", &text, text.len() - 1);
        offers.iter().find(|offer| offer.text() == key).unwrap().caveat().map(str::to_owned)
    };
    assert_eq!(caveat(CLASS, "reserved-cpus").unwrap(), "Karpenter drops this");
    assert!(caveat(CLASS, "max-pods").unwrap().contains("`spec.kubelet.maxPods`"));
    assert_eq!(caveat(CLASS, "registry-qps"), None);
    assert_eq!(caveat(&format!("{CLASS}  amiFamily: Custom\n"), "reserved-cpus"), None);
}

#[test]
fn the_api_group_of_the_other_object_is_refused() {
    let class = CLASS.replace("karpenter.k8s.aws/", "karpenter.sh/");
    let pool = POOL.replace("karpenter.sh/", "karpenter.k8s.aws/");
    for manifests in [format!("{class}---\n{POOL}"), format!("{CLASS}---\n{pool}")] {
        assert_eq!(verdicts("a.yaml", &manifests, ""), ["error invalid-field"], "{manifests}");
    }
}

#[test]
fn a_pool_that_names_no_class_is_an_error() {
    for (reference, code) in [
        ("nodeClassref: {name: default}", "unknown-field"),
        ("nodeClassRef: {kind: EC2NodeClass}", "missing-value"),
        ("expireAfter: 1h", "missing-value"),
    ] {
        let pool = crate::sandbox::POOL.replace("nodeClassRef: {name: default}", reference);
        let both = format!("{}---\n{pool}", crate::sandbox::CLASS);
        assert_eq!(crate::sandbox::verdicts("a.yaml", &both, ""), [format!("error {code}")]);
    }
}
