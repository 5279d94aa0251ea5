//! What the project knows of each file.

use crate::options::Defaults;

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

    /// Whether the caller has asked about the file. If not, it is only context.
    fn is_selected(&self, file: &str) -> bool;

    /// What the configuration says of the file, in an environment.
    fn defaults(&self, file: &str, environment: Option<&str>) -> Defaults;
}
