//! A project that stays checked while its files change.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use touchpaper_files::{
    Dependency, EntryKind, SharedFiles,
    path::{base_name, folder_of, is_within, name_of, path_of},
};
use touchpaper_format::recognise::is_candidate;

use super::{
    Project, config::FILE_NAME, error::ProjectError, graph::Graph, job::Job, search::is_searched,
    selection::Selection, survey::Survey, tasks::Task,
};
use crate::{Finding, formats::FORMATS};

/// The findings of some folders, kept up to date by checking again only what a change can affect.
///
/// Each method that checks returns the files whose findings may have changed.
pub struct Session {
    project: Project,
    roots: Vec<PathBuf>,
    /// Open files, which are checked although a search of the roots may not find them.
    opened: BTreeSet<PathBuf>,
    survey: Option<Survey>,
    graph: Graph,
    /// For each file or folder, the tasks of the jobs that have asked about it.
    readers: HashMap<String, HashSet<Vec<Task>>>,
    /// The position of each job among those that stand.
    positions: HashMap<Vec<Task>, usize>,
    findings: BTreeMap<String, Vec<Finding>>,
}

fn files_with_findings(job: &Job) -> impl Iterator<Item = String> {
    job.outcome.findings.iter().filter_map(|finding| Some(finding.location()?.file().to_owned()))
}

impl Session {
    /// A session for the folders `roots`. Nothing is checked until [`check_all`](Self::check_all).
    pub fn new(project: Project, roots: Vec<PathBuf>) -> Self {
        Self {
            project,
            roots,
            opened: BTreeSet::new(),
            survey: None,
            graph: Graph::default(),
            readers: HashMap::new(),
            positions: HashMap::new(),
            findings: BTreeMap::new(),
        }
    }

    /// Its project.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The findings in `file`, in order.
    pub fn findings(&self, file: &Path) -> &[Finding] {
        self.findings.get(&name_of(file)).map(Vec::as_slice).unwrap_or_default()
    }

    /// Checks everything anew.
    ///
    /// # Errors
    ///
    /// As for [`Project::check`]. The findings then stay as they were.
    pub fn check_all(&mut self) -> Result<Vec<PathBuf>, ProjectError> {
        let is_there =
            |file: &&PathBuf| matches!(self.project.files.kind(file), Ok(EntryKind::File));
        let selection = self.roots.iter().fold(Selection::default(), Selection::path);
        let selection = self.opened.iter().filter(is_there).fold(selection, Selection::found);
        self.survey = Some(self.project.survey(
            self.project.files.clone(),
            &selection,
            self.project.compiler.clone(),
        )?);
        self.graph = Graph::default();
        Ok(self.rebuild(&HashSet::new()))
    }

    /// Takes in that the user has opened or edited `file`, which is checked wherever it lies.
    ///
    /// # Errors
    ///
    /// As for [`check_all`](Self::check_all).
    pub fn edited(&mut self, file: &Path) -> Result<Vec<PathBuf>, ProjectError> {
        let name = name_of(file);
        let is_member = self
            .survey
            .as_ref()
            .is_some_and(|survey| survey.members.get(&name).is_some_and(|file| file.is_selected));
        let is_new = !is_member
            && is_candidate(FORMATS, base_name(&name))
            && self.opened.insert(file.to_owned());
        if is_new || base_name(&name) == FILE_NAME {
            self.check_all()
        } else {
            self.take_in(&[name])
        }
    }

    /// Takes in that the user has closed `file`, which from now on is checked only if a search finds it.
    ///
    /// # Errors
    ///
    /// As for [`check_all`](Self::check_all).
    pub fn closed(&mut self, file: &Path) -> Result<Vec<PathBuf>, ProjectError> {
        if self.opened.remove(file) { self.check_all() } else { self.changed(&[file.to_owned()]) }
    }

