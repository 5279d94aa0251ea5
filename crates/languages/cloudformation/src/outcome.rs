//! Whether a condition holds.

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::template::Condition;

/// Whether a condition holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is decided.
    Known(bool),
    /// It depends on the deployment.
    Open(Condition),
}

/// An outcome, and what it is computed from.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) outcome: Outcome,
    pub(crate) fingerprint: Fingerprint,
}

impl Test {
    /// One of which nothing is known but its `fingerprint`.
    pub(crate) fn opaque(fingerprint: Fingerprint, span: Span) -> Self {
        Self { outcome: Outcome::Open(Condition::new(&subject(fingerprint, span))), fingerprint }
    }

    pub(crate) fn negate(self) -> Self {
        let outcome = match self.outcome {
            Outcome::Known(holds) => Outcome::Known(!holds),
            Outcome::Open(condition) => Outcome::Open(condition.negate()),
        };
        Self { outcome, fingerprint: Fingerprint::of("Not").and(self.fingerprint) }
    }
}

/// Conditions on the same value have the same subject, whatever they are called.
pub(crate) fn subject(fingerprint: Fingerprint, span: Span) -> String {
    if fingerprint.is_tracked() { format!("{fingerprint:?}") } else { format!("{span:?}") }
}
