//! Stands for a value in comparisons. The value may be a secret, and may be partly unknown.

use std::hash::Hash;

use touchpaper_core::{
    Data, Fingerprint, HOLE, Inline, Source, Sources, Span, Table, Text, Value, keyed_hash,
};
use touchpaper_syntax::template::{Condition, Part};

/// A hash of what is known of a value, and a fingerprint of the rest. It holds within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest {
    known: u64,
    unknowns: Option<Fingerprint>,
    /// Whether it differs from no value at all, whatever its unknowns are.
    is_there: bool,
}

/// Whether two values differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    /// They certainly do not.
    None,
    /// That depends on something unknown.
    Possible,
    /// They certainly do.
    Certain,
}

impl Digest {
    /// Of a Rust value that is known.
    pub fn of(value: impl Hash) -> Self {
        Self { known: keyed_hash(value), unknowns: None, is_there: false }
    }

    /// Of a value with this `known` shape around unknowns.
    pub fn around(known: impl Hash, unknowns: Fingerprint) -> Self {
        Self { known: keyed_hash(known), unknowns: Some(unknowns), is_there: false }
    }

    /// Of a value of which nothing is known but what it is computed from.
    pub fn unknown(fingerprint: Fingerprint) -> Self {
        Self::around((), fingerprint)
    }

    /// The same, for a value that cannot turn out null or empty.
    #[must_use]
    pub fn certainly_there(self) -> Self {
        Self { is_there: true, ..self }
    }

    /// Whether all of the value is known.
    pub fn is_known(self) -> bool {
        self.unknowns.is_none()
    }

    /// For an unknown that is computed from this value.
    pub fn fingerprint(self) -> Fingerprint {
        self.unknowns.into_iter().fold(Fingerprint::of(self.known), Fingerprint::and)
    }

    /// Of this value and then `other`.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let unknowns = match (self.unknowns, other.unknowns) {
            (Some(own), Some(its)) => Some(own.and(its)),
            (own, its) => own.or(its),
        };
        Self { known: keyed_hash((self.known, other.known)), unknowns, is_there: false }
    }

    /// Of these, in order.
    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::of(()), Self::and)
    }

    /// Of these, in any order.
    pub fn of_set(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::from_iter(parts);
        // By their unknowns first, so that a change to what is known leaves those in their order.
        parts.sort_unstable_by_key(|part| (part.unknowns, part.known));
        Self::of_all(parts)
    }

    /// Of this value under `key`.
    #[must_use]
    pub fn under(self, key: &str) -> Self {
        Self::of(key).and(self)
    }

    fn of_holes(sources: &Sources, text: &str, span: Span) -> Self {
        match text.matches(HOLE).count() {
            0 => Self::of(text),
            holes => Self::around(text, sources.fingerprint_of_holes(span, holes)),
        }
    }

    /// Of a text, which may have holes.
    pub fn of_text(sources: &Sources, text: &Text<'_>) -> Self {
        text.known().map_or_else(|| Self::of_holes(sources, text.as_str(), text.span()), Self::of)
    }

    /// Of all of a source, which may have holes.
    pub fn of_source(sources: &Sources, source: Source<'_>) -> Self {
        if source.is_template() {
            Self::of_holes(sources, source.text(), source.whole())
        } else {
            Self::of(source.text())
        }
    }

    /// Of a manifest's value, however it is quoted and its keys are ordered. Null has none.
    pub fn of_value(sources: &Sources, value: &Value<'_>) -> Option<Self> {
        Some(match value.data() {
            Data::Null => return None,
            Data::Unknown => Self::unknown(sources.fingerprint_of_holes(value.span(), 1)),
            Data::Partial(text) => Self::of_holes(sources, text, value.span()),
            Data::List(items) => {
                Self::of_all(items.iter().filter_map(|item| Self::of_value(sources, item)))
            }
            Data::Table(table) => Self::of_table(sources, table),
            Data::String(text) | Data::Plain(text) => Self::of(&**text),
            _ => Self::of(Inline(value).to_string()),
        })
    }

    /// Of a table, as [`of_value`](Self::of_value) takes one.
    pub fn of_table(sources: &Sources, table: &Table<'_>) -> Self {
        Self::of_all(table.iter().filter_map(|entry| {
            Some(Self::of_text(sources, entry.key()).and(Self::of_value(sources, entry.value())?))
        }))
    }

    /// Of a condition whose outcome is not known.
    pub fn of_condition(condition: &Condition) -> Self {
        Self::unknown(Fingerprint::of(condition))
    }

    /// Of the conditions and loops in `parts`, if they have any. A loop is known by the holes in it.
    pub fn of_branches(sources: &Sources, parts: &[Part<'_>]) -> Option<Self> {
        let of_part = |part: &Part<'_>| match part {
            Part::Text(..) | Part::Hole(_) => None,
            Part::If(condition, then, otherwise) => {
                let inner = [then, otherwise].map(|branch| Self::of_branches(sources, branch));
                Some(inner.into_iter().flatten().fold(Self::of_condition(condition), Self::and))
            }
            Part::Repeat(body) => {
                let holes = body.iter().filter_map(|part| match part {
                    Part::Hole(span) => Some(Self::unknown(sources.fingerprint_of_holes(*span, 1))),
                    _ => None,
                });
                let inner = holes.chain(Self::of_branches(sources, body)).reduce(Self::and);
                Some(inner.unwrap_or(Self::unknown(Fingerprint::UNTRACKED)))
            }
        };
        parts.iter().filter_map(of_part).reduce(Self::and)
    }

    /// Whether two values differ. `None` is one that is not there.
    pub fn compare(old: Option<Self>, new: Option<Self>) -> Difference {
        if old.xor(new).is_some_and(|only| only.is_there) {
            return Difference::Certain;
        }
        let has_same_unknowns = match [old, new].map(|side| side.and_then(|side| side.unknowns)) {
            [None, None] => true,
            [Some(before), Some(after)] => before.is_same_as(after),
            _ => false,
        };
        if !has_same_unknowns {
            Difference::Possible
        } else if old == new {
            Difference::None
        } else {
            Difference::Certain
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_unknowns_allow_a_certain_answer() {
        let around = |text, input| Some(Digest::around(text, Fingerprint::of(input)));
        assert_eq!(Digest::compare(around("a", 1), around("a", 1)), Difference::None);
        assert_eq!(Digest::compare(around("a", 1), around("b", 1)), Difference::Certain);
        assert_eq!(Digest::compare(around("a", 1), around("a", 2)), Difference::Possible);
        assert_eq!(Digest::compare(None, around("a", 1)), Difference::Possible);
        assert_eq!(Digest::compare(None, Some(Digest::of("a"))), Difference::Certain);

        let untracked = Some(Digest::unknown(Fingerprint::UNTRACKED));
        assert_eq!(Digest::compare(untracked, untracked), Difference::Possible);
    }
}
