//! Terraform and OpenTofu source, as node groups.

mod environments;
mod fragment;

use touchpaper_format::Format;

pub use fragment::eks_module_fragment;

/// The format.
pub static FORMAT: Format = Format::new("terraform");
