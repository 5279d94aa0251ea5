//! What the user probably meant by a key that no table declares.

use super::Branch;
use crate::{Registry, closest, dotted};

/// What an unknown key was probably meant to be.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guess {
    /// A misspelling of this key of the same table.
    Misspelt(&'static str),
    /// A key of these other tables.
    Misplaced(Vec<String>),
    /// A whole path written as one key.
    Flattened(String),
    /// `settings` again, inside `settings`.
    Doubled,
}

impl Guess {
    /// How to correct `key`.
    pub fn help(&self, key: &str) -> String {
        match self {
            Self::Misspelt(known) => format!("did you mean `{}`?", dotted([*known])),
            Self::Misplaced(tables) => {
                format!("`{}` belongs in [{}]", dotted([key]), tables.join("] or ["))
            }
            Self::Flattened(path) => {
                format!("a key that holds dots is one key, not a path: nest it, as `{path}`")
            }
            Self::Doubled => {
                "this is already inside `settings`: remove the second one, or in TOML \
                              give these lines a table header of their own"
                    .to_owned()
            }
        }
    }
}

impl Registry {
    /// What `key` was probably meant to be, in the table at `table`, which leaves out `settings`.
    pub fn guess(&self, table: &[&str], key: &str) -> Option<Guess> {
        self.guess_in(self.branch(table)?, key)
    }

    pub(crate) fn guess_in(&self, branch: &Branch, key: &str) -> Option<Guess> {
        if key == "settings" {
            return Some(Guess::Doubled);
        }
        let keys: Vec<&str> = key.strip_prefix("settings.").unwrap_or(key).split('.').collect();
        if keys.len() > 1 && branch.child(keys[0]).is_some() {
            return Some(Guess::Flattened(dotted(keys)));
        }
        let siblings = branch.fixed.iter().map(|(name, _)| *name);
        closest(key, siblings).map(Guess::Misspelt).or_else(|| self.misplaced(key))
    }

    /// The tables that declare `key`, unless so many do that the name says nothing.
    pub fn misplaced(&self, key: &str) -> Option<Guess> {
        let mut tables = Vec::new();
        find_tables(&self.root, key, &mut vec!["settings"], &mut tables);
        (1..=3).contains(&tables.len()).then_some(Guess::Misplaced(tables))
    }
}

fn find_tables(branch: &Branch, key: &str, path: &mut Vec<&'static str>, found: &mut Vec<String>) {
    if branch.child(key).is_some() {
        found.push(path.join("."));
    }
    if branch.item.as_ref().is_some_and(|item| item.child(key).is_some()) {
        found.push(format!("[{}]", path.join(".")));
    }
    let chosen = branch.chosen.iter().map(|chosen| ("<name>", &chosen.1));
    for (name, child) in branch.fixed.iter().map(|(name, child)| (*name, child)).chain(chosen) {
        path.push(name);
        find_tables(child, key, path, found);
        path.pop();
    }
}
