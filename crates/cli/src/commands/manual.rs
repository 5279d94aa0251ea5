//! `touchpaper completions` and `touchpaper man`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::{Cli, Status, output};

pub(super) fn completions(shell: Shell) -> Result<Status> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "touchpaper", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Status::Fine)
}

/// One page that holds every command.
pub(super) fn man() -> Result<Status> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    output::print(|out| {
        let page = Man::new(cli.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_extra_section(out)?;
        for command in cli.get_subcommands() {
            let (page, mut sections) = (Man::new(command.clone()), Vec::new());
            page.render_description_section(&mut sections)?;
            page.render_synopsis_section(&mut sections)?;
            page.render_options_section(&mut sections)?;
            writeln!(out, ".SH \"TOUCHPAPER {}\"", command.get_name().to_uppercase())?;
            out.write_all(
                String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes(),
            )?;
        }
        Ok(())
    })?;
    Ok(Status::Fine)
}
