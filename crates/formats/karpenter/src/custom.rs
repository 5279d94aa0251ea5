//! With `amiFamily: Custom`, the user data has to do all that Karpenter otherwise does for it.

use touchpaper_core::{Fault, Span, Table, Value};
use touchpaper_fleet::{
    launch::{ClusterDetails, LeftToUser, missing_details},
    rules::NO_EFFECT,
};
use touchpaper_format::manifest::{Fields, Map};

use crate::{
    pool::UNREGISTERED,
    release::{Change, Karpenter},
    rules::NO_UNREGISTERED_TAINT,
};

const FIELD: &str = "spec.amiFamily";

/// For a public image. `family` is where `Custom` is written.
pub(crate) fn cluster_details(family: Span) -> ClusterDetails {
    ClusterDetails::Missing(LeftToUser {
        span: family,
        field: FIELD,
        because: "with `amiFamily: Custom` Karpenter adds nothing",
        help: "write `amiFamily: Bottlerocket`, or set them under `[settings.kubernetes]` in `userData`",
    })
}

pub(crate) fn check_taint(
    karpenter: Karpenter,
    family: Span,
    settings: &Table<'_>,
) -> Option<Fault> {
    let kubernetes = settings.get("kubernetes")?;
    let is_another_effect =
        |taint: &Value<'_>| taint.as_str().is_some_and(|taint| !taint.ends_with("NoExecute"));
    let lacks_taint = match kubernetes.get("node-taints") {
        None => kubernetes.lacks("node-taints"),
        Some(taints) => match taints.get(UNREGISTERED) {
            None => taints.lacks(UNREGISTERED),
            Some(own) => own.items().iter().all(is_another_effect),
        },
    };
    let would_join = missing_details(settings).is_empty();
    (lacks_taint && would_join && karpenter.has(Change::UnregisteredTaint)).then(|| {
        let message = format!(
            "with `amiFamily: Custom` the node registers without the taint `{UNREGISTERED}`, so pods can land before the pool's taints do"
        );
        let help = format!(
            "add `\"{UNREGISTERED}\" = [\":NoExecute\"]` under `[settings.kubernetes.node-taints]`"
        );
        Fault::new(&NO_UNREGISTERED_TAINT, family, message).key(FIELD).help(help).if_complete()
    })
}

pub(crate) fn check_kubelet(fields: &mut Fields<'_>, spec: Map<'_>) {
    if let Some(entry) = spec.filled("kubelet") {
        let message = "with `amiFamily: Custom`, Karpenter plans with `kubelet` but does not put it in the user data";
        let help = "set the same values in `userData`";
        fields.report(Fault::at_key(&NO_EFFECT, entry, message).help(help));
    }
}
