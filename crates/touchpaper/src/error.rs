//! Why there is no result.

use std::{collections::BTreeSet, fmt};

use touchpaper_core::{Finding, one_line};
#[cfg(feature = "project")]
use touchpaper_fleet::Fact;

use crate::Report;

/// Why nothing was rendered or compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The input has errors. The report holds every finding, not only the first.
    Invalid(Box<Report>),
    /// The input describes no Bottlerocket node. The report's notes may say why.
    NoNodes(Box<Report>),
    /// No node has the name that was asked for. These are the names that there are.
    NoSuchNode(Vec<String>),
    /// Rendering needs these facts, which the input does not hold.
    #[cfg(feature = "project")]
    Lacks(Vec<Fact>),
    /// A file or a `touchpaper.toml` cannot be read.
    #[cfg(feature = "project")]
    Project(crate::project::ProjectError),
    /// Several nodes of one input have this name, so they cannot be paired.
    RepeatedName(String),
    /// The input is not the JSON of a Terraform plan.
    NotAPlan,
}

impl Error {
    /// The findings, errors and warnings alike. There are none if the input is not at fault.
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Invalid(report) | Self::NoNodes(report) => report.findings(),
            _ => &[],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &[String]| one_line(&names.join(", ")).into_owned();
        match self {
            Self::Invalid(report) => {
                let lines: Vec<_> = report.findings().iter().map(Finding::to_string).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::NoNodes(_) => f.write_str("the input describes no Bottlerocket node group"),
            Self::NotAPlan => f.write_str("the input is not a plan from `terraform show -json`"),
            Self::NoSuchNode(names) => {
                let names = Vec::from_iter(BTreeSet::from_iter(names).into_iter().cloned());
                write!(f, "no node group has that name; there are: {}", list(&names))
            }
            #[cfg(feature = "project")]
            Self::Project(error) => error.fmt(f),
            #[cfg(feature = "project")]
            Self::Lacks(facts) => {
                write!(f, "rendering needs facts that the input does not hold: {facts:?}")
            }
            Self::RepeatedName(name) => {
                write!(
                    f,
                    "several node groups are named `{}`, so they cannot be paired",
                    one_line(name)
                )
            }
        }
    }
}

impl std::error::Error for Error {}

#[cfg(feature = "project")]
impl From<crate::project::ProjectError> for Error {
    fn from(error: crate::project::ProjectError) -> Self {
        Self::Project(error)
    }
}
