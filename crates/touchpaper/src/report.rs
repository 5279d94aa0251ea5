//! What a check found.

use touchpaper_core::Finding;
use touchpaper_inputs::Links;

/// The findings about a set of inputs, and how much of it could be checked.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) nodes: usize,
    pub(crate) unchecked: usize,
    pub(crate) notes: Vec<String>,
    pub(crate) links: Links,
}

impl Report {
    /// The findings, in order of file and position.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings, by value.
    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// How many pieces of user data were checked. Each rendering of a template counts.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// How many keys, values and lines could not be checked, because they are placeholders.
    pub fn unchecked(&self) -> usize {
        self.unchecked
    }

    /// Things worth saying that are not faults.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What ties these inputs to other files, for the command line's walk of a repository.
    #[doc(hidden)]
    pub fn links(&self) -> &Links {
        &self.links
    }
}
