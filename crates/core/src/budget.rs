//! The one bound on work. Aliases, loops, calls and copies all multiply what a small input can ask for.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use crate::{Data, Fault, Span, Table, Value, limits, rules};

/// A value needs about this much memory, so long text counts as several.
const VALUE_BYTES: usize = 128;

/// How many values may yet be made for the files that are judged together.
#[derive(Debug)]
pub struct Budget {
    left: AtomicUsize,
    overrun_at: OnceLock<Span>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { left: limits::VALUES.into(), overrun_at: OnceLock::new() }
    }
}

impl Budget {
    /// Makes room for more. Keep `values` in proportion to input that was read, so that work stays linear.
    pub fn allow(&self, values: usize) {
        let _ = self.left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_add(values)));
    }

    /// Counts `values` that are made for the text at `span`, and says whether there is room for them.
    /// Once there is not, there never is again.
    #[must_use]
    pub fn spend(&self, values: usize, span: Span) -> bool {
        if self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(values)).is_err() {
            self.overrun_at.get_or_init(|| span);
        }
        !self.is_overrun()
    }

    /// Like [`spend`](Self::spend), for one text of this many bytes.
    #[must_use]
    pub fn spend_on_text(&self, bytes: usize, span: Span) -> bool {
        self.spend(Self::weight_of_text(bytes), span)
    }

    /// Whether the limit has been passed.
    pub fn is_overrun(&self) -> bool {
        self.overrun_at.get().is_some()
    }

    /// The fault of having passed the limit, if it was.
    pub fn fault(&self) -> Option<Fault> {
        let message = "this expands to more than the limit of 1,000,000 values";
        let help = "split it up: each node group counts its own copy of what it shares";
        Some(Fault::new(&rules::LIMIT_EXCEEDED, *self.overrun_at.get()?, message).help(help))
    }

    /// How many values a text of this many bytes counts for.
    pub fn weight_of_text(bytes: usize) -> usize {
        1 + bytes / VALUE_BYTES
    }

    /// How many values a copy of `table` counts for.
    pub fn weight_of_table(table: &Table<'_>) -> usize {
        let weights = table
            .iter()
            .map(|entry| entry.key().as_str().len() / VALUE_BYTES + Self::weight_of(entry.value()));
        weights.sum()
    }

    /// How many values a copy of `value` counts for.
    pub fn weight_of(value: &Value<'_>) -> usize {
        1 + match value.data() {
            Data::Table(table) => Self::weight_of_table(table),
            Data::List(items) => items.iter().map(Self::weight_of).sum(),
            _ => value.as_text().map_or(0, |text| text.as_str().len() / VALUE_BYTES),
        }
    }
}
