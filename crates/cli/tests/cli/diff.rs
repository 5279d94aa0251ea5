use serde_json::json;

use crate::sandbox::{CA, CLASS, POOL, SPEC, Sandbox, TYPO};

const NO_CHANGE: &str = "No Bottlerocket node group changes";

fn between(old: &str, new: &str) -> Sandbox {
    Sandbox::with(&[("old", old), ("new", new)])
}

#[test]
fn changes_show_with_their_cost() {
    let old = "[settings]\nmotd = 'a'\nkubernetes.max-pods = 58\n";
    let new = format!(
        "{SPEC}boot: {{kernelParameters: {{nosmt: [force]}}}}\nsettings: {{kubernetes: {{max-pods: 110}}}}\n"
    );
    let expected = r#"Nodes may be replaced in 1 of 1 Bottlerocket node group.

new: it is unknown whether nodes are replaced; 4 changes
  because the user data changes: the input does not say how it is delivered, and most ways replace nodes for any changed byte
  + settings.boot.kernel-parameters.nosmt: ["force"]  [needs a reboot]
  + settings.boot.reboot-to-reconcile: true  [restarts bootconfig]
  ~ settings.kubernetes.max-pods: 58 -> 110  [restarts kubelet]
  - settings.motd: "a"  [no restart]
  and so settings.kubernetes.kube-reserved.memory: "893Mi" -> "1465Mi"
"#;
    let sandbox = between(old, &new);
    assert_eq!(sandbox.run("diff old new").ends(1, "").stdout, expected);
    let change = json!({ "key": "settings.kubernetes.max-pods", "kind": "changed", "old": "58", "new": "110", "secret": false, "cost": "restarts kubelet" });
    assert_eq!(sandbox.run("diff old new --format json").json()["nodes"][0]["changes"][2], change);
}

#[test]
fn spellings_are_equal_and_order_in_a_list_is_not() {
    let old = "[settings]\nkubernetes.node-taints.a = ':NoSchedule'\nboot.kernel.a = ['1', '2']\n";
    let new = "[settings.boot.kernel-parameters]\na = [\"1\", \"2\"]\n[settings.kubernetes.node-taints]\na = [\":NoSchedule\"]\n";
    between(old, new).run("diff old new").ends(0, "the bytes differ");
    between(old, old).run("diff old new").ends(0, NO_CHANGE);
    between(old, &old.replace("'1', '2'", "'2', '1'")).run("diff old new").ends(1, "1 change");
}

#[test]
fn secrets_are_withheld_and_certificates_described() {
    let toml = |password: &str, ca: &str| {
        format!(
            "[settings]\naws.credentials = '{password}'\npki.a = {{ trusted = true, data = '{ca}' }}\n"
        )
    };
    let sandbox =
        between(&toml("hunter22", ""), &toml("hunter33", &touchpaper_core::base64(CA.as_bytes())));
    for format in ["human", "json", "markdown"] {
        let ran = sandbox
            .run(&format!("diff old new --format {format}"))
            .ends(1, "CN=")
            .ends(1, "expires");
        assert!(!ran.stdout.contains("hunter") && !ran.stdout.contains("LS0tLS1"), "{ran:?}");
    }
}

#[test]
fn markdown_keeps_a_value_in_its_cell() {
    let ran = between("[settings]", "settings.motd = \"`a` | <b>\\n# c\"")
        .run("diff old new --format markdown");
    ran.ends(1, "| `settings.motd` | added |  | `` \"`a` \\| <b>\\n# c\" `` | no restart |\n");
}

#[test]
fn nodes_pair_by_name() {
    let pools = |names: &str| format!("{SPEC}pools: {{{names}}}\n");
    between(&pools("a, b"), &pools("b, c"))
        .run("diff old new")
        .ends(1, "node group removed\n")
        .ends(1, "\nc: new nodes only; node group added");
    between(&pools("a, b"), &pools("c")).run("diff old new").ends(1, "node group added");
    between(&pools("a, b"), &pools("c")).run("diff old new --node a").ends(0, NO_CHANGE);
    between(TYPO, TYPO).run("diff old new").ends(2, "new side has errors");
    between("kind: Pod", "kind: Pod").run("diff old new").ends(2, "no Bottlerocket node");
}

#[test]
fn equal_durations_are_no_change() {
    let toml = |period: &str| format!("settings.kubernetes.shutdown-grace-period = '{period}'");
    between(&toml("90s"), &toml("1m30s")).run("diff old new").ends(0, "the bytes differ");
    between(&toml("90s"), &toml("1m31s")).run("diff old new").ends(1, "\"90s\" -> \"1m31s\"");
}

#[test]
fn the_labels_of_a_managed_group_count() {
    let group = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}\nmanagedNodeGroups:\n- name: a\n  amiFamily: Bottlerocket\n";
    let labelled = format!("{group}  labels: {{team: ml}}\n");
    between(group, &labelled).run("diff old new").ends(1, "+ settings.kubernetes.node-labels.team");
    between("[settings]\n", &labelled).run("diff old new").ends(0, "settings are the same");
}

#[test]
fn karpenter_says_what_comes_at_launch() {
    let old = format!("{POOL}---\n{CLASS}");
    between(&old, &format!("{old}  kubelet: {{maxPods: 58}}\n"))
        .run("diff old new")
        .ends(1, "max-pods: (from the instance type) -> 58");
}
