//! The rules that only eksctl has.

use touchpaper_core::{Rule, Stage};
use touchpaper_fleet::node_group;

pub(crate) static REFUSES: Rule = Rule::error(
    "eksctl-refuses",
    Stage::Delivery,
    "eksctl refuses this in a Bottlerocket node group. It keeps some settings for itself or for EKS, \
     differently for managed and self-managed groups, and takes no shell commands.",
)
.examples(
    node_group!("    bottlerocket:\n      settings:\n        kubernetes: {max-pods: 58}\n"),
    node_group!("    maxPodsPerNode: 58\n"),
)
.in_file("cluster.yaml");