    /// Takes in that something else has changed, made or removed the files or folders at `paths`.
    ///
    /// # Errors
    ///
    /// As for [`check_all`](Self::check_all).
    pub fn changed(&mut self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, ProjectError> {
        let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
        if names.iter().any(|name| self.needs_a_search(name)) {
            self.check_all()
        } else {
            self.take_in(&names)
        }
    }

    /// Only a new search can tell which files there are, since version control may ignore some.
    fn needs_a_search(&self, name: &str) -> bool {
        let Some(survey) = &self.survey else { return true };
        match self.project.files.kind(Path::new(name)) {
            _ if name.split('/').any(|step| step == ".git") => false,
            _ if [FILE_NAME, ".gitignore"].contains(&base_name(name)) => true,
            Ok(EntryKind::Folder) => true,
            // What was within reach may now lead out of it.
            Ok(_) if self.is_link(name) => true,
            Ok(_) => {
                !survey.members.contains_key(name)
                    && is_candidate(FORMATS, base_name(name))
                    && is_searched(&survey.configs, name)
            }
            Err(_) => {
                survey.at_or_below(name).next().is_some()
                    || self.readers.keys().any(|read| read != name && is_within(read, name))
            }
        }
    }

    fn is_link(&self, name: &str) -> bool {
        let real = |name| self.project.files.real_path(path_of(name)).ok();
        real(name) != real(folder_of(name)).map(|folder| folder.join(base_name(name)))
    }

    /// Runs again each job that has asked about one of the files `names` and would get another answer.
    fn take_in(&mut self, names: &[String]) -> Result<Vec<PathBuf>, ProjectError> {
        let Some(survey) = &mut self.survey else { return self.check_all() };
        let (mut has_other_roles, mut stale) = (false, HashSet::new());
        for name in names {
            has_other_roles |= survey.update(name)?;
            // A new file may bring new folders with it.
            let folders = std::iter::successors(Some(name.as_str()), |name| {
                Some(folder_of(name)).filter(|above| above != name)
            });
            for asked in folders.flat_map(|name| {
                [Dependency::Content, Dependency::Kind, Dependency::Listing]
                    .map(|ask| ask(name.to_owned()))
            }) {
                let answer = std::cell::LazyCell::new(|| asked.answer(&*survey.files));
                let is_stale = |tasks: &&Vec<Task>| {
                    self.graph
                        .jobs
                        .get(*tasks)
                        .and_then(|job| job.dependencies.answers.get(&asked))
                        .is_some_and(|old| *old != *answer)
                };
                stale.extend(
                    self.readers.get(asked.name()).into_iter().flatten().filter(is_stale).cloned(),
                );
            }
        }
        Ok(if has_other_roles { self.rebuild(&stale) } else { self.replace(stale) })
    }

    /// The usual edit ties no other files together, and then the rest of the graph stays as it is.
    fn replace(&mut self, stale: HashSet<Vec<Task>>) -> Vec<PathBuf> {
        let Some(survey) = &self.survey else { return Vec::new() };
        let run = |tasks| Arc::new(Job::run(survey, &SharedFiles::default(), tasks));
        let jobs: Vec<_> = stale.into_iter().map(run).collect();
        let (mut files, mut has_same_ties) = (BTreeSet::new(), true);
        for job in jobs {
            self.note_reads(&job);
            if let Some(position) = self.positions.get(&job.tasks) {
                let old = std::mem::replace(&mut self.graph.standing[*position], job.clone());
                files.extend(files_with_findings(&old).chain(files_with_findings(&job)));
            }
            let old = self.graph.jobs.insert(job.tasks.clone(), job.clone());
            has_same_ties &= old.is_some_and(|old| old.has_same_ties(&job));
        }
        if !has_same_ties {
            return self.rebuild(&HashSet::new());
        }
        files.iter().for_each(|file| self.gather_findings_in(file));
        files.into_iter().map(PathBuf::from).collect()
    }

    fn gather_findings_in(&mut self, file: &str) {
        let Some(survey) = &self.survey else { return };
        let positions: BTreeSet<_> = self
            .readers
            .get(file)
            .into_iter()
            .flatten()
            .filter_map(|tasks| self.positions.get(tasks))
            .collect();
        let jobs: Vec<_> =
            positions.into_iter().map(|position| self.graph.standing[*position].clone()).collect();
        let mut findings = survey.report(&jobs).findings;
        findings.retain(|finding| finding.location().is_some_and(|place| place.file() == file));
        self.findings.insert(file.to_owned(), findings);
    }

    fn note_reads(&mut self, job: &Job) {
        for asked in job.dependencies.answers.keys() {
            self.readers.entry(asked.name().to_owned()).or_default().insert(job.tasks.clone());
        }
    }

    /// Builds the graph anew, with every job but the `stale` ones as it was.
    fn rebuild(&mut self, stale: &HashSet<Vec<Task>>) -> Vec<PathBuf> {
        let Some(survey) = &self.survey else { return Vec::new() };
        let earlier =
            |tasks: &[Task]| self.graph.jobs.get(tasks).filter(|_| !stale.contains(tasks)).cloned();
        self.graph = Graph::build(survey, &earlier, None);
        self.positions = self
            .graph
            .standing
            .iter()
            .enumerate()
            .map(|(position, job)| (job.tasks.clone(), position))
            .collect();

        let mut files: BTreeSet<String> = std::mem::take(&mut self.findings).into_keys().collect();
        for finding in survey.report(&self.graph.standing).findings {
            if let Some(file) = finding.location().map(|place| place.file().to_owned()) {
                self.findings.entry(file).or_default().push(finding);
            }
        }
        self.readers.clear();
        Vec::from_iter(self.graph.jobs.values().cloned())
            .iter()
            .for_each(|job| self.note_reads(job));
        files.extend(self.findings.keys().cloned());
        files.into_iter().map(PathBuf::from).collect()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("roots", &self.roots).finish_non_exhaustive()
    }
}
