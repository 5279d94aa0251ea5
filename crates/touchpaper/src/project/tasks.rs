//! What there is to evaluate in a project, as far as outlines tell.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use touchpaper_format::{Entry, Outline};

use super::survey::{Role, Survey};
use crate::formats::FORMATS;

/// One thing to evaluate. With the files that it reads, it decides the result.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Task {
    /// An entry of the format at this position of the list.
    Entry(usize, Entry),
    /// A file alone.
    File {
        name: String,
        /// Whether another file is known to fill it in.
        is_template: bool,
    },
}

impl Task {
    /// The name of its folder, or of its one file.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Entry(_, Entry { name, .. }) | Self::File { name, .. } => name,
        }
    }

    /// Its own files.
    pub(super) fn files(&self) -> &[String] {
        match self {
            Self::Entry(_, entry) => &entry.files,
            Self::File { name, .. } => std::slice::from_ref(name),
        }
    }

    fn calls(&self) -> &[String] {
        match self {
            Self::Entry(_, entry) => &entry.calls,
            Self::File { .. } => &[],
        }
    }
}

/// The entries that may have to do with Bottlerocket, and which of them call which.
pub(super) struct Entries {
    tasks: Vec<Task>,
    /// For each, the positions of those that it calls.
    callees: Vec<Vec<usize>>,
    has_signs: Vec<bool>,
    /// Likewise, without counting what has not been surveyed.
    has_seen_signs: Vec<bool>,
    calls: HashSet<String>,
    unsurveyed: HashSet<String>,
    /// The calls that certainly lead to no signs.
    calls_without_signs: HashSet<String>,
}

impl Entries {
    pub(super) fn of(survey: &Survey) -> Self {
        let tasks = all_entries(survey);
        let mut by_name = HashMap::<&str, Vec<usize>>::new();
        for (position, task) in tasks.iter().enumerate() {
            by_name.entry(task.name()).or_default().push(position);
        }
        let called = |call: &String| by_name.get(call.as_str()).into_iter().flatten().copied();
        let callees: Vec<Vec<usize>> =
            tasks.iter().map(|task| task.calls().iter().flat_map(called).collect()).collect();

        // What has not been surveyed may hold anything.
        let (mut lacks_signs, mut unsurveyed) = (HashMap::<&str, bool>::new(), HashSet::new());
        for call in tasks.iter().flat_map(Task::calls) {
            lacks_signs.entry(call).or_insert_with(|| {
                let mut files = survey.at_or_below(call).peekable();
                if files.peek().is_none() {
                    unsurveyed.insert(call.clone());
                }
                files.peek().is_some() && files.all(|file| !file.has_signs())
            });
        }
        let shows_signs = |task: &Task| {
            matches!(task, Task::Entry(_, entry) if entry.has_signs)
                || survey.signs_on_other_side.contains(task.name())
                || task
                    .files()
                    .iter()
                    .any(|file| survey.members.get(file).is_some_and(|file| file.has_signs()))
                || task
                    .calls()
                    .iter()
                    .any(|call| !lacks_signs[call.as_str()] && !unsurveyed.contains(call))
        };
        let has_seen_signs = spread_to_callers(tasks.iter().map(shows_signs).collect(), &callees);
        let may_have_signs = |(task, is_seen): (&Task, &bool)| {
            *is_seen || task.calls().iter().any(|call| unsurveyed.contains(call))
        };
        let has_signs = tasks.iter().zip(&has_seen_signs).map(may_have_signs).collect();
        let has_signs = spread_to_callers(has_signs, &callees);
        let calls = tasks.iter().flat_map(Task::calls);
        let without_signs = calls.filter(|call| {
            lacks_signs[call.as_str()] && !called(call).any(|callee| has_signs[callee])
        });
        let calls_without_signs = without_signs.cloned().collect();
        let calls = lacks_signs.into_keys().map(str::to_owned).collect();
        Self { tasks, callees, calls, has_signs, has_seen_signs, unsurveyed, calls_without_signs }
    }

    /// The positions of those that may have to do with Bottlerocket.
    pub(super) fn with_signs(&self) -> Vec<usize> {
        (0..self.tasks.len()).filter(|position| self.has_signs[*position]).collect()
    }

    pub(super) fn names_with_signs(&self) -> HashSet<String> {
        self.with_signs()
            .into_iter()
            .map(|position| self.tasks[position].name().to_owned())
            .collect()
    }

    /// The files of those that more than one entry with signs calls, however indirectly.
    pub(super) fn files_of_shared_parts(&self) -> BTreeSet<String> {
        let mut callers = vec![0; self.tasks.len()];
        for caller in self.with_signs() {
            let others = self.callees[caller].iter().filter(|callee| **callee != caller);
            others.for_each(|callee| callers[*callee] += 1);
        }
        let is_shared = spread(callers.iter().map(|count| *count > 1).collect(), &self.callees);
        let shared = self.tasks.iter().zip(is_shared).filter(|(_, is_shared)| *is_shared);
        shared.flat_map(|(task, _)| task.files()).cloned().collect()
    }

