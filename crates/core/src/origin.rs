//! What stands behind a stretch of evaluated text: an unknown, or a value that was written elsewhere.
//!
//! Each is a small source of its own. Whatever text it is put into leads back to it through its
//! pieces, however often that text is parsed and embedded again.

use crate::{Fingerprint, HOLE, Piece, Source, Sources, Span, Unknown, Value, source::Mark};

/// The way of a value from where it is written to where it is put into a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// The value, such as a line of a variable file.
    pub written: Span,
    /// The marker that it replaces, such as `${lockdown}`.
    pub used: Span,
    /// What lies between, such as `module.cluster.module.nodes`. It may be empty.
    pub via: String,
}

#[derive(Default)]
pub(crate) enum Origin {
    #[default]
    Text,
    Unknown(Unknown),
    Passed(Box<Passage>),
}

impl Sources {
    /// A span that stands for `unknown`, for a hole in a template or a
    /// [`Data::Unknown`](crate::Data::Unknown). It is reported at the unknown's own place.
    pub fn unknown(&self, unknown: Unknown) -> Span {
        let pieces = vec![Piece::new(0, unknown.span(), None)];
        self.embed_as(HOLE.to_string(), pieces, true, Origin::Unknown(unknown)).whole()
    }

    /// The [unknowns](Self::unknown) that went into the text at `span`, in order.
    pub fn unknowns_in(&self, span: Span) -> Vec<Unknown> {
        match self.of(span).filter(|source| source.is_template()).map(Source::origin) {
            None => Vec::new(),
            Some(Origin::Unknown(unknown)) => vec![*unknown],
            Some(_) => {
                self.taken_from(span).into_iter().flat_map(|at| self.unknowns_in(at)).collect()
            }
        }
    }

    /// What the `holes` in the text at `span` are computed from. It is untracked if any one is.
    pub fn fingerprint_of_holes(&self, span: Span, holes: usize) -> Fingerprint {
        let unknowns = self.unknowns_in(span);
        if unknowns.len() < holes.max(1) {
            return Fingerprint::UNTRACKED;
        }
        unknowns.into_iter().map(Unknown::fingerprint).fold(Fingerprint::of(()), Fingerprint::and)
    }

    /// A span for `text`, which is a value that takes this way into another text.
    ///
    /// A fault that the value causes is reported where it is written, with its use as the related
    /// place. If it becomes a secret setting it is concealed where it is written too. No fix edits it.
    pub fn pass(&self, text: &str, passage: Passage) -> Span {
        let pieces = vec![Piece::new(0, passage.used, None)];
        self.embed_as(text.to_owned(), pieces, false, Origin::Passed(passage.into())).whole()
    }

    /// The way of the value for which [`pass`](Self::pass) gave `span`.
    pub fn passage_at(&self, span: Span) -> Option<&Passage> {
        match self.of(span)?.origin() {
            Origin::Passed(passage) => Some(passage),
            _ => None,
        }
    }

    /// The ways of all the [passed](Self::pass) values that went into the text at `span`.
    pub fn passages_in(&self, span: Span) -> Vec<&Passage> {
        match self.passage_at(span) {
            Some(passage) => vec![passage],
            None => self.taken_from(span).into_iter().flat_map(|at| self.passages_in(at)).collect(),
        }
    }

    /// Notes the way of whole lines. They keep their own place, and a fault in them names their use.
    pub fn pass_lines(&self, passage: Passage) {
        self.passed_lines.push(passage);
    }

    /// The [lines that were passed](Self::pass_lines), in the order in which they were noted.
    pub fn passed_lines(&self) -> impl Iterator<Item = &Passage> {
        self.passed_lines.iter().map(|(_, passage)| passage)
    }

    /// Has an excerpt of `file` show only the value at fault. It is for variable and values files,
    /// where the neighbours of a value may be anything.
    pub fn quote_values_only(&self, file: Source<'_>) {
        self.marks.push((Mark::ValuesOnly, file.whole()));
    }

    /// A value that ends up in a secret is a secret where it is written too.
    pub(crate) fn conceal_passed_secrets(&self) {
        for place in self.concealed_places() {
            for passage in self.passages_in(place) {
                self.conceal(passage.written);
            }
        }
    }
}

/// The places in files at which secrets are written.
#[derive(Default)]
pub struct SecretPlaces(Vec<Span>);

impl SecretPlaces {
    /// All that has been concealed in `sources`.
    pub fn of(sources: &Sources) -> Self {
        sources.conceal_passed_secrets();
        Self(sources.marked(Mark::Concealed))
    }

    /// Whether text from one of them was [passed](Sources::pass) into `value`, as a sensitive variable may be
    /// into any setting.
    pub fn reach(&self, sources: &Sources, value: &Value<'_>) -> bool {
        let is_secret = |passage: &Passage| {
            let written = sources.resolve(passage.written);
            let next = self
                .0
                .partition_point(|own| (own.source, own.end) <= (written.source, written.start));
            self.0
                .get(next)
                .is_some_and(|own| own.source == written.source && own.start < written.end)
        };
        let items = value.as_list().unwrap_or_default().iter();
        let mut inner = items.chain(value.entries().map(|entry| entry.value()));
        !self.0.is_empty()
            && (sources.passages_in(value.span).into_iter().any(is_secret)
                || inner.any(|own| self.reach(sources, own)))
    }
}
