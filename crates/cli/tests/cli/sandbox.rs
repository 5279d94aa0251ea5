//! A folder to run the binary in.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Command, Output},
};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_touchpaper");
pub(crate) const SPEC: &str = "apiVersion: touchpaper/v1\nkind: NodeSpec\n";
pub(crate) const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n";
pub(crate) const POOL: &str = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: general}\nspec:\n  template:\n    spec:\n      nodeClassRef: {name: default}\n";
pub(crate) const TYPO: &str = "[settings.kubernetes]\nmax-pod = 58\n";
pub(crate) const CA: &str = include_str!("../../../../conformance/cases/cluster-ca.pem");

pub(crate) struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// The example monorepo, as a git repository with one commit.
    pub(crate) fn monorepo() -> Self {
        let (sandbox, example) =
            (Self::with(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/monorepo"));
        sandbox.shell(&format!("cp -R '{example}/.' .")).ends(0, "");
        sandbox.committed()
    }

    /// Makes a repository of what is there, for `diff --base HEAD`.
    pub(crate) fn committed(self) -> Self {
        let git = "env -i PATH=\"$PATH\" git -c user.name=Reader -c user.email=reader@example.com";
        self.shell(&format!("{git} init -q && {git} add . && {git} commit -qm Start")).ends(0, "");
        self
    }

    pub(crate) fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new));
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).current_dir(self.0.path()).env_clear();
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub(crate) fn pipe(&self, stdin: impl AsRef<[u8]>, arguments: &str) -> Ran {
        self.write("stdin", stdin);
        self.command(arguments)
            .stdin(File::open(self.path("stdin")).unwrap())
            .output()
            .unwrap()
            .into()
    }

    /// Runs a shell script in which `$0` is the binary.
    pub(crate) fn shell(&self, script: &str) -> Ran {
        Command::new("sh")
            .args(["-c", script, BINARY])
            .current_dir(self.0.path())
            .output()
            .unwrap()
            .into()
    }

    /// `file:line code` for each finding of `check`.
    pub(crate) fn findings(&self, arguments: &str) -> Vec<String> {
        let json = self.run(format!("check --format json {arguments}").trim_end()).json();
        let brief = |finding: &serde_json::Value| {
            format!("{}:{} {}", finding["file"], finding["line"], finding["code"]).replace('"', "")
        };
        json["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

/// The severity and code of each finding of `check` with these `flags`, on one file.
pub(crate) fn verdicts(name: &str, text: &str, flags: &str) -> Vec<String> {
    let arguments = format!("check --format json {name} {flags}");
    let json = Sandbox::with(&[(name, text)]).run(arguments.trim_end()).json();
    let brief = |finding: &serde_json::Value| {
        format!("{} {}", finding["severity"], finding["code"]).replace('"', "")
    };
    json["findings"].as_array().unwrap().iter().map(brief).collect()
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [&output.stdout, &output.stderr]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { status: output.status.code(), bytes: output.stdout, stdout, stderr }
    }
}

impl Ran {
    /// Asserts the exit status, and that either stream holds `text`.
    #[track_caller]
    pub(crate) fn ends(self, status: i32, text: &str) -> Self {
        assert!(
            self.status == Some(status)
                && (self.stdout.contains(text) || self.stderr.contains(text)),
            "{:?}\n{}\n{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }

    /// Like [`ends`](Self::ends), and asserts that nothing went to standard output.
    #[track_caller]
    pub(crate) fn stops(self, status: i32, text: &str) {
        assert_eq!(self.ends(status, text).stdout, "");
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
