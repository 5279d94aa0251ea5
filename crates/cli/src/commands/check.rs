//! `touchpaper check`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{Status, files, fix, options::ReadOptions, report::Format, survey};

/// One correction can uncover another, but never for long.
const MOST_ROUNDS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper check
  touchpaper check --os-version 1.50.0 --variant aws-k8s-1.33 user-data.toml
  touchpaper check --format sarif > touchpaper.sarif
  kubectl get ec2nodeclasses,nodepools -o yaml | touchpaper check -")]
pub(crate) struct Args {
    /// Files, folders, or - for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Apply the corrections whose meaning is certain
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    ensure!(
        !(args.fix && args.paths.iter().any(|path| files::is_stdin(path))),
        "--fix changes files, so it cannot read standard input"
    );
    let mut summary = survey::check(&args.paths, &args.read)?;
    for _ in (0..MOST_ROUNDS).filter(|_| args.fix) {
        let fixed = summary.fixed + fix::apply(&summary.findings)?;
        if fixed == summary.fixed {
            break;
        }
        summary = survey::check(&args.paths, &args.read)?;
        summary.fixed = fixed;
    }
    summary.print(args.format)?;
    Ok(Status::failed_if(summary.findings.iter().any(|finding| args.strict || finding.is_error())))
}