    /// Whether the file `name` is a part of any, as far as their outlines tell.
    pub(super) fn may_use(&self, name: &str) -> bool {
        Path::new(name)
            .ancestors()
            .any(|place| place.to_str().is_some_and(|own| self.calls.contains(own)))
    }

    /// Takes out of `waiting` those that are not all `judged`, and that no other such calls. If they
    /// call each other, it takes the first.
    pub(super) fn take_outermost(
        &self,
        waiting: &mut Vec<usize>,
        judged: &HashSet<&String>,
    ) -> Vec<Task> {
        let is_left = |position: &mut usize| {
            self.tasks[*position].files().iter().any(|file| !judged.contains(file))
        };
        let mut left: Vec<usize> = waiting.extract_if(.., is_left).collect();
        let others = |caller: &usize| {
            self.callees[*caller]
                .iter()
                .filter(|callee| *callee != caller)
                .copied()
                .collect::<Vec<_>>()
        };
        let called: HashSet<usize> = left.iter().flat_map(others).collect();
        let mut outermost: Vec<usize> =
            left.extract_if(.., |position| !called.contains(position)).collect();
        if outermost.is_empty() && !left.is_empty() {
            outermost.push(left.remove(0));
        }
        waiting.append(&mut left);
        outermost.into_iter().map(|position| self.task(position)).collect()
    }

    /// Each entry that is no standing job's own and may have spare environments, told what is `judged`.
    pub(super) fn deployed_by_others(
        &self,
        own: &HashSet<&String>,
        judged: &BTreeSet<String>,
    ) -> Vec<Task> {
        let mut tasks = Vec::new();
        for (task, has_signs) in self.tasks.iter().zip(&self.has_seen_signs) {
            let Task::Entry(format, entry) = task else { continue };
            let is_own = entry.files.iter().any(|file| own.contains(file));
            if entry.has_spare_environments && *has_signs && !is_own {
                let from_its_name = judged.range(entry.name.clone()..);
                let within = from_its_name.take_while(|file| file.starts_with(&entry.name));
                let judged_elsewhere = Some(within.cloned().collect());
                tasks.push(Task::Entry(*format, Entry { judged_elsewhere, ..entry.clone() }));
            }
        }
        tasks
    }

    fn task(&self, position: usize) -> Task {
        let (mut pending, mut seen) = (vec![position], HashSet::from([position]));
        let (mut without_signs, mut unsurveyed) = (BTreeSet::new(), BTreeSet::new());
        while let Some(next) = pending.pop() {
            let calls = self.tasks[next].calls().iter();
            if !self.has_seen_signs[position] {
                unsurveyed
                    .extend(calls.clone().filter(|call| self.unsurveyed.contains(*call)).cloned());
            }
            without_signs
                .extend(calls.filter(|call| self.calls_without_signs.contains(*call)).cloned());
            pending.extend(self.callees[next].iter().filter(|callee| seen.insert(**callee)));
        }
        let mut task = self.tasks[position].clone();
        if let Task::Entry(_, entry) = &mut task {
            entry.calls_without_signs = without_signs;
            entry.unsurveyed_calls = unsurveyed;
        }
        task
    }
}

fn all_entries(survey: &Survey) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (position, format) in FORMATS.iter().enumerate() {
        let owned = survey.members.iter().filter_map(|(name, file)| match &file.role {
            Role::Owned(owner, outline) if *owner == position => Some((name.as_str(), outline)),
            _ => None,
        });
        let owned: Vec<(&str, &Outline)> = owned.collect();
        let entries =
            format.by_name.filter(|_| !owned.is_empty()).map(|files| (files.entries)(&owned));
        tasks.extend(
            entries
                .into_iter()
                .flatten()
                .map(|entry| Task::Entry(position, configured(survey, entry))),
        );
    }
    tasks
}

/// `entry`, with the environments that `touchpaper.toml` names for it in place of those that were found.
fn configured(survey: &Survey, mut entry: Entry) -> Entry {
    let Some(Ok(config)) = entry.files.first().map(|file| survey.configs.of(file)) else {
        return entry;
    };
    let named: Vec<_> =
        config.environments.iter().filter(|named| named.entry == entry.name).collect();
    if !named.is_empty() {
        entry.environments = named.into_iter().map(|named| named.environment.clone()).collect();
        entry.has_signs = true;
    }
    entry
}

/// Marks each caller of what is marked, however indirectly.
fn spread_to_callers(marked: Vec<bool>, callees: &[Vec<usize>]) -> Vec<bool> {
    let mut callers = vec![Vec::new(); marked.len()];
    for (caller, own) in callees.iter().enumerate() {
        own.iter().for_each(|callee| callers[*callee].push(caller));
    }
    spread(marked, &callers)
}

/// Marks all that `links` lead to from what is marked.
fn spread(mut marked: Vec<bool>, links: &[Vec<usize>]) -> Vec<bool> {
    let mut pending: Vec<usize> = (0..marked.len()).filter(|position| marked[*position]).collect();
    while let Some(position) = pending.pop() {
        for &next in &links[position] {
            if !std::mem::replace(&mut marked[next], true) {
                pending.push(next);
            }
        }
    }
    marked
}
