//! The one place that decides what a project may read and write.
//!
//! A pull request can name any path and add any link, and whatever is read may be quoted in a public
//! comment. So a project ends at the top of its repository.

use std::{
    error,
    ffi::{OsStr, OsString},
    fmt,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};

use foldhash::HashSet;

use crate::{EntryKind, Files, FolderEntry};

/// Files of which only some are within reach. The others have no kind, and anything
/// else fails with [`io::ErrorKind::PermissionDenied`].
pub struct Confined {
    files: Arc<dyn Files>,
    /// The real paths of the folders within reach.
    reach: Vec<PathBuf>,
    /// The real paths of what the user has named.
    named: HashSet<PathBuf>,
    /// The paths that are known to be within reach, since finding a real path is slow.
    admitted: RwLock<HashSet<OsString>>,
}

#[derive(Debug)]
pub(crate) struct OutOfReach;

impl fmt::Display for OutOfReach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it lies outside the project")
    }
}

impl error::Error for OutOfReach {}

/// The real path of the top of the repository that holds the `real` path, if one does.
pub fn repository_of(files: &dyn Files, real: &Path) -> Option<PathBuf> {
    real.ancestors().find(|folder| files.kind(&folder.join(".git")).is_ok()).map(Path::to_owned)
}

fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// `path` if it is a folder, and else the folder that holds it.
fn home_of<'p>(files: &dyn Files, path: &'p Path) -> &'p Path {
    match (files.kind(path), path.parent()) {
        (Ok(EntryKind::Folder), _) | (_, None) => path,
        (_, Some(folder)) => folder,
    }
}

impl Confined {
    /// Confines `files` to the projects of `paths`.
    ///
    /// A project is a repository. Without one it is the current folder if that holds the path, and
    /// else the folder that is named or that the named file lies in.
    pub fn new<'p>(files: Arc<dyn Files>, paths: impl IntoIterator<Item = &'p Path>) -> Self {
        let homes: HashSet<&Path> = paths.into_iter().map(|path| home_of(&*files, path)).collect();
        let tops: HashSet<PathBuf> =
            homes.into_iter().filter_map(|home| Self::project_of(&*files, home)).collect();
        Self {
            files,
            reach: Vec::from_iter(tops),
            named: HashSet::default(),
            admitted: RwLock::default(),
        }
    }

    /// Adds the files and folders that the user has named, wherever they lie.
    #[must_use]
    pub fn with_named<'p>(mut self, paths: impl IntoIterator<Item = &'p Path>) -> Self {
        self.named.extend(paths.into_iter().filter_map(|path| self.files.real_path(path).ok()));
        self
    }

    /// The real path of the top of the project that `path` belongs to. A link to a file belongs
    /// where it lies, and not where it leads.
    pub fn project_of(files: &dyn Files, path: &Path) -> Option<PathBuf> {
        let path = Path::new(".").join(path);
        let is_folder = |path: &&Path| matches!(files.kind(path), Ok(EntryKind::Folder));
        let folder = files.real_path(path.ancestors().find(is_folder)?).ok()?;
        let current = files.real_path(Path::new(".")).ok().filter(|top| folder.starts_with(top));
        repository_of(files, &folder).or(current).or(Some(folder))
    }

    fn admit(&self, path: &Path) -> io::Result<()> {
        if !self.admitted.read().unwrap_or_else(PoisonError::into_inner).contains(path.as_os_str())
        {
            self.real_path(path)?;
            self.admitted.write().unwrap_or_else(PoisonError::into_inner).insert(path.into());
        }
        Ok(())
    }

    /// Admits those `entries` of a folder within reach that are no links.
    fn admit_all(&self, entries: &[FolderEntry]) {
        let is_plain = |entry: &&FolderEntry| {
            matches!(entry.kind(), EntryKind::File | EntryKind::Folder)
                && !entry.path().file_name().is_some_and(is_git)
        };
        let paths = entries.iter().filter(is_plain).map(FolderEntry::path);
        let names = paths.map(|path| path.strip_prefix(".").unwrap_or(path).into());
        self.admitted.write().unwrap_or_else(PoisonError::into_inner).extend(names);
    }

    fn holds(&self, real: &Path) -> bool {
        let is_below = |rest: &Path| rest.is_relative() && !rest.iter().any(is_git);
        let mut tops = self
            .reach
            .iter()
            .map(PathBuf::as_path)
            .chain(real.ancestors().filter(|above| self.named.contains(*above)));
        tops.any(|top| real.strip_prefix(top).is_ok_and(is_below))
    }
}

impl Files for Confined {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.admit(path)?;
        self.files.read(path)
    }

    fn has_content(&self, path: &Path, content: &[u8]) -> bool {
        self.admit(path).is_ok() && self.files.has_content(path, content)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.admit(path)?;
        self.files.open(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.admit(folder)?;
        let entries = self.files.list(folder)?;
        self.admit_all(&entries);
        Ok(entries)
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        // What is out of reach is not there, so what is not there needs no real path.
        match self.files.kind(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(error.kind().into()),
            _ if self.admit(path).is_err() => Err(io::ErrorKind::NotFound.into()),
            kind => kind,
        }
    }

    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        self.admit(folder)?;
        let is_wanted =
            |path: &Path, kind| !path.file_name().is_some_and(is_git) && is_wanted(path, kind);
        let entries = self.files.walk(folder, &is_wanted)?;
        self.admit_all(&entries);
        // A walk follows no link, so the folders that it has come through are plain too.
        let mut homes: Vec<_> = entries.iter().filter_map(|entry| entry.path().parent()).collect();
        homes.dedup_by_key(|home| home.as_os_str());
        let as_entry = |home: &Path| FolderEntry::new(home.into(), EntryKind::Folder);
        self.admit_all(&homes.into_iter().map(as_entry).collect::<Vec<_>>());
        Ok(entries)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let refusal = || io::Error::new(io::ErrorKind::PermissionDenied, OutOfReach);
        match self.files.real_path(path) {
            Ok(real) if self.holds(&real) => Ok(real),
            Ok(_) => Err(refusal()),
            Err(error) => {
                // Whether a file exists out of reach is not told either.
                let above = Path::new(".").join(path);
                let nearest = above.ancestors().find_map(|above| self.files.real_path(above).ok());
                Err(if nearest.is_some_and(|real| self.holds(&real)) { error } else { refusal() })
            }
        }
    }
}
