//! A set of sections, joined into one model.

use std::{error, fmt, sync::OnceLock};

use super::Branch;
use crate::{BlockType, Rule, Section, Setting, rules};

/// Sections in order of name, with their declarations joined. No two own the same path.
pub struct Registry {
    sections: Vec<&'static dyn Section>,
    /// Made when first asked for, since checking a clean file needs only the tree.
    settings: OnceLock<Vec<(&'static str, Setting)>>,
    pub(crate) root: Branch,
    absent: Vec<Absent>,
}

/// A section that exists but was left out of this build.
#[derive(Clone, Copy, Debug)]
pub struct Absent {
    /// The Cargo feature that brings it.
    pub feature: &'static str,
    /// The tables and settings that it owns, without `settings.`.
    pub paths: &'static [&'static str],
    /// The NodeSpec blocks that it adds.
    pub blocks: &'static [&'static str],
}

impl Registry {
    /// Joins `sections`. Their order does not matter, and one given twice counts once.
    ///
    /// # Errors
    ///
    /// If two sections have the same name, or claim the same path or block.
    pub fn new(
        sections: impl IntoIterator<Item = &'static dyn Section>,
    ) -> Result<Self, RegistryError> {
        let mut sections: Vec<_> = sections.into_iter().collect();
        sections.sort_by_key(|section| section.name());
        // Unit structs have no address to tell them apart, so their declarations do.
        let first_path = |section: &dyn Section| {
            section
                .settings()
                .iter()
                .flat_map(crate::Group::spell_out)
                .next()
                .map(|(setting, _)| setting.path())
        };
        sections.dedup_by(|a, b| a.name() == b.name() && first_path(*a) == first_path(*b));
        if let Some(pair) = sections.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
            return Err(RegistryError(format!("two sections are named `{}`", pair[0].name())));
        }

        let (mut root, mut count, mut blocks) = (Branch::default(), 0, Vec::new());
        for section in &sections {
            let taken = |what: &str| {
                RegistryError(format!(
                    "section `{}` claims `{what}`, which is taken",
                    section.name()
                ))
            };
            section.settings().iter().flat_map(crate::Group::spell_out).try_for_each(
                |(setting, own)| {
                    count += 1;
                    root.declare(&setting, own, count - 1).map_err(|()| taken(&setting.path()))
                },
            )?;
            for block in section.blocks() {
                if blocks.contains(&block.name()) {
                    return Err(taken(block.name()));
                }
                blocks.push(block.name());
            }
        }
        root.sum_up();
        Ok(Self { sections, settings: OnceLock::new(), root, absent: Vec::new() })
    }

    /// Has the settings of a section that was left out reported as such, and not as typos.
    #[doc(hidden)]
    pub fn without(mut self, absent: Absent) -> Self {
        for path in absent.paths {
            self.root.declare_absent(path, absent.feature);
        }
        self.absent.push(absent);
        self
    }

    /// The sections, in order of name.
    pub fn sections(&self) -> impl Iterator<Item = &'static dyn Section> {
        self.sections.iter().copied()
    }

    /// Every setting, with the name of its section.
    pub fn settings(&self) -> impl Iterator<Item = (&'static str, &Setting)> {
        self.spelled_out().iter().map(|(section, setting)| (*section, setting))
    }

    fn spelled_out(&self) -> &[(&'static str, Setting)] {
        let of = |section: &'static dyn Section| {
            section
                .settings()
                .iter()
                .flat_map(crate::Group::spell_out)
                .map(|(setting, _)| (section.name(), setting))
        };
        self.settings.get_or_init(|| self.sections().flat_map(of).collect())
    }

    pub(crate) fn setting_of(&self, branch: &Branch) -> Option<&Setting> {
        let (index, _) = branch.setting?;
        self.spelled_out().get(index).map(|(_, setting)| setting)
    }

    /// Every NodeSpec block.
    pub fn blocks(&self) -> impl Iterator<Item = &'static BlockType> {
        self.sections().flat_map(Section::blocks)
    }

    /// The feature that would have brought the NodeSpec block `name`.
    #[doc(hidden)]
    pub fn absent_block(&self, name: &str) -> Option<&'static str> {
        self.absent.iter().find(|absent| absent.blocks.contains(&name)).map(|absent| absent.feature)
    }

    /// The rules of the model and of every section. A rule that sections share comes twice.
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        rules::ALL.iter().chain(self.sections().flat_map(Section::rules)).copied()
    }

    pub(crate) fn branch(&self, keys: &[&str]) -> Option<&Branch> {
        keys.iter().try_fold(&self.root, |branch, key| {
            branch.item.as_deref().unwrap_or(branch).follow(key)
        })
    }

    /// The setting at `keys`, which leave out `settings`.
    pub fn setting(&self, keys: &[&str]) -> Option<&Setting> {
        self.setting_of(self.branch(keys)?)
    }

    /// Whether `keys` lead to a declared table, rather than to a setting or to nothing.
    pub fn is_table(&self, keys: &[&str]) -> bool {
        self.branch(keys).is_some_and(|branch| branch.setting.is_none())
    }

    /// Whether `keys` lead to a declared table or setting.
    pub fn knows(&self, keys: &[&str]) -> bool {
        self.branch(keys).is_some()
    }

    /// How many of `keys` lead to a table whose own keys may hold dots and slashes.
    #[doc(hidden)]
    pub fn free_keys_start(&self, keys: &[&str]) -> Option<usize> {
        (1..keys.len()).find(|&depth| {
            self.branch(&keys[..depth]).is_some_and(|branch| {
                branch.setting.is_some()
                    || branch.chosen.as_ref().is_some_and(|chosen| chosen.1.setting.is_some())
            })
        })
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.sections().map(Section::name)).finish()
    }
}

/// Two sections cannot be in one registry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryError(String);

impl fmt::Display for RegistryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for RegistryError {}
