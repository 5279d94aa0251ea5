//! `touchpaper check-update`

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const OLD: &str = "\
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: demo}
spec:
  version: v1.33.1
  kubeadmConfigSpec:
    joinConfiguration:
      bottlerocketAdmin: {imageTag: v1}
";

fn check(new: &str, flags: &str) -> Ran {
    Sandbox::with(&[("old.yaml", OLD), ("new.yaml", new)])
        .run(&format!("check-update old.yaml new.yaml{flags}"))
}

#[test]
fn an_allowed_change_ends_with_0() {
    let outcome = check(&OLD.replace("imageTag: v1", "imageTag: v2"), "");
    assert_eq!(outcome.stdout, "Compared 1 object: allowed by eks-anywhere-2026.\n");
    assert_eq!(outcome.status, Some(0));
}

#[test]
fn refused_paths_are_sorted_and_shown_at_their_lines() {
    let new =
        OLD.replace("v1.33.1", "v1.35.0") + "      proxy: {httpsProxy: 'http://a:secret@b'}\n";
    let outcome = check(&new, "");
    let expected = [
        "new.yaml:9: spec.kubeadmConfigSpec.joinConfiguration.proxy.httpsProxy cannot be added \
         (KubeadmControlPlane demo)",
        "new.yaml:5: spec.version cannot skip a minor version, as v1.33.1 to v1.35.0 does \
         (KubeadmControlPlane demo)",
        "Compared 1 object: refused by eks-anywhere-2026, for 2 reasons.",
    ];
    assert_eq!(outcome.stdout.lines().collect::<Vec<_>>(), expected);
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn json_gives_each_policys_verdict() {
    let new = format!("{OLD}      registryMirror: {{endpoint: mirror.example.com}}\n");
    let verdict = |policy: &str| {
        let outcome = check(&new, &format!(" --format json --policy {policy}"));
        let json = outcome.json();
        json!([outcome.status, json["allowed"], json["forbidden"]])
    };
    let path = "spec.kubeadmConfigSpec.joinConfiguration.registryMirror.endpoint";
    assert_eq!(verdict("eks-anywhere-2026"), json!([0, true, []]));
    assert_eq!(verdict("eks-anywhere-2023"), json!([1, false, [path]]));
}

#[test]
fn a_live_object_on_standard_input_is_no_change() {
    let live = OLD.replace("name: demo", "name: demo, namespace: a, uid: b, generation: 7")
        + "  replicas: 1\nstatus: {ready: true}\n";
    let outcome = Sandbox::with(&[("new.yaml", OLD)]).pipe(live, "check-update - new.yaml");
    assert_eq!(outcome.status, Some(0), "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn a_policy_file_judges_any_kind() {
    let map = |data| format!("kind: ConfigMap\nmetadata: {{name: a}}\ndata: {data}\n");
    let (old, new) = (map("{a: x, b: x}"), map("{a: z, b: z}"));
    let check = |policy| {
        Sandbox::with(&[("old", &old), ("new", &new), ("paths", policy)])
            .run("check-update old new --policy paths")
    };
    assert!(check("data.a\n").stdout.starts_with("new:3: data.b cannot be modified"));
    assert_eq!(check("data.*\n").status, Some(0));
    check("data.a\ndata[0]\n").stops(2, "paths:2: this is not a path");
}

#[test]
fn what_cannot_be_read_or_paired_ends_with_2_and_no_verdict() {
    check("a: [", " --format json").stops(2, "new.yaml:1: this is not valid YAML");
    check("", "").stops(2, "has no KubeadmControlPlane");
    check(&OLD.replace("demo", "other"), "").stops(2, "is not in old.yaml");
    check(OLD, " --policy eks-anywhere").stops(2, "eks-anywhere-2026, eks-anywhere-2023");
    Sandbox::with(&[("new", OLD)]).run("check-update absent new").stops(2, "cannot read absent");
    Sandbox::with(&[]).pipe(OLD, "check-update - -").stops(2, "only one file");
}
