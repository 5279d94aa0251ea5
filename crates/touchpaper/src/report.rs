//! What a check found.

use touchpaper_core::{Finding, NotChecked};

/// The findings about some files, and how much of them could be checked.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) not_checked: Vec<NotChecked>,
    pub(crate) files: usize,
    pub(crate) nodes: usize,
    pub(crate) notes: Vec<String>,
    /// A note for each named file that holds nothing of Bottlerocket's.
    #[cfg(feature = "project")]
    pub(crate) idle_files: Vec<String>,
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

    /// How many files hold or read user data.
    pub fn files(&self) -> usize {
        self.files
    }

    /// How many Bottlerocket node groups were checked.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// Each place that may bear on a Bottlerocket node and could not be checked, with the reason.
    pub fn not_checked(&self) -> &[NotChecked] {
        &self.not_checked
    }

    /// Things worth saying that are not faults.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Sorts all that it holds, without repeats and within the limits.
    #[cfg(feature = "project")]
    pub(crate) fn put_in_order(&mut self) {
        use touchpaper_core::{Sources, Span, limits};

        Finding::put_in_order(&mut self.findings);
        if self.findings.len() > limits::FINDINGS + 1 {
            self.findings.truncate(limits::FINDINGS);
            let in_place_of_the_rest = limits::too_many_findings(Span::NONE);
            self.findings.extend(Sources::default().locate(vec![in_place_of_the_rest]));
        }
        let mut said = std::collections::HashSet::new();
        self.notes.retain(|note| said.insert(note.clone()));
        NotChecked::put_in_order(&mut self.not_checked);
        if self.not_checked.len() > limits::FINDINGS {
            self.not_checked.truncate(limits::FINDINGS);
            self.notes
                .push("more places than these were not checked, and the list is cut short".into());
        }
    }
}
