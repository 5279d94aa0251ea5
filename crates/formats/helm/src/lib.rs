//! Helm charts, evaluated for each environment.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("helm");
