//! Reads within the limits, and writes all of a file or none of it.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;
use touchpaper::{
    Input,
    project::{Selection, display_name, read_within_limit},
};

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name by which findings refer to `path`.
pub(crate) fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".into() } else { display_name(path) }
}

/// The folder that holds `path`.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_within_limit(file, size)
}

/// The bytes of a file, or of standard input for `-`. The caller judges their size.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes =
        if is_stdin(path) { read_within_limit(io::stdin().lock(), 0) } else { read_file(path) };
    bytes.with_context(|| format!("cannot read {}", name(path)))
}

/// Like [`read`], for content that nothing else will hold to the limit.
pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let bytes = read(path)?;
    ensure!(bytes.len() <= Input::MAX_BYTES, "{} is past the size limit of 16 MiB", name(path));
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read_whole(path)?)
        .with_context(|| format!("{} is not UTF-8 text", name(path)))
}

pub(crate) fn input(path: &Path) -> Result<Input> {
    Ok(Input::new(name(path), read(path)?))
}

pub(crate) fn inputs(paths: &[PathBuf]) -> Result<Vec<Input>> {
    paths.iter().map(|path| input(path)).collect()
}

/// Adds what the user has named to `selection`. Standard input stands for the file at `stdin_as`.
pub(crate) fn select(
    selection: Selection,
    path: &Path,
    stdin_as: Option<&Path>,
) -> Result<Selection> {
    let is_pipe = || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let selected = if is_stdin(path) {
        selection.stream(stdin_as.map(Path::to_owned), io::stdin())
    } else if is_pipe() {
        File::open(path).and_then(|pipe| selection.stream(Some(path.to_owned()), pipe))
    } else {
        Ok(selection.path(path))
    };
    selected.with_context(|| format!("cannot read {}", name(path)))
}

pub(crate) fn select_all(paths: &[impl AsRef<Path>]) -> Result<Selection> {
    paths
        .iter()
        .try_fold(Selection::default(), |selection, path| select(selection, path.as_ref(), None))
}

/// The whole new content of a file, on disk beside it. Dropping it leaves the file as it was.
pub(crate) struct Staged {
    content: TempPath,
    path: PathBuf,
}

impl Staged {
    /// It gets the owner and mode of the file that it is `like`. Without one, only its owner can read it.
    pub(crate) fn new(path: PathBuf, bytes: &[u8], like: Option<&Metadata>) -> Result<Self> {
        let stage = || {
            if fs::symlink_metadata(&path).is_ok_and(|existing| existing.is_dir()) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut file =
                tempfile::Builder::new().prefix(".touchpaper-").tempfile_in(folder(&path))?;
            file.as_file_mut().write_all(bytes)?;
            if let Some(old) = like {
                give_owner(file.as_file(), old)?;
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            io::Result::Ok(file.into_temp_path())
        };
        Ok(Self {
            content: stage().with_context(|| format!("cannot write {}", name(&path)))?,
            path,
        })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.content
            .persist(&self.path)
            .with_context(|| format!("cannot write {}", name(&self.path)))
    }
}

#[cfg(unix)]
fn give_owner(file: &File, like: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let own = file.metadata()?;
    if (own.uid(), own.gid()) == (like.uid(), like.gid()) {
        return Ok(());
    }
    fchown(file, Some(like.uid()), Some(like.gid()))
        .map_err(|error| io::Error::other(format!("it would lose its owner: {error}")))
}

#[cfg(not(unix))]
fn give_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
