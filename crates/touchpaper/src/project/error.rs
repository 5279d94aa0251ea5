//! Why a project cannot be checked.

use std::{fmt, io};

/// A path that cannot be read, or a `touchpaper.toml` that is not valid.
#[derive(Clone, Debug)]
pub struct ProjectError(String);

impl ProjectError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(super) fn unreadable(name: &str, error: &io::Error) -> Self {
        Self(format!("cannot read {}: {error}", if name.is_empty() { "." } else { name }))
    }
}

impl fmt::Display for ProjectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ProjectError {}
