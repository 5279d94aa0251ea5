//! What a run is for, and what it may know beyond its inputs.

use std::{io, sync::Arc};

use touchpaper_core::Target;

use crate::Facts;

/// Supplies what inputs refer to. Without one, nothing but the inputs themselves is read.
pub trait Resolver: Send + Sync {
    /// The text for `{file: path}` in the NodeSpec whose input is named `spec`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or lies where the spec may not reach.
    fn file(&self, spec: &str, path: &str) -> io::Result<String>;

    /// The text for `{env: name}`.
    fn env(&self, name: &str) -> Option<String>;

    /// The text of a file that Terraform reads. `path` is relative to the same place as the names
    /// of the inputs.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. By default none can.
    fn terraform_file(&self, _path: &str) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// What the caller wants from a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Findings only. Templates are read, and no fact or variable is needed.
    Check,
    /// The user data of each node.
    Render,
    /// The settings of each node, as far as they are known.
    Inspect,
    /// The user data of one node that gets each input as a source.
    Merge,
}

/// The settings of a run.
#[derive(Clone, Default)]
pub struct Options {
    /// Outranks what a manifest says.
    pub target: Target,
    /// Fills in what neither that nor the manifest says.
    pub fallback_target: Target,
    /// What lies outside the manifests.
    pub facts: Facts,
    /// Supplies what inputs refer to.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// Takes a layer of base64 off inputs that have one.
    pub decode: bool,
    /// Reads `${VAR}` in a manifest as text, also when checking.
    pub literal: bool,
    /// Whether rendered user data will be compressed.
    pub gzipped: bool,
    /// The only node wanted.
    pub node: Option<String>,
}
