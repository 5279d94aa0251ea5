//! Why a plan cannot be read.

use touchpaper_core::{Fault, Span, rules};
use touchpaper_fleet::rules::NOT_TEXT;

pub(crate) enum Unreadable {
    TooLarge,
    TooManyNodes,
    CutShort,
    /// The parser's own words may quote a secret, so only its place is kept.
    Malformed {
        line: usize,
        column: usize,
    },
    /// What `terraform plan -json` prints.
    Log,
    AfterOtherText,
    Utf16,
}

impl Unreadable {
    /// The fault of the plan that starts at `start`.
    pub(crate) fn fault(&self, start: Span) -> Fault {
        let too_large = |message| {
            Fault::new(&rules::LIMIT_EXCEEDED, start, message)
                .help("plan fewer resources, with `-target`")
        };
        let broken = |message: &str| {
            Fault::new(&rules::SYNTAX_ERROR, start, message).help(
                "run `terraform plan -out tfplan`, and give all that `terraform show -json tfplan` prints",
            )
        };
        match self {
            Self::TooLarge => too_large("this is more than 1 GiB, the size limit for a plan"),
            Self::TooManyNodes => too_large(
                "this plan has more than 32 MiB of launch templates, groups, instances and manifests, which is the limit",
            ),
            Self::CutShort => broken("this plan is cut short"),
            Self::Malformed { line, column } => {
                broken(&format!("this is not the JSON of a plan, at line {line}, column {column}"))
            }
            Self::Log => broken("this is the log of `terraform plan -json`, not the plan"),
            Self::AfterOtherText => broken("other text stands before this plan").help(
                "give only what `terraform show -json` prints; in GitHub Actions, set `terraform_wrapper: false`",
            ),
            Self::Utf16 => {
                let message = "this plan is UTF-16, as Windows PowerShell's `>` writes, and not UTF-8";
                Fault::new(&NOT_TEXT, start, message)
                    .help("save it with `| Out-File -Encoding utf8 plan.json`")
            }
        }
    }
}
