//! What shows signs of Bottlerocket and could not be checked.

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::position::{Cursor, Position};
use crate::{Fingerprint, HOLE, Sources, Unknown, one_line, unknown::PLACEHOLDER};

/// A place that shows signs of Bottlerocket and was not checked, with the reason.
///
/// These sort by file and position, and serialise to the documented JSON form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NotChecked {
    file: Arc<str>,
    position: Position,
    reason: Cow<'static, str>,
    fingerprint: Fingerprint,
}

impl NotChecked {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.position.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.position.column
    }

    /// Why it was not checked, on one line.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// What it is computed from.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Sorts `places`, and makes one of those that read the same.
    #[doc(hidden)]
    pub fn put_in_order(places: &mut Vec<Self>) {
        places.sort_unstable();
        places.dedup();
        places.dedup_by(|later, kept| {
            let is_same = (&later.file, later.position, &later.reason)
                == (&kept.file, kept.position, &kept.reason);
            if is_same {
                kept.fingerprint = kept.fingerprint.and(later.fingerprint);
            }
            is_same
        });
    }
}

impl Sources {
    /// Where each of `unchecked` was written, sorted and without repeats.
    pub fn locate_unchecked(&self, unchecked: Vec<Unknown>) -> Vec<NotChecked> {
        self.locate_each_unchecked(vec![unchecked]).pop().unwrap_or_default()
    }

    /// The same for each of several lists, in one pass over their files.
    pub fn locate_each_unchecked(&self, lists: Vec<Vec<Unknown>>) -> Vec<Vec<NotChecked>> {
        let attributions = self.attributions();
        let mut located = vec![Vec::new(); lists.len()];
        let mut all = Vec::new();
        for (list, unchecked) in lists.into_iter().enumerate() {
            for mut one in unchecked.into_iter().map(|one| self.explained(one)) {
                let span = self.resolve(one.span);
                one.span = attributions.of(span).unwrap_or(span);
                all.push((one, list));
            }
        }
        all.sort_unstable();
        for in_file in all.chunk_by(|left, right| left.0.span.source == right.0.span.source) {
            let Some(source) = self.of(in_file[0].0.span) else { continue };
            let (file, mut cursor) = (Arc::<str>::from(source.name()), Cursor::new(source));
            for (one, list) in in_file {
                located[*list].push(NotChecked {
                    file: file.clone(),
                    position: cursor.advance(one.span.range().start),
                    reason: match source.part() {
                        Some(part) => format!("{part}: {}", one.reason).into(),
                        None => one.reason.into(),
                    },
                    fingerprint: one.fingerprint,
                });
            }
        }
        located.iter_mut().for_each(NotChecked::put_in_order);
        located
    }

    /// `unknown`, with what the language that left the holes in its text has said of them.
    fn explained(&self, mut unknown: Unknown) -> Unknown {
        let Some(cause) = self.unknowns_in(unknown.span).first().copied() else { return unknown };
        if unknown.reason == PLACEHOLDER {
            unknown.reason = cause.reason;
        }
        if !unknown.fingerprint.is_tracked() {
            let holes = self.text_at(unknown.span).unwrap_or_default().matches(HOLE).count();
            unknown.fingerprint = self.fingerprint_of_holes(unknown.span, holes);
        }
        unknown
    }
}

impl fmt::Display for NotChecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", one_line(&self.file), self.line(), self.column(), self.reason)
    }
}

impl Serialize for NotChecked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("NotChecked", 4)?;
        fields.serialize_field("file", self.file())?;
        fields.serialize_field("line", &self.line())?;
        fields.serialize_field("column", &self.column())?;
        fields.serialize_field("reason", self.reason())?;
        fields.end()
    }
}
