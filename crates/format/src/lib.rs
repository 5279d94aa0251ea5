//! What an input format declares and returns, and what formats share.
//!
//! A [`Format`] says which files and objects are its own, and turns them into a [`Description`]: node
//! groups, manifests for other formats, and what its own program would refuse. It never compiles, and
//! never knows which command is running.
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.

mod context;
mod declaration;
mod description;
mod entry;
mod file;
pub mod manifest;
pub mod options;
pub mod read;
pub mod recognise;
mod references;
mod scope;

pub use declaration::{
    ByContent, ByName, Caveat, Context, DescribeDocuments, DescribeObjects, DescribeUserData,
    Format, Formats, ReadTemplate, TraceOrigins,
};
pub use description::{Description, Unused};
pub use entry::{Entry, Environment, Outline};
pub use file::File;
pub use references::{Nearest, ObjectName, Reference, References, in_likest_environment};
pub use scope::{Naming, Scope};
