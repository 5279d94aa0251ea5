//! Compares two checkouts, two files, or the two sides of a plan.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use touchpaper_files::{Confined, Dependency, EntryKind, Files};

use super::{
    Project,
    config::Configs,
    error::ProjectError,
    graph::Graph,
    job::Job,
    passed_files,
    rooted::Rooted,
    search::Search,
    selection::Selection,
    survey::Survey,
    tasks::{Entries, Task},
};
use crate::{Diff, Error, Inspection, compiler::Detail, diff::Pairing};

impl Project {
    /// Compares the node groups below the folder `old` with those below `new`.
    ///
    /// Groups pair by environment and name. Files are named from these two folders.
    ///
    /// # Errors
    ///
    /// If a file or a `touchpaper.toml` cannot be read.
    pub fn diff(&self, old: &Path, new: &Path) -> Result<Diff, ProjectError> {
        self.compare_checkouts(self.search_from(old)?, self.search_from(new)?)
    }

    /// Compares what `path` is among the `base` files, such as an earlier revision, with what it is now.
    ///
    /// # Errors
    ///
    /// If a file or a `touchpaper.toml` cannot be read, or neither side has `path`.
    pub fn diff_with_base(
        &self,
        base: impl Files + 'static,
        path: &Path,
    ) -> Result<Diff, ProjectError> {
        let base: Arc<dyn Files> = Arc::new(base);
        let is_in_base = base.kind(path).is_ok();
        let survey = |files: &Arc<dyn Files>, may_lack_it: bool| {
            let is_absent = may_lack_it && files.kind(path).is_err();
            let selection =
                if is_absent { Selection::default() } else { Selection::default().found(path) };
            self.search(files.clone(), &selection, self.compiler.with_detail(Detail::SETTINGS))
        };
        self.compare_checkouts(survey(&base, true)?, survey(&self.files, is_in_base)?)
    }

    /// Compares the node groups of two inputs, which need not have one format. Two lone groups always pair.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or no groups can be paired.
    pub fn diff_files(&self, old: &Selection, new: &Selection) -> Result<Diff, Error> {
        let side = |own: &Selection, other: &Selection| {
            let other = other.items.first().map(|item| item.path.as_path());
            let inspection = self.inspect(&own.alone(other))?;
            if !inspection.nodes.is_empty() || inspection.left_out.len() != 1 {
                return Ok(inspection);
            }
            // A lone group pairs with the one that is asked for, whatever its name.
            let mut unfiltered = self.clone();
            unfiltered.compiler.node = None;
            unfiltered.inspect(&own.alone(other))
        };
        let (old, new) = (side(old, new)?, side(new, old)?);
        if old.nodes.is_empty() && new.nodes.is_empty() && !new.left_out.is_empty() {
            return Err(Error::NoSuchNode(new.left_out));
        }
        self.compiler.diff(&old, &new)
    }

    /// Compares what nodes have with what they would get from a Terraform plan.
    ///
    /// # Errors
    ///
    /// If the selection is no plan, or cannot be read.
    pub fn diff_plan(&self, plan: &Selection) -> Result<Diff, Error> {
        Diff::of_plan(&self.compiler, &self.inspect(&plan.alone(None))?)
    }

    fn search_from(&self, root: &Path) -> Result<Survey, ProjectError> {
        let kind = self
            .files
            .kind(root)
            .map_err(|error| ProjectError::unreadable(&root.to_string_lossy(), &error))?;
        if kind != EntryKind::Folder {
            return Err(ProjectError::new(format!("{} is not a folder", root.display())));
        }
        let base = Arc::new(Confined::new(self.files.clone(), [root]));
        let files: Arc<dyn Files> = Arc::new(Rooted { base, root: root.to_owned() });
        let compiler = self.compiler.with_detail(Detail::SETTINGS);
        let current = Arc::new(Confined::new(self.files.clone(), [Path::new(".")]));
        let configs = Configs::new(files.clone(), current, compiler.clone());
        let search = Search { all_files: &*files, files: &*files, configs: &configs };
        let found = search.run(&Selection::default().path(".").alone(None))?;
        Ok(Survey::new(files, compiler, configs, found))
    }

    /// A job that gets the same answers on both sides is run once, and the change has not touched it.
    fn compare_checkouts(&self, mut old: Survey, mut new: Survey) -> Result<Diff, ProjectError> {
        let same_files = new.look_at_both(&mut old)?;
        [new.signs_on_other_side, old.signs_on_other_side] =
            [&old, &new].map(|side| Entries::of(side).names_with_signs());
        let (old, new) = (&old, &new);
        // The new side goes first, since it is usually the disk, which is quicker to read.
        let after = Graph::of(new);
        let answers = Mutex::new(HashMap::<Dependency, u64>::new());
        let answer = |asked: &Dependency| {
            let known = || answers.lock().unwrap_or_else(PoisonError::into_inner);
            let remembered = known().get(asked).copied();
            remembered.unwrap_or_else(|| {
                let answer = asked.answer(&*old.files);
                *known().entry(asked.clone()).or_insert(answer)
            })
        };
        let is_same = |(asked, given): (&Dependency, &u64)| {
            matches!(asked, Dependency::Content(name) if same_files.contains(name))
                || answer(asked) == *given
        };
        let untouched = |tasks: &[Task]| {
            let job =
                after.jobs.get(tasks).filter(|job| job.config == Job::config_of(old, tasks))?;
            job.dependencies.answers.iter().all(is_same).then(|| job.clone())
        };
        let before = Graph::build(old, &untouched, None);
        new.check_environment(&[&before.standing[..], &after.standing].concat())?;
        let passed = [(old, &before), (new, &after)]
            .map(|(survey, graph)| passed_files::find(survey, graph, &same_files));
        let [old, new] = [(old, before), (new, after)].map(|(survey, mut graph)| {
            // A saved plan tells of a change; it is no part of one.
            graph.standing.retain(|job| job.before.is_none());
            Inspection::of(survey, &graph)
        });
        Ok(Diff::of(&self.compiler, &old, &new, Pairing::Checkouts)
            .and_not_compared(passed.concat()))
    }
}
