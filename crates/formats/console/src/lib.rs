//! The console log of a boot.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("toml");
