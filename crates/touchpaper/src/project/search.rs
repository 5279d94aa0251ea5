//! Finds the files that a selection comes to, and those that supply its context.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use touchpaper_files::{
    Confined, EntryKind, Files,
    path::{base_name, folder_of, is_within, join, name_of, path_of, relative, tidy},
    repository_of,
};
use touchpaper_format::{Naming, recognise::is_candidate};

use super::{
    config::Configs,
    error::ProjectError,
    selection::{Context, Selection},
};
use crate::formats::FORMATS;

/// Folders that hold a tool's own copies.
const SKIPPED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", "node_modules"];
/// Without a repository nothing says where a project ends, so only this many levels supply context.
const NEAR_LEVELS: usize = 3;

/// A file that takes part.
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) naming: Naming,
    /// If not, it is context, and its own findings are not reported.
    pub(crate) is_selected: bool,
}

/// The files that a selection comes to.
#[derive(Default)]
pub(crate) struct Found {
    /// The selected ones first, in the caller's order. A file may come twice.
    pub(crate) members: Vec<Member>,
    /// The selected folders.
    pub(crate) folders: Vec<String>,
    /// Why parts of those were not looked at.
    pub(crate) notes: Vec<String>,
}

pub(super) struct Search<'a> {
    /// Unconfined, only to find where a project ends.
    pub(super) all_files: &'a dyn Files,
    pub(super) files: &'a dyn Files,
    pub(super) configs: &'a Configs,
}

/// Whether a search from above would lead to the file `name`, if it is a candidate.
pub(super) fn is_searched(configs: &Configs, name: &str) -> bool {
    !name.split('/').any(|step| SKIPPED.contains(&step)) && !configs.excludes_with_folders(name)
}

