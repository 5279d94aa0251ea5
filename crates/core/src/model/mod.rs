//! What sections declare, and the registry that joins their declarations.

mod format;
mod guess;
mod kind;
mod registry;
mod section;
mod setting;
mod tree;

pub use format::{Advice, Format, is_made_of};
pub use guess::Guess;
pub use kind::Kind;
pub use registry::{Absent, Registry, RegistryError};
pub use section::{Registration, Section};
pub use setting::{Group, NoEffect, Reboot, Secrecy, Setting};
pub(crate) use tree::{Branch, Step};
