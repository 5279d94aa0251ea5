//! The names of files. A name has `/` between its steps, no `.`, and `..` only at its start. The
//! folder that names start from is the empty name.

use std::path::{Component, Path, PathBuf};

/// The name of what `path` leads to, by its text alone.
pub fn name_of(path: &Path) -> String {
    // Nearly every path is a name already, and this is asked of each several times.
    let is_step = |step: &[u8]| !matches!(step, b"" | b"." | b"..") && !step.contains(&b'\\');
    let plain = path.to_str().map(|path| path.strip_prefix("./").unwrap_or(path));
    if let Some(name) = plain.filter(|path| path.as_bytes().split(is_slash).all(is_step)) {
        return name.to_owned();
    }
    let name = tidy(path).to_string_lossy().into_owned();
    if cfg!(windows) { name.replace('\\', "/") } else { name }
}

fn is_slash(byte: &u8) -> bool {
    *byte == b'/'
}

/// The path to hand to [`Files`](crate::Files) for `name`.
pub fn path_of(name: &str) -> &Path {
    Path::new(if name.is_empty() { "." } else { name })
}

/// The name of what `path` leads to from `folder`.
pub fn join(folder: &str, path: &str) -> String {
    name_of(&Path::new(folder).join(path))
}

/// The folder that holds `name`.
pub fn folder_of(name: &str) -> &str {
    name.as_bytes().iter().rposition(is_slash).map_or("", |slash| &name[..slash.max(1)])
}

/// The last step of `name`.
pub fn base_name(name: &str) -> &str {
    name.as_bytes().iter().rposition(is_slash).map_or(name, |slash| &name[slash + 1..])
}

/// Whether `name` is `folder`, or lies at any depth below it.
pub fn is_within(name: &str, folder: &str) -> bool {
    Path::new(name)
        .strip_prefix(folder)
        .is_ok_and(|rest| rest.is_relative() && !rest.starts_with(".."))
}

/// How many steps lead from one folder to the other.
pub fn distance(one: &str, other: &str) -> usize {
    let steps = |folder| Path::new(folder).components();
    let shared = steps(one).zip(steps(other)).take_while(|(own, its)| own == its).count();
    steps(one).count() + steps(other).count() - 2 * shared
}

/// `path` without `.`, and with `..` only at its start.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}

/// The way from the folder `start` to `path`. Both are [tidy], and start from the same place.
pub fn relative(path: &Path, start: &Path) -> PathBuf {
    let shared =
        path.components().zip(start.components()).take_while(|(own, its)| own == its).count();
    let up = start.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_tidy() {
        assert_eq!(join("a/b", "../c/./d.tf"), "a/c/d.tf");
        assert_eq!(join("a", "../../d"), "../d");
        assert_eq!(join("a", ".."), "");
        assert_eq!(relative(Path::new("/a/b/c"), Path::new("/a/d")), Path::new("../b/c"));
    }

    #[test]
    fn a_folder_holds_only_what_lies_below_it() {
        assert!(is_within("a/b", "") && is_within("a/b", "a") && is_within("a", "a"));
        assert!(!is_within("ab", "a") && !is_within("../a", "") && !is_within("/a", ""));
    }
}