impl Search<'_> {
    pub(super) fn run(&self, selection: &Selection) -> Result<Found, ProjectError> {
        let (mut found, mut homes) = (Found::default(), Vec::new());
        for item in &selection.items {
            let name = self.name(&item.path);
            let kind = self.files.kind(&item.path);
            match kind.map_err(|error| ProjectError::unreadable(&name_of(&item.path), &error)) {
                // A link that leaves the project is listed as not checked.
                Err(_)
                    if item.naming == Naming::Found && self.all_files.kind(&item.path).is_ok() => {}
                Err(error) => return Err(error),
                Ok(EntryKind::Folder) => {
                    self.search_selected(&name, &mut found)?;
                    found.folders.push(name.clone());
                    homes.push((name, false));
                    continue;
                }
                Ok(_) => {
                    homes.extend(item.has_place().then(|| (folder_of(&name).to_owned(), true)))
                }
            }
            if item.naming != Naming::Found || is_searched(self.configs, &name) {
                found.members.push(Member { name, naming: item.naming, is_selected: true });
            }
        }
        let mut searched: HashSet<String> = found.folders.iter().cloned().collect();
        homes.sort_unstable();
        homes.dedup();
        for (home, is_of_a_file) in homes {
            let context = match &selection.context {
                Context::Project => self.project_around(&home, is_of_a_file, &mut searched),
                Context::Folder { except } => self.own_module(&home, &found, except.as_deref()),
            };
            found.members.extend(context.into_iter().map(|name| Member {
                name,
                naming: Naming::Found,
                is_selected: false,
            }));
        }
        Ok(found)
    }

    /// The one name of `path`. A way out of the current folder and back in is cut short.
    fn name(&self, path: &Path) -> String {
        let current =
            || self.all_files.real_path(Path::new(".")).ok().filter(|real| real.is_absolute());
        match tidy(path).starts_with("..").then(current).flatten() {
            Some(current) => name_of(&relative(&tidy(&current.join(path)), &current)),
            None => name_of(path),
        }
    }

    fn walk(
        &self,
        folder: &str,
        is_open: &(dyn Fn(&str) -> bool + Sync),
    ) -> std::io::Result<Vec<(PathBuf, EntryKind)>> {
        let is_wanted = |path: &Path, kind| {
            let name = name_of(path);
            let is_fit = match kind {
                EntryKind::Folder | EntryKind::LinkToFolder => {
                    !SKIPPED.contains(&base_name(&name)) && is_open(&name)
                }
                EntryKind::Stream => false,
                _ => is_candidate(FORMATS, base_name(&name)),
            };
            is_fit && !self.configs.excludes(&name, kind == EntryKind::Folder)
        };
        let mut entries: Vec<_> = self
            .files
            .walk(path_of(folder), &is_wanted)?
            .iter()
            .map(|entry| (entry.path().to_owned(), entry.kind()))
            .collect();
        entries.sort_unstable_by(|left, right| left.0.as_os_str().cmp(right.0.as_os_str()));
        Ok(entries)
    }

    fn search_selected(&self, folder: &str, found: &mut Found) -> Result<(), ProjectError> {
        for (path, kind) in self
            .walk(folder, &|_| true)
            .map_err(|error| ProjectError::unreadable(folder, &error))?
        {
            let name = self.name(&path);
            let why = match kind {
                EntryKind::LinkToFolder => "it leads to a folder, and could loop",
                EntryKind::BrokenLink => "it leads nowhere",
                _ => {
                    found.members.push(Member { name, naming: Naming::Found, is_selected: true });
                    continue;
                }
            };
            found.notes.push(format!("the symbolic link {name} is not followed: {why}"));
        }
        Ok(())
    }

    /// What cannot be searched supplies no context.
    fn search_context(&self, folder: &str, is_open: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
        let entries = self.walk(folder, is_open).unwrap_or_default().into_iter();
        let files =
            entries.filter(|(_, kind)| matches!(kind, EntryKind::File | EntryKind::LinkToFile));
        files.map(|(path, _)| self.name(&path)).collect()
    }

    /// The files of the project that `home` lies in, but for those below what has been `searched`.
    fn project_around(
        &self,
        home: &str,
        is_of_a_file: bool,
        searched: &mut HashSet<String>,
    ) -> Vec<String> {
        let (Some(top), Ok(real)) = (
            Confined::project_of(self.all_files, path_of(home)),
            self.all_files.real_path(path_of(home)),
        ) else {
            return Vec::new();
        };
        let levels = real.strip_prefix(&top).map_or(0, |below| below.components().count());
        let up = |levels| self.name(path_of(&join(home, &"../".repeat(levels))));
        if repository_of(self.all_files, &top).is_some() {
            let done = searched.clone();
            let is_new = searched.insert(up(levels));
            return if is_new {
                self.search_context(&up(levels), &|folder| !done.contains(folder))
            } else {
                Vec::new()
            };
        }
        let mut context = Vec::new();
        for folder in (0..=levels).map(up).filter(|folder| !searched.contains(folder)) {
            context.extend(self.search_context(&folder, &|_| false));
        }
        let near = up(levels.min(1));
        if is_of_a_file && searched.insert(near.clone()) {
            let depth = |name: &str| Path::new(name).components().count();
            let is_near = |folder: &str| {
                let is_another_project =
                    || self.all_files.kind(&path_of(folder).join(".git")).is_ok();
                depth(folder) <= depth(&near) + NEAR_LEVELS
                    && !base_name(folder).starts_with('.')
                    && !is_another_project()
            };
            context.extend(self.search_context(&near, &is_near));
        }
        context
    }

    /// The files in `home` that the format of a selected file there reads together with it.
    fn own_module(&self, home: &str, found: &Found, except: Option<&Path>) -> Vec<String> {
        if found.folders.iter().any(|folder| is_within(home, folder)) {
            return Vec::new();
        }
        let beside = found.members.iter().filter(|member| folder_of(&member.name) == home);
        let owners: HashSet<usize> =
            beside.filter_map(|member| FORMATS.owner_of(&member.name)).collect();
        let mut files =
            if owners.is_empty() { Vec::new() } else { self.search_context(home, &|_| false) };
        let except = except.map(|path| self.name(path));
        files.retain(|name| {
            Some(name) != except.as_ref()
                && FORMATS.owner_of(name).is_some_and(|owner| owners.contains(&owner))
        });
        files
    }
}
