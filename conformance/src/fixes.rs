//! What holds for the fixes of any input. Each function panics if its property does not.

use std::{collections::BTreeMap, path::PathBuf};

use toml::Value;
use touchpaper::{
    Compiler, Finding,
    project::{Project, Selection},
};

use crate::{
    generate::{self, Dice},
    meaning::meaning,
};

/// The files of a project, by relative path.
pub type Contents = BTreeMap<PathBuf, Vec<u8>>;

fn check(compiler: &Compiler, files: &Contents, selection: &Selection) -> Vec<Finding> {
    let analysis = Project::new(files.clone(), compiler.clone()).check(selection);
    analysis.expect("the files can be read").findings().to_vec()
}

/// `files` after fixing. Fixing again changes nothing, and no finding is new.
pub fn settled(compiler: &Compiler, files: &Contents, selection: &Selection) -> Contents {
    let fix = |files: &Contents| {
        let fixed = Project::new(files.clone(), compiler.clone())
            .fix(selection)
            .expect("the files can be read");
        let changed =
            fixed.files().iter().map(|file| (file.path().to_owned(), file.bytes().to_vec()));
        files.clone().into_iter().chain(changed).collect::<Contents>()
    };
    let fixed = fix(files);
    if fixed != *files {
        assert!(fix(&fixed) == fixed, "the fixes do not settle");
        let before = check(compiler, files, selection);
        for finding in check(compiler, &fixed, selection) {
            let is_old = |old: &Finding| (old.code(), old.key()) == (finding.code(), finding.key());
            assert!(before.iter().any(is_old), "a fix brought a new finding: {finding}");
        }
    }
    fixed
}

/// `files` after fixing. Whatever is called fixable is fixed. Fixes change only the lines of their
/// own findings, and leave every other finding as it was.
pub fn touch_only_their_findings(
    compiler: &Compiler,
    files: &Contents,
    selection: &Selection,
) -> Contents {
    let (before, fixed) = (check(compiler, files, selection), settled(compiler, files, selection));
    let is_fixable_on = |path: &PathBuf, line: usize| {
        let places =
            before.iter().filter(|finding| finding.edit().is_some()).filter_map(Finding::location);
        places.into_iter().any(|place| {
            *path == *place.file() && (place.line()..=place.end_line()).contains(&line)
        })
    };
    for (path, old) in files {
        let lines = |bytes| <[u8]>::split(bytes, |byte| *byte == b'\n');
        for (index, (old, new)) in lines(old).zip(lines(&fixed[path])).enumerate() {
            assert!(
                old == new || is_fixable_on(path, index + 1),
                "{}:{} was changed",
                path.display(),
                index + 1
            );
        }
    }
    let after = check(compiler, &fixed, selection);
    for finding in before.iter().filter(|finding| finding.edit().is_none()) {
        let is_same = |new: &Finding| (new.code(), new.key()) == (finding.code(), finding.key());
        assert!(after.iter().any(is_same), "a fix hid another finding: {finding}");
    }
    if let Some(finding) = after.iter().find(|finding| finding.edit().is_some()) {
        panic!("it is called fixable, and was not fixed: {finding}");
    }
    fixed
}

/// A generated document in which some booleans and integers are quoted gets its meaning back, but
/// for settings that take either.
pub fn restore_a_spoiled_document(compiler: &Compiler, choices: &[u8]) {
    let dice = &mut Dice(choices);
    let (sound, name) = (generate::document(compiler, dice), PathBuf::from("node.toml"));
    let spoil = |(keys, value): (&Vec<String>, &Value)| {
        let is_spoiled = (value.is_bool() || value.is_integer()) && dice.below(2) == 1;
        (
            keys.clone(),
            if is_spoiled { Value::String(generate::inline(value)) } else { value.clone() },
        )
    };
    let spoiled = sound.iter().map(spoil).collect();
    let files = Contents::from([(name.clone(), generate::write(&spoiled, dice).into_bytes())]);
    let selection = Selection::default().path(&name);
    let fixed = settled(compiler, &files, &selection);
    let left = check(compiler, &fixed, &selection);
    assert!(left.iter().all(|finding| finding.code() != "wrong-type"), "{left:?}");

    let read = |bytes: &[u8]| {
        generate::flatten(&meaning(&String::from_utf8_lossy(bytes)).expect("it is TOML"))
    };
    let (sound, spoiled) = (read(generate::write(&sound, dice).as_bytes()), read(&files[&name]));
    let fixed = read(&fixed[&name]);
    assert!(fixed.keys().eq(sound.keys()), "a key was lost or added");
    for (keys, value) in &fixed {
        assert!(*value == sound[keys] || *value == spoiled[keys], "{keys:?} became {value:?}");
    }
}
