//! From the paths that Terraform is given to the names of files.

use touchpaper_files::path;

/// The name that the file or folder at `path` has, seen from `folder`. Absolute paths belong to
/// another machine.
pub fn beside(folder: &str, path: &str) -> Option<String> {
    let is_absolute = path.starts_with(['/', '\\', '~']) || path.contains(':');
    (!is_absolute).then(|| path::join(folder, path))
}

/// The folder of the module that a call in `folder` names, unless it has to be downloaded.
pub fn local_module(folder: &str, source: &str) -> Option<String> {
    let is_local = source.starts_with("./") || source.starts_with("../");
    beside(folder, source).filter(|_| is_local)
}
