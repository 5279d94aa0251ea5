//! Finds the files that may hold user data.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
};

use anyhow::{Context, Result};
use ignore::{DirEntry, WalkBuilder, WalkState};
use touchpaper::Input;

use crate::{config::Configs, files};

/// Folders that hold a tool's own copies.
const SKIPPED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", "node_modules"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct File {
    pub(crate) path: PathBuf,
    /// Whether it was merely found in a folder.
    pub(crate) discovered: bool,
}

#[derive(Default)]
pub(crate) struct Found {
    /// Sorted, and each once.
    pub(crate) files: Vec<File>,
    /// Why parts of the folders were not looked at.
    pub(crate) notes: Vec<String>,
}

enum Step {
    File(PathBuf),
    Folder,
    Skip,
    Note(String),
}

pub(crate) fn find(
    paths: &[PathBuf],
    configs: &Configs,
    jobs: impl Fn() -> usize,
) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        if !files::is_stdin(path)
            && path
                .metadata()
                .with_context(|| format!("cannot read {}", files::name(path)))?
                .is_dir()
        {
            walk(path, configs, jobs(), &mut found)?;
        } else {
            found.files.push(File { path: plain(path), discovered: false });
        }
    }
    found.files.sort_unstable();
    found.files.dedup_by(|later, kept| later.path == kept.path);
    found.notes.sort_unstable();
    Ok(found)
}

/// Without a leading `./`, unless that is what tells it from standard input.
fn plain(path: &Path) -> PathBuf {
    path.strip_prefix(".").ok().filter(|rest| !files::is_stdin(rest)).unwrap_or(path).to_owned()
}

fn walk(root: &Path, configs: &Configs, jobs: usize, found: &mut Found) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    // What a user's own git settings hide would make the result differ between machines.
    let walker = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .git_global(false)
        .threads(jobs)
        .build_parallel();
    walker.run(|| {
        let sender = sender.clone();
        Box::new(move |entry| {
            let step =
                entry.context("cannot read a folder").and_then(|entry| step(&entry, configs));
            let state = match step {
                Ok(Step::Folder) => return WalkState::Continue,
                Ok(Step::Skip) => return WalkState::Skip,
                Ok(_) => WalkState::Continue,
                Err(_) => WalkState::Quit,
            };
            sender.send(step).map_or(WalkState::Quit, |()| state)
        })
    });
    for step in receiver.try_iter() {
        match step? {
            Step::File(path) => found.files.push(File { path, discovered: true }),
            Step::Note(note) => found.notes.push(note),
            Step::Folder | Step::Skip => {}
        }
    }
    Ok(())
}

fn step(entry: &DirEntry, configs: &Configs) -> Result<Step> {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let Some(kind) = entry.file_type().filter(|_| entry.depth() > 0) else {
        return Ok(Step::Folder);
    };
    let is_candidate = Input::is_candidate(&name);
    let is_wanted =
        if kind.is_dir() { !SKIPPED.contains(&&*name) } else { is_candidate || kind.is_symlink() };
    if !is_wanted || configs.of(path)?.excludes(path, kind.is_dir()) {
        return Ok(Step::Skip);
    }
    let not_followed = |why: String| {
        Step::Note(format!("the symbolic link {} is not followed: {why}", files::name(path)))
    };
    Ok(
        match if kind.is_symlink() {
            path.metadata().map(|target| target.file_type())
        } else {
            Ok(kind)
        } {
            _ if kind.is_dir() => Step::Folder,
            Ok(target) if target.is_dir() => {
                not_followed("it leads to a folder, and could loop".into())
            }
            Ok(target) if target.is_file() && is_candidate => Step::File(plain(path)),
            Err(error) if is_candidate => not_followed(error.to_string()),
            _ => Step::Skip,
        },
    )
}
