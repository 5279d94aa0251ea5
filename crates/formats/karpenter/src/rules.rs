//! The rules that only Karpenter has.

use touchpaper_core::{Rule, Stage};
use touchpaper_fleet::node_class;

macro_rules! class {
    ($fields:literal) => {
        node_class!("  amiSelectorTerms: [{alias: bottlerocket@latest}]\n", $fields)
    };
}

/// A value never reaches the node.
pub static DROPS: Rule = Rule::warning(
    "karpenter-drops",
    Stage::Delivery,
    "Karpenter drops this key of `userData`, or invents a value beside it, and the node joins as if all were well. It \
     keeps only the keys of `settings.kubernetes` that it knows, and replaces the taints. A misspelt \
     key is an error. Older releases keep fewer keys, so name yours.",
)
.examples(
    class!("  userData: |\n    [settings.kubernetes]\n    reserved-cpus = \"0-1\"\n"),
    class!("  kubelet:\n    systemReserved: {cpu: \"2\"}\n"),
)
.in_file("nodeclass.yaml");

/// Nothing launches.
pub static REFUSES: Rule = Rule::error(
    "karpenter-refuses",
    Stage::Delivery,
    "Karpenter refuses or cannot decode this, and launches nothing from the class. It reads some \
     settings more narrowly than a node does.",
)
.examples(
    class!("  userData: |\n    [settings.kubernetes]\n    image-gc-high-threshold-percent = 88\n"),
    class!(
        "  userData: |\n    [settings.kubernetes]\n    image-gc-high-threshold-percent = \"88\"\n"
    ),
)
.in_file("nodeclass.yaml");

pub(crate) static NO_UNREGISTERED_TAINT: Rule = Rule::warning(
    "no-unregistered-taint",
    Stage::Delivery,
    "With `amiFamily: Custom`, the user data does not set the taint `karpenter.sh/unregistered`. \
     Karpenter 1.0 then never registers the node. Later releases go on, and pods can land before the \
     pool's taints and labels do.",
)
.examples(
    class!(
        "  amiFamily: Custom\n  userData: |\n    [settings.kubernetes]\n    cluster-name = \"demo\"\n    \
         api-server = \"https://api.demo.example.com\"\n    cluster-certificate = \"${CA}\"\n"
    ),
    class!("  amiFamily: Bottlerocket\n"),
)
.in_file("nodeclass.yaml");

pub(crate) static SOCI_ON_EBS: Rule = Rule::warning(
    "soci-on-ebs",
    Stage::Node,
    "`instanceStorePolicy: RAID0` leaves the SOCI snapshotter's layers on the EBS volume. Before \
     Bottlerocket 1.46.0 or Karpenter 1.8, three fixed directories move to the local disks, and the \
     snapshotter's is not among them.",
)
.examples(
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@v1.45.0}]\n  instanceStorePolicy: RAID0\n",
        "  userData: |\n    [settings.container-runtime]\n    snapshotter = \"soci\"\n"
    ),
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@v1.46.0}]\n  instanceStorePolicy: RAID0\n",
        "  userData: |\n    [settings.container-runtime]\n    snapshotter = \"soci\"\n"
    ),
)
.in_file("nodeclass.yaml");

pub(crate) static UNPLANNED_RESERVATION: Rule = Rule::warning(
    "unplanned-reservation",
    Stage::Delivery,
    "`kube-reserved` or `system-reserved` is set in a class's `userData`. The node gets it, but Karpenter \
     sizes nodes by `spec.kubelet` alone, so it can launch one on which the pending pods do not fit.",
)
.examples(
    class!("  userData: |\n    [settings.kubernetes.system-reserved]\n    memory = \"4Gi\"\n"),
    class!("  kubelet:\n    systemReserved: {memory: 4Gi}\n"),
)
.in_file("nodeclass.yaml");

pub(crate) static WRONG_ROOT_VOLUME: Rule = Rule::warning(
    "wrong-root-volume",
    Stage::Delivery,
    "Karpenter takes the size of the volume with `rootVolume: true` for the node's ephemeral storage. On \
     Bottlerocket that storage is `/dev/xvdb`. With the flag on a smaller volume, pods that ask for more \
     never get a node. On a larger one, they get a node that has no room for them.",
)
.examples(
    class!(
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvda, rootVolume: true, ebs: {volumeSize: 4Gi}}\n    \
         - {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}\n"
    ),
    class!(
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}}\n    \
         - {deviceName: /dev/xvdb, rootVolume: true, ebs: {volumeSize: 100Gi}}\n"
    ),
)
.in_file("nodeclass.yaml");

pub(crate) static AMBIGUOUS_CLASS: Rule = Rule::error(
    "ambiguous-node-class",
    Stage::Input,
    "A NodePool cannot be rendered, because several EC2NodeClasses have the name that it refers to. A pool \
     takes the one in its own environment, else in its own file, else in the nearest folder. `check` lists \
     such a pool as not checked.",
);
