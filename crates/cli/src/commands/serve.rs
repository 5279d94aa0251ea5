//! `touchpaper serve`

use anyhow::{Result, bail};

use crate::Status;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> Result<Status> {
    bail!("this command is not written yet")
}
