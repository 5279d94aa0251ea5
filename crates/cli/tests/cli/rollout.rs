//! What `diff` says of running nodes, of upgrades and of two folders.

use serde_json::{Value as Json, json};

use crate::sandbox::{CLASS, POOL, SPEC, Sandbox};

const GROUP: &str = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}\nmanagedNodeGroups:\n- name: a\n  amiFamily: Bottlerocket\n";
const TEMPLATE: &str = include_str!("../../../../benches/inputs/kubeadm-minimal.yaml");

fn between(old: &str, new: &str) -> Sandbox {
    Sandbox::with(&[("old", old), ("new", new)])
}

fn node(old: &str, new: &str) -> Json {
    between(old, new).run("diff old new --format json").json()["nodes"][0].clone()
}

/// A pool and its class on `release`, with further lines of the class's `spec`.
fn karpenter(release: &str, spec: &str) -> String {
    format!("{POOL}---\n{}{spec}", CLASS.replace("latest", release))
}

fn user_data(toml: &str) -> String {
    format!("  userData: {}\n", json!(toml))
}

#[test]
fn karpenter_replaces_nodes_for_what_it_hashes() {
    let old = karpenter("v1.50.0", "");
    let with_spec = |spec: &str| karpenter("v1.50.0", spec);
    let with_template = |lines: &str| old.replace("    spec:\n", lines);
    for (new, rollout) in [
        (with_spec("  amiFamily: Bottlerocket\n"), "none"),
        (with_spec("  detailedMonitoring: false\n"), "replaced"),
        (with_spec("  metadataOptions: {httpTokens: required}\n"), "none"),
        (with_spec("  placementGroupSelector: {name: a}\n"), "unknown"),
        (with_spec("  tags: {team: ''}\n"), "replaced"),
        (with_spec("  ipPrefixCount: 2\n"), "new-nodes-only"),
        (with_spec("  securityGroupSelectorTerms: [{id: sg-1}]\n"), "unknown"),
        (with_spec("  securityGroupSelectorTerms: [{id: sg-1}]\n  role: other\n"), "replaced"),
        (karpenter("latest", ""), "unknown"),
        (with_template("    spec:\n      expireAfter: 24h\n"), "replaced"),
        (with_template("    metadata: {annotations: {a: b}}\n    spec:\n"), "replaced"),
        (
            with_template("    spec:\n      requirements: [{key: a, operator: In, values: [b]}]\n"),
            "unknown",
        ),
        (old.replace("{name: general}", "{name: general, labels: {a: b}}"), "none"),
    ] {
        assert_eq!(node(&old, &new)["rollout"], rollout, "{new}");
    }
    assert_eq!(node(&karpenter("latest", ""), &old)["rollout"], "unknown");
}

#[test]
fn other_formats_follow_their_own_rules() {
    let with = |lines: &str| format!("{GROUP}{lines}");
    let with_files = TEMPLATE.replace(
        "format: bottlerocket",
        "format: bottlerocket\n      ntp: {enabled: true, servers: [a.example.com]}",
    );
    for (old, new, rollout) in [
        (GROUP, with("  maxSize: 9\n"), "none"),
        (GROUP, with("  labels: {team: ml}\n"), "in-place"),
        (GROUP, with("  volumeSize: 99\n"), "replaced"),
        (GROUP, with("  bottlerocket: {settings: {motd: a}}\n"), "replaced"),
        (GROUP, CLASS.to_owned(), "unknown"),
        (TEMPLATE, with_files, "new-nodes-only"),
        ("settings.motd = 'a'", "settings.motd = 'a'".to_owned(), "none"),
        ("settings.motd = 'a'", "settings.motd  = 'a'".to_owned(), "unknown"),
    ] {
        assert_eq!(node(old, &new)["rollout"], rollout, "{new}");
    }
}

#[test]
fn a_comment_that_replaces_nodes_is_the_first_thing_said() {
    let [old, new] = ["[settings]\n", "# Hello\n[settings]\n"]
        .map(|toml| karpenter("v1.50.0", &user_data(toml)));
    let sandbox = between(&old, &new);
    for format in ["human", "markdown"] {
        let ran = sandbox.run(&format!("diff old new --format {format}")).ends(1, "spec.userData");
        let first = ran.stdout.lines().next().unwrap();
        assert!(first.contains("THEY ARE REPLACED ALTHOUGH NOTHING CHANGES"), "{ran:?}");
    }
    sandbox.run("diff old new --fail-on replacement").ends(1, "REPLACED");
}

#[test]
fn a_cost_is_not_shown_for_nodes_that_are_replaced() {
    let [old, new] = ["settings.motd = 'a'", "settings.motd = 'b'"];
    between(old, new).run("diff old new --fail-on replacement").ends(1, "[no restart]");
    let [old, new] = [old, new].map(|toml| karpenter("v1.50.0", &user_data(toml)));
    for format in ["human", "markdown"] {
        let arguments = format!("diff old new --fail-on never --format {format}");
        let ran = between(&old, &new).run(&arguments).ends(0, "nodes are replaced; 1 change");
        assert!(!ran.stdout.contains("restart"), "{ran:?}");
    }
}

