//! Checks many files in parallel, holding only a few in memory at a time.
//!
//! Each file is checked alone, and Terraform a folder at a time. Files that others show to be patches
//! or templates are then checked again as such, and NodePools with the file of their class.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;
use touchpaper::{Input, Report};

use crate::{
    config::Configs,
    files,
    options::ReadOptions,
    report::Summary,
    walk::{self, File},
};

/// From this many files on, a terminal shows progress.
const LONG_RUN: usize = 500;

/// Files that were checked as one set.
struct Checked<'f> {
    files: Vec<&'f File>,
    report: Report,
}

impl<'f> Checked<'f> {
    fn path(&self) -> &'f Path {
        &self.files[0].path
    }
}

/// What other files have said that a file is.
type Marks<'f> = HashMap<&'f Path, fn(Input) -> Input>;

pub(crate) fn check(paths: &[PathBuf], options: &ReadOptions) -> Result<Summary> {
    let configs = options.configs();
    let found = walk::find(paths, &configs, || options.jobs())?;
    let check_sets = |sets, marks: &Marks<'_>| check_sets(sets, marks, &configs, options);
    let mut alone = check_sets(first_sets(&found.files), &Marks::new())?;
    drop_files_read_by_terraform(&mut alone);
    let mut marks = Marks::new();
    marks.extend(patches(&alone).map(|path| (path, Input::patch as _)));
    marks.extend(likely_templates(&alone).map(|path| (path, Input::template as _)));
    let misread = alone.extract_if(.., |set| marks.contains_key(set.path()));
    let reread = check_sets(misread.map(|set| set.files).collect(), &marks)?;
    alone.extend(reread);
    let paired = check_sets(pools_with_classes(&alone), &marks)?;

    let mut summary = Summary { notes: found.notes, ..Summary::default() };
    let joined: HashSet<&Path> =
        paired.iter().flat_map(|set| &set.files).map(|file| file.path.as_path()).collect();
    let mut unchecked = HashMap::new();
    for Checked { files, report } in alone {
        if report.nodes() + report.findings().len() + report.unchecked() > 0
            || joined.contains(files[0].path.as_path())
        {
            summary.files += files.len() + report.links().consumed.len();
        } else {
            let named = files.iter().filter(|file| !file.discovered);
            summary.notes.extend(named.map(|file| {
                format!("{} holds no Bottlerocket user data", files::name(&file.path))
            }));
        }
        if joined.contains(files[0].path.as_path()) {
            unchecked.insert(&files[0].path, report.unchecked());
        }
        summary.unchecked += report.unchecked();
        summary.notes.extend_from_slice(report.notes());
        summary.findings.extend(report.into_findings());
    }
    for Checked { files, report } in paired {
        let counted: usize = files.iter().filter_map(|file| unchecked.get(&file.path)).sum();
        summary.unchecked += report.unchecked().saturating_sub(counted);
        summary.findings.extend(report.into_findings());
    }
    summary.findings.sort();
    summary.findings.dedup();
    Ok(summary)
}

fn first_sets(files: &[File]) -> Vec<Vec<&File>> {
    let (mut sets, mut modules) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for file in files {
        if Input::is_terraform(&file.path.to_string_lossy()) {
            modules.entry(files::folder(&file.path)).or_default().push(file);
        } else {
            sets.push(vec![file]);
        }
    }
    sets.extend(modules.into_values());
    sets
}

fn check_sets<'f>(
    sets: Vec<Vec<&'f File>>,
    marks: &Marks<'_>,
    configs: &Configs,
    options: &ReadOptions,
) -> Result<Vec<Checked<'f>>> {
    let check = |files: Vec<&'f File>| {
        let open = |file: &&File| {
            files::input(&file.path)
                .map(marks.get(file.path.as_path()).copied().unwrap_or(|input| input))
                .map(|input| if file.discovered { input.discovered() } else { input })
        };
        let inputs = files.iter().map(open).collect::<Result<Vec<_>>>()?;
        Ok(Checked { report: configs.of(&files[0].path)?.compiler.check(inputs), files })
    };
    if sets.len() < 2 {
        return sets.into_iter().map(check).collect();
    }
    options.start_threads();
    let progress = (sets.len() >= LONG_RUN)
        .then(|| ProgressBar::new(sets.len() as u64).with_finish(ProgressFinish::AndClear));
    let progress = progress.filter(|bar| !bar.is_hidden());
    let results: Vec<_> = sets
        .into_par_iter()
        .map(check)
        .inspect(|_| progress.iter().for_each(|bar| bar.inc(1)))
        .collect();
    // Collected first, so that the error is the same for any number of threads.
    results.into_iter().collect()
}

