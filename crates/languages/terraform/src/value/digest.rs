//! Telling whether two evaluations give one value. Nothing here depends on places, comments or the
//! names of locals.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use touchpaper_core::{Fingerprint, Sources, Unknown, keyed_hash};
use touchpaper_syntax::template::Part;

use super::term::{Shape, Term};

/// An argument, in a form that can be compared with that of another evaluation.
///
/// It is the same if both fields are. It has certainly changed if only `known` differs. What stands
/// under an undecided condition counts among the unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    /// A hash of what is known. A provider converts `2` and `"2"` alike, and takes a null field as
    /// left out, so neither makes a difference.
    pub known: u64,
    /// What the rest is computed from, in order. It is `Fingerprint::of(())` if all is known.
    pub unknowns: Fingerprint,
}

impl Digest {
    fn empty() -> Self {
        Self { known: 0, unknowns: Fingerprint::of(()) }
    }

    fn add_known(&mut self, known: impl std::hash::Hash) {
        self.known = keyed_hash((self.known, known));
    }

    fn add_unknown(&mut self, unknown: Fingerprint) {
        self.add_known(());
        self.unknowns = self.unknowns.and(unknown);
    }

    fn whole(self) -> Fingerprint {
        Fingerprint::of(self.known).and(self.unknowns)
    }

    /// It makes no difference where known text is cut into pieces.
    fn add_text(&mut self, sources: &Sources, parts: &[Part<'_>]) {
        let of_parts = |parts: &[Part<'_>]| {
            let mut digest = Self::empty();
            digest.add_text(sources, parts);
            digest.whole()
        };
        let mut run = String::new();
        for part in parts {
            let unknown = match part {
                Part::Text(text, ..) => {
                    run.push_str(text);
                    continue;
                }
                Part::Hole(span) => sources.fingerprint_of_holes(*span, 1),
                Part::If(test, then, otherwise) => {
                    Fingerprint::of(test).and(of_parts(then)).and(of_parts(otherwise))
                }
                Part::Repeat(body) => Fingerprint::of("repeat").and(of_parts(body)),
            };
            self.add_known(std::mem::take(&mut run));
            self.add_unknown(unknown);
        }
        self.add_known(run);
    }

    fn add(&mut self, sources: &Sources, term: &Term<'_>, is_argument: bool) {
        match &term.shape {
            Shape::Null | Shape::Absent => self.add_known(0),
            Shape::Boolean(_) | Shape::Number(_) => {
                if !is_argument {
                    self.add_known(1);
                }
                self.add_known(term.constant().unwrap_or_default());
            }
            Shape::Text(parts) => {
                self.add_text(sources, parts);
                self.unknowns = term.unseen.map_or(self.unknowns, |more| self.unknowns.and(more));
            }
            Shape::List(items) => {
                self.add_known(2);
                items.iter().for_each(|item| self.add(sources, item, is_argument));
                self.add_known(3);
            }
            Shape::Object(object) => {
                self.add_known(4);
                for (name, field) in &object.fields {
                    if !(field.value.is_absent() || is_argument && field.value.is_null()) {
                        self.add_known(name);
                        self.add(sources, &field.value, is_argument);
                    }
                }
                let unnamed = object.unnamed.iter().map(|value| value.fingerprint(sources));
                unnamed.chain(object.rest).for_each(|unknown| self.add_unknown(unknown));
                self.add_known(5);
            }
            Shape::Base64 { plain, gzipped } => {
                self.add_known((6, gzipped));
                self.add(sources, plain, is_argument);
            }
            Shape::Encoded(syntax, value) => {
                self.add_known((7, syntax));
                self.add(sources, value, false);
            }
            _ => self.add_unknown(term.fingerprint(sources)),
        }
    }
}

impl Term<'_> {
    /// Its form for comparing, as an argument of a provider. The work is in proportion to its `size`.
    pub fn digest(&self, sources: &Sources) -> Digest {
        let mut digest = Digest::empty();
        digest.add(sources, self, true);
        digest
    }

    /// All that it is made of. Two terms with one tracked fingerprint have one value.
    pub fn fingerprint(&self, sources: &Sources) -> Fingerprint {
        *self.fingerprint.get_or_init(|| {
            let own = match &self.shape {
                Shape::Unknown | Shape::Default(_) | Shape::Lookup(_) => {
                    return self.unseen.unwrap_or(Fingerprint::UNTRACKED);
                }
                Shape::Text(_) => return self.digest(sources).whole(),
                Shape::Null => Fingerprint::of("null"),
                Shape::Absent => Fingerprint::of("absent"),
                Shape::Boolean(boolean) => Fingerprint::of(("boolean", boolean)),
                Shape::Number(digits) => Fingerprint::of(("number", digits)),
                Shape::List(_) => Fingerprint::of(("list", self.is_set())),
                Shape::Object(object) => {
                    let names = Fingerprint::of(("object", Vec::from_iter(object.fields.keys())));
                    object.rest.map_or(names, |rest| names.and(rest))
                }
                Shape::Either(test, ..) => Fingerprint::of(("either", test)),
                Shape::Many(_) => {
                    Fingerprint::of("many").and(self.unseen.unwrap_or(Fingerprint::UNTRACKED))
                }
                Shape::Base64 { gzipped, .. } => Fingerprint::of(("base64", gzipped)),
                Shape::Encoded(syntax, _) => Fingerprint::of(("encoded", syntax)),
            };
            let children = self.shape.children();
            children.map(|child| child.fingerprint(sources)).fold(own, Fingerprint::and)
        })
    }

    /// All of it as an unknown at its own place, with the reason why it is not known.
    pub fn to_unknown(&self, sources: &Sources) -> Unknown {
        Unknown::new(self.span, self.reason).computed_from(self.fingerprint(sources))
    }

    /// What conditions on it call it. An untracked term is like no other, in any evaluation.
    pub(crate) fn subject(&self, sources: &Sources) -> String {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let fingerprint = self.fingerprint(sources);
        if fingerprint.is_tracked() {
            format!("{:x}", keyed_hash(fingerprint))
        } else {
            format!("?{}", self.serial.get_or_init(|| NEXT.fetch_add(1, Relaxed)))
        }
    }
}
