//! Terraform and OpenTofu, read statically.

use touchpaper_core::{Rule, Source};

use crate::run::Run;

pub(crate) static RULES: &[&Rule] = &[];

/// Checks the user data in one module. `files` are the `.tf` files of its folder.
pub(crate) fn check<'s>(run: &mut Run<'s>, files: &[Source<'s>]) {
    run.count_unchecked(files.len());
}
