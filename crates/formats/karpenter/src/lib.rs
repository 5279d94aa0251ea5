//! Karpenter's classes and pools, as node groups.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("karpenter");
