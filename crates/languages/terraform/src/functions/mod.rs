//! Terraform's functions. One that is missing here gives an unknown, computed from its arguments.

mod call;
mod choices;
mod encoding;
mod files;
mod lists;
mod network;
mod numbers;
mod patterns;
mod text;
mod words;

pub(crate) use call::READ_FILES;
