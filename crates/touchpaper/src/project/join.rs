//! Gathers jobs whose objects refer to each other, such as a NodePool and its class.

use std::{collections::BTreeMap, sync::Arc};

use touchpaper_format::{Nearest, Reference, in_likest_environment};

use super::{job::Job, survey::Survey, tasks::Task};

/// Two objects of one name are enough to show that a reference is ambiguous.
const MOST_RIVALS: usize = 2;
/// How many environments are searched for the one that goes with another.
const MOST_ENVIRONMENTS: usize = 256;

/// Takes out of `standing` the jobs that must be run again, and returns their tasks joined. Each
/// task ends up in one job, so the work stays linear however many files share another.
pub(super) fn jobs_to_join(survey: &Survey, standing: &mut Vec<Arc<Job>>) -> Vec<Vec<Task>> {
    if standing.iter().all(|job| job.wants.is_empty()) {
        return Vec::new();
    }
    let groups = group_by_references(standing);
    let mut joined = BTreeMap::<usize, Vec<Arc<Job>>>::new();
    for (position, job) in std::mem::take(standing).into_iter().enumerate() {
        let leader = groups.leader(position);
        if groups.sizes[leader] > 1 {
            joined.entry(leader).or_default().push(job);
        } else {
            standing.push(job);
        }
    }
    let reads_a_selected_file = |job: &Arc<Job>| {
        job.dependencies.answers.keys().any(|asked| survey.is_selected(asked.name()))
    };
    let wanted = joined.into_values().filter(|jobs| jobs.iter().any(reads_a_selected_file));
    wanted.map(|jobs| jobs.iter().flat_map(|job| job.tasks.clone()).collect()).collect()
}

fn group_by_references(jobs: &[Arc<Job>]) -> Groups {
    let mut offers = Nearest::default();
    // Bottlerocket's come first, so that they are among the rivals.
    for has_substance in [true, false] {
        for (position, job) in
            jobs.iter().enumerate().filter(|(_, job)| job.outcome.has_substance() == has_substance)
        {
            for offer in &job.offers {
                offers.add(
                    &offer.object,
                    None,
                    &offer.file,
                    (position, offer.environment.as_deref()),
                );
            }
        }
    }
    let mut groups = Groups::new(jobs.len());
    for (position, job) in jobs.iter().enumerate() {
        for want in &job.wants {
            let offering = offers.find(&want.object, None, &want.file).iter().copied();
            let offering = offering.filter(|(other, _)| !is_another_build_of(&jobs[*other], want));
            let offering: Vec<_> = offering
                .take(if want.environment.is_some() { MOST_ENVIRONMENTS } else { MOST_RIVALS })
                .collect();
            let likest =
                in_likest_environment(want.environment.as_deref(), &offering, |(_, name)| name);
            for (other, _) in likest.into_iter().take(MOST_RIVALS) {
                groups.unite(position, other);
            }
        }
    }
    groups
}

/// Whether `job` deploys the very object that wants, as prod does what staging does. Such twins go
/// to different clusters, and share nothing.
fn is_another_build_of(job: &Job, want: &Reference) -> bool {
    want.environment.is_some() && job.dependencies.judged.contains(&want.file)
}

/// Disjoint groups of numbers.
struct Groups {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Groups {
    fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), sizes: vec![1; count] }
    }

    fn leader(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    fn unite(&mut self, one: usize, other: usize) {
        let mut leaders = [self.leader(one), self.leader(other)];
        leaders.sort_by_key(|leader| self.sizes[*leader]);
        let [smaller, larger] = leaders;
        if smaller != larger {
            self.parents[smaller] = larger;
            self.sizes[larger] += self.sizes[smaller];
        }
    }
}
