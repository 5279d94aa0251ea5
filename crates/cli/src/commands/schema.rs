//! `touchpaper schema`

use anyhow::Result;
use touchpaper::{Compiler, schema};

use crate::{Status, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  touchpaper schema nodespec > nodespec.json")]
pub(crate) struct Args {
    /// Which schema
    of: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// A NodeSpec
    Nodespec,
    /// Raw user data
    Settings,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let write = match args.of {
        Subject::Nodespec => schema::nodespec,
        Subject::Settings => schema::settings,
    };
    output::print(|out| out.write_all(write(Compiler::new().registry()).as_bytes()))?;
    Ok(Status::Fine)
}
