//! Runs the binary in a folder of its own.

use std::{
    fs::{self, File},
    process::{Command, Stdio},
};

pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Runs `touchpaper` with space-separated `args` among `files`. One named `-` is standard input.
pub(crate) fn run(args: &str, files: &[(&str, &str)]) -> Outcome {
    let folder = tempfile::tempdir().expect("a scratch folder");
    for (name, text) in files {
        fs::write(folder.path().join(name), text).expect("a writable folder");
    }
    let output = Command::new(env!("CARGO_BIN_EXE_touchpaper"))
        .args(args.split(' '))
        .current_dir(&folder)
        .env("NO_COLOR", "1")
        .stdin(File::open(folder.path().join("-")).map_or(Stdio::null(), Stdio::from))
        .output()
        .expect("the binary runs");
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
    Outcome {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    /// Asserts that it ended with `status`, gave no result, and said `words`.
    #[track_caller]
    pub(crate) fn assert_stopped(&self, status: i32, words: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{}", self.stderr);
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }
}
