//! `touchpaper merge`

use std::path::PathBuf;

use anyhow::Result;
use touchpaper::Encoding;

use crate::{Status, files, options::ReadOptions, report};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  touchpaper merge base.toml gpu.toml > user-data.toml")]
pub(crate) struct Args {
    /// The fragments. Tables merge, lists replace, and a later value wins
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// toml, base64, gzip or gzip-base64
    #[arg(long, default_value = "toml", value_name = "ENCODING")]
    encode: Encoding,
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let compiler = args.read.compiler(&args.files[0])?.gzipped(args.encode.is_gzip());
    let merged = match compiler.merge(files::inputs(&args.files)?) {
        Ok(merged) => merged,
        Err(error) => return super::refuse(error),
    };
    report::to_stderr(merged.report());
    merged.nodes().iter().try_for_each(|node| super::render::print(node, args.encode))?;
    Ok(Status::Fine)
}
