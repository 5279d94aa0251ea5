//! What a format can ask of its context.

use touchpaper_core::{Gzip, Span, Target};
use touchpaper_fleet::{EnvironmentName, user_data::TomlReader};

use crate::{
    Context, Naming,
    options::{Defaults, Switch},
};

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
