//! Flags from typed values.

use proptest::prelude::*;
use touchpaper_kubelet_flags::{Effect, GardenerFlags, RegistrationFlags};

#[test]
fn an_old_release_with_ipv6_gets_every_flag_in_order() {
    let mut kubelet = GardenerFlags::new("v1.26").unwrap();
    kubelet.label("app", "1").unwrap().label("app2", "4").unwrap().prefer_ipv6(true);
    kubelet.label("node-restriction.kubernetes.io/pci", "true").unwrap();
    assert_eq!(
        kubelet.flags(),
        [
            "--bootstrap-kubeconfig=/var/lib/kubelet/kubeconfig-bootstrap",
            "--config=/var/lib/kubelet/config/kubelet",
            "--kubeconfig=/var/lib/kubelet/kubeconfig-real",
            "--node-labels=worker.gardener.cloud/kubernetes-version=1.26.0",
            "--node-labels=app2=4",
            "--node-labels=app=1",
            "--container-runtime-endpoint=unix:///run/containerd/containerd.sock",
            "--runtime-cgroups=/system.slice/containerd.service",
            "--container-runtime=remote",
            "--v=2",
            "--node-ip=\"::\"",
        ]
    );
    assert!(kubelet.left_out().eq(["node-restriction.kubernetes.io/pci"]));
}

#[test]
fn the_runtime_flags_follow_the_release() {
    let count = |version| {
        let flags = GardenerFlags::new(version).unwrap().flags();
        flags.iter().filter(|flag| flag.contains("runtime")).count()
    };
    assert_eq!(count("1.26.15"), 3);
    assert_eq!(count("1.27.0-rc.1"), 2);
}

#[test]
fn a_version_must_be_one_and_fit_a_label() {
    for version in ["", "latest", "1.33.4.1", "1.33.4,a=b", "1.33.4 --v=9", "1.33.4+build"] {
        assert!(GardenerFlags::new(version).is_err(), "{version}");
    }
}

#[test]
fn registration_is_sorted_and_leaves_out_an_empty_flag() {
    let mut node = RegistrationFlags::default();
    assert!(node.flags().is_empty());
    node.taint("b", "", Effect::NoSchedule).unwrap().taint("a", "x", Effect::NoExecute).unwrap();
    assert_eq!(node.flags(), ["--register-with-taints=a=x:NoExecute,b:NoSchedule"]);
}

#[test]
fn registration_refuses_what_kubelet_would() {
    let mut node = RegistrationFlags::default();
    node.taint("node-role.kubernetes.io/a", "x", Effect::NoSchedule).unwrap();
    assert!(node.taint("node-role.kubernetes.io/a", "y", Effect::NoSchedule).is_err());
    assert!(node.taint("a", "x:NoExecute,b=y", Effect::NoSchedule).is_err());
    assert!(node.label("node-role.kubernetes.io/a", "").is_err());
    assert!(node.label("Example.com/a", "").is_err());
    assert_eq!(node.flags(), ["--register-with-taints=node-role.kubernetes.io/a=x:NoSchedule"]);
}

proptest! {
    #[test]
    fn a_label_is_refused_or_is_exactly_one_label(
        key in "[ab]{1,2}[-ab./=, \n\"$%\\\\]?[ab]",
        value in "([ab][-ab./=, \n\"$%\\\\]?[ab]?)?",
    ) {
        let mut kubelet = GardenerFlags::new("1.33.4").unwrap();
        let before = kubelet.flags();
        let is_taken = kubelet.label(&key, &value).is_ok();
        let mut after = kubelet.flags();
        if is_taken {
            let flag = after.remove(4);
            prop_assert_eq!(flag.matches('=').count(), 2);
            prop_assert!(!flag.contains([',', ' ', '\n', '"', '$', '%', '\\']));
        }
        prop_assert_eq!(after, before);
    }
}
