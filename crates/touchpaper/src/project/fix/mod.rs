//! Applies corrections in memory, and keeps those that a new check bears out.

mod guard;
mod offers;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use touchpaper_files::Files;

use self::guard::Subject;
pub use self::offers::{Offer, OfferKind};
use super::{
    error::ProjectError,
    overlay::{Overlay, identity},
};
use crate::{Edit, Finding, Report};

/// One correction can uncover another, but never for long.
const MOST_ROUNDS: usize = 8;
/// After this many attempts that did harm, nothing is changed.
const MOST_ATTEMPTS: usize = 6;

/// The corrected files, and what is left to find in them.
#[derive(Clone, Debug)]
pub struct Fixed {
    files: Vec<FixedFile>,
    edits: usize,
    report: Report,
}

/// The whole new content of one file. `Debug` does not show it, since it may hold secrets.
#[derive(Clone)]
pub struct FixedFile {
    name: String,
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Fixed {
    /// The files that change.
    pub fn files(&self) -> &[FixedFile] {
        &self.files
    }

    /// How many corrections were made.
    pub fn edits(&self) -> usize {
        self.edits
    }

    /// The report of the corrected project.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl FixedFile {
    /// The name by which findings refer to it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its [real path](Files::real_path), so that a link stays a link.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its new content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for FixedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FixedFile").field("path", &self.path).finish_non_exhaustive()
    }
}

/// One try at applying every correction that has not been ruled out.
struct Attempt {
    overlay: Overlay,
    /// The findings whose corrections were applied.
    applied: Vec<Finding>,
    report: Report,
}

/// Checks the files with some of them changed.
type Check<'c> = &'c dyn Fn(Overlay) -> Result<Report, ProjectError>;

/// `before` is the report of `files` as they are.
pub(super) fn fix(
    files: &Arc<dyn Files>,
    before: &Report,
    check: Check<'_>,
) -> Result<Fixed, ProjectError> {
    Ok(harmless_attempt(files, before, check)?.into_fixed())
}

/// Takes from `report` each correction that [`fix`] would not make.
pub(super) fn withdraw_unsafe(
    files: &Arc<dyn Files>,
    report: &mut Report,
    check: Check<'_>,
) -> Result<(), ProjectError> {
    if report.findings.iter().all(|finding| finding.edit().is_none()) {
        return Ok(());
    }
    let left = harmless_attempt(files, report, check)?.report.findings;
    let left: HashSet<_> =
        left.iter().filter(|finding| finding.edit().is_some()).map(Subject::of).collect();
    withdraw(report, |finding| left.contains(&Subject::of(finding)));
    Ok(())
}

/// Takes their corrections from some findings of `report`.
pub(super) fn withdraw(report: &mut Report, is_unsafe: impl Fn(&Finding) -> bool) {
    let judged = |finding| if is_unsafe(&finding) { finding.without_edit() } else { finding };
    report.findings = std::mem::take(&mut report.findings).into_iter().map(judged).collect();
}

fn harmless_attempt(
    files: &Arc<dyn Files>,
    before: &Report,
    check: Check<'_>,
) -> Result<Attempt, ProjectError> {
    let untouched = || Attempt {
        overlay: Overlay::new(files.clone()),
        applied: Vec::new(),
        report: before.clone(),
    };
    let mut ruled_out = HashSet::new();
    for _ in 0..MOST_ATTEMPTS {
        let mut attempt = untouched();
        for _ in 0..MOST_ROUNDS {
            if !attempt.apply_round(&ruled_out)? {
                break;
            }
            attempt.report = check(attempt.overlay.clone())?;
        }
        let harmful = guard::harmful(before, &attempt.applied, &attempt.report);
        if harmful.is_empty() {
            return Ok(attempt);
        }
        ruled_out.extend(harmful);
    }
    Ok(untouched())
}

impl Attempt {
    /// Returns whether anything changed. An edit that overlaps another waits for the next round.
    fn apply_round(&mut self, ruled_out: &HashSet<Subject>) -> Result<bool, ProjectError> {
        // A file may be reached under several names.
        let mut by_file = BTreeMap::<PathBuf, Vec<(&Edit, &Finding)>>::new();
        for finding in &self.report.findings {
            if let (Some(place), Some(edit)) = (finding.location(), finding.edit())
                && !ruled_out.contains(&Subject::of(finding))
            {
                by_file
                    .entry(identity(&self.overlay, Path::new(place.file())))
                    .or_default()
                    .push((edit, finding));
            }
        }
        let applied_before = self.applied.len();
        for (path, mut edits) in by_file {
            edits.sort_by_key(|(edit, _)| edit.range().start);
            let old = self
                .overlay
                .read(&path)
                .map_err(|error| ProjectError::unreadable(&path.to_string_lossy(), &error))?;
            let (mut new, mut done) = (Vec::with_capacity(old.len() + 64), 0);
            for (edit, finding) in edits {
                if let Some(unchanged) =
                    old.get(done..edit.range().start).filter(|_| edit.range().end <= old.len())
                {
                    new.extend([unchanged, edit.replacement().as_bytes()].concat());
                    done = edit.range().end;
                    self.applied.push(finding.clone());
                }
            }
            new.extend(&old[done..]);
            self.overlay.set(&path, new);
        }
        Ok(self.applied.len() > applied_before)
    }

    fn into_fixed(self) -> Fixed {
        let Self { overlay, applied, mut report } = self;
        withdraw(&mut report, |_| true);
        let places = applied.iter().filter_map(Finding::location);
        let names: BTreeSet<&str> = places.map(|place| place.file()).collect();
        let names: BTreeMap<PathBuf, &str> =
            names.into_iter().map(|name| (identity(&overlay, Path::new(name)), name)).collect();
        let file = |(path, name): (PathBuf, &str)| {
            let bytes = overlay.contents.get(&path)?.clone();
            Some(FixedFile { name: name.to_owned(), path, bytes })
        };
        Fixed { files: names.into_iter().filter_map(file).collect(), edits: applied.len(), report }
    }
}
