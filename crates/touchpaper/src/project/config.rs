//! `touchpaper.toml`. The nearest one at or above a file, within its project, applies to it.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, RwLock},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use touchpaper_core::keyed_hash;
use touchpaper_files::{
    EntryKind, Files,
    path::{base_name, folder_of, join, path_of},
};
use touchpaper_format::{Environment, options::Defaults};

use super::error::ProjectError;
use crate::{Compiler, Input, Target};

pub(super) const FILE_NAME: &str = "touchpaper.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    os_version: Option<String>,
    variant: Option<String>,
    karpenter_version: Option<String>,
    profile: Option<String>,
    allow: Vec<String>,
    exclude: Vec<String>,
    environments: BTreeMap<String, WrittenEnvironment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenEnvironment {
    path: String,
    #[serde(default)]
    files: Vec<String>,
    os_version: Option<String>,
    variant: Option<String>,
    karpenter_version: Option<String>,
}

/// An environment that the configuration names.
pub(super) struct NamedEnvironment {
    /// The name of the Terraform root, chart or overlay that it deploys.
    pub(super) entry: String,
    pub(super) environment: Environment,
    pub(super) defaults: Defaults,
}

/// What applies in one part of a repository.
pub(crate) struct Config {
    /// With the caller's choices and the file's.
    pub(super) compiler: Compiler,
    pub(super) environments: Vec<NamedEnvironment>,
    /// Of the file's text.
    pub(super) hash: u64,
    exclude: Gitignore,
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(
    key: &str,
    text: Option<String>,
) -> Result<Option<T>, String> {
    text.map(|text| text.parse()).transpose().map_err(|error| format!("`{key}`: {error}"))
}

/// What the three keys say, and where they are silent, what `outer` does.
fn defaults(
    [os_version, variant, karpenter]: [Option<String>; 3],
    outer: Defaults,
) -> Result<Defaults, String> {
    let target = Target::new(parsed("os-version", os_version)?, None)
        .or(parsed("variant", variant)?.unwrap_or_default());
    let karpenter_version = parsed("karpenter-version", karpenter)?.or(outer.karpenter_version);
    Ok(Defaults { target: target.or(outer.target), karpenter_version })
}

impl Config {
    fn of_compiler(compiler: Compiler) -> Self {
        Self { compiler, environments: Vec::new(), hash: 0, exclude: Gitignore::empty() }
    }

    /// The one in `folder`, if there is one.
    fn read(
        files: &dyn Files,
        folder: &str,
        compiler: &Compiler,
    ) -> Result<Option<Self>, ProjectError> {
        let name = join(folder, FILE_NAME);
        if !matches!(files.kind(path_of(&name)), Ok(EntryKind::File)) {
            return Ok(None);
        }
        let bytes =
            files.read(path_of(&name)).map_err(|error| ProjectError::unreadable(&name, &error))?;
        let config = Self::parse(files, folder, bytes, compiler.clone());
        config.map(Some).map_err(|why| ProjectError::new(format!("{name}: {why}")))
    }

    fn parse(
        files: &dyn Files,
        folder: &str,
        bytes: Vec<u8>,
        mut compiler: Compiler,
    ) -> Result<Self, String> {
        if bytes.len() > Input::MAX_BYTES {
            return Err("it is past the size limit of 16 MiB".into());
        }
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
        let written: Written = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", 1 + before.matches('\n').count(), error.message())
        })?;
        compiler.defaults = defaults(
            [written.os_version, written.variant, written.karpenter_version],
            compiler.defaults,
        )?;
        compiler.profile = compiler.profile.or(parsed("profile", written.profile)?);
        for code in written.allow {
            if let Some(complaint) = compiler.complaint_about_code(&code) {
                return Err(format!("`allow`: {complaint}"));
            }
            compiler = compiler.allow(code);
        }

        let mut environments = Vec::new();
        for (name, own) in written.environments {
            let blame = |why: String| format!("environment `{name}`: {why}");
            let missing = [&own.path]
                .into_iter()
                .chain(&own.files)
                .find(|path| files.kind(path_of(&join(folder, path))).is_err());
            if let Some(path) = missing {
                return Err(blame(format!(
                    "`{path}` is not in the project; paths start at this file's folder"
                )));
            }
            environments.push(NamedEnvironment {
                entry: join(folder, &own.path),
                defaults: defaults(
                    [own.os_version, own.variant, own.karpenter_version],
                    compiler.defaults,
                )
                .map_err(blame)?,
                environment: Environment {
                    name: name.as_str().into(),
                    files: own.files.iter().map(|file| join(folder, file)).collect(),
                },
            });
        }

