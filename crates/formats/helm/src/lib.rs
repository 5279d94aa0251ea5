//! Helm charts, evaluated for each environment.
//!
//! A chart that nothing is known to deploy has an environment for each of its values files. Other
//! formats [deploy](Charts::deploy) one with the values that they give it.

mod charts;
mod deployment;
mod environments;
mod names;
mod nearby;
mod origins;
mod printed;
mod releases;
mod rules;
mod unused;

pub use crate::names::is_chart;
pub use charts::Charts;
pub use deployment::{Deployment, Layer};
use touchpaper_format::{ByName, Format};

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&rules::CHART_FAILS],
    by_name: Some(ByName {
        owns: names::owns,
        outline: environments::outline,
        entries: environments::entries,
        describe: environments::describe,
    }),
    origins: Some(origins::trace),
    ..Format::new("helm")
};
