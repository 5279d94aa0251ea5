//! `touchpaper show`

mod group;
mod table;

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Serialize;
use touchpaper::{Compiler, GroupDetails, InstanceType, NotChecked, Report};

use crate::{
    Status, files,
    options::ReadOptions,
    output::{self, count},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper show
  touchpaper show --node gpu --environment prod
  touchpaper show user-data.toml --variant aws-k8s-1.33 --instance-type m5.large
  touchpaper show --format json | conftest test -")]
pub(crate) struct Args {
    /// Files, folders, or - for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show every value of the node group of this name
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Work out pods and reservations for this type [default: the group's own]
    #[arg(long, value_name = "TYPE", value_parser = instance_type)]
    instance_type: Option<InstanceType>,
    /// How to print the node groups
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    read: ReadOptions,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// A table of the groups, or every value of one
    #[default]
    Human,
    /// {"nodes": [...]}, each with every value
    Json,
}

#[derive(Serialize)]
struct Json<'a> {
    nodes: Vec<GroupDetails>,
    not_checked: &'a [NotChecked],
}

fn instance_type(name: &str) -> Result<InstanceType> {
    InstanceType::named(name)
        .context("it is not among the EC2 instance types that this version knows, such as m5.large")
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let selection = files::select_all(&args.paths)?;
    args.read.start_threads();
    let project =
        args.read.project_with(|compiler| args.node.iter().fold(compiler, Compiler::node));
    let overview = match project.show(&selection) {
        Ok(overview) => overview,
        Err(error) => return super::refuse(error),
    };
    let (report, summaries) = (overview.report(), overview.summaries());
    match args.format {
        Format::Json => {
            let nodes = overview.details(args.instance_type);
            output::print_json(&Json { nodes, not_checked: report.not_checked() })?;
        }
        Format::Human if summaries.len() == 1 || args.node.is_some() => {
            let groups = overview.details(args.instance_type);
            output::print(|out| group::write_each(out, &groups))?;
        }
        Format::Human => output::print(|out| table::write_groups(out, &summaries))?,
    }
    let in_groups = summaries.iter().flat_map(|group| group.unknown());
    say_what_is_left(report, in_groups.collect());
    Ok(Status::failed_if(report.has_errors()))
}

/// Says what the output leaves out. `shown` are the unknown places that it has.
fn say_what_is_left(report: &Report, shown: Vec<&NotChecked>) {
    report.notes().iter().for_each(|note| output::say("note", note));
    let place = |one: &'_ NotChecked| (one.file().to_owned(), one.line(), one.column());
    let shown: HashSet<_> = shown.into_iter().map(place).collect();
    let others = report.not_checked().iter().filter(|one| !shown.contains(&place(one))).count();
    if others > 0 {
        let others = count(others, "other place");
        output::say(
            "note",
            format!("{others} could not be checked; `touchpaper check --show-unchecked` says why"),
        );
    }
    let errors = report.findings().iter().filter(|finding| finding.is_error()).count();
    if errors > 0 {
        let errors = count(errors, "error");
        output::say(
            "error",
            format!("`touchpaper check` reports {errors}, so a node may never get these values"),
        );
    }
}
