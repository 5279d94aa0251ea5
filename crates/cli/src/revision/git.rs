//! The only program that Touchpaper runs.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, bail, ensure};
use sha1::{Digest, Sha1};
use touchpaper_files::read_within_limit;

/// The objects of one repository.
pub(super) struct Git {
    top: PathBuf,
    batch: Mutex<Option<Batch>>,
}

/// A running `git cat-file --batch`.
struct Batch {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// A line of `git ls-tree`.
pub(super) struct TreeEntry {
    pub(super) mode: String,
    pub(super) id: String,
    pub(super) path: PathBuf,
}

impl Git {
    pub(super) fn at(top: PathBuf) -> Self {
        Self { top, batch: Mutex::default() }
    }

    /// A repository's own configuration may name programs: to watch files, and to fetch the objects
    /// that a partial clone lacks. The commands here apply no filter and start no hook.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.top);
        git.args(["--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false"]);
        git.args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        // In a hook these name the hook's repository, which need not be this one.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git
    }

    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().context("cannot run git")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
        Ok(output.stdout)
    }

    /// The id of the commit that `revision` names.
    pub(super) fn commit(&self, revision: &str) -> Result<String> {
        ensure!(!revision.starts_with('-'), "a revision cannot start with `-`");
        let commit = format!("{revision}^{{commit}}");
        let mut command = self.command(&["rev-parse", "--verify", "--quiet", &commit]);
        let output = command.output().context("cannot run git")?;
        let (id, complaint) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        match (id.trim_end(), complaint.trim_end()) {
            (id, _) if output.status.success() && id.bytes().all(|b| b.is_ascii_hexdigit()) => {
                Ok(id.to_owned())
            }
            (_, "") => bail!("git has no such commit; a shallow clone may need `git fetch` first"),
            (_, complaint) => bail!("{complaint}"),
        }
    }

    /// Everything in the commit with this `id`, each folder before what it holds.
    pub(super) fn tree(&self, id: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.output(&["ls-tree", "-r", "-t", "-z", "--full-tree", id])?;
        let entry = |line: &[u8]| {
            let tab = line.iter().position(|byte| *byte == b'\t')?;
            let mut words = str::from_utf8(&line[..tab]).ok()?.split(' ');
            let (mode, id) = (words.next()?.to_owned(), words.nth(1)?.to_owned());
            Some(TreeEntry { mode, id, path: path_from(&line[tab + 1..]) })
        };
        let lines = listing.split(|byte| *byte == 0).filter(|line| !line.is_empty());
        lines.map(entry).collect::<Option<_>>().context("`git ls-tree` printed something else")
    }

    /// The content of the file or link with this `id`.
    pub(super) fn blob(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut running = self.batch.lock().unwrap_or_else(PoisonError::into_inner);
        // After an error it is not put back, since it may have ended or be in the middle of an answer.
        let mut batch = running.take().map_or_else(|| self.start_batch(), Ok)?;
        let content = batch.ask(id)?;
        *running = Some(batch);
        Ok(content)
    }

    fn start_batch(&self) -> io::Result<Batch> {
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Batch { process, answers })
    }
}

impl Batch {
    fn ask(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let questions = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(Ok(length)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
            return Err(io::Error::other("git lacks its content, as a partial clone may"));
        };
        let mut content = (&mut self.answers).take(length);
        let bytes = read_within_limit(&mut content, length)?;
        io::copy(&mut content, &mut io::sink())?;
        self.answers.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The id that a file with this `content` has in a repository that uses SHA-1.
pub(super) fn id_of(content: &[u8]) -> String {
    let hash = Sha1::new_with_prefix(format!("blob {}\0", content.len())).chain_update(content);
    let digits = hash.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Git's paths are bytes.
pub(crate) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes);
    #[cfg(not(unix))]
    let name = &*String::from_utf8_lossy(bytes);
    Path::new(name).to_owned()
}
