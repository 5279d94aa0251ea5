//! Findings, for people and for programs.

mod github;
mod human;
mod sarif;

use std::{fmt, io};

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use touchpaper::{Finding, NotChecked, Report};

use crate::output::{self, count};

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// Each finding with its source line
    #[default]
    Human,
    /// {"findings": [...]}
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// The outcome of `check`. It displays as one line.
#[derive(Serialize)]
pub(crate) struct Summary<'a> {
    findings: &'a [Finding],
    /// How many files hold or read user data.
    files: usize,
    node_groups: usize,
    unchecked: usize,
    not_checked: &'a [NotChecked],
    fixed: usize,
    notes: &'a [String],
    /// Whether the forms for people list `not_checked`.
    #[serde(skip)]
    lists_unchecked: bool,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(report: &'a Report, fixed: usize, lists_unchecked: bool) -> Self {
        Self {
            findings: report.findings(),
            files: report.files(),
            node_groups: report.nodes(),
            unchecked: report.not_checked().len(),
            not_checked: report.not_checked(),
            fixed,
            notes: report.notes(),
            lists_unchecked,
        }
    }

    pub(crate) fn print(&self, format: Format) -> Result<()> {
        self.notes.iter().for_each(|note| output::say("note", note));
        let listed = if self.lists_unchecked { self.not_checked } else { &[] };
        let list = |out: &mut dyn io::Write| {
            listed
                .iter()
                .try_for_each(|place| output::write_line(out, &format!("not checked: {place}")))
        };
        match format {
            Format::Json => output::eprint(|out| writeln!(out, "{self}")),
            Format::Sarif => output::eprint(|out| list(out).and_then(|()| writeln!(out, "{self}"))),
            Format::Human | Format::Github => {}
        }
        output::print(|out| match format {
            Format::Human => {
                human::write(out, self.findings, has_colour(&io::stdout()))?;
                list(out)?;
                writeln!(out, "{self}")
            }
            Format::Github => {
                github::write(out, self.findings)?;
                github::write_not_checked(out, listed)?;
                writeln!(out, "{self}")
            }
            Format::Json => output::write_json(out, self),
            Format::Sarif => sarif::write(out, self.findings),
        })
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.findings.iter().filter(|finding| finding.is_error()).count();
        let fixable = self.findings.iter().filter(|finding| finding.edit().is_some()).count();
        write!(f, "Checked {}", count(self.files, "file"))?;
        if self.node_groups > 0 {
            write!(f, " with {}", count(self.node_groups, "node group"))?;
        }
        let warnings = self.findings.len() - errors;
        write!(f, ": {}, {}", count(errors, "error"), count(warnings, "warning"))?;
        for (number, what) in [(self.fixed, "fixed"), (fixable, "fixable with --fix")] {
            if number > 0 {
                write!(f, "; {number} {what}")?;
            }
        }
        if self.unchecked > 0 {
            let how = if self.lists_unchecked { "" } else { " (--show-unchecked lists them)" };
            write!(f, "; {} not checked{how}", count(self.unchecked, "place"))?;
        }
        f.write_str(".")
    }
}

/// Writes the findings and notes of a command whose standard output is taken.
pub(crate) fn to_stderr(report: &Report) {
    findings_to_stderr(report.findings());
    report.notes().iter().for_each(|note| output::say("note", note));
}

pub(crate) fn findings_to_stderr(findings: &[Finding]) {
    output::eprint(|out| human::write(out, findings, has_colour(&io::stderr())));
}

fn has_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}
