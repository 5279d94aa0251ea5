//! Settings that the OS accepts, and with which kubelet does not start or the node does not join.

mod cluster;
mod cpu;
mod instance_types;
mod limits;
mod memory;
mod plugins;
mod quantities;
mod shutdown;
mod unquoted;

pub(crate) use limits::percent;
use touchpaper_core::{Fault, Review, Rule, Stage, Value};
use touchpaper_strings::rendering::{HTML_ESCAPED, INCOMPLETE};

pub(crate) static RULES: &[&Rule] = &[
    &KUBELET_REFUSES,
    &cluster::API_SERVER_URL,
    &cluster::CLUSTER_CERTIFICATE,
    &cluster::NODE_NAME,
    &cpu::CPU_POLICY,
    &instance_types::NO_RESERVATION,
    &instance_types::TOO_LITTLE_MEMORY,
    &limits::GC_THRESHOLDS,
    &memory::MANAGER_OFF,
    &memory::RESERVED_MEMORY,
    &plugins::PROFILE_OVERRIDDEN,
    &plugins::CREDENTIAL_PROVIDER,
    &plugins::UNSAFE_SYSCTL,
    &quantities::EVICTION_GRACE,
    &quantities::INVALID_QUANTITY,
    &shutdown::SHUTDOWN_PERIODS,
    &unquoted::UNQUOTED_IN_YAML,
    &HTML_ESCAPED,
    &INCOMPLETE,
];

static KUBELET_REFUSES: Rule = Rule::error(
    "kubelet-refuses",
    Stage::Node,
    "The OS accepts a value that kubelet refuses, so kubelet exits at every start. Among these are \
     negative rates, fewer than two log files, reversed CPU ranges, and the `aws` cloud provider \
     from Kubernetes 1.27.",
)
.examples(
    "[settings.kubernetes]\ncontainer-log-max-files = 1\n",
    "[settings.kubernetes]\ncontainer-log-max-files = 2\n",
);

pub(crate) fn check(review: &mut Review<'_>) {
    instance_types::check(review);
    let Some(kubernetes) = review.get("kubernetes") else { return };
    for entry in review.entries("kubernetes") {
        let (key, value) = (entry.key().as_str(), entry.value());
        for check in [
            cluster::check,
            cpu::check,
            limits::check,
            plugins::check,
            quantities::check,
            unquoted::check,
        ] {
            check(review, kubernetes, key, value);
        }
    }
    memory::check(review, kubernetes);
    shutdown::check(review, kubernetes);
}

/// Whether these are all the settings. To a fragment, something else may add reservations.
fn is_whole(review: &Review<'_>) -> bool {
    review.has_known_maker() || review.get("kubernetes.api-server").is_some()
}

/// A fault that reads "kubelet refuses `what`, so the node never joins".
fn refusal(rule: &'static Rule, value: &Value<'_>, what: impl std::fmt::Display) -> Fault {
    Fault::at(rule, value, format!("kubelet refuses {what}, so the node never joins"))
}
