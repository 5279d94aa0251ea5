//! Where Helm would stop.

use touchpaper_core::Span;

pub(crate) const WRONG_COUNT: &str = "this function is given the wrong number of arguments";
pub(crate) const NEEDS_INTEGER: &str = "this function needs an integer, and a number in a values file is a float; pass it through `int`";
pub(crate) const COMPARES_FLOAT: &str = "this compares an integer with a float, as each number in a values file is; pass that through `int`";
pub(crate) const UNDECLARED: &str = "this variable is not declared here";
pub(crate) const UNDEFINED: &str = "the chart defines no template of this name";

/// An action at which Helm would stop. Its value is taken as unknown, and the rest is still evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// The action.
    pub span: Span,
    /// Why it fails.
    pub reason: &'static str,
}

impl Failure {
    /// Whether one more values file could mend it.
    pub fn may_lack_values(self) -> bool {
        ![WRONG_COUNT, NEEDS_INTEGER, COMPARES_FLOAT, UNDECLARED, UNDEFINED].contains(&self.reason)
    }
}
