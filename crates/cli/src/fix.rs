//! Writes corrected files.

use anyhow::{Context, Result};
use touchpaper::project::FixedFile;

use crate::{files::Staged, output};

/// No file changes until the content of every one is on disk.
pub(crate) fn write(fixed: &[FixedFile]) -> Result<()> {
    let mut staged = Vec::with_capacity(fixed.len());
    for file in fixed {
        let name = file.name();
        let old = file.path().metadata().with_context(|| format!("cannot fix {name}"))?;
        staged.push((
            Staged::new(file.path().to_owned(), file.bytes(), Some(&old))?,
            name,
            has_other_names(&old),
        ));
    }
    for (file, name, had_other_names) in staged {
        file.commit()?;
        output::say("fixed", name);
        if had_other_names {
            output::say(
                "note",
                format_args!("{name} was a hard link, and its other names keep the old text"),
            );
        }
    }
    Ok(())
}

#[cfg(unix)]
fn has_other_names(file: &std::fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &std::fs::Metadata) -> bool {
    false
}