/// Terraform has checked them knowing how they are used, and perhaps as templates.
fn drop_files_read_by_terraform(checked: &mut Vec<Checked<'_>>) {
    let consumed = checked.iter().flat_map(|set| &set.report.links().consumed);
    let consumed: HashSet<PathBuf> =
        consumed.filter_map(|name| Path::new(name).canonicalize().ok()).collect();
    if !consumed.is_empty() {
        checked.retain(|set| {
            !set.report.links().consumed.is_empty()
                || !set.path().canonicalize().is_ok_and(|path| consumed.contains(&path))
        });
    }
}

/// The files that a kustomization lays over others.
fn patches<'f>(checked: &[Checked<'f>]) -> impl Iterator<Item = &'f Path> {
    let mut patches = HashSet::new();
    for set in checked {
        let named = set.report.links().patches.iter();
        patches.extend(
            named.filter_map(|name| files::folder(set.path()).join(name).canonicalize().ok()),
        );
    }
    checked.iter().map(Checked::path).filter(move |path| {
        !patches.is_empty() && path.canonicalize().is_ok_and(|path| patches.contains(&path))
    })
}

/// The files that fail as they stand, and that fit a path which Terraform computes.
fn likely_templates<'f>(checked: &[Checked<'f>]) -> impl Iterator<Item = &'f Path> {
    let patterns: BTreeSet<_> =
        checked.iter().flat_map(|set| &set.report.links().templates).collect();
    let failing = checked.iter().filter(|set| set.report.has_errors());
    failing.map(Checked::path).filter(move |path| {
        let name = format!("/{}", files::name(path));
        let fits = |(folder, ending): &&(String, String)| {
            path.starts_with(folder) && name.ends_with(ending)
        };
        !Input::is_terraform(&name) && patterns.iter().any(fits)
    })
}

/// For each choice of class files, one set that holds them and the files of their pools.
fn pools_with_classes<'f>(checked: &[Checked<'f>]) -> Vec<Vec<&'f File>> {
    let folder = |index: usize| files::folder(checked[index].path());
    // Two namesakes are enough to show that a name is ambiguous, if Bottlerocket's come first.
    let mut classes = HashMap::<(&str, Option<&Path>), Vec<(usize, bool)>>::new();
    for wanted in [true, false] {
        for (index, set) in checked.iter().enumerate() {
            for (name, _) in
                set.report.links().classes.iter().filter(|(_, is_ours)| *is_ours == wanted)
            {
                for place in [Some(folder(index)), None] {
                    let namesakes = classes.entry((name, place)).or_default();
                    namesakes.extend((namesakes.len() < 2).then_some((index, wanted)));
                }
            }
        }
    }
    let mut pools = BTreeMap::<BTreeSet<usize>, BTreeSet<usize>>::new();
    for (index, set) in checked.iter().enumerate() {
        let nearest =
            |name| classes.get(&(name, Some(folder(index)))).or(classes.get(&(name, None)));
        let namesakes = set
            .report
            .links()
            .wanted_classes
            .iter()
            .map(String::as_str)
            .filter_map(nearest)
            .filter(|namesakes| namesakes[0].1);
        let wanted: BTreeSet<usize> = namesakes.flatten().map(|(class, _)| *class).collect();
        if !wanted.is_empty() {
            pools.entry(wanted).or_default().insert(index);
        }
    }
    let files = |(classes, pools): (BTreeSet<usize>, BTreeSet<usize>)| {
        classes
            .iter()
            .chain(pools.difference(&classes))
            .flat_map(|index| checked[*index].files.iter().copied())
            .collect()
    };
    pools.into_iter().map(files).collect()
}
