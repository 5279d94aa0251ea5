//! A first look at each file: what it is, and whether it may have to do with Bottlerocket.

use std::{
    collections::{BTreeMap, HashSet},
    io,
    sync::{Arc, Mutex, PoisonError},
};

use touchpaper_core::limits;
use touchpaper_files::{
    Files, Unreadable,
    path::{base_name, is_within, path_of},
};
use touchpaper_format::{
    Naming, Outline, Scope,
    options::Defaults,
    recognise::{FileKind, classify, is_candidate, names_a_kind, readable},
};

use super::{
    config::Configs,
    error::ProjectError,
    parallel,
    search::{Found, Member},
};
use crate::{Compiler, formats::FORMATS};

/// What part a file plays.
#[derive(Clone, PartialEq)]
pub(super) enum Role {
    /// The format at this position of the list groups it with others.
    Owned(usize, Outline),
    /// It is judged alone, unless something else judges it as a part. It may deploy other files.
    Loose { may_deploy: bool },
    /// It matters only if something reads it.
    Foreign,
}

pub(super) struct Surveyed {
    pub(super) role: Role,
    pub(super) naming: Naming,
    pub(super) is_selected: bool,
    /// Its place in the caller's order.
    pub(super) position: usize,
}

/// The files of a project, and the choices to judge them with.
pub(crate) struct Survey {
    pub(super) files: Arc<dyn Files>,
    pub(crate) compiler: Compiler,
    pub(super) configs: Configs,
    /// By name.
    pub(super) members: BTreeMap<String, Surveyed>,
    /// The files that the user has named.
    pub(super) named: Vec<String>,
    /// The selected folders.
    pub(super) folders: Vec<String>,
    /// Those of the named files that are logs of a boot.
    pub(super) logs: Vec<String>,
    pub(super) notes: Vec<String>,
    /// The entries that have signs on the other side of a change. Their groups may run another system here.
    pub(super) signs_on_other_side: HashSet<String>,
}

impl Survey {
    /// A survey that has yet to [look at](Self::look_at_all) its files.
    pub(crate) fn new(
        files: Arc<dyn Files>,
        compiler: Compiler,
        configs: Configs,
        found: Found,
    ) -> Self {
        let Found { members, folders, notes } = found;
        let named = members
            .iter()
            .filter(|member| member.naming != Naming::Found)
            .map(|member| member.name.clone())
            .collect();
        let mut survey = Self {
            named,
            files,
            compiler,
            configs,
            members: BTreeMap::new(),
            folders,
            logs: Vec::new(),
            notes,
            signs_on_other_side: HashSet::new(),
        };
        for (position, Member { name, naming, is_selected }) in members.into_iter().enumerate() {
            let new = Surveyed { role: Role::Foreign, naming, is_selected, position };
            let kept = survey.members.entry(name).or_insert(new);
            if kept.naming == Naming::Found {
                kept.naming = naming;
            }
        }
        survey
    }

    /// # Errors
    ///
    /// If a selected file or its `touchpaper.toml` cannot be read.
    pub(crate) fn look_at_all(&mut self) -> Result<(), ProjectError> {
        self.look_at_each(|name, file, this| this.look_at(name, file, this.read(name, file)))
    }

    /// Looks at its own files and at those of the `other` side of a change. Returns the names of
    /// those that are the same on both, which it looks at only once.
    pub(super) fn look_at_both(
        &mut self,
        other: &mut Self,
    ) -> Result<HashSet<String>, ProjectError> {
        let same = Mutex::new(HashSet::new());
        self.look_at_each(|name, file, this| {
            let content = this.read(name, file);
            let is_alike =
                |its: &Surveyed| (its.naming, its.is_selected) == (file.naming, file.is_selected);
            // What is past the limit has been cut off.
            if let Some(Ok(bytes)) = &content
                && bytes.len() <= limits::YAML_BYTES
                && other.members.get(name).is_some_and(is_alike)
                && other.files.has_content(path_of(name), bytes)
            {
                same.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
            }
            this.look_at(name, file, content)
        })?;
        let same = same.into_inner().unwrap_or_else(PoisonError::into_inner);
        other.look_at_each(|name, file, other| match self.members.get(name) {
            Some(own) if same.contains(name) => other.with_config(name, file, own.role.clone()),
            _ => other.look_at(name, file, other.read(name, file)),
        })?;
        Ok(same)
    }

    fn look_at_each(
        &mut self,
        look: impl Fn(&str, &Surveyed, &Self) -> Result<Role, ProjectError> + Send + Sync,
    ) -> Result<(), ProjectError> {
        let roles =
            parallel::map(self.members.iter().collect(), |(name, file)| look(name, file, self));
        for (file, role) in self.members.values_mut().zip(roles) {
            file.role = role?;
        }
        Ok(())
    }

