//! Strings in which every byte knows where it came from.

mod change;

use std::{ops::Range, sync::Arc};

use touchpaper_core::{Fingerprint, HOLE, Source, Sources, Span, Unknown};

/// Text that is copied byte for byte from one place.
#[derive(Clone, Copy)]
pub(crate) struct Copied {
    pub(crate) from: Span,
    /// All of the value or file that it is a part of. A template's own text has none.
    pub(crate) value: Option<Span>,
    /// Whether a fix may be written there as it stands.
    pub(crate) is_editable: bool,
}

/// Where a stretch of text came from. One [`HOLE`] stands for each of the last three.
#[derive(Clone)]
pub(crate) enum Origin {
    Copied(Copied),
    /// A value of one line, which is written there.
    Scalar(Span),
    /// What a function adds, such as indentation. It is reported there.
    Made(Span),
    Unknown(Unknown),
    Choice(Arc<Choice>),
    /// The body of a loop over something unknown.
    Repeated(Arc<Text>),
}

/// A condition that is not known, in as much detail as shows that two exclude each other.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) subject: Unknown,
    /// What the subject must equal. Without this it must count as true.
    pub(crate) constant: Option<String>,
    pub(crate) is_negated: bool,
}

impl Test {
    pub(crate) fn is_true(subject: Unknown) -> Self {
        Self { subject, constant: None, is_negated: false }
    }

    /// Whether it holds.
    pub(crate) fn outcome(&self) -> Unknown {
        let test = Fingerprint::of((&self.constant, self.is_negated));
        self.subject.computed_from(self.subject.fingerprint().and(test))
    }
}

/// One of two texts, by a condition that is not known.
pub(crate) struct Choice {
    pub(crate) test: Test,
    pub(crate) then: Text,
    pub(crate) otherwise: Text,
}

#[derive(Clone)]
pub(crate) struct Run {
    start: usize,
    pub(crate) origin: Origin,
    /// The first action that printed it.
    pub(crate) used: Span,
}

/// A string, and the origin of each stretch of it.
#[derive(Clone, Default)]
pub(crate) struct Text {
    string: String,
    runs: Vec<Run>,
    has_known: bool,
    has_unknowns: bool,
    /// The [weight](Self::weight) of the texts within its choices.
    inner_weight: usize,
    /// How deeply its choices nest.
    depth: usize,
}

/// Past this depth a choice is one unknown, which bounds every recursion over a text.
const DEEPEST_CHOICE: usize = 24;

impl Text {
    pub(crate) fn new(string: &str, origin: Origin) -> Self {
        let mut text = Self::default();
        text.push(string, origin);
        text
    }

    pub(crate) fn made(string: &str, at: Span) -> Self {
        Self::new(string, Origin::Made(at))
    }

    pub(crate) fn unknown(unknown: Unknown) -> Self {
        Self::standing_for(Origin::Unknown(unknown))
    }

    pub(crate) fn choice(choice: Choice) -> Self {
        let text = Self::standing_for(Origin::Choice(choice.into()));
        if text.depth <= DEEPEST_CHOICE {
            return text;
        }
        text.doubt().map_or(text, Self::unknown)
    }

    pub(crate) fn repeated(body: Self) -> Self {
        Self::standing_for(Origin::Repeated(body.into()))
    }

    fn standing_for(origin: Origin) -> Self {
        Self::new(HOLE.encode_utf8(&mut [0; 4]), origin)
    }

    /// The text at `copied.from` in `source`, with the unknowns that its holes stand for.
    pub(crate) fn copied(sources: &Sources, source: Source<'_>, copied: Copied) -> Self {
        let (mut text, mut start) = (Self::default(), copied.from.range().start);
        let all = &source.text()[copied.from.range()];
        if !source.is_template() {
            return Self::new(all, Origin::Copied(copied));
        }
        for (index, known) in all.split(HOLE).enumerate() {
            if index > 0 {
                let hole = source.span(start..start + HOLE.len_utf8());
                text.append(&Self::unknown(unknown_at(sources, hole)));
                start += HOLE.len_utf8();
            }
            let from = source.span(start..start + known.len());
            text.push(known, Origin::Copied(Copied { from, ..copied }));
            start += known.len();
        }
        text
    }

    /// The string, with a [`HOLE`] for each thing that is not known.
    pub(crate) fn as_str(&self) -> &str {
        &self.string
    }

    pub(crate) fn known(&self) -> Option<&str> {
        (!self.has_unknowns).then_some(&self.string)
    }

    pub(crate) fn weight_within_choices(&self) -> usize {
        self.inner_weight
    }

    /// Where it is written, if it starts with a value of one line.
    pub(crate) fn scalar_place(&self) -> Span {
        match self.runs.first().map(|run| &run.origin) {
            Some(Origin::Scalar(written)) => *written,
            _ => Span::NONE,
        }
    }

