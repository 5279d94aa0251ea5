//! `touchpaper kubelet-flags`

use crate::sandbox::{Ran, SPEC, Sandbox};

const SHOOT: &str = "\
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
spec:
  secretBindingName: demo
  kubernetes: {version: 1.33.4}
  provider:
    workers:
    - name: a
      updateStrategy: AutoInPlaceUpdate
";

fn flags(input: &str, options: &str) -> Ran {
    Sandbox::with(&[("in.yaml", input)]).run(&format!("kubelet-flags in.yaml{options}"))
}

#[test]
fn a_lone_pool_prints_nothing_but_flags() {
    let outcome = Sandbox::with(&[]).pipe(SHOOT, "kubelet-flags -");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
    assert!(outcome.stdout.lines().all(|line| line.starts_with("--")));
    assert!(outcome.stdout.contains("\n--node-labels=worker.gardener.cloud/pool=a\n"));
}

#[test]
fn several_pools_get_headings_unless_one_is_picked() {
    let shoot = format!("{SHOOT}    - {{name: b, updateStrategy: AutoInPlaceUpdate}}\n");
    let [a, b] = [" --node a", " --node b"].map(|option| flags(&shoot, option).stdout);
    assert_eq!(a, flags(SHOOT, "").stdout);
    assert_eq!(flags(&shoot, "").stdout, format!("# a\n{a}# b\n{b}"));
    flags(&shoot, " --node c").stops(2, "there are: a, b");
}

#[test]
fn a_label_that_is_left_out_is_a_warning_that_can_be_waived() {
    let shoot = format!("{SHOOT}      labels: {{node-role.kubernetes.io/worker: ''}}\n");
    let outcome = flags(&shoot, "");
    assert_eq!((outcome.status, outcome.stdout), (Some(0), flags(SHOOT, "").stdout));
    assert!(outcome.stderr.contains("\"node-role.kubernetes.io/worker\" is left out"));
    assert!(outcome.stderr.contains("in.yaml:10:"));
    assert_eq!(flags(&shoot, " --allow reserved-label").stderr, "");
}

#[test]
fn an_invalid_label_stops_all_output_and_cannot_be_waived() {
    let shoot = format!("{SHOOT}      labels: {{team: 'ml --v=9'}}\n");
    flags(&shoot, "").stops(1, "in.yaml:10:");
    flags(&shoot, " --allow invalid-field").stops(1, "not a valid value");
}

#[test]
fn any_other_input_gives_its_labels_and_taints() {
    let expected = "--node-labels=a=1,b=\n--register-with-taints=gpu:NoExecute,gpu=x:NoSchedule\n";
    let spec = format!(
        "{SPEC}labels: {{b: '', a: 1}}\n\
         taints: [{{key: gpu, value: x, effect: NoSchedule}}, {{key: gpu, effect: NoExecute}}]\n"
    );
    assert_eq!(flags(&spec, "").stdout, expected);
    let toml = "[settings.kubernetes]\nnode-labels = { a = '1', b = '' }\n\
                node-taints.gpu = ['x:NoSchedule', ':NoExecute']\n";
    assert_eq!(Sandbox::with(&[("in.toml", toml)]).run("kubelet-flags in.toml").stdout, expected);
}

#[test]
fn a_node_group_needs_no_cluster_facts() {
    let cluster = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo}\n\
                   nodeGroups: [{name: a, amiFamily: Bottlerocket, labels: {team: ml}}]\n";
    let outcome = flags(cluster, " --node a");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stdout.ends_with(",team=ml\n"), "{}", outcome.stdout);
}

#[test]
fn flags_that_kubelet_would_refuse_are_never_printed() {
    let spec = format!("{SPEC}labels: {{k8s.io/team: ml}}\n");
    flags(&spec, "").stops(1, "reserved-label");
    flags(&spec, " --allow reserved-label").stops(1, "may not give itself");
}

#[test]
fn what_cannot_be_read_or_has_no_node_ends_with_2() {
    Sandbox::with(&[]).run("kubelet-flags absent.yaml").stops(2, "cannot read absent.yaml");
    flags(&format!("{SHOOT}  broken: ["), "").stops(2, "not valid YAML");
    flags(SHOOT.split("  provider").next().unwrap(), "").stops(2, "no worker pool");
    flags("kind: ConfigMap\n", "").stops(2, "no Bottlerocket node");
}