    /// The content of a file, unless its name says that it is of no use.
    fn read(&self, name: &str, file: &Surveyed) -> Option<io::Result<Vec<u8>>> {
        let is_wanted = file.naming != Naming::Found || is_candidate(FORMATS, base_name(name));
        is_wanted.then(|| self.files.read(path_of(name)))
    }

    fn look_at(
        &self,
        name: &str,
        file: &Surveyed,
        content: Option<io::Result<Vec<u8>>>,
    ) -> Result<Role, ProjectError> {
        let role = match content {
            Some(Ok(bytes)) => self.role_of(name, file, &bytes),
            // A link that leaves the project is listed as not checked.
            Some(Err(error))
                if file.is_selected && Unreadable::of(&error) == Unreadable::OutOfReach =>
            {
                Role::Loose { may_deploy: false }
            }
            Some(Err(error)) if file.is_selected => {
                return Err(ProjectError::unreadable(name, &error));
            }
            Some(Err(_)) | None => Role::Foreign,
        };
        self.with_config(name, file, role)
    }

    /// Gives `role` back, unless the file is to be judged and its `touchpaper.toml` is not valid.
    fn with_config(&self, name: &str, file: &Surveyed, role: Role) -> Result<Role, ProjectError> {
        if file.is_selected && role != Role::Foreign {
            self.configs.of(name)?;
        }
        Ok(role)
    }

    fn role_of(&self, name: &str, file: &Surveyed, bytes: &[u8]) -> Role {
        let registry = self.compiler.registry();
        if file.naming != Naming::Found && FORMATS.owner_of(name).is_none() {
            return Role::Loose { may_deploy: false };
        }
        match classify(FORMATS, registry, &self.compiler.options, name, bytes, file.naming) {
            FileKind::Foreign => Role::Foreign,
            FileKind::OwnedByName(owner) => {
                let outline = FORMATS.present[owner]
                    .by_name
                    .map(|files| (files.outline)(registry, name, &readable(bytes)));
                Role::Owned(owner, outline.unwrap_or_default())
            }
            FileKind::Yaml => {
                let deployers =
                    FORMATS.iter().filter(|format| format.deploys).flat_map(|format| format.kinds);
                Role::Loose { may_deploy: names_a_kind(deployers.copied(), &readable(bytes)) }
            }
            _ => Role::Loose { may_deploy: false },
        }
    }

    /// Looks at the file `name` again, if it takes part. Says whether it now plays another part.
    pub(super) fn update(&mut self, name: &str) -> Result<bool, ProjectError> {
        let Some(file) = self.members.get(name) else { return Ok(false) };
        let role = self.look_at(name, file, self.read(name, file))?;
        Ok(self
            .members
            .get_mut(name)
            .is_some_and(|file| std::mem::replace(&mut file.role, role) != file.role))
    }

    /// Whether the caller has asked about the file `name`.
    pub(super) fn is_selected(&self, name: &str) -> bool {
        match self.members.get(name) {
            Some(file) => file.is_selected,
            None => {
                self.folders.iter().any(|folder| is_within(name, folder))
                    && !self.configs.excludes_with_folders(name)
            }
        }
    }

    /// The file `name`, or the files at any depth in the folder `name`.
    pub(super) fn at_or_below<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Surveyed> {
        let start = if name.is_empty() { String::new() } else { format!("{name}/") };
        let below =
            self.members.range(start.clone()..).take_while(move |(own, _)| own.starts_with(&start));
        self.members.get(name).into_iter().chain(below.map(|(_, file)| file))
    }
}

impl Surveyed {
    pub(super) fn may_deploy(&self) -> bool {
        self.role == Role::Loose { may_deploy: true }
    }

    pub(super) fn has_signs(&self) -> bool {
        match &self.role {
            Role::Owned(_, outline) => outline.has_signs || self.naming != Naming::Found,
            Role::Loose { .. } => true,
            Role::Foreign => false,
        }
    }
}

/// The project, as the formats of one job see it.
pub(super) struct JobScope<'a> {
    pub(super) survey: &'a Survey,
    /// One of the job's own files.
    pub(super) home: &'a str,
}

impl Scope for JobScope<'_> {
    fn naming(&self, file: &str) -> Naming {
        self.survey.members.get(file).map_or(Naming::Found, |file| file.naming)
    }

    fn is_selected(&self, file: &str) -> bool {
        self.survey.is_selected(file)
    }

    fn defaults(&self, file: &str, environment: Option<&str>) -> Defaults {
        // What an environment uses as a part is held to the environment's configuration.
        let configs = &self.survey.configs;
        let Ok(config) = configs.of(if environment.is_some() { self.home } else { file }) else {
            return self.survey.compiler.defaults;
        };
        let named =
            config.environments.iter().find(|named| Some(&*named.environment.name) == environment);
        named.map_or(config.compiler.defaults, |named| named.defaults)
    }
}
