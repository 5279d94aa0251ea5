//! Reads and parses modules and variable files.

mod module;
mod modules;
mod overrides;
pub mod paths;
pub mod variable_files;

pub(crate) use module::{Declared, lifecycle, word};
pub use module::{Module, is_code};
pub use modules::Modules;
pub use variable_files::VariableFile;
