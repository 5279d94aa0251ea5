//! Runs templates. Where a condition is not known, both of its branches are run.

mod control;
mod empty_defaults;
mod evaluator;
mod expression;
mod files;
mod helm;

pub(crate) use empty_defaults::EmptyDefaults;
pub(crate) use evaluator::Evaluator;
pub(crate) use helm::NO_VALUE;
