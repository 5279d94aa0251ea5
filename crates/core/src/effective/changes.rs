//! Values that move although nobody wrote them.

use serde::Serialize;

use super::Effective;
use crate::{
    Inline, Setting,
    defaults::{Outcome, Provenance},
};

/// A default or a computed value that differs between two nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DefaultChange {
    key: String,
    old: Option<String>,
    new: Option<String>,
}

impl DefaultChange {
    /// The full dotted setting.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The old value as TOML, or words for it in parentheses, unless there is none.
    pub fn old_value(&self) -> Option<&str> {
        self.old.as_deref()
    }

    /// The new value likewise.
    pub fn new_value(&self) -> Option<&str> {
        self.new.as_deref()
    }
}

impl Effective<'_> {
    /// The values that neither node writes and that differ on the `new` one, sorted by key.
    ///
    /// One is left out if it is not known on either side, or if either's images lack the setting.
    pub fn unwritten_changes(&self, new: &Effective<'_>) -> Vec<DefaultChange> {
        // On the same images, only what depends on the settings or the instance type can move.
        let may_move = |setting: &Setting| {
            self.images != new.images || setting.defaults.iter().any(|own| !own.is_constant())
        };
        let mut on_new = new.keys_with_defaults(may_move);
        on_new.sort_unstable();
        let mut changes = Vec::new();
        for keys in self.keys_with_defaults(may_move) {
            if on_new.binary_search(&keys).is_err() {
                continue;
            }
            let (before, after) = (self.get(&keys), new.get(&keys));
            let is_left_out = [&before, &after].iter().any(|value| {
                value.provenance == Provenance::Written
                    || matches!(value.outcome, Outcome::Unknown(_))
            });
            let (old, new) = (shown(&before.outcome), shown(&after.outcome));
            if !is_left_out && old != new {
                changes.push(DefaultChange { key: after.key, old, new });
            }
        }
        changes.sort_by(|left, right| left.key.cmp(&right.key));
        changes
    }
}

fn shown(outcome: &Outcome<'_>) -> Option<String> {
    match outcome {
        Outcome::Known(value) => Some(Inline(value).to_string()),
        Outcome::Described(words) => Some(format!("({words})")),
        Outcome::Unset | Outcome::Unknown(_) => None,
    }
}
