//! Objects that refer to each other by name, such as a NodePool and its class.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Mutex, MutexGuard, PoisonError},
};

use touchpaper_files::path::folder_of;
use touchpaper_fleet::EnvironmentName;

/// How one object refers to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectName {
    /// Its `kind`.
    pub kind: &'static str,
    /// Its `metadata.name`.
    pub name: String,
}

/// A name that is offered or wanted, and by whom.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// The object that is offered or wanted.
    pub object: ObjectName,
    /// The name of the object that offers or wants it.
    pub by: String,
    /// The file of that object.
    pub file: String,
    /// Its environment.
    pub environment: Option<EnvironmentName>,
}

/// What the files that are judged together offer to others, and want of them. The project judges
/// those that want an object again, together with those that offer it.
#[derive(Default)]
pub struct References {
    offers: Mutex<BTreeSet<Reference>>,
    wants: Mutex<BTreeSet<Reference>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl References {
    /// Notes an object that others may refer to.
    pub fn offer(&self, reference: Reference) {
        locked(&self.offers).insert(reference);
    }

    /// Notes an object that is referred to, and is not among those at hand.
    pub fn want(&self, reference: Reference) {
        locked(&self.wants).insert(reference);
    }

    /// Takes out the offers and the wants.
    pub fn take(&self) -> [Vec<Reference>; 2] {
        [&self.offers, &self.wants]
            .map(|list| std::mem::take(&mut *locked(list)).into_iter().collect())
    }
}

/// Which of several objects of one name a reference means: one in its own environment, else in any;
/// and of those, one in its own file, else in the nearest folder.
pub struct Nearest<'n, T> {
    /// By name, by environment or `None` for any, and by file or folder: those that lie least deep in it.
    places: HashMap<Place<'n>, (usize, Vec<T>)>,
}

type Place<'n> = (ObjectName, Option<&'n str>, &'n str);

impl<T> Default for Nearest<'_, T> {
    fn default() -> Self {
        Self { places: HashMap::new() }
    }
}

/// A file, and then each folder that holds it.
fn outwards(file: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(file), |place| match *place {
        "" => None,
        "/" => Some(""),
        place => Some(folder_of(place)),
    })
}

impl<'n, T: Copy> Nearest<'n, T> {
    /// Adds `object`, which is written in `file`.
    pub fn add(
        &mut self,
        name: &ObjectName,
        environment: Option<&'n str>,
        file: &'n str,
        object: T,
    ) {
        for environment in environment.map(Some).into_iter().chain([None]) {
            for (depth, place) in outwards(file).enumerate() {
                let (least, objects) = self
                    .places
                    .entry((name.clone(), environment, place))
                    .or_insert((depth, Vec::new()));
                if depth < *least {
                    (*least, *objects) = (depth, Vec::new());
                }
                if depth == *least {
                    objects.push(object);
                }
            }
        }
    }

    /// The objects that a reference in `file` may mean, in the order in which they were added. More
    /// than one is ambiguous, unless they are one object in several environments.
    pub fn find(&self, name: &ObjectName, environment: Option<&'n str>, file: &'n str) -> &[T] {
        let nearest_in = |environment| {
            outwards(file).find_map(|place| self.places.get(&(name.clone(), environment, place)))
        };
        nearest_in(environment).or_else(|| nearest_in(None)).map_or(&[], |(_, objects)| objects)
    }
}

/// Of `candidates`, those whose environments have most words in common with `own`. Classes and pools
/// are often deployed apart, as in `infrastructure/prod` and `apps/prod`.
pub fn in_likest_environment<'e, T: Copy>(
    own: Option<&str>,
    candidates: &[T],
    environment_of: impl Fn(T) -> Option<&'e str>,
) -> Vec<T> {
    fn words(name: &str) -> BTreeSet<&str> {
        name.split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect()
    }
    let Some(own) = own.map(words) else {
        return candidates.to_vec();
    };
    let likeness = |candidate: &T| {
        words(environment_of(*candidate).unwrap_or_default()).intersection(&own).count()
    };
    let most = candidates.iter().map(likeness).max();
    candidates.iter().filter(|candidate| Some(likeness(candidate)) == most).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_counts_first_and_then_the_distance() {
        let name = ObjectName { kind: "Class", name: "default".into() };
        let mut nearest = Nearest::default();
        nearest.add(&name, None, "north/classes/a.yaml", 1);
        nearest.add(&name, None, "south/classes/a.yaml", 2);
        nearest.add(&name, Some("prod"), "elsewhere/deep/down/a.yaml", 3);
        assert_eq!(nearest.find(&name, None, "north/pools/b.yaml"), [1]);
        assert_eq!(nearest.find(&name, Some("prod"), "north/pools/b.yaml"), [3]);
        assert_eq!(nearest.find(&name, Some("staging"), "b.yaml"), [1, 2]);
    }
}