#[test]
fn an_upgrade_shows_the_findings_that_it_brings_and_ends() {
    let toml = "[settings.host-containers.a]\nenabled = true\nsource = 'example.com/a:1'\ncommand = ['run']";
    let [early, late] = ["v1.40.0", "v1.57.0"].map(|release| karpenter(release, &user_data(toml)));
    let key = "settings.host-containers.a.command";
    assert_eq!(node(&early, &late)["upgrade"]["ends"][0]["key"], key);
    assert_eq!(node(&late, &early)["upgrade"]["brings"][0]["key"], key);
    between(&early, &late).run("diff old new").ends(1, "image: 1.40.0 -> 1.57.0");
    between(&late, &early).run("diff old new").ends(2, "brings error");
    between(&early, &early).run("diff old new").ends(2, "new side has errors");
}

#[test]
fn an_upgrade_shows_the_defaults_that_change_beneath_unset_settings() {
    let spec =
        |release: &str| format!("{SPEC}target: {{variant: aws-k8s-1.31, osVersion: {release}}}\n");
    let node = node(&spec("1.26.1"), &spec("1.60.0"));
    assert_eq!(node["rollout"], "unknown");
    assert!(node["upgrade"]["defaults"][0]["key"].is_string(), "{node}");
}

#[test]
fn two_folders_pair_their_nodes() {
    let class = |release: &str| CLASS.replace("latest", release);
    let terraform =
        "resource \"aws_instance\" \"a\" {\n  user_data = \"[settings.ecs]\\ncluster = 'a'\"\n}\n";
    let sandbox = Sandbox::with(&[
        ("old/dev/class.yaml", &class("v1.50.0")),
        ("old/dev/pool.yaml", POOL),
        ("old/prod/class.yaml", &class("v1.50.0")),
        ("old/prod/pool.yaml", POOL),
        ("old/group.yaml", GROUP),
        ("old/mended.toml", "[settings.kubernetes]\nmax-pods = "),
        ("new/dev/class.yaml", &class("v1.51.0")),
        ("new/dev/pool.yaml", POOL),
        ("new/prod/class.yaml", &class("v1.50.0")),
        ("new/prod/pool.yaml", POOL),
        ("new/moved/group.yaml", GROUP),
        ("new/mended.toml", "[settings.kubernetes]\nmax-pods = 58"),
        ("new/stack/main.tf", terraform),
    ]);
    let ran = sandbox
        .run("diff old new --fail-on replacement")
        .ends(1, "general (dev/pool.yaml): nodes are replaced")
        .ends(1, "not compared: mended.toml: one side has errors")
        .ends(1, "aws_instance.a");
    assert!(!ran.stdout.contains("prod/"), "{ran:?}");
    sandbox
        .run("diff old new --node a --fail-on never")
        .ends(0, "Unchanged in what could be compared: 1");
    sandbox.run("diff old new/mended.toml").stops(2, "only with another folder");
}

#[test]
fn a_move_from_or_to_another_system_replaces_nodes() {
    let pool = karpenter("latest", "");
    for (ours, other) in [
        (&pool[..], pool.replace("bottlerocket@", "al2023@")),
        (GROUP, GROUP.replace("Bottlerocket", "AmazonLinux2023")),
    ] {
        for (old, new) in [(ours, &other[..]), (&other, ours)] {
            assert_eq!(node(old, new)["rollout"], "replaced");
            let sandbox = Sandbox::with(&[("old/a.yaml", old), ("new/a.yaml", new)]);
            sandbox
                .run("diff old new --fail-on replacement")
                .ends(1, "the operating system changes");
        }
    }
}

#[test]
fn the_release_in_an_ssm_path_is_a_pinned_one() {
    let on = |release: &str| {
        let path = format!("/aws/service/bottlerocket/aws-k8s-1.33/x86_64/{release}/image_id");
        CLASS.replace("alias: bottlerocket@latest", &format!("ssmParameter: {path}"))
            + "  amiFamily: Bottlerocket\n"
    };
    assert_eq!(node(&on("1.50.0"), &on("1.68.0"))["rollout"], "replaced");
    assert_eq!(node(&on("1.50.0"), &on("latest"))["rollout"], "unknown");
}

#[test]
fn a_public_image_for_another_kubernetes_replaces_nodes() {
    let class = |term: &str| {
        karpenter("v1.50.0", "  amiFamily: Bottlerocket\n")
            .replace("alias: bottlerocket@v1.50.0", term)
    };
    let name = "name: bottlerocket-aws-k8s-1.33-x86_64-v1.50.0-*";
    let private = format!("{name}, owner: self");
    for (old, new, rollout) in [
        (name, name.replace("1.33", "1.34"), "replaced"),
        (&private, private.replace("1.33", "1.34"), "unknown"),
        ("alias: bottlerocket@v1.50.0", name.to_owned(), "unknown"),
    ] {
        assert_eq!(node(&class(old), &class(&new))["rollout"], rollout, "{new}");
    }
}
