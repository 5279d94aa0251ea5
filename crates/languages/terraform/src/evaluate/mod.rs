//! Evaluates a root module and those that it calls. `evaluator` holds the state, and each other
//! file adds one job to it.

mod access;
mod arguments;
mod attributes;
mod calls;
mod conditions;
mod convert;
mod decoded;
mod evaluator;
mod expressions;
mod files;
mod instances;
mod interest;
mod lifecycle;
mod loops;
mod merge;
mod passing;
mod providers;
mod record;
mod references;
mod state;
mod templates;
mod terms;
mod variables;
mod visit;
mod workspaces;

pub use evaluator::{Evaluator, Hooks, NoHooks};
pub use lifecycle::Move;
pub(crate) use loops::Reach;
pub use record::{ComputedPath, FileUse, Made, Record};
pub use state::{Defaults, Inputs};
