//! The memory manager's policy, and the memory that it needs reserved.

use touchpaper_core::{
    Entry, Fault, Release, Review, Rule, Stage, Value,
    defaults::{Outcome, Provenance},
};

use super::{is_whole, refusal};
use crate::{
    Quantity,
    allocatable::{EVICTION_MEMORY, KUBE_MEMORY, MI, SYSTEM_MEMORY},
};

pub(super) static MANAGER_OFF: Rule = Rule::warning(
    "memory-manager-off",
    Stage::Node,
    "The memory manager's policy is `Static`, but no reserved-memory entry is enabled. The node gives \
     kubelet the policy only beside such an entry, so it joins with the manager off.",
)
.examples(
    "[settings.kubernetes]\nmemory-manager-policy = \"Static\"\n",
    "[settings.kubernetes]\nmemory-manager-policy = \"Static\"\nkube-reserved.memory = \"900Mi\"\n\
     memory-manager-reserved-memory.0 = { enabled = true, memory = \"1000Mi\" }\n",
);

pub(super) static RESERVED_MEMORY: Rule = Rule::error(
    "reserved-memory-mismatch",
    Stage::Node,
    "With the `Static` memory manager, kubelet exits unless the reserved memory adds up. It must equal \
     `kube-reserved` (if unset, 255Mi and 11Mi for each of `max-pods`), `system-reserved` and the hard \
     eviction threshold (100Mi without `eviction-hard`). No huge pages can match, and releases before \
     1.55.0 pass them on. In a fragment, only figures that are written down are judged.",
)
.examples(
    "[settings.kubernetes]\napi-server = \"https://api.example.com\"\nmemory-manager-policy = \"Static\"\n\
     kube-reserved.memory = \"900Mi\"\nmemory-manager-reserved-memory.0 = { enabled = true, memory = \"900Mi\" }\n",
    "[settings.kubernetes]\napi-server = \"https://api.example.com\"\nmemory-manager-policy = \"Static\"\n\
     kube-reserved.memory = \"900Mi\"\nmemory-manager-reserved-memory.0 = { enabled = true, memory = \"1000Mi\" }\n",
);

const RESERVED: &str = "memory-manager-reserved-memory";
const HUGE_PAGES_DROPPED: Release = Release::new(1, 55, 0);

/// Whether this key of a reserved-memory entry reaches kubelet.
pub(super) fn reaches_kubelet(key: &str, release: Release) -> bool {
    !key.starts_with("hugepages-") || release < HUGE_PAGES_DROPPED
}

pub(super) fn check(review: &mut Review<'_>, kubernetes: &Value<'_>) {
    let Some(policy) = kubernetes.get("memory-manager-policy") else { return };
    if !matches!(policy.as_str(), Some("Static" | "static")) {
        return;
    }
    let reserved = review.entry("kubernetes.memory-manager-reserved-memory");
    let nodes = reserved.map(|table| table.value().entries()).unwrap_or_default();
    let is_enabled = |node: &Entry<'_>| node.value().get("enabled").and_then(Value::as_bool);
    let enabled: Vec<_> =
        nodes.clone().filter(|node| is_enabled(node) == Some(true)).map(Entry::value).collect();
    for node in &enabled {
        check_huge_pages(review, node);
    }

    let are_all_known = match reserved {
        Some(table) => {
            table.value().as_table().is_some()
                && nodes.clone().all(|node| node.name().is_some() && is_enabled(node).is_some())
        }
        None => kubernetes.lacks(RESERVED),
    };
    if !are_all_known {
        return;
    }
    if let Some(reserved) = reserved.filter(|_| !enabled.is_empty()) {
        let fault = check_sum(review, reserved, &enabled);
        review.report_all(fault);
    } else {
        let message = format!(
            "`memory-manager-policy` reaches kubelet only beside an enabled `{RESERVED}` entry, so the memory manager stays off"
        );
        let help =
            format!("add [settings.kubernetes.{RESERVED}.0] with `enabled = true` and `memory`");
        review.report(Fault::at(&MANAGER_OFF, policy, message).help(help).if_complete());
    }
}

fn check_huge_pages(review: &mut Review<'_>, node: &Value<'_>) {
    for key in ["hugepages-2Mi", "hugepages-1Gi"] {
        if let Some(pages) = node.get(key)
            && reaches_kubelet(key, review.release())
            && bytes(pages).is_some_and(|bytes| bytes > 0)
        {
            let what = format!("reserved `{key}`, which no other reservation can match");
            let help = "take it out of the entry; from 1.55.0 the node ignores it";
            review.report(refusal(&RESERVED_MEMORY, pages, what).help(help));
        }
    }
}

fn check_sum(review: &Review<'_>, reserved: &Entry<'_>, nodes: &[&Value<'_>]) -> Option<Fault> {
    let mut sum = 0_u128;
    for node in nodes.iter().filter(|node| !node.lacks("memory")) {
        sum = sum.checked_add(bytes(node.get("memory")?).filter(|bytes| *bytes > 0)?)?;
    }
    let node = review.effective();
    let is_whole = is_whole(review);
    let figure = |keys: [&str; 3]| {
        let value = node.get(&keys);
        match value.outcome {
            _ if value.provenance != Provenance::Written && !is_whole => None,
            // What a launcher adds may give the node a limit on pods, and so a reservation.
            Outcome::Unset if keys == KUBE_MEMORY => None,
            Outcome::Unset => Some(0),
            amount => bytes(amount.known()?),
        }
    };
    let (kube, system, eviction) =
        (figure(KUBE_MEMORY)?, figure(SYSTEM_MEMORY)?, figure(EVICTION_MEMORY)?);
    let needed = kube.checked_add(system)?.checked_add(eviction)?;
    if sum == needed {
        return None;
    }
    let message = format!(
        "the reserved memory adds up to {}, and kubelet exits unless it is {}, so the node never joins",
        shown(sum),
        shown(needed)
    );
    let help = format!(
        "reserve {} in all: {} of `kube-reserved`, {} of `system-reserved` and {} for hard eviction",
        shown(needed),
        shown(kube),
        shown(system),
        shown(eviction)
    );
    Some(Fault::at_key(&RESERVED_MEMORY, reserved, message).help(help).if_complete())
}

fn bytes(value: &Value<'_>) -> Option<u128> {
    Quantity::parse(value.as_str()?)?.bytes()
}

fn shown(bytes: u128) -> String {
    if bytes.is_multiple_of(MI) { format!("{}Mi", bytes / MI) } else { format!("{bytes} bytes") }
}
