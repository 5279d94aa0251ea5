//! `cargo xtask schema|docs|all [--check]`: writes the derived files, or fails if they are stale.

mod reference;

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use touchpaper::{Compiler, schema};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (task, check) = match &arguments[..] {
        [task] => (task.as_str(), false),
        [task, flag] if flag == "--check" => (task.as_str(), true),
        _ => ("", false),
    };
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
        _ => bail!("usage: cargo xtask schema|docs|all [--check]"),
    };
    for (name, text) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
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
