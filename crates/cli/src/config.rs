//! `touchpaper.toml`. The nearest one at or above a file applies to it.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use touchpaper::{Compiler, Target};

use crate::{files, options::known_code};

const FILE_NAME: &str = "touchpaper.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    os_version: Option<String>,
    variant: Option<String>,
    allow: Vec<String>,
    exclude: Vec<String>,
}

/// What applies in one part of a repository.
pub(crate) struct Config {
    /// With the command's flags and the file's settings.
    pub(crate) compiler: Compiler,
    exclude: Gitignore,
}

impl Config {
    fn read(path: &Path, compiler: Compiler) -> Result<Self> {
        let text = files::read_text(path)?;
        let written: Written = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("line {}: {}", 1 + before.matches('\n').count(), error.message())
        })?;
        let release =
            written.os_version.map(|text| text.parse()).transpose().context("`os-version`")?;
        let variant = written.variant.map(|text| text.parse()).transpose().context("`variant`")?;
        let mut compiler = compiler.fallback_target(Target::new(release, variant));
        for code in &written.allow {
            compiler = compiler.allow(known_code(code).context("`allow`")?);
        }
        let mut exclude = GitignoreBuilder::new(files::folder(path));
        for pattern in &written.exclude {
            exclude
                .add_line(
                    None,
                    pattern
                        .strip_prefix('.')
                        .filter(|rest| rest.starts_with('/'))
                        .unwrap_or(pattern),
                )
                .context("`exclude`")?;
        }
        Ok(Self { compiler, exclude: exclude.build()? })
    }

    pub(crate) fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let is_matched = |path: PathBuf| self.exclude.matched(path, is_folder).is_ignore();
        let resolved = || Some(files::folder(path).canonicalize().ok()?.join(path.file_name()?));
        !self.exclude.is_empty() && resolved().is_some_and(is_matched)
    }
}

/// Finds each folder's [`Config`], and reads each file once.
pub(crate) struct Configs {
    compiler: Compiler,
    by_folder: Mutex<HashMap<PathBuf, Arc<Config>>>,
}

impl Configs {
    pub(crate) fn new(compiler: Compiler) -> Self {
        Self { compiler, by_folder: Mutex::default() }
    }

    /// A file with no `touchpaper.toml` above it gets that of the current folder.
    pub(crate) fn of(&self, file: &Path) -> Result<Arc<Config>> {
        let folder = files::folder(file);
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(config) = known.get(folder) {
            return Ok(config.clone());
        }
        let config = match nearest(folder)
            .or_else(|| (folder != Path::new(".")).then(|| nearest(Path::new(".")))?)
        {
            None => {
                Arc::new(Config { compiler: self.compiler.clone(), exclude: Gitignore::empty() })
            }
            Some(path) => match known.get(files::folder(&path)) {
                Some(config) => config.clone(),
                None => {
                    let config = Arc::new(
                        Config::read(&path, self.compiler.clone())
                            .with_context(|| files::name(&path))?,
                    );
                    known.insert(files::folder(&path).to_owned(), config.clone());
                    config
                }
            },
        };
        known.insert(folder.to_owned(), config.clone());
        Ok(config)
    }
}

fn nearest(folder: &Path) -> Option<PathBuf> {
    folder
        .canonicalize()
        .ok()?
        .ancestors()
        .map(|folder| folder.join(FILE_NAME))
        .find(|path| path.is_file())
}
