//! The project's own chores. See [`USAGE`].

mod instance_types;
mod reference;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use touchpaper::{Compiler, schema};

const USAGE: &str = "usage: cargo xtask TASK
  schema|docs|all [--check]  write the derived files, or fail if they are stale
  instance-types FILE        write the table of instance types from moto's instance_types.json.gz";
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["instance-types", source] => {
            let table = instance_types::table(source.as_ref())?;
            fs::write(Path::new(ROOT).join(instance_types::PATH), table)
                .context(instance_types::PATH)
        }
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
