//! The two sides of an update, ready to compare, and the line at which each refusal is shown.

use touchpaper_core::{Span, Table};

use crate::{Refusal, allowed::AllowedPaths, changes, update::Update, verdict::Cause};

pub(crate) struct Comparison<'f> {
    update: Update<'f>,
    pub(crate) old: Table<'f>,
    pub(crate) new: Table<'f>,
}

impl<'f> Comparison<'f> {
    pub(crate) fn new(update: Update<'f>) -> Self {
        Self { update, old: update.old.fields(), new: update.new.fields() }
    }

    /// A refusal for each change that is not `allowed`.
    pub(crate) fn frozen_changes(&self, allowed: &AllowedPaths) -> Vec<Refusal> {
        let mut refusals = Vec::new();
        changes::for_each(&self.old, &self.new, &mut |path| {
            if allowed.allows(path) {
                return;
            }
            let is_in = |table| spans_along(table, path).count() == path.len();
            let message = match (is_in(&self.old), is_in(&self.new)) {
                (false, _) => "cannot be added",
                (_, false) => "cannot be removed",
                _ => "cannot be modified",
            };
            refusals.push(self.refusal(Cause::Forbidden, path, message));
        });
        refusals
    }

    /// A refusal shown in the manifest that spells out more of `path`; the new one if both do.
    pub(crate) fn refusal(&self, cause: Cause, path: &[&str], message: &str) -> Refusal {
        let deepest_written = |table| {
            spans_along(table, path).enumerate().filter(|(_, span)| *span != Span::NONE).last()
        };
        let (old, new) = (deepest_written(&self.old), deepest_written(&self.new));
        let depth = |key: Option<(usize, Span)>| key.map(|(depth, _)| depth);
        let (side, key) =
            if depth(old) > depth(new) { (self.update.old, old) } else { (self.update.new, new) };
        Refusal {
            path: path.join("."),
            object: self.update.new.to_string(),
            cause,
            message: message.to_owned(),
            file: side.file.name().to_owned(),
            line: side.file.line(key.map_or(side.span, |(_, span)| span)),
        }
    }
}

/// The place of each key of `path`, as far as `root` has them. A default has [`Span::NONE`].
fn spans_along<'t>(root: &'t Table<'_>, path: &'t [&str]) -> impl Iterator<Item = Span> {
    path.iter().scan(Some(root), |table, key| {
        let entry = (*table)?.entry(key)?;
        *table = entry.value().as_table();
        Some(entry.key().span())
    })
}
