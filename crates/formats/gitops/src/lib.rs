//! Argo CD's and Flux's objects, which deploy charts and overlays.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("gitops");
