//! The one graph of what read what. It decides which results stand, and which a change can have touched.
//!
//! Results are judged, not parts: what another job has judged as a part does not stand alone.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use touchpaper_files::SharedFiles;
use touchpaper_format::Naming;

use super::{
    job::Job,
    join::jobs_to_join,
    parallel,
    survey::{Role, Survey, Surveyed},
    tasks::{Entries, Task},
};

/// Is told how many tasks have been evaluated, and of how many.
pub(super) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// Jobs by their tasks.
pub(super) type Jobs = HashMap<Vec<Task>, Arc<Job>>;

#[derive(Default)]
pub(crate) struct Graph {
    /// Every job that was needed to find those that stand.
    pub(super) jobs: Jobs,
    /// The jobs whose results count, in the caller's order.
    pub(crate) standing: Vec<Arc<Job>>,
}

struct Builder<'a> {
    survey: &'a Survey,
    /// Gives an earlier job for these tasks, if nothing that it depends on has changed.
    earlier: &'a (dyn Fn(&[Task]) -> Option<Arc<Job>> + Sync),
    progress: Option<&'a Progress>,
    shared: SharedFiles,
    jobs: Jobs,
}

impl Graph {
    pub(crate) fn of(survey: &Survey) -> Self {
        Self::build(survey, &|_| None, None)
    }

    pub(super) fn build(
        survey: &Survey,
        earlier: &(dyn Fn(&[Task]) -> Option<Arc<Job>> + Sync),
        progress: Option<&Progress>,
    ) -> Self {
        let entries = Entries::of(survey);
        let shared = SharedFiles::new(entries.files_of_shared_parts());
        let mut builder = Builder { survey, earlier, progress, shared, jobs: Jobs::new() };
        let mut loose: Vec<_> = survey
            .members
            .iter()
            .filter(|(_, file)| matches!(file.role, Role::Loose { .. }))
            .collect();
        loose.sort_by_key(|(_, file)| file.position);
        let file_task = |name: &String, is_template| Task::File { name: name.clone(), is_template };
        if survey.compiler.options.all_user_data {
            let standing =
                builder.run(vec![loose.iter().map(|(name, _)| file_task(name, false)).collect()]);
            return Self { jobs: builder.jobs, standing };
        }

        // What a deployer deploys need not be evaluated alone, so those go first that nothing else can use.
        let is_first =
            |(name, file): &mut (&String, &Surveyed)| file.may_deploy() && !entries.may_use(name);
        let first = loose.extract_if(.., is_first).map(|(name, _)| vec![file_task(name, false)]);
        let (mut waiting, mut evaluated) = (entries.with_signs(), builder.run(first.collect()));
        let mut next = entries.take_outermost(&mut waiting, &judged_by(&which_stand(&evaluated)));
        let mut standing = loop {
            evaluated.extend(builder.run(next.into_iter().map(|task| vec![task]).collect()));
            let standing = which_stand(&evaluated);
            let judged = judged_by(&standing);
            let templates: HashSet<&String> =
                standing.iter().flat_map(|job| &job.dependencies.templates).collect();
            // An object in the context matters only to one that refers to it, or that it refers to.
            let needs_partners =
                standing.iter().any(|job| !job.offers.is_empty() || !job.wants.is_empty());
            let is_due = |(name, file): &mut (&String, &Surveyed)| {
                !judged.contains(name) && (file.is_selected || needs_partners || file.may_deploy())
            };
            let due = loose.extract_if(.., is_due);
            next = due
                .map(|(name, file)| {
                    file_task(name, file.naming == Naming::Named && templates.contains(name))
                })
                .collect();

            if next.is_empty() {
                next = entries.take_outermost(&mut waiting, &judged);
            }
            if next.is_empty() {
                break standing;
            }
        };

        builder.add_spare_environments(&entries, &mut standing);
        let joined = jobs_to_join(survey, &mut standing);
        standing.extend(builder.run(joined));
        standing.sort_by_cached_key(|job| {
            job.own_files().filter_map(|file| Some(survey.members.get(file)?.position)).min()
        });
        Self { jobs: builder.jobs, standing }
    }
}

impl Builder<'_> {
    /// A values file that no deployer names is still an environment of its chart.
    fn add_spare_environments(&mut self, entries: &Entries, standing: &mut Vec<Arc<Job>>) {
        let own = standing.iter().flat_map(|job| job.tasks.iter().flat_map(Task::files)).collect();
        let judged = standing.iter().flat_map(|job| &job.dependencies.judged).cloned().collect();
        let tasks = entries.deployed_by_others(&own, &judged);
        let mut spare = self.run(tasks.into_iter().map(|task| vec![task]).collect());
        spare.retain(|job| !job.dependencies.judged.is_subset(&judged));
        let covered: HashSet<_> = spare.iter().flat_map(|job| &job.dependencies.judged).collect();
        let is_covered =
            |task: &Task| matches!(task, Task::File { name, .. } if covered.contains(name));
        standing.retain(|job| !job.tasks.iter().all(is_covered));
        standing.extend(spare);
    }

    fn run(&mut self, each: Vec<Vec<Task>>) -> Vec<Arc<Job>> {
        let (done, count) = (std::sync::atomic::AtomicUsize::new(0), each.len());
        let jobs = parallel::map(each, |tasks| {
            let job = (self.earlier)(&tasks)
                .unwrap_or_else(|| Arc::new(Job::run(self.survey, &self.shared, tasks)));
            if let Some(progress) = self.progress {
                progress(1 + done.fetch_add(1, std::sync::atomic::Ordering::Relaxed), count);
            }
            job
        });
        self.jobs.extend(jobs.iter().map(|job| (job.tasks.clone(), job.clone())));
        jobs
    }
}

fn judged_by(jobs: &[Arc<Job>]) -> HashSet<&String> {
    jobs.iter().flat_map(|job| &job.dependencies.judged).collect()
}

/// The jobs that are left once each is dropped whose own files those that stand have all judged.
fn which_stand(jobs: &[Arc<Job>]) -> Vec<Arc<Job>> {
    let (mut open, mut standing) = (Vec::from_iter(jobs), Vec::new());
    let mut covered = HashSet::new();
    while !open.is_empty() {
        let may_be_covered: HashSet<_> =
            open.iter().flat_map(|job| &job.dependencies.judged).collect();
        let is_needed = |job: &mut &Arc<Job>| {
            job.own_files().any(|name| !covered.contains(name) && !may_be_covered.contains(name))
        };
        let mut needed: Vec<_> = open.extract_if(.., is_needed).collect();
        if needed.is_empty() {
            // They judge each other. The one that judges most is likeliest to be the outermost.
            let widest = (0..open.len())
                .rev()
                .max_by_key(|position| open[*position].dependencies.judged.len());
            needed.extend(widest.map(|position| open.remove(position)));
        }
        for job in needed {
            covered.extend(&job.dependencies.judged);
            standing.push(job.clone());
        }
        open.retain(|job| !job.own_files().all(|name| covered.contains(name)));
    }
    standing
}
