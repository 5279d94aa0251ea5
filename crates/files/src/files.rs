//! Where a project's files come from.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
};

use touchpaper_core::limits;

use crate::path::tidy;

/// Reads and lists files. Relative paths start from one place, which is called `.`.
pub trait Files: Send + Sync {
    /// The content of a file. [`read_within_limit`] reads no more than is needed.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Whether [`read`](Self::read) would give `content`. Replace it where that can be told sooner, as by a hash.
    fn has_content(&self, path: &Path, content: &[u8]) -> bool {
        self.read(path).is_ok_and(|own| own == content)
    }

    /// All of a file as a stream, for a Terraform plan that is too large to [read](Self::read).
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(io::Cursor::new(self.read(path)?)))
    }

    /// What lies directly in `folder`, each as `folder` joined with its name.
    ///
    /// # Errors
    ///
    /// If it is no folder, or cannot be listed.
    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>>;

    /// What `path` leads to.
    ///
    /// # Errors
    ///
    /// If nothing is there.
    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.list(path) {
            Ok(_) => Ok(EntryKind::Folder),
            Err(_) => self.read(path).map(|_| EntryKind::File),
        }
    }

    /// All but the folders at any depth below `folder`. It leaves out what `is_wanted` refuses, which
    /// is given each path and its kind, and may leave out what version control ignores.
    ///
    /// # Errors
    ///
    /// If a folder cannot be listed.
    fn walk(
        &self,
        folder: &Path,
        is_wanted: &(dyn Fn(&Path, EntryKind) -> bool + Sync),
    ) -> io::Result<Vec<FolderEntry>> {
        let mut found = Vec::new();
        for entry in self.list(folder)? {
            match entry.kind {
                kind if !is_wanted(&entry.path, kind) => {}
                EntryKind::Folder => found.extend(self.walk(&entry.path, is_wanted)?),
                _ => found.push(entry),
            }
        }
        Ok(found)
    }

    /// The one name of whatever `path` leads to. By default that is `path` without `.` and `..`.
    ///
    /// # Errors
    ///
    /// If nothing is there.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let real = tidy(path);
        if real.starts_with("..") { Err(io::ErrorKind::NotFound.into()) } else { Ok(real) }
    }
}

/// Reads up to one byte more than any file but a plan may have, which is enough to tell that it is
/// too large. `expected_length` saves allocations, and may be 0.
///
/// # Errors
///
/// If `reader` fails.
pub fn read_within_limit(reader: impl Read, expected_length: u64) -> io::Result<Vec<u8>> {
    let limit = limits::YAML_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected_length.min(limit) as usize + 1);
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Something in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderEntry {
    path: PathBuf,
    kind: EntryKind,
}

impl FolderEntry {
    /// The entry at `path`.
    pub fn new(path: PathBuf, kind: EntryKind) -> Self {
        Self { path, kind }
    }

    /// Its folder's path, joined with its name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it is.
    pub fn kind(&self) -> EntryKind {
        self.kind
    }
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A pipe or a device. It is read only if it is named.
    Stream,
    /// A link to a regular file. Only a listing tells it from the file.
    LinkToFile,
    /// A link to a folder, which a walk does not follow.
    LinkToFolder,
    /// A link that leads nowhere.
    BrokenLink,
}

/// Files in memory, by relative paths without `.` and `..`.
impl Files for BTreeMap<PathBuf, Vec<u8>> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(&self.real_path(path)?).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        let real = self.real_path(path)?;
        match self.range(real.clone()..).next() {
            Some((first, _)) if *first == real => Ok(EntryKind::File),
            Some((first, _)) if first.starts_with(&real) => Ok(EntryKind::Folder),
            _ if real.as_os_str().is_empty() => Ok(EntryKind::Folder),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let real = self.real_path(folder)?;
        let below = self.range(real.clone()..).map_while(|(path, _)| path.strip_prefix(&real).ok());
        let entry = |rest: &Path| {
            let is_folder = rest.components().count() > 1;
            let kind = if is_folder { EntryKind::Folder } else { EntryKind::File };
            Some(FolderEntry::new(folder.join(rest.components().next()?), kind))
        };
        let mut entries: Vec<_> = below.filter_map(entry).collect();
        entries.dedup();
        let is_missing = entries.is_empty() && !real.as_os_str().is_empty();
        if is_missing { Err(io::ErrorKind::NotFound.into()) } else { Ok(entries) }
    }
}
