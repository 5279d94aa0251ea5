//! The files that git tracks. No `.gitignore` hides one, and a `prod.tfvars` is often committed
//! although `*.tfvars` is ignored. They are read from the index, since `check` runs no program.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use crate::revision::path_from;

/// An entry starts with its times, numbers and size.
const STATUS_LENGTH: usize = 40;
/// SHA-1 and SHA-256.
const HASH_LENGTHS: [usize; 2] = [20, 32];
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

/// The tracked paths of the repository whose top is `top`, from there.
pub(crate) fn paths(top: &Path) -> Vec<PathBuf> {
    let mut git_folder = top.join(".git");
    // In a worktree or a submodule it is a file that names the folder.
    if let Ok(text) = fs::read_to_string(&git_folder) {
        git_folder = top.join(text.trim_start_matches("gitdir:").trim());
    }
    let index = fs::read(git_folder.join("index")).unwrap_or_default();
    let mut paths = HASH_LENGTHS.iter().find_map(|hash| parse(&index, *hash)).unwrap_or_default();
    paths.retain(|path| path.components().all(|step| matches!(step, Component::Normal(_))));
    paths.dedup();
    paths
}

/// Reads versions 2 to 4 of gitformat-index(5). With the wrong `hash_length` the names do not fit.
fn parse(index: &[u8], hash_length: usize) -> Option<Vec<PathBuf>> {
    let mut rest = index.strip_prefix(b"DIRC")?;
    let version = u32::from_be_bytes(take(&mut rest)?);
    let count = u32::from_be_bytes(take(&mut rest)?);
    let (mut paths, mut name) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let before = rest.len();
        rest = rest.get(STATUS_LENGTH + hash_length..)?;
        let flags = u16::from_be_bytes(take(&mut rest)?);
        if flags & HAS_MORE_FLAGS != 0 {
            take::<2>(&mut rest)?;
        }
        // Version 4 keeps the start of the name before, and has no padding.
        let dropped = if version == 4 { take_number(&mut rest)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        let end = rest.iter().position(|byte| *byte == 0)?;
        name.extend(&rest[..end]);
        rest = &rest[end + 1..];
        if version != 4 {
            let length = before - rest.len();
            rest = rest.get(length.next_multiple_of(8) - length..)?;
        }
        if name.len() != usize::from(flags & NAME_LENGTH) {
            return None;
        }
        paths.push(path_from(&name));
    }
    Some(paths)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (taken, after) = rest.split_first_chunk()?;
    *rest = after;
    Some(*taken)
}

/// Seven bits in each byte, of which all but the last have their top bit set.
fn take_number(rest: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let [byte] = take(rest)?;
        number = number.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