    /// Where its first bytes were copied from, if they were.
    pub(crate) fn copied_from(&self) -> Span {
        match self.runs.first().map(|run| &run.origin) {
            Some(Origin::Copied(copied)) => copied.from,
            _ => Span::NONE,
        }
    }

    pub(crate) fn has_choices(&self) -> bool {
        self.depth > 0
    }

    /// Whether it has any byte, if that is known.
    pub(crate) fn truth(&self) -> Option<bool> {
        (self.has_known || !self.has_unknowns).then_some(self.has_known)
    }

    /// About how many bytes it takes once it is written out with all of its choices.
    pub(crate) fn weight(&self) -> usize {
        self.inner_weight.saturating_add(self.string.len() + self.runs.len() * 16)
    }

    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = (&str, &Run)> {
        (0..self.runs.len()).map(|index| (&self.string[self.range_of(index)], &self.runs[index]))
    }

    fn range_of(&self, index: usize) -> Range<usize> {
        let end = self.runs.get(index + 1).map_or(self.string.len(), |next| next.start);
        self.runs[index].start..end
    }

    pub(crate) fn push(&mut self, string: &str, origin: Origin) {
        self.push_used(string, origin, Span::NONE);
    }

    pub(crate) fn push_used(&mut self, string: &str, origin: Origin, used: Span) {
        if string.is_empty() {
            return;
        }
        let inner: &[&Self] = match &origin {
            Origin::Choice(choice) => &[&choice.then, &choice.otherwise],
            Origin::Repeated(body) => &[body],
            _ => &[],
        };
        for text in inner {
            self.inner_weight = self.inner_weight.saturating_add(text.weight());
            self.depth = self.depth.max(text.depth + 1);
        }
        let is_known = inner.is_empty() && !matches!(origin, Origin::Unknown(_));
        self.has_known |= is_known;
        self.has_unknowns |= !is_known;
        let goes_on = match (self.runs.last().map(|last| &last.origin), &origin) {
            (Some(Origin::Made(last)), Origin::Made(next)) => last == next,
            (Some(Origin::Scalar(last)), Origin::Scalar(next)) => {
                last == next && self.runs.last().is_some_and(|last| last.used == used)
            }
            _ => false,
        };
        if !goes_on {
            self.runs.push(Run { start: self.string.len(), origin, used });
        }
        self.string.push_str(string);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.append_printed(other, Span::NONE);
    }

    /// Appends `other`, which the action at `action` prints.
    pub(crate) fn append_printed(&mut self, other: &Self, action: Span) {
        for (string, run) in other.runs() {
            self.push_used(string, run.origin.clone(), run.used.or(action));
        }
    }

    pub(crate) fn append_slice(&mut self, other: &Self, range: Range<usize>) {
        let first = other.runs.partition_point(|run| run.start <= range.start).saturating_sub(1);
        for (index, run) in other.runs.iter().enumerate().skip(first) {
            let whole = other.range_of(index);
            let part = whole.start.max(range.start)..whole.end.min(range.end);
            if part.is_empty() {
                break;
            }
            let mut origin = run.origin.clone();
            if let Origin::Copied(Copied { from, .. }) = &mut origin {
                let start = from.range().start + part.start - whole.start;
                *from = from.with_range(start..start + part.len());
            }
            self.push_used(&other.string[part], origin, run.used);
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.append_slice(self, range);
        slice
    }

    /// The first thing in it that is not known, as computed from all of the text.
    pub(crate) fn doubt(&self) -> Option<Unknown> {
        if !self.has_unknowns {
            return None;
        }
        let first = self.runs.iter().find_map(|run| match &run.origin {
            Origin::Unknown(unknown) => Some(*unknown),
            Origin::Choice(choice) => Some(choice.test.subject),
            _ => None,
        });
        first.map(|unknown| unknown.computed_from(self.fingerprint()))
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let mut fingerprint = Fingerprint::of(&self.string);
        for run in &self.runs {
            fingerprint = match &run.origin {
                Origin::Unknown(unknown) => fingerprint.and(unknown.fingerprint()),
                Origin::Choice(choice) => fingerprint
                    .and(choice.test.outcome().fingerprint())
                    .and(choice.then.fingerprint())
                    .and(choice.otherwise.fingerprint()),
                Origin::Repeated(body) => fingerprint.and(body.fingerprint()),
                _ => continue,
            };
        }
        fingerprint
    }
}

/// The unknown that the hole at `span` stands for.
pub(crate) fn unknown_at(sources: &Sources, span: Span) -> Unknown {
    match sources.unknowns_in(span)[..] {
        [] => Unknown::placeholder(span),
        [only] => only,
        [first, ..] => first.computed_from(sources.fingerprint_of_holes(span, 1)),
    }
}
