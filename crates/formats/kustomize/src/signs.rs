//! Whether what cannot be built may have to do with Bottlerocket nodes.

use touchpaper_core::Registry;
use touchpaper_fleet::signs;
use touchpaper_format::recognise::folded;

/// In a chart's name or values, or in an address. Karpenter's own chart makes no nodes, and any
/// workload may name one pool to run on, so neither "karpenter" nor "nodepool" alone counts.
const WORDS: [&str; 9] = [
    "nodeclass",
    "nodepools",
    "karpenternodepool",
    "karpenternodes",
    "karpenterconfig",
    "karpenterresource",
    "karpenterprovisioner",
    "karpentercustom",
    "karpentermanifest",
];

/// Whether an address, a name or a value suggests that what it configures makes Bottlerocket nodes.
pub fn speaks_of_nodes(registry: &Registry, text: &str) -> bool {
    let may_have_a_word = ["ode", "arpenter"].iter().any(|part| signs::contains(text, part));
    let has_a_word = || {
        let text = folded(text);
        WORDS.iter().any(|word| text.contains(word))
    };
    may_have_a_word && has_a_word()
        || signs::mentions_bottlerocket(text)
            && signs::may_choose_bottlerocket(&format!(": {text}"))
        || signs::mentions_settings(registry, text)
}

/// Whether a manifest names one of the other operating systems that nodes run.
pub(crate) fn chooses_another_system(text: &str) -> bool {
    ["AL2", "al2@", "al2023@", "Windows20", "windows20", "Ubuntu"]
        .iter()
        .any(|name| signs::contains(text, name))
}
