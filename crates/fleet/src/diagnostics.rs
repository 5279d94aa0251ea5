//! What a step has to say.

use std::sync::Arc;

use touchpaper_core::{Fault, Span, Unknown, limits};

/// The name of one thing that gets deployed: its path, and the file or object that selects it.
pub type EnvironmentName = Arc<str>;

/// What a step found wrong, what it does not know, and what else is worth saying.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Diagnostics {
    /// The broken rules.
    pub faults: Vec<Fault>,
    /// What may bear on a Bottlerocket node and is not known. `check` lists these as not checked, and
    /// `diff` as not compared unless the other side has the same fingerprint.
    pub unknowns: Vec<Unknown>,
    /// What is not known, and shows no sign of nodes. It counts only if node groups come or go with it.
    pub unknowns_when_compared: Vec<Unknown>,
    /// Things that are not faults.
    pub notes: Vec<String>,
    /// Faults that matter only to one who wants finished user data, such as a missing object.
    pub faults_when_rendered: Vec<Fault>,
    /// Likewise for notes.
    pub notes_when_rendered: Vec<String>,
    /// Text in which nothing fills a placeholder in, and how to have that done. An error that a
    /// placeholder causes there gets this as its help.
    pub unfilled: Vec<(Span, &'static str)>,
}

impl Diagnostics {
    /// Adds a fault.
    pub fn report(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Says that the text at `span` is not known, and why. If it is made of
    /// [unknowns](touchpaper_core::Sources::unknown), it takes their fingerprints.
    pub fn unknown(&mut self, span: Span, reason: &'static str) {
        self.unknowns.push(Unknown::new(span, reason));
    }

    /// Says that the value at `span` is filled in later.
    pub fn placeholder(&mut self, span: Span) {
        self.unknowns.push(Unknown::placeholder(span));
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
        self.unknowns.extend(later.unknowns);
        self.unknowns_when_compared.extend(later.unknowns_when_compared);
        self.notes.extend(later.notes);
        self.faults_when_rendered.extend(later.faults_when_rendered);
        self.notes_when_rendered.extend(later.notes_when_rendered);
        self.unfilled.extend(later.unfilled);
    }

    /// Says in which environment its faults were found. The engine does so for a node group's own.
    pub fn in_environment(mut self, environment: Option<&EnvironmentName>) -> Self {
        if environment.is_some() {
            self.change_faults(|fault| Some(fault.in_environment(environment)));
        }
        self
    }

    /// Whether it has more faults than are ever shown.
    pub fn is_overwhelmed(&self) -> bool {
        self.faults.len() > limits::FINDINGS
    }

    pub(crate) fn change_faults(&mut self, change: impl FnMut(Fault) -> Option<Fault>) {
        self.faults = std::mem::take(&mut self.faults).into_iter().filter_map(change).collect();
    }
}

impl From<Fault> for Diagnostics {
    fn from(fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::default() }
    }
}

impl From<Unknown> for Diagnostics {
    fn from(unknown: Unknown) -> Self {
        Self { unknowns: vec![unknown], ..Self::default() }
    }
}
