//! Groups a project's files by folder, and gives each root its variable files.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use touchpaper_files::path::{folder_of, is_within};
use touchpaper_format::{Entry, Outline};
use touchpaper_lang_terraform::{
    is_code,
    variable_files::{is_automatic, is_variable_file},
};

use super::{
    layers,
    outline::{is_passed_over, modules_of, variables_of},
    owners::{Assignments, Roots},
};

pub(crate) fn entries(files: &[(&str, &Outline)]) -> Vec<Entry> {
    let mut entries = BTreeMap::<&str, Entry>::new();
    for (name, outline) in files.iter().filter(|(name, _)| !is_passed_over(name)) {
        let folder = folder_of(name);
        let new = || Entry { name: folder.to_owned(), ..Entry::default() };
        let entry = entries.entry(folder).or_insert_with(new);
        entry.files.push((*name).to_owned());
        entry.has_signs |= outline.has_signs;
        entry.calls.extend(outline.calls.iter().cloned());
    }
    for (root, own) in variable_files_by_root(files) {
        let Some(entry) = entries.get_mut(root) else { continue };
        entry.environments = layers::environments(root, &own);
        let outside = own.iter().map(|own| own.file).filter(|file| folder_of(file) != root);
        entry.calls.extend(outside.map(str::to_owned));
    }
    let mut entries: Vec<_> = entries.into_values().collect();
    for entry in &mut entries {
        entry.calls.sort_unstable();
        entry.calls.dedup();
    }
    entries
}

/// Those that Terraform has to be given. It finds the others by itself.
fn variable_files_by_root<'p>(
    files: &[(&'p str, &'p Outline)],
) -> BTreeMap<&'p str, Vec<Assignments<'p>>> {
    let code = || files.iter().filter(|(name, _)| is_code(name));
    let with_code: HashSet<&str> = code().map(|(name, _)| folder_of(name)).collect();
    let mut called = HashSet::new();
    for (name, outline) in code() {
        // An example or a test does not make a root a mere module.
        let is_example =
            name.split('/').any(|step| ["example", "examples", "test", "tests"].contains(&step));
        let folder = folder_of(name);
        let is_own_example = |callee: &str| is_example && is_within(folder, callee);
        called.extend(
            modules_of(outline).filter(|callee| *callee != folder && !is_own_example(callee)),
        );
    }
    let mut declared = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, outline) in code().filter(|(name, _)| !called.contains(folder_of(name))) {
        declared.entry(folder_of(name)).or_default().extend(variables_of(outline));
    }

    let (roots, mut by_root) = (Roots::new(declared), BTreeMap::<_, Vec<_>>::new());
    for (file, outline) in files.iter().filter(|(name, _)| is_variable_file(name)) {
        let assignments = Assignments { file, variables: variables_of(outline).collect() };
        if !(is_automatic(file) && with_code.contains(folder_of(file))) {
            for root in roots.owners_of(&assignments) {
                by_root.entry(root).or_default().push(assignments.clone());
            }
        }
    }
    by_root
}
