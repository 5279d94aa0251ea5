//! Doubt, as data.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    sync::LazyLock,
};

use crate::Span;

/// A hash that is comparable within one process. Its key is random, so no input can be made to collide.
pub fn keyed_hash(value: impl Hash) -> u64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(value)
}

/// What an unknown is computed from. Equal fingerprints mean that a change leaves its value alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(Option<u64>);

impl Fingerprint {
    /// For a value whose inputs were not all recorded, or that differs from run to run.
    pub const UNTRACKED: Self = Self(None);

    /// For a value that depends on nothing but `inputs`. Join other fingerprints with [`and`](Self::and).
    pub fn of(inputs: impl Hash) -> Self {
        Self(Some(keyed_hash(inputs)))
    }

    /// For a value that is computed from this one and then `other`.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        self.0.zip(other.0).map_or(Self::UNTRACKED, Self::of)
    }

    /// Whether all of its inputs were recorded.
    pub fn is_tracked(self) -> bool {
        self.0.is_some()
    }

    /// Whether both certainly stand for the same value.
    pub fn is_same_as(self, other: Self) -> bool {
        self.is_tracked() && self == other
    }
}

/// Something that is not known: its place, the reason, and what it is computed from.
///
/// One that is reported becomes a [`NotChecked`](crate::NotChecked). To put one into a text or a
/// value, see [`Sources::unknown`](crate::Sources::unknown).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unknown {
    pub(crate) span: Span,
    /// Our own words only, so that it can never hold a secret.
    pub(crate) reason: &'static str,
    pub(crate) fingerprint: Fingerprint,
    is_a_name: bool,
}

pub(crate) const PLACEHOLDER: &str = "this is filled in later, so its value is not known";

impl Unknown {
    /// The text at `span`, and why it is not known. It is [untracked](Fingerprint::UNTRACKED).
    pub fn new(span: Span, reason: &'static str) -> Self {
        Self { span, reason, fingerprint: Fingerprint::UNTRACKED, is_a_name: false }
    }

    /// A key, value or line that something fills in later.
    pub fn placeholder(span: Span) -> Self {
        Self::new(span, PLACEHOLDER)
    }

    /// The same, known to be computed from nothing else than this.
    #[must_use]
    pub fn computed_from(self, fingerprint: Fingerprint) -> Self {
        Self { fingerprint, ..self }
    }

    /// The same, known to be a name, an ID, an ARN or an endpoint: text that is no TOML value without quotes.
    #[must_use]
    pub fn as_a_name(self) -> Self {
        Self { is_a_name: true, ..self }
    }

    /// Whether it is [a name](Self::as_a_name).
    pub fn is_a_name(self) -> bool {
        self.is_a_name
    }

    /// Where it is.
    pub fn span(self) -> Span {
        self.span
    }

    /// Why it is not known.
    pub fn reason(self) -> &'static str {
        self.reason
    }

    /// What it is computed from.
    pub fn fingerprint(self) -> Fingerprint {
        self.fingerprint
    }

    /// The same, reported at `fallback` if it has no place of its own.
    #[must_use]
    pub fn or_at(self, fallback: Span) -> Self {
        Self { span: self.span.or(fallback), ..self }
    }
}
