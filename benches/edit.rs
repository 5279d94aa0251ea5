//! From an edit to its findings, in a project of 10,000 files and in a project of one.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    time::Instant,
};

use touchpaper::{
    Compiler,
    project::{EntryKind, Files, FolderEntry, Project, ProjectError, Session},
};
use touchpaper_benches::{MANIFESTS, Manifest, report};

const EDITED: &str = "teams/0/edited.yaml";

/// How many edits there have been.
static EDITS: AtomicUsize = AtomicUsize::new(0);

/// Files of which one has another comment after each edit.
struct Edited(BTreeMap<PathBuf, Vec<u8>>);

impl Files for Edited {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = self.0.read(path)?;
        if path == Path::new(EDITED) {
            bytes.extend(format!("# {}\n", EDITS.load(Ordering::Relaxed)).bytes());
        }
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.0.list(folder)
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.0.kind(path)
    }
}

fn session(other_files: usize) -> Result<Session, ProjectError> {
    let texts = MANIFESTS.map(|(name, _)| Manifest::new(name).text);
    let other =
        |index: usize| (format!("teams/{}/{index}.yaml", index / 100), &texts[index % texts.len()]);
    let edited = Manifest::new("karpenter-full").text;
    let files = (0..other_files).map(other).chain([(EDITED.to_owned(), &edited)]);
    let files: BTreeMap<_, _> =
        files.map(|(name, text)| (name.into(), text.clone().into_bytes())).collect();
    let mut session = Session::new(Project::new(Edited(files), Compiler::new()), vec![".".into()]);
    session.check_all()?;
    Ok(session)
}

fn main() -> Result<(), ProjectError> {
    let (mut sessions, mut best) = ([session(9_999)?, session(0)?], [f64::MAX; 2]);
    for _ in 0..500 {
        for (session, best) in sessions.iter_mut().zip(&mut best) {
            EDITS.fetch_add(1, Ordering::Relaxed);
            let start = Instant::now();
            session.edited(Path::new(EDITED))?;
            *best = best.min(start.elapsed().as_secs_f64() * 1e6);
        }
    }
    report("an edit among 10,000 files, and alone", "µs", best[0], best[1], 2.0);
    Ok(())
}
