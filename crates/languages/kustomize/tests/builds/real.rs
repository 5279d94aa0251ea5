//! Our builds against real kustomize. `.ci/real/kustomize` runs these.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use touchpaper_core::Sources;
use touchpaper_lang_kustomize::{Build, FILE_NAMES, is_remote};
use touchpaper_syntax::yaml;

use crate::{
    generated,
    project::{Project, built, lines, place},
};

const OVERLAYS: u64 = 400;

type Lines = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    SameObjects,
    BothFail,
    /// kustomize fails where we claim to know no better.
    Unknown,
    /// kustomize fails to replace a number that a merge has put in quotes, and we take it for a string.
    MissedFailure,
}

/// The objects that kustomize builds, or its error.
fn real_build(folder: &Path) -> Result<Vec<Lines>, String> {
    let mut command = Command::new("kustomize");
    let output = command
        .args(["build", "--load-restrictor=LoadRestrictionsNone"])
        .arg(folder)
        .output()
        .unwrap();
    if !output.status.success() {
        let error = String::from_utf8_lossy(&output.stderr);
        return Err(error
            .rsplit("': ")
            .next()
            .unwrap()
            .rsplit("Error: ")
            .next()
            .unwrap()
            .replace('\n', " "));
    }
    let sources = Sources::default();
    let stream =
        yaml::parse(&sources, sources.add("output", String::from_utf8(output.stdout).unwrap()));
    Ok(stream.documents.iter().map(lines).collect())
}

/// The first difference of a value that we claim to know.
fn difference(ours: &Lines, real: &Lines) -> Option<String> {
    let unknown: Vec<_> = ours.iter().filter(|(_, value)| value.starts_with('?')).collect();
    let is_known =
        |path: &&String| !unknown.iter().any(|(start, _)| Path::new(path).starts_with(start));
    let path = ours
        .keys()
        .chain(real.keys())
        .filter(is_known)
        .find(|path| ours.get(*path) != real.get(*path))?;
    Some(format!("{path} is {:?} for us and {:?} for kustomize", ours.get(path), real.get(path)))
}

fn compare(
    build: &Build<'_>,
    sources: &Sources,
    real: Result<Vec<Lines>, String>,
) -> Result<Agreement, String> {
    let ours: Vec<Lines> = build.objects.iter().map(|object| lines(object.value())).collect();
    let has_unknowns = !build.unknown_parts.is_empty()
        || ours.iter().flat_map(Lines::values).any(|value| value == "?");
    let failure =
        build.failures.first().map(|failure| (failure.cause, place(sources, failure.span)));
    let failure =
        failure.or(build.faults.first().map(|fault| (fault.code(), place(sources, fault.span()))));
    let mut real = match (real, failure) {
        (Err(_), Some(_)) => return Ok(Agreement::BothFail),
        (Err(_), None) if has_unknowns => return Ok(Agreement::Unknown),
        (Err(error), None) if error.contains("cannot decode !!") => {
            return Ok(Agreement::MissedFailure);
        }
        (Err(error), None) => return Err(format!("only kustomize fails: {error}")),
        (Ok(_), Some(failure)) => return Err(format!("only we fail: {failure:?}")),
        (Ok(real), None) => real,
    };
    for object in &ours {
        let Some(index) = real.iter().position(|other| difference(object, other).is_none()) else {
            let is_namesake = |other: &&Lines| {
                ["/kind", "/metadata/name"].iter().all(|path| other.get(*path) == object.get(*path))
            };
            let found = real.iter().find(is_namesake).and_then(|other| difference(object, other));
            return Err(format!("{} {}: {found:?}", object["/kind"], object["/metadata/name"]));
        };
        real.remove(index);
    }
    let is_followed = |object: &&Lines| {
        object["/apiVersion"].contains('.') && !object["/apiVersion"].contains(".k8s.io")
    };
    match real.iter().find(is_followed) {
        Some(missed) => Err(format!("we lack {} {}", missed["/kind"], missed["/metadata/name"])),
        None => Ok(Agreement::SameObjects),
    }
}

/// Prints how often each agreement came up, and gives the number of builds with the same objects.
fn tally(results: impl Iterator<Item = (String, Result<Agreement, String>)>) -> usize {
    let (mut counts, mut differences) = (BTreeMap::<_, usize>::new(), Vec::new());
    for (name, result) in results {
        match result {
            Ok(agreement) => *counts.entry(agreement).or_default() += 1,
            Err(difference) => differences.push(format!("{name}: {difference}")),
        }
    }
    println!("{counts:?}");
    assert!(
        differences.is_empty(),
        "{} differences:\n{}",
        differences.len(),
        differences.join("\n")
    );
    counts.get(&Agreement::SameObjects).copied().unwrap_or(0)
}

#[test]
#[ignore = "needs kustomize"]
fn generated_overlays_build_as_in_kustomize() {
    // Such as `0 1 271`, to try other seeds.
    let seeds: Vec<u64> = match env::var("TOUCHPAPER_SEEDS") {
        Ok(seeds) => seeds.split_whitespace().map(|seed| seed.parse().unwrap()).collect(),
        Err(_) => (0..OVERLAYS).collect(),
    };
    let same = tally(seeds.iter().map(|&seed| {
        let (files, folder) = (generated::overlay(seed), tempfile::tempdir().unwrap());
        for (name, bytes) in &files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(path, bytes))
                .unwrap();
        }
        let real = real_build(&folder.path().join("top"));
        let result = built(&files, "top", |build, sources| compare(build, sources, real));
        let kept = if result.is_err() { folder.keep() } else { PathBuf::new() };
        (format!("seed {seed}, kept in {}", kept.display()), result)
    }));
    assert!(same > seeds.len() / 3, "too few of the overlays build");
}

fn read_folder(top: &Path, folder: &Path, files: &mut Project) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_symlink() {
            continue;
        } else if path.is_dir() {
            read_folder(top, &path, files);
        } else {
            files.insert(path.strip_prefix(top).unwrap().to_owned(), fs::read(&path).unwrap());
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn every_case_builds_as_in_kustomize() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../conformance/cases");
    let mut files = Project::new();
    read_folder(&top, &top, &mut files);
    let kustomizations =
        files.keys().filter(|name| FILE_NAMES.iter().any(|known| name.ends_with(known)));
    let same = tally(kustomizations.filter_map(|name| {
        let folder = name.parent().unwrap().to_str().unwrap();
        built(&files, folder, |build, sources| {
            // kustomize would reach for the network.
            let is_local = |part: &touchpaper_lang_kustomize::UnknownPart| {
                !sources.text_at(part.unknown.span()).is_some_and(is_remote)
            };
            let real = || real_build(&top.join(folder));
            build
                .unknown_parts
                .iter()
                .all(is_local)
                .then(|| (folder.to_owned(), compare(build, sources, real())))
        })
    }));
    assert!(same > 50, "too few cases were found");
}
