//! Finds out which workspaces there are, from what an unknown one chooses among.

use touchpaper_core::{Fingerprint, HOLE, Span};
use touchpaper_files::path::folder_of;
use touchpaper_syntax::template::Part;

use super::evaluator::Evaluator;
use crate::{
    code::paths::beside,
    value::{Term, parts::OVERHEAD},
};

/// A longer prefix or suffix is no part of a name.
const LONGEST_AFFIX: usize = 128;
pub(super) const WORKSPACE: &str = "terraform.workspace";

impl<'s> Evaluator<'_, 's> {
    /// `terraform.workspace`, where the inputs name none.
    pub(super) fn unknown_workspace(&mut self, span: Span) -> Term<'s> {
        let whole = Fingerprint::of(WORKSPACE);
        self.workspace_parts.entry(whole).or_default();
        Term::unknown(span, whole)
    }

    /// Notes that `result` is a part of the workspace's name, if the function takes an end off that.
    pub(crate) fn note_workspace_part(
        &mut self,
        function: &str,
        arguments: &[Term<'s>],
        result: &Term<'s>,
    ) {
        let Some((whole, rest)) = arguments.split_first() else { return };
        let Some([mut before, mut after]) =
            self.workspace_parts.get(&self.fingerprint(whole)).cloned()
        else {
            return;
        };
        let affix = rest.first().and_then(Term::constant).unwrap_or_default();
        let is_removed = function == "replace" && rest.last().is_some_and(Term::is_empty);
        match function {
            _ if before.len() + affix.len() + after.len() > LONGEST_AFFIX => return,
            "lower" => {}
            _ if affix.is_empty() => return,
            "trimprefix" => before += &affix,
            "trimsuffix" => after.insert_str(0, &affix),
            _ if is_removed && affix.ends_with(['-', '_']) => before += &affix,
            _ if is_removed && affix.starts_with(['-', '_']) => after.insert_str(0, &affix),
            _ => return,
        }
        let part = self.fingerprint(result);
        if part.is_tracked() {
            self.workspace_parts.insert(part, [before, after]);
        }
    }

    /// Notes the workspaces that the keys of `map` stand for, if `key` comes from the workspace.
    pub(super) fn note_workspace_keys(&mut self, map: &Term<'s>, key: &Term<'s>) {
        let Some([before, after]) = self.workspace_parts.get(&self.fingerprint(key)).cloned()
        else {
            return;
        };
        for way in map.alternatives() {
            if let Some(map) = way.term.as_object()
                && self.afford(way.term.shape.own_size())
            {
                let names = map.fields.keys().map(|key| format!("{before}{key}{after}"));
                self.record.workspaces.extend(names);
            }
        }
    }

    /// Notes which workspaces have a file, if `path` is like `config/${terraform.workspace}.yaml`.
    pub(super) fn note_workspace_files(&mut self, path: &Term<'s>) -> Option<()> {
        let affixes_of = |part: &Part<'_>| match part {
            Part::Hole(hole) => {
                self.workspace_parts.get(&self.sources.unknowns_in(*hole).first()?.fingerprint())
            }
            _ => None,
        };
        let [before, after] = path.as_parts()?.iter().find_map(affixes_of)?.clone();
        let written = self.written_path(path)?;
        let pattern = beside(&self.calls[0].module.folder, &written)?;
        let (start, end) = pattern.split_once(HOLE)?;
        let (reader, folder) = (self.modules.reader(), folder_of(start));
        let (names, end) = match end.split_once('/') {
            Some((end, _)) => (reader.folders_in(folder), end),
            None => (reader.files_in(folder), end),
        };
        self.afford(names.len() * OVERHEAD).then_some(())?;
        for part in names.iter().filter_map(|name| name.strip_prefix(start)?.strip_suffix(end)) {
            if reader.is_file(&pattern.replace(HOLE, part)) {
                self.record.workspaces.insert(format!("{before}{part}{after}"));
            }
        }
        Some(())
    }
}
