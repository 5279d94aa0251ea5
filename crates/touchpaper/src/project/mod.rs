//! A whole repository: which files belong together, `touchpaper.toml`, and fixes.
//!
//! A project reads through [`Files`], so that the disk, an editor's buffers and a test's map all serve.
//!
//! ```
//! # #[cfg(all(feature = "toml", feature = "kubernetes"))] {
//! use std::{collections::BTreeMap, path::PathBuf};
//!
//! use touchpaper::{Compiler, project::{Project, Selection}};
//!
//! let files = BTreeMap::from([
//!     (PathBuf::from("Cargo.toml"), b"[package]".to_vec()),
//!     (PathBuf::from("nodes/gpu.toml"), b"[settings.kubernetes]\nmax-pod = 58".to_vec()),
//! ]);
//! let report = Project::new(files, Compiler::new()).check(&Selection::default().path("."))?;
//! assert_eq!(report.findings()[0].location().unwrap().file(), "nodes/gpu.toml");
//! # }
//! # Ok::<(), touchpaper::project::ProjectError>(())
//! ```

mod compare;
pub(crate) mod config;
mod error;
mod fix;
pub(crate) mod graph;
pub(crate) mod job;
mod join;
#[cfg(feature = "toml")]
mod logs;
mod overlay;
mod parallel;
mod passed_files;
mod rooted;
pub(crate) mod search;
mod selection;
mod session;
pub(crate) mod survey;
pub(crate) mod tasks;
mod view;

use std::{fmt, path::Path, sync::Arc};

pub use error::ProjectError;
pub use fix::{Fixed, FixedFile, Offer, OfferKind};
pub use selection::Selection;
pub use session::Session;
use touchpaper_files::{Confined, path::name_of};
pub use touchpaper_files::{EntryKind, Files, FolderEntry, read_within_limit};
use touchpaper_format::Naming;

use crate::{Compiler, Error, Inspection, Overview, Rendered, Report, compiler::Detail};
use config::Configs;
use graph::{Graph, Progress};
use overlay::Overlay;
use search::Search;
use survey::Survey;

/// Files that may refer to each other, and the compiler to check them with.
///
/// It reads nothing outside the repository of what is selected, behind a link that leaves it, or in `.git`.
#[derive(Clone)]
pub struct Project {
    files: Arc<dyn Files>,
    compiler: Compiler,
    progress: Option<Progress>,
}

/// The name by which findings refer to `path`.
pub fn display_name(path: &Path) -> String {
    Some(name_of(path)).filter(|name| !name.is_empty()).unwrap_or(".".into())
}

impl Project {
    /// `compiler` holds what outranks every `touchpaper.toml`.
    pub fn new(files: impl Files + 'static, compiler: Compiler) -> Self {
        Self { files: Arc::new(files), compiler, progress: None }
    }

    /// Has a check say how many files it has judged, and of how many.
    #[must_use]
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// The compiler for `file`, with what the nearest `touchpaper.toml` says.
    ///
    /// # Errors
    ///
    /// If that file cannot be read or is not valid.
    pub fn compiler_for(&self, file: &Path) -> Result<Compiler, ProjectError> {
        let [own, current] =
            [file, Path::new(".")].map(|path| Arc::new(Confined::new(self.files.clone(), [path])));
        Ok(Configs::new(own, current, self.compiler.clone()).of(&name_of(file))?.compiler.clone())
    }

    /// Checks what is selected. The rest of its project supplies its context.
    ///
    /// A finding has an edit only if [`fix`](Self::fix) would make it.
    ///
    /// # Errors
    ///
    /// If a selected file or a `touchpaper.toml` cannot be read.
    pub fn check(&self, selection: &Selection) -> Result<Report, ProjectError> {
        let mut report = self.check_with(self.files.clone(), selection)?;
        if selection.has_pipe(&*self.files) {
            fix::withdraw(&mut report, |_| true);
        }
        let check = |overlay| self.check_with(Arc::new(overlay), selection);
        fix::withdraw_unsafe(&self.files, &mut report, &check)?;
        Ok(report)
    }

