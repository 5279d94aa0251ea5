//! What a move to another release or variant brings.

use serde::Serialize;
use touchpaper_core::Registry;

use super::side::Side;
use crate::{Change, DefaultChange, Finding, Target};

/// A node's move to another release or variant.
#[derive(Clone, Debug, Serialize)]
pub struct Upgrade {
    old: String,
    new: String,
    brings: Vec<Finding>,
    ends: Vec<Finding>,
    defaults: Vec<DefaultChange>,
}

impl Upgrade {
    /// `None` unless the two sides contradict each other. `changes` are those of the settings.
    pub(super) fn between(
        registry: &Registry,
        old: Side<'_>,
        new: Side<'_>,
        changes: &[Change],
    ) -> Option<Self> {
        let (from, to) = (old.node.target, new.node.target);
        // Each takes from the other what it leaves open, so that mere silence is no move.
        if from.or(to) == to.or(from) {
            return None;
        }
        let (before, after) = (old.findings(), new.findings());
        let only_in = |own: &[Finding], other: &[Finding]| {
            let is_from_the_move = |finding: &&Finding| {
                !other.iter().any(|known| is_same_fault(known, finding))
                    && !changes.iter().any(|change| is_about(finding, change))
            };
            own.iter().filter(is_from_the_move).cloned().collect()
        };
        let mut defaults = registry.changed_defaults(from, to);
        defaults.retain(|default| {
            let is_decided_at_launch = new.node.late.iter().any(|late| late.key() == default.key());
            !default.is_set_in(&new.node.settings) && !is_decided_at_launch
        });
        Some(Self {
            old: describe(from),
            new: describe(to),
            brings: only_in(&after, &before),
            ends: only_in(&before, &after),
            defaults,
        })
    }

    /// Whether the move brings or ends `finding`.
    pub(super) fn explains(&self, finding: &Finding) -> bool {
        self.brings.contains(finding) || self.ends.contains(finding)
    }

    /// The old release and variant, as far as they are known.
    pub fn old_image(&self) -> &str {
        &self.old
    }

    /// The new release and variant, as far as they are known.
    pub fn new_image(&self) -> &str {
        &self.new
    }

    /// The findings that unchanged settings have only after the move.
    pub fn brings(&self) -> &[Finding] {
        &self.brings
    }

    /// The findings that unchanged settings have only before the move.
    pub fn ends(&self) -> &[Finding] {
        &self.ends
    }

    /// The defaults that change beneath settings which the user data leaves unset.
    pub fn defaults(&self) -> &[DefaultChange] {
        &self.defaults
    }
}

fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    (one.code(), one.key(), one.severity()) == (other.code(), other.key(), other.severity())
}

/// Whether the key of `finding` is that of `change`, or lies above or below it.
pub(super) fn is_about(finding: &Finding, change: &Change) -> bool {
    let is_within = |inner: &str, outer: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    finding.key().is_some_and(|key| is_within(key, change.key()) || is_within(change.key(), key))
}

fn describe(target: Target) -> String {
    let mut known = Vec::new();
    if target == target.with_release(target.release()) {
        known.push(target.release().to_string());
    }
    if let [family] = target.variants().names().collect::<Vec<_>>()[..] {
        known.push(family.to_owned());
    }
    if let Some(minor) = target.kubernetes_minor() {
        known.push(format!("Kubernetes 1.{minor}"));
    }
    if known.is_empty() { target.variants().to_string() } else { known.join(", ") }
}
