//! EKS Anywhere's cluster specs, as node groups.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("eks-anywhere");
