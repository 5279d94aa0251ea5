//! What one line of a log shows to have gone wrong.

use touchpaper_core::{Fault, Rule, Severity, Span};

use crate::{log::Line, rules::BOOT_FAILED};

pub(crate) struct Cause {
    /// From 0.
    pub(crate) line: usize,
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    /// The unit whose failure it explains, without `.service` or an instance's name.
    pub(crate) unit: &'static str,
    pub(crate) key: Option<String>,
    pub(crate) message: String,
    pub(crate) help: String,
}

impl Cause {
    pub(crate) fn new(
        line: &Line,
        unit: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            line: line.number,
            rule: &BOOT_FAILED,
            severity: Severity::Error,
            unit,
            key: None,
            message: message.into(),
            help: help.into(),
        }
    }

    pub(crate) fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// It is only a warning unless it `stops_the_boot`.
    pub(crate) fn fatal_if(self, stops_the_boot: bool) -> Self {
        Self { severity: if stops_the_boot { Severity::Error } else { Severity::Warning }, ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn into_fault(self, span: Span) -> Fault {
        let fault = Fault::new(self.rule, span, self.message);
        let fault = fault.help(self.help).severity(self.severity);
        match self.key {
            Some(key) => fault.key(key),
            None => fault,
        }
    }
}

/// The name of a key, unit or file that follows `words` in `text`. `words` must be what a program
/// prints before a name, and never before a value.
pub(crate) fn name_after<'t>(text: &'t str, words: &str) -> Option<&'t str> {
    const LONGEST: usize = 128;
    let rest = text.split_once(words)?.1;
    let is_of_name = |one: char| one.is_ascii_alphanumeric() || "-_./@".contains(one);
    let name = rest.split(|one| !is_of_name(one)).next()?;
    (1..=LONGEST).contains(&name.len()).then_some(name)
}
