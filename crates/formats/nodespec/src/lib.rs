//! NodeSpec, Touchpaper's own input.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("nodespec");
