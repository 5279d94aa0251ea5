//! Applies corrections in memory, and keeps those that a new check bears out.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use touchpaper_files::Files;

use super::{
    error::ProjectError,
    overlay::{Overlay, identity},
};
use crate::{Edit, Finding, Location, Report};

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

/// What stays the same about a finding when the text around it is edited.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subject {
    file: String,
    code: &'static str,
    key: String,
}

impl Subject {
    fn of(finding: &Finding) -> Self {
        let file = finding.location().map(Location::file).unwrap_or_default().to_owned();
        Self { file, code: finding.code(), key: finding.key().unwrap_or_default().to_owned() }
    }
}

/// One try at applying every correction that has not been ruled out.
struct Attempt {
    overlay: Overlay,
    /// The findings whose corrections were applied.
    applied: Vec<Finding>,
    report: Report,
}

pub(super) fn fix(
    files: &Arc<dyn Files>,
    check: impl Fn(Overlay) -> Result<Report, ProjectError>,
) -> Result<Fixed, ProjectError> {
    let before = check(Overlay::new(files.clone()))?;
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
        let harmful = attempt.harmful(&before);
        if harmful.is_empty() {
            return Ok(attempt.into_fixed());
        }
        ruled_out.extend(harmful);
    }
    Ok(untouched().into_fixed())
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

    /// The corrections to blame for a finding that is new or has stayed, or for text that can no
    /// longer be checked.
    fn harmful(&self, before: &Report) -> HashSet<Subject> {
        let mut expected = HashMap::<Subject, isize>::new();
        for (findings, change) in [(&before.findings, 1), (&self.applied, -1)] {
            findings
                .iter()
                .for_each(|finding| *expected.entry(Subject::of(finding)).or_default() += change);
        }
        let mut harmed: Vec<(&str, usize)> = Vec::new();
        for finding in &self.report.findings {
            let left = expected.entry(Subject::of(finding)).or_default();
            *left -= 1;
            if *left < 0 {
                let places = finding.location().into_iter().chain(finding.related());
                harmed.extend(places.map(|place| (place.file(), place.line())));
            }
        }
        let mut unchecked = HashMap::<&str, isize>::new();
        before
            .not_checked
            .iter()
            .for_each(|place| *unchecked.entry(place.file()).or_default() += 1);
        for place in &self.report.not_checked {
            let left = unchecked.entry(place.file()).or_default();
            *left -= 1;
            if *left < 0 {
                harmed.push((place.file(), place.line()));
            }
        }
        self.blame(&harmed)
    }

    /// The corrections on the `harmed` lines. If there are none, those in the same files, or else all.
    fn blame(&self, harmed: &[(&str, usize)]) -> HashSet<Subject> {
        let lines: HashSet<_> = harmed.iter().copied().collect();
        let files: HashSet<_> = harmed.iter().map(|(file, _)| *file).collect();
        let suspects: [&dyn Fn(&Location) -> bool; 3] = [
            &|place| lines.contains(&(place.file(), place.line())),
            &|place| files.contains(place.file()),
            &|_| !harmed.is_empty(),
        ];
        let blamed = |is_suspect: &&dyn Fn(&Location) -> bool| {
            let applied =
                self.applied.iter().filter(|finding| finding.location().is_some_and(is_suspect));
            Some(applied.map(Subject::of).collect::<HashSet<_>>())
                .filter(|blamed| !blamed.is_empty())
        };
        suspects.iter().find_map(blamed).unwrap_or_default()
    }

    fn into_fixed(self) -> Fixed {
        let Self { overlay, applied, mut report } = self;
        let left_alone = report.findings.iter().filter(|finding| finding.edit().is_some()).count();
        if left_alone > 0 {
            report.findings = report.findings.into_iter().map(Finding::without_edit).collect();
            report.notes.push(format!(
                "{left_alone} of the corrections would bring another fault, and were not made"
            ));
        }
        let files = overlay.contents.into_iter().map(|(path, bytes)| FixedFile { path, bytes });
        Fixed { files: files.collect(), edits: applied.len(), report }
    }
}
