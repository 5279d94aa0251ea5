//! Files as they are seen from another folder, so that two checkouts give each file the same name.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use touchpaper_files::{
    EntryKind, Files, FolderEntry,
    path::{name_of, path_of},
};

pub(super) struct Rooted {
    pub(super) base: Arc<dyn Files>,
    pub(super) root: PathBuf,
}

impl Rooted {
    fn outer(&self, path: &Path) -> PathBuf {
        path_of(&name_of(&self.root.join(path))).to_owned()
    }

    /// The path of what was found at `outer` by a look into `folder`.
    fn inner(&self, folder: &Path, outer: &Path) -> PathBuf {
        folder.join(outer.strip_prefix(self.outer(folder)).unwrap_or(outer))
    }

    fn entries(&self, folder: &Path, outer: Vec<FolderEntry>) -> Vec<FolderEntry> {
        outer
            .iter()
            .map(|entry| FolderEntry::new(self.inner(folder, entry.path()), entry.kind()))
            .collect()
    }
}

impl Files for Rooted {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.base.read(&self.outer(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.base.open(&self.outer(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        Ok(self.entries(folder, self.base.list(&self.outer(folder))?))
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.base.kind(&self.outer(path))
    }

    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        let is_wanted = |path: &Path, kind| is_wanted(&self.inner(folder, path), kind);
        Ok(self.entries(folder, self.base.walk(&self.outer(folder), &is_wanted)?))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.base.real_path(&self.outer(path))
    }
}
