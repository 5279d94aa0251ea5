//! What a move to another release or variant brings.

use std::collections::HashSet;

use serde::Serialize;
use touchpaper_core::Registry;

use super::unwritten;
use crate::{Change, DefaultChange, Finding, Node, Severity, Target};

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
        old: &Node,
        new: &Node,
        changes: &[Change],
    ) -> Option<Self> {
        let (from, to) = (old.group().target, new.group().target);
        if !old.group().has_another_image_than(new.group())
            || !old.is_bottlerocket()
            || !new.is_bottlerocket()
        {
            return None;
        }
        let changed = Keys::new(changes.iter().map(Change::key));
        let only_in = |own: &Node, other: &Node| {
            let known: HashSet<_> = other.findings().map(fault_of).collect();
            let is_from_the_move = |finding: &&Finding| {
                !known.contains(&fault_of(finding))
                    && !finding.key().is_some_and(|key| changed.touch(key))
            };
            let mut findings = own.findings().filter(is_from_the_move).cloned().collect();
            Finding::put_in_order(&mut findings);
            findings
        };
        Some(Self {
            old: describe(from),
            new: describe(to),
            brings: only_in(new, old),
            ends: only_in(old, new),
            defaults: unwritten::with_the_image(registry, old, new),
        })
    }

    /// Whether the move brings or ends `finding`.
    pub(super) fn explains(&self, finding: &Finding) -> bool {
        self.brings.binary_search(finding).is_ok() || self.ends.binary_search(finding).is_ok()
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

/// What stays the same about a finding when the text around it changes.
fn fault_of(finding: &Finding) -> (&'static str, Option<&str>, Severity) {
    (finding.code(), finding.key(), finding.severity())
}

/// Dotted keys.
pub(super) struct Keys<'k> {
    own: HashSet<&'k str>,
    /// Those, and the tables that hold them.
    with_tables: HashSet<&'k str>,
}

/// `key`, and each table that holds it.
fn with_tables(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices(['.', '[']).map(|(end, _)| &key[..end]).chain([key])
}

impl<'k> Keys<'k> {
    pub(super) fn new(keys: impl Iterator<Item = &'k str>) -> Self {
        let own: HashSet<_> = keys.collect();
        Self { with_tables: own.iter().flat_map(|key| with_tables(key)).collect(), own }
    }

    /// Whether `key` is one of them, or lies above or below one.
    pub(super) fn touch(&self, key: &str) -> bool {
        self.with_tables.contains(key) || with_tables(key).any(|outer| self.own.contains(outer))
    }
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
