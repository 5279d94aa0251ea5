//! Hands evaluated text over to the parsers, with a way back from each byte.

use std::{
    collections::{BTreeSet, HashSet},
    sync::atomic::{AtomicU64, Ordering},
};

use touchpaper_core::{Escape, Fingerprint, Passage, Piece, Source, Sources, Span, Unknown};
use touchpaper_syntax::template::{Condition, Part};

use crate::{
    text::{Origin, Run, Test, Text},
    value::derived,
};

pub(crate) struct PartMaker<'s> {
    sources: &'s Sources,
    /// What every unknown may depend on as well.
    pub(crate) unseen: Fingerprint,
    /// The ways of whole lines that have been noted.
    passed: HashSet<(Span, Span)>,
    /// The values and files that have been printed.
    pub(crate) printed: BTreeSet<Span>,
}

impl<'s> PartMaker<'s> {
    pub(crate) fn new(sources: &'s Sources) -> Self {
        Self {
            sources,
            unseen: Fingerprint::of(()),
            passed: HashSet::new(),
            printed: BTreeSet::new(),
        }
    }

    pub(crate) fn parts(&mut self, text: &Text) -> Vec<Part<'static>> {
        let mut parts = Vec::new();
        for (string, run) in text.runs() {
            parts.push(match &run.origin {
                Origin::Choice(choice) => Part::If(
                    self.condition(&choice.test),
                    self.parts(&choice.then),
                    self.parts(&choice.otherwise),
                ),
                Origin::Repeated(body) => Part::Repeat(self.parts(body)),
                Origin::Unknown(unknown) => Part::Hole(self.hole(*unknown, run)),
                _ => {
                    let (span, escape) = self.place(string, run);
                    Part::Text(string.to_owned().into(), span, escape)
                }
            });
        }
        parts
    }

    /// `text` as a source that can be parsed. Each choice in it becomes one unknown.
    pub(crate) fn embed(&mut self, text: &Text) -> Source<'s> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        for (string, run) in text.runs() {
            let (span, escape) = match &run.origin {
                Origin::Unknown(unknown) => (self.hole(*unknown, run), None),
                Origin::Choice(_) | Origin::Repeated(_) => {
                    let unknown = text.slice(at..at + string.len()).doubt();
                    (self.hole(unknown.unwrap_or(Unknown::placeholder(run.used)), run), None)
                }
                _ => self.place(string, run),
            };
            pieces.push(Piece::new(at, span, escape));
            at += string.len();
        }
        self.sources.embed(text.as_str().to_owned(), pieces, text.known().is_none())
    }

    fn hole(&self, unknown: Unknown, run: &Run) -> Span {
        self.sources.unknown(derived(unknown.or_at(run.used), self.unseen))
    }

    fn place(&mut self, string: &str, run: &Run) -> (Span, Option<Escape>) {
        let passage = |written| Passage { written, used: run.used, via: String::new() };
        match &run.origin {
            Origin::Copied(copied) => {
                let value = copied.value.filter(|_| run.used != Span::NONE);
                if let Some(value) = value.filter(|value| self.passed.insert((*value, run.used))) {
                    self.sources.pass_lines(passage(value));
                    self.printed.insert(value);
                }
                let verbatim: Escape = |text| Some(text.to_owned());
                (copied.from, copied.is_editable.then_some(verbatim))
            }
            Origin::Scalar(written) if *written == Span::NONE || run.used == Span::NONE => {
                (written.or(run.used), None)
            }
            Origin::Scalar(written) => {
                self.printed.insert(*written);
                (self.sources.pass(string, passage(*written)), None)
            }
            Origin::Made(at) => (at.or(run.used), None),
            _ => (run.used, None),
        }
    }

    fn condition(&self, test: &Test) -> Condition {
        static UNTRACKED: AtomicU64 = AtomicU64::new(0);
        let fingerprint = test.subject.fingerprint().and(self.unseen);
        // What is not tracked equals nothing else, on this side of a change or on the other.
        let name = match fingerprint.is_tracked() {
            true => format!("{fingerprint:?}"),
            false => format!("untracked{}", UNTRACKED.fetch_add(1, Ordering::Relaxed)),
        };
        let condition = match &test.constant {
            Some(constant) => Condition::equals(&format!("{name}="), constant),
            None => Condition::new(&name),
        };
        if test.is_negated { condition.negate() } else { condition }
    }
}
