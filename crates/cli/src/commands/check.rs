//! `touchpaper check`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use touchpaper::{
    Compiler, Profile, Report,
    project::{Project, Selection},
};

use crate::{
    Status, files, fix,
    options::ReadOptions,
    output,
    report::{Format, Summary},
};

/// From this many files on, a terminal shows progress.
const LONG_RUN: usize = 500;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper check
  touchpaper check --os-version 1.50.0 --variant aws-k8s-1.33 user-data.toml
  touchpaper check --format sarif > touchpaper.sarif
  terraform show -json tfplan | touchpaper check -
  helm template ./chart | touchpaper check -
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
    /// Also hold each node group to this level of the CIS benchmarks: cis-1 or cis-2
    #[arg(long)]
    profile: Option<Profile>,
    /// Apply the corrections whose meaning is certain
    #[arg(long)]
    fix: bool,
    /// List each place that was not checked, and why
    #[arg(long)]
    show_unchecked: bool,
    /// Fail if any place was not checked, or no node group was found
    #[arg(long)]
    deny_unchecked: bool,
    /// The file that standard input stands for
    #[arg(long, value_name = "NAME")]
    stdin_filename: Option<PathBuf>,
    /// Treat the named files as if found in their folders, and pass over those that are not Bottlerocket's
    #[arg(long)]
    found: bool,
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let selection = select(&args)?;
    // One file is checked sooner than threads can be started.
    if args.paths.len() > 1 || args.paths.iter().any(|path| path.is_dir()) {
        args.read.start_threads();
    }
    let (project, bar) = with_progress(
        args.read
            .project_with(|compiler| args.profile.into_iter().fold(compiler, Compiler::profile)),
    );
    if args.fix {
        let fixed = project.fix(&selection);
        bar.finish_and_clear();
        let fixed = fixed?;
        fix::write(fixed.files())?;
        report(&args, fixed.report(), fixed.edits())
    } else {
        let found = project.check(&selection);
        bar.finish_and_clear();
        report(&args, &found?, 0)
    }
}

fn select(args: &Args) -> Result<Selection> {
    let reads_stdin = args.paths.iter().any(|path| files::is_stdin(path));
    ensure!(
        reads_stdin || args.stdin_filename.is_none(),
        "--stdin-filename names standard input, so give `-` as a path"
    );
    ensure!(!(reads_stdin && args.fix), "--fix changes files, so it cannot read standard input");
    let mut selection = Selection::default();
    for path in &args.paths {
        selection = if args.found && !files::is_stdin(path) {
            selection.found(path)
        } else {
            files::select(selection, path, args.stdin_filename.as_deref())?
        };
    }
    Ok(selection)
}

fn with_progress(project: Project) -> (Project, ProgressBar) {
    let bar = ProgressBar::no_length();
    let shown = bar.clone();
    let show = move |done: usize, all: usize| {
        if all >= LONG_RUN {
            shown.set_length(all as u64);
            shown.set_position(done as u64);
        }
    };
    (if bar.is_hidden() { project } else { project.on_progress(show) }, bar)
}

fn report(args: &Args, found: &Report, fixed: usize) -> Result<Status> {
    let lists_unchecked = args.show_unchecked || args.deny_unchecked;
    Summary::new(found, fixed, lists_unchecked).print(args.format)?;
    if args.deny_unchecked && found.nodes() == 0 {
        output::say("error", "no Bottlerocket user data was found, so nothing was checked");
    }
    let is_incomplete = found.nodes() == 0 || !found.not_checked().is_empty();
    let has_failures = found.findings().iter().any(|finding| args.strict || finding.is_error());
    Ok(Status::failed_if(has_failures || args.deny_unchecked && is_incomplete))
}
