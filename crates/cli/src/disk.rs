//! The disk, as the files of a project.

use std::{
    collections::HashSet,
    fs::{self, FileType},
    io,
    path::{Path, PathBuf},
    sync::mpsc,
};

use ignore::{WalkBuilder, WalkState, gitignore::Gitignore};
use touchpaper::project::{EntryKind, Files, FolderEntry};

use crate::{files, tracked};

pub(crate) struct Disk {
    /// How many threads a walk uses. Zero is one for each core.
    pub(crate) threads: usize,
}

fn kind_of(file_type: FileType) -> EntryKind {
    if file_type.is_dir() {
        EntryKind::Folder
    } else if file_type.is_file() {
        EntryKind::File
    } else {
        EntryKind::Stream
    }
}

/// `own` is the type of the entry at `path` itself, which may be a link.
fn entry_kind(path: &Path, own: FileType) -> EntryKind {
    if !own.is_symlink() {
        return kind_of(own);
    }
    match path.metadata().map(|target| kind_of(target.file_type())) {
        Ok(EntryKind::Folder) => EntryKind::LinkToFolder,
        Ok(EntryKind::File) => EntryKind::LinkToFile,
        Ok(kind) => kind,
        Err(_) => EntryKind::BrokenLink,
    }
}

/// Without a repository, a project ends at the current folder. These are the `.gitignore` files from
/// there down to just above `real`, the nearest first.
fn ignore_files_above(real: &Path) -> Vec<Gitignore> {
    let Ok(top) = Path::new(".").canonicalize() else { return Vec::new() };
    let folders = real.ancestors().skip(1).take_while(|above| above.starts_with(&top));
    let files = folders.map(|folder| Gitignore::new(folder.join(".gitignore")).0);
    files.filter(|file| !file.is_empty()).collect()
}

fn is_ignored(ignore_files: &[Gitignore], real: &Path, kind: EntryKind) -> bool {
    let mut matches = ignore_files.iter().map(|file| file.matched(real, kind == EntryKind::Folder));
    matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
}

/// What git tracks below `folder`, whose real path is `real`, and a walk has not `found`.
fn tracked_but_ignored(
    top: &Path,
    real: &Path,
    folder: &Path,
    found: &[(PathBuf, EntryKind)],
    is_wanted: &dyn Fn(&Path, EntryKind) -> bool,
) -> Vec<(PathBuf, EntryKind)> {
    let found: HashSet<&Path> = found.iter().map(|(path, _)| path.as_path()).collect();
    let from_top = real.strip_prefix(top).unwrap_or(real);
    let missed = |tracked: PathBuf| {
        let rest = tracked.strip_prefix(from_top).ok()?;
        let path = folder.join(rest);
        if !is_wanted(&path, EntryKind::File) || found.contains(path.as_path()) {
            return None;
        }
        // As in a walk, the way leads through wanted folders and through no link.
        let mut way = path.ancestors().skip(1).take_while(|above| *above != folder);
        let is_open = way.all(|above| !above.is_symlink() && is_wanted(above, EntryKind::Folder));
        let kind = entry_kind(&path, path.symlink_metadata().ok()?.file_type());
        let is_entry = is_open && kind != EntryKind::Folder && is_wanted(&path, kind);
        is_entry.then_some((path, kind))
    };
    tracked::paths(top).into_iter().filter_map(missed).collect()
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        files::read_file(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entry = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok(FolderEntry::new(entry.path(), entry_kind(&entry.path(), entry.file_type()?)))
        };
        fs::read_dir(folder)?.map(entry).collect()
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        Ok(kind_of(path.metadata()?.file_type()))
    }

    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        let (sender, receiver) = mpsc::channel();
        let real = folder.canonicalize()?;
        let top = real.ancestors().find(|above| above.join(".git").exists());
        let is_in_repository = top.is_some();
        let above = if is_in_repository { Vec::new() } else { ignore_files_above(&real) };
        // As in git, only `.gitignore` hides files, up to the repository's top. What a user's own
        // git settings hide would make the result differ between machines.
        let walker = WalkBuilder::new(folder)
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .require_git(is_in_repository)
            .parents(is_in_repository)
            .threads(self.threads)
            .build_parallel();
        let is_wanted = |path: &Path, kind| {
            let is_hidden = |rest| {
                let real = real.join(rest);
                // A nearer `.gitignore` may take back what one further up says.
                is_ignored(&above, &real, kind)
                    && is_ignored(&ignore_files_above(&real), &real, kind)
            };
            is_wanted(path, kind)
                && (above.is_empty() || !path.strip_prefix(folder).is_ok_and(is_hidden))
        };
        walker.run(|| {
            let (sender, is_wanted) = (sender.clone(), &is_wanted);
            Box::new(move |entry| {
                let found = match entry {
                    Ok(entry) => match entry.file_type().map(|own| entry_kind(entry.path(), own)) {
                        _ if entry.depth() == 0 => return WalkState::Continue,
                        Some(kind) if !is_wanted(entry.path(), kind) => return WalkState::Skip,
                        None | Some(EntryKind::Folder) => return WalkState::Continue,
                        Some(kind) => Ok((entry.into_path(), kind)),
                    },
                    // Git passes over a pattern that it cannot read.
                    Err(error) if error.io_error().is_none() => return WalkState::Continue,
                    Err(error) => Err(io::Error::other(error)),
                };
                let state = if found.is_ok() { WalkState::Continue } else { WalkState::Quit };
                sender.send(found).map_or(WalkState::Quit, |()| state)
            })
        });
        let mut found = receiver.try_iter().collect::<io::Result<Vec<_>>>()?;
        if let Some(top) = top {
            found.extend(tracked_but_ignored(top, &real, folder, &found, &is_wanted));
        }
        Ok(found.into_iter().map(|(path, kind)| FolderEntry::new(path, kind)).collect())
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
