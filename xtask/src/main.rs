//! The project's own chores. See [`USAGE`].

mod reference;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use touchpaper::{Compiler, schema};

const USAGE: &str = "usage: cargo xtask schema|docs|all [--check]
Writes the derived files, or with --check fails if they are stale.";
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [task] => derive(task, false),
        [task, "--check"] => derive(task, true),
        _ => bail!(USAGE),
    }
}

/// Writes the files of `task`, or with `check` compares them.
fn derive(task: &str, check: bool) -> Result<()> {
    let compiler = Compiler::new();
    let schemas = || {
        [
            ("schemas/nodespec.json", schema::nodespec(compiler.registry())),
            ("schemas/settings.json", schema::settings(compiler.registry())),
        ]
    };
    let docs = || {
        [
            ("docs/settings.md", reference::settings(&compiler)),
            ("docs/findings.md", reference::findings(&compiler)),
        ]
    };
    let files = match task {
        "schema" => schemas().to_vec(),
        "docs" => docs().to_vec(),
        "all" => [schemas(), docs()].concat(),
        _ => bail!(USAGE),
    };
    for (name, text) in files {
        let path = Path::new(ROOT).join(name);
        if check {
            ensure!(
                fs::read_to_string(&path).is_ok_and(|old| old == text),
                "{name} is stale: run `cargo xtask {task}`"
            );
        } else {
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, text))
                .context(name)?;
        }
    }
    Ok(())
}
