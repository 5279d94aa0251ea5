//! The rule that only EKS Anywhere's cluster specs have.

use touchpaper_core::{Rule, Stage};
use touchpaper_fleet::machine_config;

pub(crate) static REFUSES: Rule = Rule::error(
    "eks-anywhere-refuses",
    Stage::Delivery,
    "EKS Anywhere refuses this cluster spec, or accepts it and then writes a manifest or user data that \
     cannot be read. Either way no node joins. If it matters only to Bottlerocket, and no machine config \
     is at hand to say which operating system the cluster runs, this is a warning.",
)
.examples(
    machine_config!("  users: [{name: admin}]\n"),
    machine_config!("  users: [{name: ec2-user}]\n"),
)
.in_file("machines.yaml");
