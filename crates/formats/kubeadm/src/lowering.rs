//! The state of lowering one object in one role.

use touchpaper_core::{Entry, Fault, Settings, Span};
use touchpaper_fleet::{Fact, rules::GENERATOR_DEFECT};
use touchpaper_format::{
    manifest::{Fields, Map},
    options::{Facts, Role},
};

/// The lowering of one object in one role.
pub(crate) struct Lowering<'d> {
    pub(crate) fields: Fields<'d>,
    pub(crate) settings: Settings<'d>,
    pub(crate) facts: &'d Facts,
    pub(crate) missing_facts: Vec<Fact>,
    pub(crate) role: Role,
    pub(crate) is_v1beta1: bool,
    pub(crate) spec: Map<'d>,
    /// The cluster or the join configuration, as the role decides.
    pub(crate) configuration: Map<'d>,
}

impl Lowering<'_> {
    /// Warns that EKS Anywhere itself would get `entry` wrong.
    pub(crate) fn defect(&mut self, entry: &Entry<'_>, what: &str) {
        let message =
            format!("`{}` is rendered here, but EKS Anywhere {what}", entry.key().as_str());
        self.fields.report(
            Fault::at_key(&GENERATOR_DEFECT, entry, message)
                .help("let Touchpaper render the user data, or do without it"),
        );
    }

    /// Where to report something that the configuration lacks.
    pub(crate) fn configuration_span(&self) -> Span {
        self.configuration.span().or(self.spec.span())
    }
}
