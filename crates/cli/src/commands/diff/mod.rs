//! `touchpaper diff`

mod human;
mod markdown;
mod markup;
mod words;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use touchpaper::{Compiler, Diff, Error, NodeDiff, Rollout, project::Project};

use crate::{
    Status, files,
    options::{FactOptions, ReadOptions},
    output, report,
    revision::Revision,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper diff --base origin/main --format markdown
  touchpaper diff ../main . --fail-on replacement
  touchpaper diff old.toml node.yaml
  terraform show -json tfplan | touchpaper diff -

Exit status: 0 fine; 1 as --fail-on says; 2 if the change leaves a node's input broken.")]
pub(crate) struct Args {
    /// The file or folder as it is, or a Terraform plan as JSON; - for standard input. With --base, the path to compare [default: .]
    #[arg(required_unless_present = "base")]
    old: Option<PathBuf>,
    /// The file or folder as it would be, in any format; none for a plan
    #[arg(conflicts_with = "base")]
    new: Option<PathBuf>,
    /// Compare with this git revision, such as origin/main
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// How to print the difference
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// When the exit status is 1. All but never also fail if something that changed could not be compared
    #[arg(long, value_enum, value_name = "WHAT", default_value_t = FailOn::Change)]
    fail_on: FailOn,
    /// Compare only the node group of this name
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    facts: FactOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
    /// Fit for a pull-request comment
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    /// If anything changes for any node group
    Change,
    /// If running nodes are replaced, or may be
    Replacement,
    /// If any node group would get other settings
    Meaning,
    Never,
}

impl FailOn {
    fn fails(self, diff: &Diff) -> bool {
        let is_at_fault: fn(&NodeDiff) -> bool = match self {
            Self::Change => NodeDiff::is_changed,
            Self::Replacement => {
                |node| matches!(node.rollout(), Rollout::Replaced | Rollout::Unknown)
            }
            Self::Meaning => |node| node.kind().is_some() || !node.is_complete(),
            Self::Never => return false,
        };
        diff.nodes().iter().any(is_at_fault) || !diff.not_compared().is_empty()
    }
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let facts = args.facts.facts()?;
    let are_files = args.new.as_ref().is_some_and(|new| !new.is_dir());
    // Two files are narrowed first, since their groups may pair although their names differ.
    let (first, last) = if are_files { (&args.node, &None) } else { (&None, &args.node) };
    let project =
        args.read.project_with(|compiler| first.iter().fold(compiler.facts(facts), Compiler::node));
    let old = args.old.as_deref().unwrap_or(Path::new("."));
    let mut diff = match (&args.base, &args.new) {
        (Some(revision), _) => {
            args.read.start_threads();
            project
                .diff_with_base(Revision::open(revision, old, Arc::new(args.read.disk()))?, old)?
        }
        (None, Some(new)) => two_sides(&args, &project, old, new)?,
        (None, None) => plan(&project, old)?,
    };
    if let Some(name) = last {
        diff = diff.only(name)?;
    }
    report::to_stderr(diff.report());
    output::print(|out| match args.format {
        Format::Human => human::write(out, &diff),
        Format::Json => output::write_json(out, &diff),
        Format::Markdown => markdown::write(out, &diff),
    })?;
    ensure!(
        !diff.is_broken(),
        "the new side has errors, so some nodes would not get their settings"
    );
    Ok(Status::failed_if(args.fail_on.fails(&diff)))
}

fn two_sides(args: &Args, project: &Project, old: &Path, new: &Path) -> Result<Diff> {
    if old.is_dir() && new.is_dir() {
        args.read.start_threads();
        return Ok(project.diff(old, new)?);
    }
    if old.is_dir() || new.is_dir() {
        let file = if old.is_dir() { new } else { old };
        file.metadata().with_context(|| format!("cannot read {}", files::name(file)))?;
        bail!("a folder can be compared only with another folder");
    }
    ensure!(!(files::is_stdin(old) && files::is_stdin(new)), "only one side can be standard input");
    project.diff_files(&files::select_all(&[old])?, &files::select_all(&[new])?).map_err(explained)
}

fn plan(project: &Project, path: &Path) -> Result<Diff> {
    let compared = if path.is_dir() {
        Err(Error::NotAPlan)
    } else {
        project.diff_plan(&files::select_all(&[path])?)
    };
    match compared {
        Err(Error::NotAPlan) => bail!(
            "{} is not a plan from `terraform show -json`, so give <NEW> or --base to compare it with",
            files::name(path)
        ),
        other => other.map_err(explained),
    }
}

/// Prints the findings that `error` holds.
fn explained(error: Error) -> anyhow::Error {
    match super::refuse(error) {
        Ok(_) => anyhow::anyhow!("the input has errors, so what its nodes would get is not known"),
        Err(error) => error,
    }
}