    /// The node groups that the selection describes or is a part of, as far as they are known.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn inspect(&self, selection: &Selection) -> Result<Inspection, ProjectError> {
        let (survey, graph) = self.evaluate(self.files.clone(), selection, Detail::SETTINGS)?;
        Ok(Inspection::of(&survey, &graph))
    }

    /// Like [`Compiler::inspect`]: the files are one set, and nothing may keep a node from its settings.
    ///
    /// # Errors
    ///
    /// As for [`Compiler::inspect`], and if a file cannot be read.
    pub fn inspect_alone(&self, selection: &Selection) -> Result<Inspection, Error> {
        let (survey, graph) =
            self.evaluate(self.files.clone(), &selection.alone(None), Detail::FINISHED)?;
        Inspection::of(&survey, &graph).require_nodes(crate::inspect::is_obstacle)
    }

    /// The same node groups, with every value that their nodes will have.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), and if no group has the [name](Compiler::node) that is asked for.
    pub fn show(&self, selection: &Selection) -> Result<Overview, Error> {
        Overview::of(self.compiler.clone(), self.inspect(selection)?)
    }

    /// The user data of each node group of the selection. The files are one set, and have no context.
    ///
    /// # Errors
    ///
    /// As for [`Compiler::render`], and if a file cannot be read.
    pub fn render(&self, selection: &Selection) -> Result<Rendered, Error> {
        let (survey, graph) =
            self.evaluate(self.files.clone(), &selection.alone(None), Detail::PRINTED)?;
        Rendered::of(Inspection::of(&survey, &graph))
    }

    /// A class and a pool for each node group that the selection describes.
    ///
    /// # Errors
    ///
    /// As for [`Compiler::render_for_karpenter`], and if a file cannot be read.
    #[cfg(feature = "karpenter")]
    pub fn render_for_karpenter(
        &self,
        selection: &Selection,
    ) -> Result<crate::KarpenterManifests, Error> {
        let (survey, graph) =
            self.evaluate(self.files.clone(), &selection.alone(None), Detail::PRINTED)?;
        crate::KarpenterManifests::of(Inspection::of(&survey, &graph), |node| {
            Ok(self.compiler_for(Path::new(node.file()))?)
        })
    }

    /// Works out the corrections whose meaning is certain. It writes nothing.
    ///
    /// A correction is kept only if a new check shows its finding gone, and no new one.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), and if anything selected came through a pipe.
    pub fn fix(&self, selection: &Selection) -> Result<Fixed, ProjectError> {
        if selection.has_pipe(&*self.files) {
            return Err(ProjectError::new("what comes through a pipe cannot be fixed"));
        }
        let before = self.check_with(self.files.clone(), selection)?;
        fix::fix(&self.files, &before, &|overlay| self.check_with(Arc::new(overlay), selection))
    }

    fn check_with(
        &self,
        files: Arc<dyn Files>,
        selection: &Selection,
    ) -> Result<Report, ProjectError> {
        let (survey, graph) = self.evaluate(files, selection, Detail::FINDINGS)?;
        let mut report = survey.report(&graph.standing);
        report.notes.append(&mut report.idle_files);
        Ok(report)
    }

    /// The one way to node groups. Every command is a view of what it returns.
    fn evaluate(
        &self,
        files: Arc<dyn Files>,
        selection: &Selection,
        detail: Detail,
    ) -> Result<(Survey, Graph), ProjectError> {
        let survey = self.survey(files, selection, self.compiler.with_detail(detail))?;
        let graph = Graph::build(&survey, &|_| None, self.progress.as_ref());
        survey.check_environment(&graph.standing)?;
        Ok((survey, graph))
    }

    fn survey(
        &self,
        all_files: Arc<dyn Files>,
        selection: &Selection,
        compiler: Compiler,
    ) -> Result<Survey, ProjectError> {
        let mut survey = self.search(all_files, selection, compiler)?;
        survey.look_at_all()?;
        #[cfg(feature = "toml")]
        survey.learn_from_logs();
        Ok(survey)
    }

    /// A survey that has yet to look at its files.
    fn search(
        &self,
        all_files: Arc<dyn Files>,
        selection: &Selection,
        compiler: Compiler,
    ) -> Result<Survey, ProjectError> {
        let placed = || selection.items.iter().filter(|item| item.has_place());
        let options = &compiler.options;
        let given = options.var_files.iter().chain(&options.files_dir).map(Path::new);
        let named =
            placed().filter(|item| item.naming != Naming::Found).map(|item| item.path.as_path());
        // What comes through a pipe belongs to the project of the current folder.
        let places = selection
            .items
            .iter()
            .map(|item| if item.has_place() { item.path.as_path() } else { Path::new(".") });
        let confined = Confined::new(all_files.clone(), places);

        let mut files = Overlay::new(Arc::new(confined.with_named(named.chain(given))));
        let mut selection = selection.clone();
        for item in &mut selection.items {
            if item.piped.is_none()
                && !matches!(all_files.kind(&item.path), Ok(EntryKind::File | EntryKind::Folder) if item.has_place())
            {
                let unreadable = |error| ProjectError::unreadable(&name_of(&item.path), &error);
                (item.piped, item.naming) =
                    (Some((all_files.read(&item.path).map_err(unreadable)?, None)), Naming::Piped);
            }
            if let Some((bytes, rest)) = item.piped.take() {
                files.set(&item.path, bytes);
                rest.into_iter().for_each(|rest| files.continue_with(&item.path, rest));
            }
        }
        let files: Arc<dyn Files> = Arc::new(files);
        let current = Arc::new(Confined::new(all_files.clone(), [Path::new(".")]));
        let configs = Configs::new(files.clone(), current, compiler.clone());
        let found =
            Search { all_files: &*all_files, files: &*files, configs: &configs }.run(&selection)?;
        Ok(Survey::new(files, compiler, configs, found))
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project").field("compiler", &self.compiler).finish_non_exhaustive()
    }
}
