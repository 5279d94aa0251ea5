//! `touchpaper check-update`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use touchpaper_core::one_line;
use touchpaper_policy::{Manifest, Policy, Verdict};

use crate::{Status, files, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper check-update old.yaml new.yaml
  kubectl get kubeadmcontrolplane demo -o yaml | touchpaper check-update - new.yaml
  touchpaper check-update old.yaml new.yaml --policy allowed-paths.txt")]
pub(crate) struct Args {
    /// The objects as they are, or - for standard input
    old: PathBuf,
    /// The objects as they would be
    new: PathBuf,
    /// eks-anywhere-2026, eks-anywhere-2023, or a file of allowed paths for any kind of object
    #[arg(long, value_name = "NAME|FILE", default_value = Policy::DEFAULT)]
    policy: PathBuf,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Each refused path at its line
    Human,
    /// {"allowed": false, "forbidden": [...], "refusals": [...]}
    Json,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let piped =
        [&args.old, &args.new, &args.policy].into_iter().filter(|path| files::is_stdin(path));
    ensure!(piped.count() <= 1, "only one file can be standard input");
    let policy = read_policy(&args.policy)?;
    let (old_name, old) = (files::name(&args.old), files::read_text(&args.old)?);
    let (new_name, new) = (files::name(&args.new), files::read_text(&args.new)?);
    let verdict = policy.check(Manifest::new(&old_name, &old), Manifest::new(&new_name, &new))?;
    output::print(|out| match args.format {
        Format::Human => human(out, &policy, &verdict),
        Format::Json => output::write_json(out, &verdict),
    })?;
    Ok(Status::failed_if(!verdict.is_allowed()))
}

/// A built-in name wins, so that a file in the working folder cannot stand in for the default.
pub(super) fn read_policy(path: &Path) -> Result<Policy> {
    if let Some(policy) = path.to_str().and_then(Policy::built_in) {
        return Ok(policy);
    }
    ensure!(
        files::is_stdin(path) || path.exists(),
        "`{}` is neither a file nor a built-in policy ({})",
        path.display(),
        Policy::built_in_names().collect::<Vec<_>>().join(", ")
    );
    Ok(Policy::parse(&files::name(path), &files::read_text(path)?)?)
}

fn human(out: &mut dyn Write, policy: &Policy, verdict: &Verdict) -> io::Result<()> {
    verdict.refusals().iter().try_for_each(|refusal| writeln!(out, "{refusal}"))?;
    let (policy, objects) = (one_line(policy.name()), output::count(verdict.objects(), "object"));
    match verdict.refusals().len() {
        0 => writeln!(out, "Compared {objects}: allowed by {policy}."),
        reasons => {
            let reasons = output::count(reasons, "reason");
            writeln!(out, "Compared {objects}: refused by {policy}, for {reasons}.")
        }
    }
}
