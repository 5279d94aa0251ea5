//! The repository that deployers' paths start from, and the tools that build what is in it.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use touchpaper_core::{Fingerprint, Value, limits};
use touchpaper_files::path::{self, folder_of};
use touchpaper_fleet::signs;
use touchpaper_format::{Context, recognise::may_hold_user_data};
use touchpaper_format_kustomize::Overlays;
use touchpaper_lang_kustomize::{Builder, named_paths};

pub(crate) struct Repository<'d> {
    pub(crate) cx: Context<'d>,
    pub(crate) overlays: Overlays<'d>,
    has_bottlerocket: RefCell<HashMap<String, bool>>,
    /// Those that have been read. Many deployers name the same ones.
    pub(crate) values_files: RefCell<HashMap<String, ValuesFile>>,
}

/// All that matters of a values file for what is not built.
pub(crate) struct ValuesFile {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) bears_on_nodes: bool,
}

/// A folder that a deployer names.
pub(crate) struct Found {
    /// The folder from which its path starts.
    pub(crate) top: String,
    pub(crate) folder: String,
}

impl<'d> Repository<'d> {
    pub(crate) fn new(cx: Context<'d>) -> Self {
        Self {
            cx,
            overlays: Overlays::new(cx),
            has_bottlerocket: RefCell::default(),
            values_files: RefCell::default(),
        }
    }

    pub(crate) fn builder(&self) -> &Builder<'d> {
        self.overlays.builder()
    }

    /// The folders within reach that hold `file`, innermost first.
    pub(crate) fn folders_above(&self, file: &str) -> Vec<String> {
        let outwards = std::iter::successors(Some(folder_of(file).to_owned()), |folder| {
            Some(path::join(folder, "..")).filter(|_| folder != "/")
        });
        outwards.take(limits::DEPTH).take_while(|folder| self.cx.files.is_folder(folder)).collect()
    }

    /// The folder that `path` names, for a deployer in `file`. Which folder is the top of its
    /// repository is not written anywhere, so it is the outermost from which the path leads somewhere.
    pub(crate) fn folder(
        &self,
        file: &str,
        path: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<Found> {
        self.folders_above(file).into_iter().rev().find_map(|top| {
            let folder = path::join(&top, path.trim_start_matches('/'));
            (self.cx.files.is_folder(&folder) && is_wanted(&folder))
                .then_some(Found { top, folder })
        })
    }

    /// Whether `path` may be a slip for that of a folder with Bottlerocket nodes, for a deployer in `file`.
    pub(crate) fn is_slip_for_ours(&self, file: &str, path: &str) -> bool {
        let meant = |top: &String| self.cx.files.meant_by(&path::join(top, path), top);
        self.folders_above(file)
            .iter()
            .filter_map(meant)
            .any(|folder| self.has_bottlerocket(&folder))
    }

    /// Like [`folder`](Self::folder), for a file.
    pub(crate) fn file(&self, file: &str, path: &str) -> Option<String> {
        let mut names =
            self.folders_above(file).into_iter().rev().map(|top| path::join(&top, path));
        names.find(|name| self.cx.files.is_file(name))
    }

    pub(crate) fn is_chart(&self, folder: &str) -> bool {
        touchpaper_format_helm::is_chart(self.cx, folder)
    }

    /// The YAML and JSON files in `folder`, and `depth` levels below it.
    pub(crate) fn manifests_in(&self, folder: &str, depth: usize) -> Vec<String> {
        let mut files = self.cx.files.files_in(folder);
        files.retain(|name| [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)));
        for inner in self.cx.files.folders_in(folder).iter().filter(|_| depth > 0) {
            files.extend(self.manifests_in(inner, depth - 1));
        }
        files
    }

    /// Whether any file at any depth of `folder`, or that an overlay there includes, is for Bottlerocket nodes.
    pub(crate) fn has_bottlerocket(&self, folder: &str) -> bool {
        if let Some(known) = self.has_bottlerocket.borrow().get(folder) {
            return *known;
        }
        let (files, mut has) = (self.cx.files, false);
        let (mut waiting, mut seen) = (vec![folder.to_owned()], HashSet::new());
        while let Some(name) = waiting.pop().filter(|_| !has) {
            if !seen.insert(name.clone()) {
                continue;
            }
            if files.is_folder(&name) {
                waiting.extend(
                    files.files_in(&name).into_iter().filter(|name| may_hold_user_data(name)),
                );
                waiting.extend(files.folders_in(&name));
                let kustomization = self.builder().file_in(&name);
                waiting.extend(
                    kustomization.into_iter().flat_map(|file| named_paths(&name, file.text())),
                );
            } else if let Ok(bytes) = files.bytes(&name) {
                let text = String::from_utf8_lossy(&bytes);
                has = self.overlays.is_for_bottlerocket(&text)
                    || signs::may_choose_bottlerocket(&text);
            }
        }
        self.has_bottlerocket.borrow_mut().insert(folder.to_owned(), has);
        has
    }

    pub(crate) fn file_of(&self, value: &Value<'_>) -> &'d str {
        let span = value.get("kind").unwrap_or(value).span();
        self.cx.sources.file_of(span).map_or("", |file| file.name())
    }
}
