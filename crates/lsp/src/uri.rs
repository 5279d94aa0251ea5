//! Paths and the protocol's URIs.

use std::path::{Path, PathBuf};

use url::Url;

/// `None` for anything but a file.
pub(crate) fn to_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(crate) fn from_path(path: &Path) -> Option<String> {
    // A URL may hold these as they are, and a URI may not.
    let escapes = [("[", "%5B"), ("]", "%5D"), ("^", "%5E"), ("|", "%7C")];
    let url = String::from(Url::from_file_path(path).ok()?);
    Some(escapes.iter().fold(url, |url, (mark, escape)| url.replace(mark, escape)))
}
