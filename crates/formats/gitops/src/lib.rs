//! Argo CD's and Flux's objects, which deploy charts and overlays.
//!
//! Each that names a path of this repository is an environment. What it deploys may be more of them.

mod argo;
mod cluster;
mod configs;
mod deploy;
mod deployer;
mod flux;
mod helm_release;
mod remote;
mod repository;

use touchpaper_format::Format;

/// The format.
pub static FORMAT: Format = Format {
    kinds: &deployer::KINDS,
    objects: Some(cluster::describe),
    deploys: true,
    ..Format::new("gitops")
};
