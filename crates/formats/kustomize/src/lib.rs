//! kustomize overlays, built for each environment.

mod entries;
mod overlays;
mod rules;
mod signs;

use touchpaper_format::{ByName, Format};

pub use overlays::Overlays;
pub use signs::speaks_of_nodes;

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&rules::KUSTOMIZE_FAILS],
    by_name: Some(ByName {
        owns: entries::owns,
        outline: entries::outline,
        entries: entries::entries,
        describe: entries::describe,
    }),
    ..Format::new("kustomize")
};
