//! `touchpaper diff`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use touchpaper::{Change, ChangeKind, Compiler, Diff, Inspection, NodeDiff};

use crate::{
    Status, files,
    options::{FactOptions, ReadOptions},
    output, report,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper diff old.toml node.yaml
  git show main:karpenter.yaml | touchpaper diff - karpenter.yaml --format markdown")]
pub(crate) struct Args {
    /// The input as it is, or - for standard input
    old: PathBuf,
    /// The input as it would be, in any format
    new: PathBuf,
    /// How to print the difference
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Compare only the node of this name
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

pub(crate) fn run(args: Args) -> Result<Status> {
    ensure!(
        !(files::is_stdin(&args.old) && files::is_stdin(&args.new)),
        "only one side can be standard input"
    );
    let compiler = args.read.compiler(&args.new)?.facts(args.facts.facts()?);
    let (old, new) = (
        inspect(&compiler, &args.old, args.node.as_deref())?,
        inspect(&compiler, &args.new, args.node.as_deref())?,
    );
    report::to_stderr(new.report());
    let diff = compiler.diff(&old, &new)?;
    output::print(|out| match args.format {
        Format::Human => human(out, &diff),
        Format::Json => output::write_json(out, &diff),
        Format::Markdown => markdown(out, &diff),
    })?;
    Ok(Status::failed_if(diff.differs()))
}

fn inspect(compiler: &Compiler, path: &Path, node: Option<&str>) -> Result<Inspection> {
    let input = files::input(path)?;
    let inspection =
        match node.into_iter().fold(compiler.clone(), Compiler::node).inspect([input.clone()]) {
            // A lone node pairs whatever its name.
            Err(touchpaper::Error::NoSuchNode(names)) if names.len() == 1 => {
                compiler.inspect([input])
            }
            other => other,
        };
    inspection.or_else(|error| {
        super::refuse(error).with_context(|| files::name(path))?;
        bail!("{} has errors, so what its nodes would get is not known", files::name(path))
    })
}

fn verdict(node: &NodeDiff) -> String {
    match node.kind() {
        Some(ChangeKind::Changed) => output::count(node.changes().len(), "change"),
        Some(kind) => format!("node {kind}"),
        None if node.bytes_differ() => {
            "the meaning is the same, but the bytes differ, and that alone replaces nodes".into()
        }
        None => "no change".into(),
    }
}

fn human(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    for node in diff.nodes() {
        writeln!(out, "{}: {}", node.name(), verdict(node))?;
        for change in node.changes() {
            let sign = match change.kind() {
                ChangeKind::Added => '+',
                ChangeKind::Removed => '-',
                _ => '~',
            };
            let values: Vec<_> = change.old_value().into_iter().chain(change.new_value()).collect();
            let values = if change.is_secret() {
                format!("{} (secret)", change.kind())
            } else {
                values.join(" -> ")
            };
            let cost = change.cost().map(|cost| format!("  [{cost}]")).unwrap_or_default();
            writeln!(out, "  {sign} {}: {values}{cost}", change.key())?;
        }
        for key in node.decided_at_launch() {
            writeln!(out, "  ? {key}: decided at launch")?;
        }
    }
    Ok(())
}

fn markdown(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    let cell = |text: &str| code(text).replace('|', "\\|");
    let value = |change: &Change, value: Option<&str>| {
        value.map_or(if change.is_secret() { "*secret*" } else { "" }.into(), cell)
    };
    for node in diff.nodes() {
        writeln!(out, "**{}**: {}\n", code(node.name()), verdict(node))?;
        if !node.changes().is_empty() {
            writeln!(out, "| Setting | Change | Old | New | Cost |\n|---|---|---|---|---|")?;
            for change in node.changes() {
                let (old, new) =
                    (value(change, change.old_value()), value(change, change.new_value()));
                writeln!(
                    out,
                    "| {} | {} | {old} | {new} | {} |",
                    cell(change.key()),
                    change.kind(),
                    change.cost().unwrap_or("not known")
                )?;
            }
            writeln!(out)?;
        }
        let late: Vec<_> = node.decided_at_launch().map(code).collect();
        if !late.is_empty() {
            writeln!(out, "Decided at launch: {}\n", late.join(", "))?;
        }
    }
    Ok(())
}

/// A code span, in which nothing is markup. Its fence is longer than any run of backticks inside.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) =
        ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}
