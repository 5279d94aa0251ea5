//! Files, with other content laid over some of them.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use touchpaper_files::{
    EntryKind, Files, FolderEntry,
    path::{folder_of, name_of, path_of, tidy},
};

/// What is left of a pipe that was too large to hold. It can be read once.
pub(super) type Rest = Arc<Mutex<Option<Box<dyn Read + Send>>>>;

#[derive(Clone)]
pub(super) struct Overlay {
    base: Arc<dyn Files>,
    /// By real path.
    pub(super) contents: BTreeMap<PathBuf, Vec<u8>>,
    rests: BTreeMap<PathBuf, Rest>,
}

/// Like [`Files::real_path`], also for a file that is yet to be written.
pub(super) fn identity(files: &dyn Files, path: &Path) -> PathBuf {
    let name = name_of(path);
    let in_real_folder =
        || Some(files.real_path(path_of(folder_of(&name))).ok()?.join(path.file_name()?));
    files.real_path(path).ok().or_else(in_real_folder).unwrap_or_else(|| tidy(path))
}

impl Overlay {
    pub(super) fn new(base: Arc<dyn Files>) -> Self {
        Self { base, contents: BTreeMap::new(), rests: BTreeMap::new() }
    }

    pub(super) fn set(&mut self, path: &Path, bytes: Vec<u8>) {
        self.contents.insert(identity(&*self.base, path), bytes);
    }

    /// Has `rest` follow the content that was [set](Self::set), for one who reads it as a stream.
    pub(super) fn continue_with(&mut self, path: &Path, rest: Rest) {
        self.rests.insert(identity(&*self.base, path), rest);
    }

    fn content(&self, path: &Path) -> Option<&Vec<u8>> {
        if self.contents.is_empty() {
            None
        } else {
            self.contents.get(&identity(&*self.base, path))
        }
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.content(path).map_or_else(|| self.base.read(path), |bytes| Ok(bytes.clone()))
    }

    fn has_content(&self, path: &Path, content: &[u8]) -> bool {
        self.content(path)
            .map_or_else(|| self.base.has_content(path, content), |own| own == content)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let Some(start) = self.content(path) else { return self.base.open(path) };
        let Some(rest) = self.rests.get(&identity(&*self.base, path)) else {
            return Ok(Box::new(&start[..]));
        };
        let rest = rest.lock().unwrap_or_else(PoisonError::into_inner).take();
        Ok(Box::new(
            start[..].chain(rest.ok_or_else(|| io::Error::other("a pipe can be read only once"))?),
        ))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.base.list(folder)
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.content(path).map_or_else(|| self.base.kind(path), |_| Ok(EntryKind::File))
    }

    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        self.base.walk(folder, is_wanted)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.base.real_path(path)
    }
}
