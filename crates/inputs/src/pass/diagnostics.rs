//! What a step has to say.

use touchpaper_core::{Fault, Span, Unknown, limits};

/// What a step found wrong, what it could not check, and what else is worth saying.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Diagnostics {
    /// The broken rules.
    pub faults: Vec<Fault>,
    /// What was not checked.
    pub unchecked: Vec<Unknown>,
    /// Things that are not faults.
    pub notes: Vec<String>,
}

impl Diagnostics {
    /// Adds a fault.
    pub fn report(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Says that the text at `span` was not checked, and why.
    pub fn skip(&mut self, span: Span, reason: &'static str) {
        self.unchecked.push(Unknown::new(span, reason));
    }

    /// Says that the value at `span` is filled in later.
    pub fn blank(&mut self, span: Span) {
        self.unchecked.push(Unknown::placeholder(span));
    }

    /// Adds a note.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Adds all that a later step has to say.
    pub fn absorb(&mut self, later: Self) {
        if !self.is_overwhelmed() {
            self.faults.extend(later.faults);
        }
        self.unchecked.extend(later.unchecked);
        self.notes.extend(later.notes);
    }

    /// Whether it has more faults than are ever shown.
    pub fn is_overwhelmed(&self) -> bool {
        self.faults.len() > limits::FINDINGS
    }

    /// Drops the faults that rest on something being absent, for text that has unseen lines.
    pub fn excuse_absences(&mut self) {
        self.faults.retain(|fault| !fault.needs_complete());
    }
}

impl From<Fault> for Diagnostics {
    fn from(fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::default() }
    }
}
