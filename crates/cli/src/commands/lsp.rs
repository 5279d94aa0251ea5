//! `touchpaper lsp`

use std::io;

use anyhow::Result;

use crate::{Status, options::ReadOptions};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Changes nothing. Some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
    /// Changes nothing, since the server ends with its input. Some editors pass it
    #[arg(long = "clientProcessId", hide = true, value_name = "PID")]
    client_process_id: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    args.read.start_threads();
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    let was_shut_down =
        touchpaper_lsp::serve(args.read.disk(), args.read.unconfigured(), input, output)?;
    Ok(Status::failed_if(!was_shut_down))
}
