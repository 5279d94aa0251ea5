//! The files of a project: the one trait behind which they lie, how far a project reaches, and a
//! record of what read what.
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.

mod confined;
mod files;
pub mod path;
mod reader;
mod shared;
mod slips;

pub use confined::{Confined, repository_of};
pub use files::{EntryKind, Files, FolderEntry, read_within_limit};
pub use reader::{Dependencies, Dependency, Reader, Unreadable};
pub use shared::SharedFiles;
