//! Changes to a text that keep the origin of each byte.

use std::sync::Arc;

use touchpaper_core::{Fingerprint, Span, Unknown};

use super::{Choice, Copied, Origin, Run, Text};

impl Text {
    /// Appends `string` in the place of the byte `at` of `other`, whose origin it takes.
    pub(crate) fn append_in_place_of(&mut self, string: &str, other: &Self, at: usize) {
        let index = other.runs.partition_point(|run| run.start <= at).saturating_sub(1);
        let Some(run) = other.runs.get(index) else {
            return self.push(string, Origin::Made(Span::NONE));
        };
        let origin = match &run.origin {
            Origin::Copied(Copied { from, .. }) => {
                let start = from.range().start + at - run.start;
                Origin::Made(from.with_range(start..start))
            }
            Origin::Scalar(_) | Origin::Made(_) => run.origin.clone(),
            _ => Origin::Made(run.used),
        };
        self.push_used(string, origin, run.used);
    }

    /// The same bytes, into which no fix can be written since they have been escaped or changed.
    pub(crate) fn locked(mut self) -> Self {
        for run in &mut self.runs {
            if let Origin::Copied(copied) = &mut run.origin {
                copied.is_editable = false;
            }
        }
        self
    }

    /// Applies `change` to each known stretch, within choices too. It must be a change that treats
    /// each character alone. Each unknown is taken to have been through it as well.
    pub(crate) fn map_known(&self, name: Fingerprint, change: &dyn Fn(&Self) -> Self) -> Self {
        let (mut changed, mut done) = (Self::default(), 0);
        for (string, run) in self.runs() {
            let origin = match &run.origin {
                Origin::Unknown(unknown) => {
                    Origin::Unknown(unknown.computed_from(unknown.fingerprint().and(name)))
                }
                Origin::Choice(choice) => Origin::Choice(Arc::new(Choice {
                    test: choice.test.clone(),
                    then: choice.then.map_known(name, change),
                    otherwise: choice.otherwise.map_known(name, change),
                })),
                Origin::Repeated(body) => Origin::Repeated(body.map_known(name, change).into()),
                _ => continue,
            };
            changed.append(&change(&self.slice(done..run.start)));
            changed.push_used(string, origin, run.used);
            done = run.start + string.len();
        }
        changed.append(&change(&self.slice(done..self.string.len())));
        changed
    }

    /// Puts what `escape` gives in the place of each character for which it gives something.
    pub(crate) fn escaped(&self, name: &str, escape: &dyn Fn(char) -> Option<String>) -> Self {
        self.map_known(Fingerprint::of(name), &|known| {
            let (mut escaped, mut done) = (Self::default(), 0);
            for (at, letter) in known.string.char_indices() {
                if let Some(spelling) = escape(letter) {
                    escaped.append_slice(known, done..at);
                    escaped.append_in_place_of(&spelling, known, at);
                    done = at + letter.len_utf8();
                }
            }
            escaped.append_slice(known, done..known.string.len());
            escaped.locked()
        })
    }

    pub(crate) fn between(&self, mark: &str, at: Span) -> Self {
        let mut text = Self::made(mark, at);
        text.append(self);
        text.push(mark, Origin::Made(at));
        text
    }

    /// Without any `unwanted` in its known stretches.
    pub(crate) fn without(&self, unwanted: &str) -> Self {
        self.map_known(Fingerprint::of(()), &|known| {
            let (mut rest, mut done) = (Self::default(), 0);
            for (at, _) in known.string.match_indices(unwanted) {
                rest.append_slice(known, done..at);
                done = at + unwanted.len();
            }
            rest.append_slice(known, done..known.string.len());
            rest
        })
    }

    /// With what `unknown` gives for its number in the place of each unknown.
    pub(crate) fn with_unknowns(mut self, unknown: &dyn Fn(usize) -> Unknown) -> Self {
        let unknowns = self.runs.iter_mut().filter(|run| matches!(run.origin, Origin::Unknown(_)));
        unknowns.enumerate().for_each(|(index, run)| run.origin = Origin::Unknown(unknown(index)));
        self
    }

    /// With `change` applied to an unknown at its start or its end.
    pub(crate) fn with_ends(mut self, change: &dyn Fn(Unknown) -> Unknown) -> Self {
        for index in [0, self.runs.len().saturating_sub(1)] {
            if let Some(Run { origin: Origin::Unknown(unknown), .. }) = self.runs.get_mut(index) {
                *unknown = change(*unknown);
            }
        }
        self
    }
}
