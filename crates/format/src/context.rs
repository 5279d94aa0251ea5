//! What stays the same for the files that are judged together.

use touchpaper_core::{Budget, Gzip, Registry, Sources, Span, Target};
use touchpaper_files::Reader;
use touchpaper_fleet::{EnvironmentName, user_data::TomlReader};

use crate::{
    Formats, References,
    options::{Defaults, Options, Switch},
};

/// How a file came to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// It was merely found, so it is passed over unless it shows signs of Bottlerocket.
    Found,
    /// The user named it.
    Named,
    /// It came through a pipe.
    Piped,
}

/// What the project knows of each file.
pub trait Scope: Sync {
    /// How the file came to be read.
    fn naming(&self, file: &str) -> Naming;

    /// What the configuration says of the file, in an environment.
    fn defaults(&self, file: &str, environment: Option<&str>) -> Defaults;
}

/// What stays the same for the files that are judged together.
#[derive(Clone, Copy)]
pub struct Context<'s> {
    /// The settings that there are.
    pub registry: &'s Registry,
    /// Every text that has been read.
    pub sources: &'s Sources,
    /// The only way to files.
    pub files: &'s Reader<'s>,
    /// How much work may yet be done.
    pub budget: &'s Budget,
    /// The caller's choices.
    pub options: &'s Options,
    /// The formats that there are.
    pub formats: Formats,
    /// What the project knows of each file.
    pub scope: &'s dyn Scope,
    /// Where to note the objects that files offer each other and want.
    pub references: &'s References,
}

impl<'s> Context<'s> {
    /// Whether the user has named this file, rather than a folder above it.
    pub fn is_named(self, file: &str) -> bool {
        self.scope.naming(file) != Naming::Found
    }

    /// What the configuration says of the file that `place` lies in.
    pub fn defaults(self, place: Span, environment: Option<&EnvironmentName>) -> Defaults {
        let file = self.sources.file_of(place).map_or("", |file| file.name());
        self.scope.defaults(file, environment.map(|name| &**name))
    }

    /// The caller outranks what the input at `place` `says`, which outranks the configuration.
    pub fn target(
        self,
        place: Span,
        environment: Option<&EnvironmentName>,
        says: Target,
    ) -> Target {
        self.options.target.or(says).or(self.defaults(place, environment).target)
    }

    /// The compression of user data that Touchpaper itself could compress.
    pub fn gzip(self, is_applied: bool) -> Gzip {
        if is_applied {
            Gzip::Applied
        } else {
            Gzip::RenderWith(self.options.name_of(Switch::Gzip))
        }
    }

    /// For a format whose own program parses the user data.
    pub fn toml_reader(self, target: Target) -> TomlReader<'s> {
        TomlReader {
            registry: self.registry,
            sources: self.sources,
            target,
            how_to_decode: self.options.how_to_decode(),
        }
    }
}
