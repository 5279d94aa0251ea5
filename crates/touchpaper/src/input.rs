//! Files that a caller hands in.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fmt, io,
    path::{Path, PathBuf},
};

use touchpaper_core::limits;
use touchpaper_files::{
    EntryKind, Files, FolderEntry,
    path::{folder_of, is_within, name_of, tidy},
};
use touchpaper_format::Naming;

/// The name and content of a file. The name is what findings show, and its ending gives the format.
#[derive(Clone)]
pub struct Input {
    name: String,
    bytes: Vec<u8>,
    naming: Naming,
}

impl Input {
    /// The most bytes that any input but a Terraform plan may have.
    pub const MAX_BYTES: usize = limits::YAML_BYTES;

    /// A file that the user named. Unless it is a manifest or Terraform, it is judged as user data.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), naming: Naming::Named }
    }

    /// Marks a file that was merely found in a folder. It is passed over unless it shows signs of
    /// Bottlerocket.
    pub fn discovered(self) -> Self {
        Self { naming: Naming::Found, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Inputs, as the only files that there are.
#[derive(Default)]
pub(crate) struct InputFiles(BTreeMap<String, Vec<u8>>);

impl InputFiles {
    /// The files, and the name of each in the caller's order. Inputs that share a name are told apart by a number.
    pub(crate) fn new(inputs: impl IntoIterator<Item = Input>) -> (Self, Vec<(String, Naming)>) {
        let (mut files, mut names) = (Self::default(), Vec::new());
        for Input { name, bytes, naming } in inputs {
            let mut name = name_of(Path::new(if name.is_empty() { "<input>" } else { &name }));
            if files.0.contains_key(&name) {
                let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
                name = format!("{stem} ({}){ending}", names.len() + 1);
            }
            if let Entry::Vacant(place) = files.0.entry(name.clone()) {
                place.insert(bytes);
            }
            names.push((name, naming));
        }
        (files, names)
    }
}

impl Files for InputFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&name_of(path)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let folder = name_of(folder);
        let entry = |name: &String| {
            let (mut step, mut kind) = (name.as_str(), EntryKind::File);
            while folder_of(step) != folder {
                (step, kind) = (folder_of(step), EntryKind::Folder);
            }
            FolderEntry::new(step.into(), kind)
        };
        let below = self.0.keys().filter(|name| **name != folder && is_within(name, &folder));
        let mut entries: Vec<_> = below.map(entry).collect();
        entries.dedup();
        if entries.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(entries) }
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        if self.0.contains_key(&name_of(path)) {
            Ok(EntryKind::File)
        } else {
            self.list(path).map(|_| EntryKind::Folder)
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(tidy(path))
    }
}
