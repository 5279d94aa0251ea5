//! A git revision, as the files of a project.
//!
//! It answers as the disk would if the revision were checked out in place of the working tree, so the
//! two sides of a comparison have the same paths.

mod git;
#[cfg(all(test, unix))]
mod tests;

use std::{
    collections::HashMap,
    io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use touchpaper_files::{EntryKind, Files, FolderEntry};

use self::git::Git;
pub(crate) use self::git::path_from;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

pub(crate) struct Revision {
    /// For what lies outside the repository.
    disk: Arc<dyn Files>,
    current_folder: PathBuf,
    top: PathBuf,
    /// By real path.
    entries: HashMap<PathBuf, Entry>,
}

enum Entry {
    /// With the name of each thing in it.
    Folder(Vec<PathBuf>),
    File(Blob),
    Link(Blob),
}

struct Blob {
    git: Arc<Git>,
    id: String,
}

impl Revision {
    /// The commit `revision` of the repository that holds `path`, which need not exist any more.
    pub(crate) fn open(revision: &str, path: &Path, disk: Arc<dyn Files>) -> Result<Self> {
        let current_folder = Path::new(".").canonicalize().context("cannot find this folder")?;
        let named = current_folder.join(path);
        let nearest =
            named.ancestors().filter(|above| above.is_dir()).flat_map(Path::canonicalize).next();
        let nearest = nearest.unwrap_or_default();
        let top = nearest.ancestors().find(|above| above.join(".git").exists());
        let top = top.with_context(|| {
            format!("--base needs a git repository, and `{}` is in none", path.display())
        })?;

        let mut files = Self { disk, current_folder, top: top.to_owned(), entries: HashMap::new() };
        files.entries.insert(top.to_owned(), Entry::Folder(Vec::new()));
        files.load(top, revision).with_context(|| format!("cannot read `{revision}`"))?;
        // It marks the top for whoever looks for it, and is in no listing.
        files.entries.insert(top.join(".git"), Entry::Folder(Vec::new()));
        Ok(files)
    }

    /// Adds a commit of the repository at `top`, with those of its submodules that are checked out.
    fn load(&mut self, top: &Path, revision: &str) -> Result<()> {
        let git = Arc::new(Git::at(top.to_owned()));
        for listed in git.tree(&git.commit(revision)?)? {
            // Git checks out no path that has `..` in it, or that passes through a link.
            let is_plain =
                listed.path.components().all(|step| matches!(step, Component::Normal(_)));
            let path = top.join(&listed.path);
            let parent = path.parent().and_then(|parent| self.entries.get_mut(parent));
            let (true, Some(Entry::Folder(names))) = (is_plain, parent) else { continue };
            names.extend(path.file_name().map(PathBuf::from));

            let blob = || Blob { git: git.clone(), id: listed.id.clone() };
            let entry = match listed.mode.as_str() {
                "040000" | "160000" => Entry::Folder(Vec::new()),
                "120000" => Entry::Link(blob()),
                _ => Entry::File(blob()),
            };
            self.entries.insert(path.clone(), entry);
            let is_checked_out =
                || path.join(".git").exists() && path.canonicalize().is_ok_and(|real| real == path);
            if listed.mode == "160000" && is_checked_out() {
                self.load(&path, &listed.id).with_context(|| {
                    format!("its submodule `{}` is at {}", listed.path.display(), listed.id)
                })?;
            }
        }
        Ok(())
    }

    /// What `path` leads to from the real folder `start`.
    fn resolve(&self, start: &Path, path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
        let mut real = if path.is_absolute() { PathBuf::new() } else { start.to_owned() };
        for step in path.components() {
            if matches!(self.entries.get(&real), Some(Entry::File(_))) {
                return Err(io::ErrorKind::NotADirectory.into());
            }
            match step {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(step),
                Component::Normal(name) => real = self.enter(&real, Path::new(name), links_left)?,
            }
        }
        Ok(real)
    }

    fn enter(&self, folder: &Path, name: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
        let path = folder.join(name);
        match self.entries.get(&path) {
            Some(Entry::Link(target)) => {
                let circle = || io::Error::other("its links lead in a circle");
                *links_left = links_left.checked_sub(1).ok_or_else(circle)?;
                self.resolve(folder, &path_from(&target.git.blob(&target.id)?), links_left)
            }
            Some(_) => Ok(path),
            // One may stand in a folder that is newer than the revision, and name a path from there.
            None if self.current_folder.starts_with(&path) => Ok(path),
            None if path.starts_with(&self.top) => Err(io::ErrorKind::NotFound.into()),
            None => path.canonicalize(),
        }
    }

    /// What `path` leads to, unless that lies outside the repository.
    fn find(&self, path: &Path) -> io::Result<(PathBuf, Option<&Entry>)> {
        static NEW_FOLDER: Entry = Entry::Folder(Vec::new());
        let real = self.real_path(path)?;
        let entry = match self.entries.get(&real) {
            None if !real.starts_with(&self.top) => None,
            None if self.current_folder.starts_with(&real) => Some(&NEW_FOLDER),
            entry => Some(entry.ok_or(io::ErrorKind::NotFound)?),
        };
        Ok((real, entry))
    }

    /// The kind that a listing gives to the entry at `real`.
    fn listed_kind(&self, real: &Path) -> EntryKind {
        match self.entries.get(real) {
            Some(Entry::Folder(_)) => EntryKind::Folder,
            Some(Entry::File(_)) => EntryKind::File,
            _ => match self.kind(real) {
                Ok(EntryKind::Folder) => EntryKind::LinkToFolder,
                Ok(EntryKind::File) => EntryKind::LinkToFile,
                Ok(other) => other,
                Err(_) => EntryKind::BrokenLink,
            },
        }
    }
}

impl Files for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.find(path)? {
            (_, Some(Entry::File(blob))) => blob.git.blob(&blob.id),
            (_, Some(_)) => Err(io::ErrorKind::IsADirectory.into()),
            (real, None) => self.disk.read(&real),
        }
    }

    fn has_content(&self, path: &Path, content: &[u8]) -> bool {
        let is_its_id = matches!(self.find(path), Ok((_, Some(Entry::File(blob)))) if blob.id == git::id_of(content));
        // A repository may use another hash.
        is_its_id || self.read(path).is_ok_and(|own| own == content)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        match self.find(folder)? {
            (real, Some(Entry::Folder(names))) => {
                let entry =
                    |name| FolderEntry::new(folder.join(name), self.listed_kind(&real.join(name)));
                Ok(names.iter().map(entry).collect())
            }
            (_, Some(_)) => Err(io::ErrorKind::NotADirectory.into()),
            (_, None) => self.disk.list(folder),
        }
    }

    fn kind(&self, path: &Path) -> io::Result<EntryKind> {
        match self.find(path)? {
            (_, Some(Entry::Folder(_))) => Ok(EntryKind::Folder),
            (_, Some(_)) => Ok(EntryKind::File),
            (real, None) => self.disk.kind(&real),
        }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        // No entry lies behind a link, so one that is found at once needs no way of its own.
        let whole = self.current_folder.join(path);
        if let Some((real, Entry::File(_) | Entry::Folder(_))) = self.entries.get_key_value(&whole)
        {
            return Ok(real.clone());
        }
        self.resolve(&self.current_folder, path, &mut { MOST_LINKS })
    }
}
