//! The two periods for which a shutdown waits.

use touchpaper_core::{Effective, Image, Review, Rule, Stage, Value, defaults::Outcome};
use touchpaper_strings::duration::{SECOND, nanoseconds};

use super::refusal;

pub(super) static SHUTDOWN_PERIODS: Rule = Rule::error(
    "shutdown-grace-periods",
    Stage::Node,
    "kubelet refuses the shutdown periods. That for critical pods is part of the total, and each must \
     be 0 or at least a second. On AWS from Kubernetes 1.34 they default to 30s of 150s, and elsewhere \
     to 0. Where that decides it and the variant is not known, this is a warning.",
)
.examples(
    "[settings.kubernetes]\nshutdown-grace-period = \"20s\"\n",
    "[settings.kubernetes]\nshutdown-grace-period = \"20s\"\nshutdown-grace-period-for-critical-pods = \"10s\"\n",
)
.with_flags("--variant aws-k8s-1.34");

pub(super) const TOTAL: &str = "shutdown-grace-period";
pub(super) const CRITICAL: &str = "shutdown-grace-period-for-critical-pods";

pub(super) fn check(review: &mut Review<'_>, kubernetes: &Value<'_>) {
    let (total, critical) = (kubernetes.get(TOTAL), kubernetes.get(CRITICAL));
    let mut is_too_short = false;
    for period in [total, critical].into_iter().flatten() {
        if length(period).is_some_and(|length| (1..SECOND).contains(&length)) {
            let fault = refusal(&SHUTDOWN_PERIODS, period, "a shutdown period between 0 and 1s");
            review.report(fault.help("write \"0s\", or at least \"1s\""));
            is_too_short = true;
        }
    }
    let Some(written) = critical.or(total).filter(|_| !is_too_short) else { return };

    let node = review.effective();
    let is_refused = |image: Image| {
        let node = node.on_image(image);
        let periods = in_effect(&node, TOTAL).zip(in_effect(&node, CRITICAL));
        periods.is_some_and(|(total, critical)| critical > total)
    };
    if !review.on_some_image(is_refused) {
        return;
    }
    let fault = refusal(
        &SHUTDOWN_PERIODS,
        written,
        "a period for critical pods that is longer than the total",
    );
    let fault = match (total, critical) {
        (Some(_), Some(_)) => fault.help(format!("make `{TOTAL}` at least as long")),
        (Some(_), None) => fault.if_complete().help(format!(
            "set `{CRITICAL}` to no more than this: on AWS from Kubernetes 1.34 its default is 30s"
        )),
        (None, _) => fault.if_complete().help(format!(
            "set `{TOTAL}` to at least as much: its default is 0, or 150s on AWS from Kubernetes 1.34"
        )),
    };
    review.report_where(is_refused, fault);
}

/// The length of the period at `key`, if that is certain.
fn in_effect(node: &Effective<'_>, key: &str) -> Option<i64> {
    match node.get(&["kubernetes", key]).outcome {
        Outcome::Unset => Some(0),
        period => length(period.known()?),
    }
}

fn length(period: &Value<'_>) -> Option<i64> {
    nanoseconds(period.as_str()?)
}
