//! A node must learn of its cluster from somewhere.

use touchpaper_core::{Fault, Rule, Span, Stage, Table};

use crate::node_class;

pub(super) static NO_CLUSTER_DETAILS: Rule = Rule::error(
    "no-cluster-details",
    Stage::Delivery,
    "Nothing gives the node its cluster's name, endpoint and certificate, so it never joins. Karpenter \
     adds none for `amiFamily: Custom`, and EKS adds none to a managed group with an image of its own. \
     If your image has them built in, allow this code.",
)
.examples(
    node_class!("  amiFamily: Custom\n", "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n"),
    node_class!("  amiFamily: Bottlerocket\n", "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n"),
)
.in_file("nodeclass.yaml");

/// The keys of `settings.kubernetes` that a node cannot join without.
pub const CLUSTER_KEYS: [&str; 3] = ["cluster-name", "api-server", "cluster-certificate"];

/// The choice that leaves the cluster's details to the user.
#[derive(Clone, Copy)]
pub struct LeftToUser {
    /// Where it is made.
    pub span: Span,
    /// The field that makes it.
    pub field: &'static str,
    /// Who adds nothing, and why.
    pub because: &'static str,
    /// How to have them added.
    pub help: &'static str,
}

/// Those of [`CLUSTER_KEYS`] that `settings` certainly lack.
pub fn missing_details(settings: &Table<'_>) -> Vec<&'static str> {
    let is_missing = |key: &&str| match settings.get("kubernetes") {
        Some(kubernetes) => kubernetes.lacks(key),
        None => settings.iter().all(|entry| entry.name().is_some()),
    };
    CLUSTER_KEYS.into_iter().filter(is_missing).collect()
}

pub(super) fn check(cause: LeftToUser, settings: &Table<'_>) -> Option<Fault> {
    let missing = missing_details(settings);
    if missing.is_empty() {
        return None;
    }
    let message = format!(
        "{}, and the user data lacks `{}`, so the node never joins",
        cause.because,
        missing.join("`, `")
    );
    let fault = Fault::new(&NO_CLUSTER_DETAILS, cause.span, message);
    Some(fault.key(cause.field).help(cause.help).if_complete())
}
