//! Which root a variable file is for. Such files often lie outside their root.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use touchpaper_core::closest;
use touchpaper_files::path::{base_name, distance, folder_of};

/// A variable file, and the variables that it sets.
#[derive(Clone)]
pub(super) struct Assignments<'p> {
    pub(super) file: &'p str,
    pub(super) variables: BTreeSet<&'p str>,
}

impl Assignments<'_> {
    /// Its name without folder and ending.
    pub(super) fn stem(&self) -> &str {
        base_name(self.file).trim_end_matches(".json").trim_end_matches(".tfvars")
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.stem().split(['-', '_', '.'])
    }

    /// Whether it is something to copy, a test's, or the settings of a backend.
    fn is_never_deployed(&self, root: &str) -> bool {
        let marks = ["backend", "example", "sample", "template"];
        let is_for_tests = |step: &str| ["examples", "fixtures", "tests"].contains(&step);
        let mut own_steps = folder_of(self.file).split('/');
        self.words().any(|word| marks.contains(&word))
            || ["bucket", "key"].iter().all(|name| self.variables.contains(name))
            || own_steps.any(|step| is_for_tests(step) && !root.split('/').any(|own| own == step))
    }
}

/// The folders that no module calls, and the variables that each declares.
pub(super) struct Roots<'p> {
    declared: BTreeMap<&'p str, BTreeSet<&'p str>>,
    by_variable: HashMap<&'p str, Vec<&'p str>>,
}

impl<'p> Roots<'p> {
    pub(super) fn new(declared: BTreeMap<&'p str, BTreeSet<&'p str>>) -> Self {
        let mut by_variable = HashMap::<_, Vec<_>>::new();
        for (root, variables) in &declared {
            variables.iter().for_each(|name| by_variable.entry(*name).or_default().push(*root));
        }
        Self { declared, by_variable }
    }

    /// Those of the file's variables that `root` declares.
    fn taken_by(&self, root: &str, file: &Assignments<'p>) -> BTreeSet<&'p str> {
        let Some(declared) = self.declared.get(root) else { return BTreeSet::new() };
        file.variables.iter().copied().filter(|name| declared.contains(name)).collect()
    }

    /// Whether `file` sets any variable of `root`, or would but for a slip.
    fn is_meant_for(&self, root: &str, file: &Assignments<'p>) -> bool {
        let declared = || self.declared.get(root).into_iter().flatten().copied();
        file.variables.iter().any(|name| closest(name, declared()).is_some())
    }

    /// The roots that `file` is for. Several of one repository may share it.
    pub(super) fn owners_of(&self, file: &Assignments<'p>) -> Vec<&'p str> {
        let is_enough = |taken: usize| 2 * taken >= file.variables.len();
        let folder = folder_of(file.file);
        let around = folders_above(file.file).find(|own| self.declared.contains_key(own));
        let taken_around = around.map_or(0, |root| self.taken_by(root, file).len());
        let is_beside = around == Some(folder);

        let mut owners = match around {
            Some(root) if is_enough(taken_around) || is_beside && taken_around > 0 => vec![root],
            _ => self.elsewhere(file, is_enough),
        };
        if owners.is_empty() && around.is_some_and(|root| self.is_meant_for(root, file)) {
            owners.extend(around);
        }
        owners.retain(|root| !file.is_never_deployed(root));
        owners
    }

    /// Among the roots that its path names, or else the nearest, those that declare its variables.
    fn elsewhere(&self, file: &Assignments<'p>, is_enough: impl Fn(usize) -> bool) -> Vec<&'p str> {
        let declaring = file.variables.iter().filter_map(|name| self.by_variable.get(name));
        let mut ranks = BTreeMap::<_, Vec<_>>::new();
        for root in declaring.flatten().copied().collect::<BTreeSet<_>>() {
            let rank = (!names_root(file, root), distance(root, folder_of(file.file)));
            ranks.entry(rank).or_default().push((root, self.taken_by(root, file)));
        }
        for mut alike in ranks.into_values() {
            alike.sort_by_key(|(_, taken)| std::cmp::Reverse(taken.len()));
            let (most, mut covered, mut owners) = (alike[0].1.len(), BTreeSet::new(), Vec::new());
            for (root, taken) in alike {
                if taken.len() == most || !taken.is_subset(&covered) {
                    covered.extend(taken);
                    owners.push(root);
                }
            }
            if is_enough(covered.len()) {
                return owners;
            }
        }
        Vec::new()
    }
}

/// Whether the file's name, or a folder on its way, is called as the root's folder is.
fn names_root(file: &Assignments<'_>, root: &str) -> bool {
    let name = base_name(root);
    let mut steps = folder_of(file.file).split('/');
    !name.is_empty()
        && (file.stem() == name
            || file.words().any(|word| word == name)
            || steps.any(|step| step == name))
}

/// The folder that holds `name`, then the one that holds that, and so on.
pub(super) fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |own| Some(folder_of(own)).filter(|outer| outer != own))
        .skip(1)
}
