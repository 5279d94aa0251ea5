//! What a caller is shown of the jobs that stand: only what has to do with its selection.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use touchpaper_core::{Finding, Location};
use touchpaper_files::Dependency;
use touchpaper_format::Naming;

use super::{error::ProjectError, job::Job, survey::Survey};
use crate::Report;

impl Survey {
    /// Whether `job` is, or reads, anything that is selected.
    pub(crate) fn concerns(&self, job: &Job) -> bool {
        self.owns(job) || job.dependencies.judged.iter().any(|file| self.is_selected(file))
    }

    fn owns(&self, job: &Job) -> bool {
        job.own_files().any(|file| self.is_selected(file))
    }

    /// Tells the files whose findings in `job` are reported. What a selected file reads counts as selected.
    fn shown_files<'a>(&'a self, job: &'a Job) -> impl Fn(&str) -> bool + 'a {
        let is_own = self.owns(job);
        let context: HashSet<&str> =
            job.own_files().map(String::as_str).filter(|file| !self.is_selected(file)).collect();
        move |file| {
            self.is_selected(file)
                || is_own && !context.contains(file) && !self.configs.excludes_with_folders(file)
        }
    }

    /// Whether what holds in these `environments`, or in none, is asked for.
    pub(crate) fn is_asked_for<'e>(&self, environments: impl IntoIterator<Item = &'e str>) -> bool {
        let Some(wanted) = &self.compiler.environment else { return true };
        let mut environments = environments.into_iter().peekable();
        environments.peek().is_none() || environments.any(|name| is_environment(name, wanted))
    }

    /// The findings of `job` that are reported.
    pub(super) fn findings_of<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a Finding> {
        let is_shown = self.shown_files(job);
        job.outcome.findings.iter().filter(move |finding| {
            let is_about_selected =
                || finding.related().map(Location::file).is_some_and(|file| self.is_selected(file));
            let is_placed = |place: &Location| {
                is_shown(place.file())
                    || is_about_selected() && !self.configs.excludes_with_folders(place.file())
            };
            finding.location().is_none_or(is_placed) && self.is_asked_for(finding.environments())
        })
    }

    pub(crate) fn report(&self, standing: &[Arc<Job>]) -> Report {
        let mut report = Report { notes: self.notes.clone(), ..Report::default() };
        let shared = read_by_several(standing);
        let has_bottlerocket = standing
            .iter()
            .any(|job| job.outcome.has_substance() && !self.only_lacks_an_object(job));
        let mut counted = HashSet::new();
        for job in standing.iter().filter(|job| has_bottlerocket || !self.only_lacks_an_object(job))
        {
            let (outcome, is_shown) = (&job.outcome, self.shown_files(job));
            for finding in self.findings_of(job).cloned() {
                // A fix that suits one reader may harm another.
                let is_shared =
                    finding.location().is_some_and(|place| shared.contains(place.file()));
                report.findings.push(if is_shared { finding.without_edit() } else { finding });
            }
            let environments =
                outcome.environments.iter().filter(|name| self.is_asked_for(name.as_deref()));
            let nodes = environments.count();
            if nodes == 0 && !outcome.environments.is_empty() {
                continue;
            }
            report
                .not_checked
                .extend(outcome.not_checked.iter().filter(|place| is_shown(place.file())).cloned());
            if self.owns(job) {
                report.notes.extend(outcome.notes.iter().cloned());
            }
            if outcome.has_substance() && self.concerns(job) {
                report.nodes += nodes;
                counted.extend(
                    job.own_files().chain(&job.dependencies.judged).filter(|file| is_shown(file)),
                );
            }
        }
        counted.extend(&self.logs);
        report.files = counted.len();
        let reads = |name: &String| {
            standing.iter().flat_map(|job| &job.dependencies.judged).any(|file| file == name)
        };
        let idle = self.named.iter().filter(|name| {
            !counted.contains(name) && (self.compiler.environment.is_none() || !reads(name))
        });
        report.idle_files =
            idle.map(|name| format!("{name} holds no Bottlerocket user data")).collect();
        report.put_in_order();
        report
    }

    /// Fails if the caller has asked for an environment that there is not.
    pub(super) fn check_environment(&self, standing: &[Arc<Job>]) -> Result<(), ProjectError> {
        let Some(wanted) = &self.compiler.environment else { return Ok(()) };
        let names: BTreeSet<&str> = standing
            .iter()
            .flat_map(|job| job.outcome.environments.iter().flatten())
            .map(|name| &**name)
            .collect();
        if names.iter().any(|name| is_environment(name, wanted)) {
            return Ok(());
        }
        let known = if names.is_empty() {
            "there are none".to_owned()
        } else {
            format!("there are: {}", Vec::from_iter(names).join(", "))
        };
        Err(ProjectError::new(format!(
            "no environment with a Bottlerocket node group is named `{wanted}`; {known}"
        )))
    }

    /// Whether all that `job` has to say is that it lacks an object. In a project with no sign of
    /// Bottlerocket, that is noise.
    fn only_lacks_an_object(&self, job: &Job) -> bool {
        let outcome = &job.outcome;
        let was_found =
            |file: &String| self.members.get(file).is_none_or(|file| file.naming == Naming::Found);
        !job.wants.is_empty()
            && outcome.environments.is_empty()
            && outcome.findings.is_empty()
            && outcome.not_checked.len() <= job.wants.len()
            && job.own_files().all(was_found)
    }
}

/// Whether `wanted` is the environment's `name`, or whole words of it, as `prod` is of `infra (envs/prod.tfvars)`.
fn is_environment(name: &str, wanted: &str) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric();
    name.match_indices(wanted).any(|(at, _)| {
        !name[..at].ends_with(is_in_word) && !name[at + wanted.len()..].starts_with(is_in_word)
    })
}

fn read_by_several(standing: &[Arc<Job>]) -> HashSet<&str> {
    let mut readers = HashMap::<&str, usize>::new();
    for asked in standing.iter().flat_map(|job| job.dependencies.answers.keys()) {
        if let Dependency::Content(name) = asked {
            *readers.entry(name).or_default() += 1;
        }
    }
    readers.into_iter().filter(|(_, count)| *count > 1).map(|(name, _)| name).collect()
}
