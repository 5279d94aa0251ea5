//! What a caller asks about.

use std::{
    fmt,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use touchpaper_files::{EntryKind, Files, read_within_limit};
use touchpaper_format::Naming;

use super::overlay::Rest;
use crate::Input;

/// The name of text from a pipe that stands for no file.
const UNPLACED: &str = "<stdin>";

/// The files and folders to check. The rest of their project supplies their context.
#[derive(Clone, Default)]
#[must_use]
pub struct Selection {
    /// In the caller's order.
    pub(super) items: Vec<Item>,
    pub(super) context: Context,
}

#[derive(Clone)]
pub(super) struct Item {
    pub(super) path: PathBuf,
    pub(super) naming: Naming,
    /// What takes the place of the file's own content.
    pub(super) piped: Option<(Vec<u8>, Option<Rest>)>,
}

/// Which other files may say how the selected ones are used.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Context {
    /// Any in their project.
    #[default]
    Project,
    /// Only those of the same Terraform module, chart or overlay, but for this one.
    Folder { except: Option<PathBuf> },
}

impl Selection {
    fn add(
        mut self,
        path: PathBuf,
        naming: Naming,
        piped: Option<(Vec<u8>, Option<Rest>)>,
    ) -> Self {
        self.items.push(Item { path, naming, piped });
        self
    }

    /// Adds a folder to search, or a file that the user has named.
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        self.add(path.into(), Naming::Named, None)
    }

    /// Adds a file as if it had been found in its folder. It is passed over unless it shows signs of
    /// Bottlerocket, and also if `touchpaper.toml` excludes it.
    pub fn found(self, path: impl Into<PathBuf>) -> Self {
        self.add(path.into(), Naming::Found, None)
    }

    /// Adds text from standard input, which takes the place of the file at `path` if there is one.
    pub fn piped(self, path: Option<PathBuf>, bytes: Vec<u8>) -> Self {
        self.add(path.unwrap_or(UNPLACED.into()), Naming::Piped, Some((bytes, None)))
    }

    /// Like [`piped`](Self::piped), for a pipe that may hold a plan too large for memory.
    ///
    /// # Errors
    ///
    /// If its start cannot be read.
    pub fn stream(
        self,
        path: Option<PathBuf>,
        mut pipe: impl Read + Send + 'static,
    ) -> io::Result<Self> {
        let start = read_within_limit(&mut pipe, 0)?;
        let rest: Box<dyn Read + Send> = Box::new(pipe);
        let rest = (start.len() > Input::MAX_BYTES).then(|| Arc::new(Mutex::new(Some(rest))));
        Ok(self.add(path.unwrap_or(UNPLACED.into()), Naming::Piped, Some((start, rest))))
    }

    pub(super) fn has_pipe(&self, files: &dyn Files) -> bool {
        self.items.iter().any(|item| {
            item.piped.is_some() || matches!(files.kind(&item.path), Ok(EntryKind::Stream))
        })
    }

    /// The same without any context but the rest of each file's own module, less the file at `except`.
    pub(super) fn alone(&self, except: Option<&Path>) -> Self {
        Self { context: Context::Folder { except: except.map(Path::to_owned) }, ..self.clone() }
    }
}

impl Item {
    /// Whether it lies anywhere among the files.
    pub(super) fn has_place(&self) -> bool {
        self.path != Path::new(UNPLACED)
            && !self.path.starts_with("/dev")
            && !self.path.starts_with("/proc")
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.items.iter().map(|item| &item.path)).finish()
    }
}
