//! The editor's open documents, laid over the files.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};

use touchpaper::project::{EntryKind, Files, FolderEntry};

#[derive(Clone)]
pub(crate) struct Document {
    /// As the editor spells it.
    pub(crate) uri: String,
    pub(crate) version: Option<i32>,
    pub(crate) text: Arc<str>,
}

#[derive(Clone)]
pub(crate) struct Buffers {
    saved: Arc<dyn Files>,
    open: Arc<RwLock<HashMap<PathBuf, Document>>>,
}

impl Buffers {
    pub(crate) fn new(saved: impl Files + 'static) -> Self {
        Self { saved: Arc::new(saved), open: Arc::default() }
    }

    pub(crate) fn document(&self, path: &Path) -> Option<Document> {
        self.open.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// As the editor spells it, if the file is open.
    pub(crate) fn uri_of(&self, path: &Path) -> Option<String> {
        self.document(path).map(|document| document.uri).or_else(|| crate::uri::from_path(path))
    }

    pub(crate) fn open_paths(&self) -> Vec<PathBuf> {
        self.open.read().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }

    pub(crate) fn set(&self, path: PathBuf, document: Document) {
        self.open.write().unwrap_or_else(PoisonError::into_inner).insert(path, document);
    }

    pub(crate) fn close(&self, path: &Path) {
        self.open.write().unwrap_or_else(PoisonError::into_inner).remove(path);
    }

    /// The text as the editor shows it, or would if it opened the file.
    pub(crate) fn shown_text(&self, path: &Path) -> Arc<str> {
        self.document(path).map(|document| document.text).unwrap_or_else(|| {
            let bytes = self.saved.read(path).unwrap_or_default();
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
        })
    }
}

impl Files for Buffers {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.document(path)
            .map_or_else(|| self.saved.read(path), |document| Ok(document.text.as_bytes().to_vec()))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.saved.list(folder)
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        self.document(path).map_or_else(|| self.saved.kind(path), |_| Ok(EntryKind::File))
    }

    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        self.saved.walk(folder, is_wanted)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.saved.real_path(path).or_else(|error| match (path.parent(), path.file_name()) {
            // A new document is not on the disk until it is saved.
            (Some(folder), Some(name)) if self.document(path).is_some() => {
                Ok(self.saved.real_path(folder)?.join(name))
            }
            _ => Err(error),
        })
    }
}
