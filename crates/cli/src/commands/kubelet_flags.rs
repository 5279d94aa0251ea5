//! `touchpaper kubelet-flags`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use touchpaper::{Compiler, Effect, Error, Finding, Node, project::Selection};
use touchpaper_core::{one_line, rules};
use touchpaper_kubelet_flags::{RegistrationFlags, WorkerPools};

use crate::{Status, files, options::ReadOptions, output, report};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper kubelet-flags shoot.yaml --node pool-a
  touchpaper kubelet-flags node.yaml")]
pub(crate) struct Args {
    /// A Gardener Shoot or any input that describes nodes, or - for standard input
    file: PathBuf,
    /// Print only the pool or node of this name [default: each, under a `# NAME` line]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let (name, bytes) = (files::name(&args.file), files::read_whole(&args.file)?);
    let compiler = args.read.compiler(&args.file)?;
    let text = str::from_utf8(&bytes).ok();
    match text.and_then(|text| WorkerPools::read(&name, text, args.node.as_deref())) {
        Some(shoot) => pools(&args, &compiler, &shoot),
        None => nodes(&args, bytes),
    }
}

fn pools(args: &Args, compiler: &Compiler, shoot: &WorkerPools) -> Result<Status> {
    let is_shown = |finding: &&Finding| finding.is_error() || !compiler.allows(finding.code());
    let findings: Vec<_> = shoot.findings().iter().filter(is_shown).cloned().collect();
    report::findings_to_stderr(&findings);
    if findings.iter().any(Finding::is_error) {
        return Ok(failure(&findings));
    }
    if shoot.pools().is_empty() {
        ensure!(!shoot.other_pools().is_empty(), "the Shoot has no worker pool");
        bail!("no pool has that name; there are: {}", shoot.other_pools().join(", "));
    }
    print(args, shoot.pools().iter().map(|pool| (pool.name(), pool.kubelet().flags())).collect())
}

fn nodes(args: &Args, bytes: Vec<u8>) -> Result<Status> {
    let project =
        args.read.project_with(|compiler| args.node.iter().fold(compiler, Compiler::node));
    let path = Some(args.file.clone()).filter(|file| file.as_os_str() != "-");
    let selection = match path {
        Some(path) if path.is_file() => Selection::default().path(path),
        path => Selection::default().piped(path, bytes),
    };
    let inspection = match project.inspect_alone(&selection) {
        Ok(inspection) => inspection,
        Err(Error::Invalid(report)) => {
            report::to_stderr(&report);
            return Ok(failure(report.findings()));
        }
        Err(error) => return super::refuse(error),
    };
    report::to_stderr(inspection.report());
    if inspection.report().has_errors() {
        return Ok(Status::Failed);
    }
    let mut nodes = Vec::new();
    for node in inspection.nodes() {
        match registration(node) {
            Ok(flags) => nodes.push((node.name(), flags)),
            Err(error) => {
                output::say("error", format_args!("{}: {error}", node.name()));
                return Ok(Status::Failed);
            }
        }
        let is_flag = |key: &str| key.contains(".node-labels") || key.contains(".node-taints");
        for (key, reason) in node.decided_at_launch().filter(|(key, _)| is_flag(key)) {
            let name = node.name();
            output::say("note", format_args!("{name}: {key} is decided at launch: {reason}"));
        }
    }
    print(args, nodes)
}

/// This fails where a finding was waived with `--allow`, or a value is a placeholder.
fn registration(node: &Node) -> Result<Vec<String>> {
    let mut flags = RegistrationFlags::default();
    for (key, value) in node.labels() {
        flags
            .label(key, value.with_context(|| format!("the label `{key}` has no usable value"))?)?;
    }
    for (key, taint) in node.taints() {
        let parts = taint.and_then(|taint| taint.rsplit_once(':'));
        let parts = parts.and_then(|(value, effect)| Some((value, Effect::named(effect)?)));
        let (value, effect) =
            parts.with_context(|| format!("the taint `{key}` has no usable value and effect"))?;
        flags.taint(key, value, effect)?;
    }
    Ok(flags.flags())
}

/// Tells a file that could not be read from one that has errors.
fn failure(findings: &[Finding]) -> Status {
    let unreadable = [rules::SYNTAX_ERROR.code(), rules::LIMIT_EXCEEDED.code(), "not-text"];
    let is_unreadable = findings.iter().any(|finding| unreadable.contains(&finding.code()));
    if is_unreadable { Status::Unusable } else { Status::Failed }
}

fn print(args: &Args, nodes: Vec<(&str, Vec<String>)>) -> Result<Status> {
    let names = || nodes.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    ensure!(args.node.is_none() || nodes.len() == 1, "several have that name: {}", names());
    output::print(|out| {
        for (name, flags) in &nodes {
            if nodes.len() > 1 {
                writeln!(out, "# {}", one_line(name))?;
            }
            flags.iter().try_for_each(|flag| writeln!(out, "{flag}"))?;
        }
        Ok(())
    })?;
    Ok(Status::Fine)
}