        let mut exclude =
            GitignoreBuilder::new(files.real_path(path_of(folder)).unwrap_or_default());
        for pattern in &written.exclude {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            exclude
                .add_line(None, anchored.unwrap_or(pattern))
                .map_err(|error| format!("`exclude`: {error}"))?;
        }
        let exclude = exclude.build().map_err(|error| format!("`exclude`: {error}"))?;
        Ok(Self { compiler, environments, hash: keyed_hash(&text), exclude })
    }
}

type Found = Result<Option<Arc<Config>>, ProjectError>;

/// Finds each folder's [`Config`], and reads each file once.
pub(crate) struct Configs {
    /// There are none for inputs that a caller hands in.
    files: Option<Arc<dyn Files>>,
    compiler: Compiler,
    /// For files that have no `touchpaper.toml` above them.
    fallback: Result<Arc<Config>, ProjectError>,
    /// By folder.
    known: RwLock<HashMap<String, Found>>,
    /// By folder. Exclusions go by these, and finding one is slow.
    real_paths: Mutex<HashMap<String, Option<PathBuf>>>,
}

impl Configs {
    /// The caller's choices alone.
    pub(crate) fn none(compiler: Compiler) -> Self {
        let fallback = Ok(Arc::new(Config::of_compiler(compiler.clone())));
        let (known, real_paths) = Default::default();
        Self { files: None, compiler, fallback, known, real_paths }
    }

    /// Those among `files`. A file with none above it gets that of the current folder of `current`.
    pub(super) fn new(files: Arc<dyn Files>, current: Arc<dyn Files>, compiler: Compiler) -> Self {
        let fallback = Self { files: Some(current), ..Self::none(compiler.clone()) }.of(FILE_NAME);
        Self { files: Some(files), fallback, ..Self::none(compiler) }
    }

    /// The one that applies to `file`.
    pub(super) fn of(&self, file: &str) -> Result<Arc<Config>, ProjectError> {
        self.nearest(folder_of(file))?.map_or_else(|| self.fallback.clone(), Ok)
    }

    fn nearest(&self, folder: &str) -> Found {
        let Some(files) = &self.files else { return Ok(None) };
        if let Some(found) = self.known.read().unwrap_or_else(PoisonError::into_inner).get(folder) {
            return found.clone();
        }
        let found = match Config::read(&**files, folder, &self.compiler) {
            Ok(None) => above(&**files, folder).map_or(Ok(None), |above| self.nearest(&above)),
            found => found.map(|config| config.map(Arc::new)),
        };
        self.known
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(folder.to_owned())
            .or_insert(found)
            .clone()
    }

    /// Whether `name` is left out. A configuration that is not valid leaves out nothing, and is
    /// reported when a file is checked with it.
    pub(super) fn excludes(&self, name: &str, is_folder: bool) -> bool {
        let (Some(files), Ok(config)) = (&self.files, self.of(name)) else { return false };
        if config.exclude.is_empty() {
            return false;
        }
        let mut real_paths = self.real_paths.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = real_paths.entry(folder_of(name).to_owned());
        let folder = folder.or_insert_with_key(|folder| files.real_path(path_of(folder)).ok());
        let real = folder.as_ref().map(|folder| folder.join(base_name(name)));
        real.is_some_and(|real| config.exclude.matched(real, is_folder).is_ignore())
    }

    /// Like [`excludes`](Self::excludes), for a file that no walk has led to.
    pub(super) fn excludes_with_folders(&self, file: &str) -> bool {
        let mut folders =
            Path::new(file).ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        self.excludes(file, false)
            || folders.any(|folder| self.excludes(&folder.to_string_lossy(), true))
    }
}

/// The folder that holds `folder`, unless the project ends there.
fn above(files: &dyn Files, folder: &str) -> Option<String> {
    if Path::new(folder).file_name().is_some() {
        // What is out of reach has no file that can be read, so going on costs only time.
        return Some(folder_of(folder).to_owned());
    }
    let above = join(folder, "..");
    let real = |name: &str| -> io::Result<PathBuf> { files.real_path(path_of(name)) };
    (real(&above).ok()? != real(folder).ok()?).then_some(above)
}
