//! Which of a root's variable files are given together. Those that set the same keys never are,
//! unless one is called a layer.

use std::collections::{BTreeMap, HashMap, HashSet};

use touchpaper_files::path::{folder_of, is_within};
use touchpaper_format::Environment;

use super::owners::{Assignments, folders_above};

const LAYERS: [&str; 4] = ["common", "global", "globals", "shared"];
/// A file that is called so stands for an environment, whatever it sets.
const STAGES: [&str; 14] = [
    "demo",
    "dev",
    "development",
    "live",
    "nonprod",
    "prd",
    "preprod",
    "prod",
    "production",
    "qa",
    "sandbox",
    "stage",
    "staging",
    "test",
];
/// A file that is called so says nothing that its folder does not.
const PLAIN_NAMES: [&str; 6] = ["inputs", "main", "terraform", "values", "variables", "vars"];

type Files<'f, 'p> = Vec<&'f Assignments<'p>>;

/// The variable files of one folder.
#[derive(Default)]
struct Folder<'f, 'p> {
    /// Those that are called layers, which the others override.
    common: Files<'f, 'p>,
    /// Those that set what no other sets.
    apart: Files<'f, 'p>,
    /// Those that each select an environment.
    selecting: Files<'f, 'p>,
}

impl<'f, 'p> Folder<'f, 'p> {
    fn new(files: Files<'f, 'p>) -> Self {
        let (common, own): (Files<'f, 'p>, _) =
            files.into_iter().partition(|file| LAYERS.contains(&file.stem()));
        let mut setters = HashMap::<&str, usize>::new();
        for name in own.iter().flat_map(|file| &file.variables) {
            *setters.entry(name).or_default() += 1;
        }
        let selects = |file: &&Assignments<'_>| {
            file.words().any(|word| STAGES.contains(&word))
                || file.variables.iter().any(|name| setters[name] > 1)
        };
        let (selecting, apart) = own.into_iter().partition(selects);
        Self { common, apart, selecting }
    }

    fn layers(&self) -> impl Iterator<Item = &'f Assignments<'p>> {
        self.common.iter().chain(&self.apart).copied()
    }

    /// Those that go with the `given` files of a folder within this one.
    fn layers_below(&self, given: &[&Assignments<'_>]) -> Files<'f, 'p> {
        let is_apart = |file: &&&Assignments<'_>| {
            given.iter().all(|other| other.variables.is_disjoint(&file.variables))
        };
        self.common.iter().chain(self.apart.iter().filter(is_apart)).copied().collect()
    }

    /// Each selecting file, with those that add to it, as `prod-secrets` does to `prod`.
    fn selections(&self) -> Vec<Files<'f, 'p>> {
        let mut by_stem = BTreeMap::<&str, Files<'f, 'p>>::new();
        let mut selecting = self.selecting.clone();
        selecting.sort_by_key(|file| file.stem().len());
        for file in selecting {
            let stem = file.stem();
            let mut starts = stem.match_indices(['-', '_', '.']).map(|(end, _)| &stem[..end]);
            let is_apart = |other: &&Assignments<'_>| other.variables.is_disjoint(&file.variables);
            let adds_to =
                |start: &&str| by_stem.get(start).is_some_and(|group| group.iter().all(is_apart));
            let key = match starts.find(adds_to) {
                Some(start) => start,
                None if by_stem.contains_key(stem) => file.file,
                None => stem,
            };
            by_stem.entry(key).or_default().push(file);
        }
        by_stem.into_values().collect()
    }
}

/// The environments that the `files` of `root` make.
pub(super) fn environments(root: &str, files: &[Assignments<'_>]) -> Vec<Environment> {
    let mut by_folder = BTreeMap::<&str, Files<'_, '_>>::new();
    files.iter().for_each(|file| by_folder.entry(folder_of(file.file)).or_default().push(file));
    let folders: BTreeMap<_, _> =
        by_folder.into_iter().map(|(name, files)| (name, Folder::new(files))).collect();
    let (mut found, mut inherited) = (Vec::new(), HashSet::new());
    // A folder comes after all those below it, which may take its files as layers.
    for (name, folder) in folders.iter().rev() {
        let mut selections = folder.selections();
        if selections.is_empty() && folder.layers().any(|file| !inherited.contains(file.file)) {
            selections.push(Vec::new());
        }
        for own in selections {
            let selector = match (&own[..], &folder.apart[..]) {
                ([first, ..], _) | ([], [first]) => selector(first, root),
                _ => name,
            };
            let mut given: Files<'_, '_> = folder.layers().chain(own).collect();
            for above in folders_above(name).filter_map(|outer| folders.get(outer)) {
                let layers = above.layers_below(&given);
                inherited.extend(layers.iter().map(|file| file.file));
                given.splice(..0, layers);
            }
            let files = given.iter().map(|file| file.file.to_owned()).collect();
            found.push(Environment { name: environment_name(root, selector).into(), files });
        }
    }
    found.sort();
    found
}

fn selector<'p>(file: &Assignments<'p>, root: &str) -> &'p str {
    let folder = folder_of(file.file);
    if PLAIN_NAMES.contains(&file.stem()) && folder != root { folder } else { file.file }
}

/// What selects it, after the root's folder unless that is a part of it already.
fn environment_name(root: &str, selector: &str) -> String {
    match selector {
        "" if root.is_empty() => ".".to_owned(),
        _ if is_within(selector, root) => selector.to_owned(),
        _ => format!("{root}:{selector}"),
    }
}
