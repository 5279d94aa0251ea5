//! The caller's choices, and what it knows beyond the files.

mod facts;
mod karpenter;

use std::{io, sync::Arc};

use touchpaper_core::Target;

pub use facts::{Facts, Role, pem_text};
pub use karpenter::KarpenterVersion;

/// Supplies what a NodeSpec refers to.
pub trait Resolver: Send + Sync {
    /// The text for `{file: path}` in the NodeSpec whose input is named `spec`. By default it is
    /// looked for among the project's own files, in the spec's folder.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or lies where the spec may not reach.
    fn file(&self, _spec: &str, _path: &str) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The text for `{env: name}`.
    fn env(&self, name: &str) -> Option<String>;
}

/// The caller's choices. They say how to evaluate, and never which command is running.
#[derive(Clone, Default)]
pub struct Options {
    /// Outranks what a manifest says.
    pub target: Target,
    /// Outranks what the configuration says.
    pub karpenter_version: Option<KarpenterVersion>,
    /// What lies outside the manifests.
    pub facts: Facts,
    /// Supplies what a NodeSpec refers to.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// Where a NodeSpec's `{file:}` paths lie, if not beside it.
    pub files_dir: Option<String>,
    /// Whether `{env:}` is looked up. If not, its value is unknown.
    pub reads_environment: bool,
    /// Takes a layer of base64 off files that have one.
    pub decode: bool,
    /// Whether the files themselves are finished, so that a `${VAR}` in one is text.
    pub literal: bool,
    /// Whether the default of a variable or parameter that nothing sets is its value. If not, it
    /// is a placeholder, since a pipeline may give another.
    pub defaults_are_values: bool,
    /// Whether unknowns may be compared by their fingerprints. If not, a format need read nothing only to make one.
    pub compares_unknowns: bool,
    /// Whether each file that is named is TOML, whatever it is called.
    pub all_user_data: bool,
    /// The names of the variable files that Terraform is given, in order.
    pub var_files: Vec<String>,
    /// What the caller's users know each [`Switch`] as.
    pub switch_names: Option<fn(Switch) -> &'static str>,
}

/// What a repository's configuration says of a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Defaults {
    /// The release and variant.
    pub target: Target,
    /// The release of Karpenter.
    pub karpenter_version: Option<KarpenterVersion>,
}

/// A choice of the caller's that a finding's help may advise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// Compressing the rendered user data.
    Gzip,
    /// Taking base64 off the input.
    Decode,
    /// The folder that a NodeSpec's `{file:}` paths lie in.
    FilesDir,
    /// Credentials for a registry mirror.
    RegistryLogin,
}

impl Options {
    /// How users have a layer of base64 taken off a file, unless they have.
    pub fn how_to_decode(&self) -> Option<&'static str> {
        (!self.decode).then(|| self.name_of(Switch::Decode))
    }

    /// How a message names `switch`.
    pub fn name_of(&self, switch: Switch) -> &'static str {
        match (self.switch_names, switch) {
            (Some(name_of), _) => name_of(switch),
            (None, Switch::Gzip) => "a gzip encoding",
            (None, Switch::Decode) => "`Compiler::decode`",
            (None, Switch::FilesDir) => "the resolver's folder",
            (None, Switch::RegistryLogin) => "`Facts::registry_login`",
        }
    }
}
