//! Applies the corrections whose meaning is certain.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use touchpaper::{Edit, Finding};

use crate::files::{self, Staged};

/// Returns how many edits were made. One that overlaps another waits for the next round.
pub(crate) fn apply(findings: &[Finding]) -> Result<usize> {
    // A file may be reached under several names, and a link must stay a link.
    let mut by_file = BTreeMap::<_, Vec<&Edit>>::new();
    for (location, edit) in
        findings.iter().filter_map(|finding| finding.location().zip(finding.edit()))
    {
        let path = Path::new(location.file())
            .canonicalize()
            .with_context(|| format!("cannot fix {}", location.file()))?;
        by_file.entry(path).or_default().push(edit);
    }
    let mut applied = 0;
    for (path, mut edits) in by_file {
        edits.sort_by_key(|edit| edit.range().start);
        let old = files::read_whole(&path)?;
        let (mut new, mut done) = (Vec::with_capacity(old.len() + 64), 0);
        for edit in edits {
            if let Some(unchanged) =
                old.get(done..edit.range().start).filter(|_| edit.range().end <= old.len())
            {
                new.extend([unchanged, edit.replacement().as_bytes()].concat());
                (done, applied) = (edit.range().end, applied + 1);
            }
        }
        new.extend(&old[done..]);
        let permissions = path.metadata()?.permissions();
        Staged::new(path, &new, Some(permissions))?.commit()?;
    }
    Ok(applied)
}
