//! `touchpaper render`

use std::{
    collections::HashSet,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use touchpaper::{
    Compiler, Encoding, UserData,
    project::{Project, Selection},
};

use crate::{
    Status,
    files::{self, Staged},
    options::{FactOptions, ReadOptions},
    output, report,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper render node.yaml
  touchpaper render pools.yaml --out-dir user-data --encode gzip-base64
  touchpaper render pools.yaml --for karpenter
  touchpaper render cluster.yaml --node workers --api-server https://api.example.com --cluster-ca ca.pem
  touchpaper render eks-anywhere.yaml --node md-0
  touchpaper render machines.yaml --role worker --hostname node-1 --bootstrap-payload payload.yaml")]
pub(crate) struct Args {
    /// The files, which are one set, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Render only the node of this name
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Write one file for each node into this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// toml, base64, gzip or gzip-base64
    #[arg(long, default_value = "toml", value_name = "ENCODING")]
    encode: Encoding,
    /// Print the objects that deliver these settings, and not the user data
    #[arg(long = "for", value_name = "LAUNCHER", conflicts_with_all = ["out_dir", "encode"])]
    launcher: Option<Launcher>,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    facts: FactOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Launcher {
    /// An EC2NodeClass and a NodePool for each node group
    Karpenter,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let facts = args.facts.facts()?;
    let project = args.read.project_with(|compiler| {
        args.node.iter().fold(compiler.facts(facts).gzipped(args.encode.is_gzip()), Compiler::node)
    });
    let selection = files::select_all(&args.files)?;
    if let Some(Launcher::Karpenter) = args.launcher {
        return print_for_karpenter(&project, &selection);
    }
    let rendered = match project.render(&selection) {
        Ok(rendered) => rendered,
        Err(error) => return super::refuse(error),
    };
    report::to_stderr(rendered.report());
    match (&args.out_dir, rendered.nodes()) {
        (Some(folder), nodes) => write_all(folder, nodes, args.encode)?,
        (None, [node]) => print(node, args.encode)?,
        (None, nodes) => {
            let names: Vec<_> = nodes.iter().map(UserData::name).collect();
            ensure!(
                args.node.is_none(),
                "several nodes are named `{}`: rename one, or render their files apart",
                names[0]
            );
            bail!(
                "the files describe several nodes ({}): choose one with --node or --role, or write all with --out-dir",
                names.join(", ")
            );
        }
    }
    for node in rendered.nodes() {
        for (key, reason) in node.decided_at_launch() {
            output::say(
                "note",
                format_args!("{}: {key} is decided at launch: {reason}", node.name()),
            );
        }
    }
    Ok(Status::Fine)
}

fn print_for_karpenter(project: &Project, selection: &Selection) -> Result<Status> {
    let manifests = match project.render_for_karpenter(selection) {
        Ok(manifests) => manifests,
        Err(error) => return super::refuse(error),
    };
    report::to_stderr(manifests.report());
    output::print(|out| out.write_all(manifests.as_yaml().as_bytes()))?;
    Ok(Status::Fine)
}

pub(super) fn print(node: &UserData, encoding: Encoding) -> Result<()> {
    let is_terminal = io::stdout().is_terminal();
    ensure!(
        !(is_terminal && encoding == Encoding::Gzip),
        "gzip is not fit for a terminal: redirect it, or use --encode gzip-base64"
    );
    let ending: &[u8] = if is_terminal && encoding != Encoding::Toml { b"\n" } else { b"" };
    output::print(|out| out.write_all(&node.encode(encoding)).and_then(|()| out.write_all(ending)))
}

/// No file changes until the content of every one is on disk.
fn write_all(folder: &Path, nodes: &[UserData], encoding: Encoding) -> Result<()> {
    let mut seen = HashSet::new();
    for name in nodes.iter().map(UserData::name) {
        let is_safe = name.starts_with(char::is_alphanumeric)
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "-_.".contains(character));
        ensure!(
            is_safe && name.len() <= 240,
            "the node `{name}` cannot name a file: use up to 240 letters, digits and `- _ .`, or render it with --node"
        );
        // Some file systems ignore case.
        ensure!(
            seen.insert(name.to_lowercase()),
            "several nodes are named `{name}`, so one would overwrite the other's file: rename one, or render them apart"
        );
    }
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let stage = |node: &UserData| {
        Staged::new(
            folder.join(format!("{}.{}", node.name(), encoding.extension())),
            &node.encode(encoding),
            None,
        )
    };
    nodes
        .par_iter()
        .map(stage)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .try_for_each(Staged::commit)
}
