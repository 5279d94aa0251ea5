//! The levels of the benchmark.

use std::str::FromStr;

use touchpaper_core::ParseError;

/// A level of the CIS benchmarks for Bottlerocket and for Kubernetes nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Profile {
    /// Level 1, which parses from `cis-1`.
    Cis1,
    /// Level 2, which parses from `cis-2` and includes level 1.
    Cis2,
}

impl FromStr for Profile {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text {
            "cis-1" => Ok(Self::Cis1),
            "cis-2" => Ok(Self::Cis2),
            _ => Err(ParseError::new(text, "a profile: cis-1 or cis-2")),
        }
    }
}
