//! Runs templates. Where a condition is not known, both of its branches are run.

mod control;
mod evaluator;
mod expression;
mod files;
mod helm;

pub(crate) use evaluator::Evaluator;
pub(crate) use helm::NO_VALUE;
