//! Terraform and OpenTofu source, as node groups.
//!
//! `environments` finds the roots, and `root` evaluates each. Every known consumer then claims what
//! it is given: `launch` for AWS's resources, `modules` for the public modules that make those, and
//! `objects` for manifests and charts. What nothing claims is left to `stray` and `unfollowed`.

mod environments;
mod fragment;
mod hooks;
mod launch;
mod library;
mod modules;
mod moves;
mod objects;
mod own_result;
mod record;
mod root;
mod rules;
mod search;
mod stray;
mod template;
mod terms;
mod unfollowed;

use touchpaper_format::{ByName, Format};

pub use fragment::eks_module_fragment;

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&rules::DROPS],
    by_name: Some(ByName {
        owns: environments::owns,
        outline: environments::outline,
        entries: environments::entries,
        describe: root::describe,
    }),
    template: Some(template::read),
    ..Format::new("terraform")
};
