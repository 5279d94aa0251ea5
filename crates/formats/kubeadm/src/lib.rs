//! Cluster API's kubeadm objects, as node groups.

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format::new("kubeadm");
