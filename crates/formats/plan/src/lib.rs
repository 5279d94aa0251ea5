//! Terraform plans, as the node groups before and after.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("terraform");
