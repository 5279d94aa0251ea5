//! The `touchpaper` command: arguments, files and reports. It holds no rule of its own.

mod commands;
mod disk;
mod files;
mod fix;
mod options;
mod output;
mod report;
mod resolver;
mod revision;
mod tracked;

use std::{process::ExitCode, sync::LazyLock};

use clap::Parser;
use touchpaper::{NEWEST_KARPENTER, Release};

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let (own, bottlerocket) = (env!("CARGO_PKG_VERSION"), Release::NEWEST_KNOWN);
    format!(
        "{own} (knows Bottlerocket up to {bottlerocket} and Karpenter up to {NEWEST_KARPENTER})"
    )
});

const EXAMPLES: &str = "\
Examples:
  touchpaper check                          Check all user data below this folder
  touchpaper check --fix user-data.toml     Correct what can only mean one thing
  touchpaper diff ../main .                 Say what a change does, and whether it replaces nodes
  touchpaper diff plan.json                 The same for the output of `terraform show -json`
  touchpaper show                           List the node groups, or the values of one
  touchpaper render node.yaml               Print one node's user data
  touchpaper explain max-pods               Describe a setting, or a finding's code

Exit status: 0 fine; 1 errors, a difference or a refusal; 2 wrong usage or an unreadable path.";

/// Compiles and checks Bottlerocket user data before any node boots
#[derive(Parser)]
#[command(name = "touchpaper", version = VERSION.as_str(), after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command ended. An `Err` from a command is [`Status::Unusable`] too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Fine = 0,
    /// Errors were found, the meaning differs, or the update is refused.
    Failed = 1,
    /// Wrong usage, or an unreadable path.
    Unusable = 2,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Fine }
    }
}

fn main() -> ExitCode {
    let status = Cli::parse().command.run().unwrap_or_else(|error| {
        output::say("error", format_args!("{error:#}"));
        Status::Unusable
    });
    ExitCode::from(status as u8)
}
