//! How much of a machine kubelet leaves for pods.

use std::ops::RangeInclusive;

use touchpaper_core::{Effective, Variants, defaults::Outcome};

use crate::Quantity;

pub(crate) const MI: u128 = 1 << 20;
pub(crate) const KUBE_MEMORY: [&str; 3] = ["kubernetes", "kube-reserved", "memory"];
pub(crate) const SYSTEM_MEMORY: [&str; 3] = ["kubernetes", "system-reserved", "memory"];
pub(crate) const EVICTION_MEMORY: [&str; 3] = ["kubernetes", "eviction-hard", "memory.available"];

/// Whether `node` certainly runs kubelet.
pub fn runs_kubelet(node: &Effective<'_>) -> bool {
    node.images().iter().all(|image| image.is(Variants::KUBERNETES))
}

/// The quantity at `keys` in thousandths. It is zero if unset, and unknown if it is a percentage.
fn thousandths(node: &Effective<'_>, keys: &[&str]) -> Option<u128> {
    match node.get(keys).outcome {
        Outcome::Unset => Some(0),
        amount => match amount.known()?.as_str()? {
            "0%" => Some(0),
            text => Quantity::parse(text)?.thousandths(),
        },
    }
}

/// The MiB that both reservations and the hard eviction threshold take, if that is known.
pub fn memory_withheld_mi(node: &Effective<'_>) -> Option<u128> {
    let mut sum = 0_u128;
    for keys in [KUBE_MEMORY, SYSTEM_MEMORY, EVICTION_MEMORY] {
        sum = sum.checked_add(thousandths(node, &keys)?)?;
    }
    Some(sum.div_ceil(1000 * MI))
}

/// The CPU that pods can request, in thousandths, if that is known.
pub fn cpu_m(node: &Effective<'_>) -> Option<u128> {
    let capacity = u128::from(node.instance_type()?.vcpus()) * 1000;
    let reserved = match node.get(&["kubernetes", "reserved-cpus"]).outcome {
        Outcome::Unset => {
            let of = |table| thousandths(node, &["kubernetes", table, "cpu"]);
            of("kube-reserved")?.checked_add(of("system-reserved")?)?
        }
        // Whole CPUs take the place of both reservations.
        cpus => u128::from(count_cpus(cpus.known()?.as_str()?)?) * 1000,
    };
    Some(capacity.saturating_sub(reserved))
}

/// How many CPUs a list such as `0-1,8` names. Its ranges may overlap.
fn count_cpus(list: &str) -> Option<u64> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    let mut ranges: Vec<RangeInclusive<u32>> = list.split(',').map(range).collect::<Option<_>>()?;
    ranges.sort_by_key(|range| *range.start());
    let (mut count, mut next) = (0, 0);
    for range in ranges {
        let (start, end) = (u64::from(*range.start()).max(next), u64::from(*range.end()) + 1);
        count += end.saturating_sub(start);
        next = next.max(end);
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cpu_that_is_named_twice_counts_once() {
        let counts = ["0-1", "0-3,2-5,8", "7,0-9", "1-2-3"].map(super::count_cpus);
        assert_eq!(counts, [Some(2), Some(7), Some(10), None]);
    }
}
