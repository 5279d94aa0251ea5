//! One module for each command.

mod check;
mod check_update;
mod diff;
mod explain;
mod kubelet_flags;
#[cfg(feature = "lsp")]
mod lsp;
mod manual;
mod merge;
mod render;
mod schema;
#[cfg(feature = "serve")]
mod serve;
mod show;
mod terraform;

use anyhow::{Result, bail};
use clap::Subcommand;
use touchpaper::Error;

use crate::{Status, options::flag_for, report};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find what a node, or a program on the way to it, would refuse or lose
    Check(check::Args),
    /// Show what nodes would get differently, and whether they are replaced
    Diff(diff::Args),
    /// List the node groups, or every value that the nodes of one will have
    Show(show::Args),
    /// Print the user data that the files describe
    Render(render::Args),
    /// Describe a setting or a finding's code
    Explain(explain::Args),
    /// Join TOML fragments as a node merges its sources
    Merge(merge::Args),
    /// Say whether a change to an EKS Anywhere spec or a KubeadmControlPlane will be admitted
    CheckUpdate(check_update::Args),
    /// Print kubelet's flags for a Gardener worker pool, or for any node
    KubeletFlags(kubelet_flags::Args),
    /// Print a JSON schema for editors
    Schema(schema::Args),
    /// Answer Terraform's `external` data source
    Terraform(terraform::Args),
    /// Run the language server, for editors
    #[cfg(feature = "lsp")]
    Lsp(lsp::Args),
    /// Run the admission webhook
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Show(args) => show::run(args),
            Self::Render(args) => render::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Diff(args) => diff::run(args),
            Self::CheckUpdate(args) => check_update::run(args),
            Self::KubeletFlags(args) => kubelet_flags::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Terraform(args) => terraform::run(args),
            #[cfg(feature = "serve")]
            Self::Serve(args) => serve::run(args),
            #[cfg(feature = "lsp")]
            Self::Lsp(args) => lsp::run(args),
            Self::Completions { shell } => manual::completions(shell),
            Self::Man => manual::man(),
        }
    }
}

/// Reports why the library gave no result: as [`Status::Failed`] if the input has errors, else as wrong usage.
fn refuse(error: Error) -> Result<Status> {
    match &error {
        Error::Invalid(report) => {
            report::to_stderr(report);
            return Ok(Status::Failed);
        }
        Error::NoNodes(report) => report::to_stderr(report),
        Error::Lacks(facts) => {
            let flags: Vec<_> = facts.iter().copied().map(flag_for).collect();
            bail!("rendering needs what the manifests do not hold: pass {}", flags.join(" "));
        }
        _ => {}
    }
    Err(error.into())
}
