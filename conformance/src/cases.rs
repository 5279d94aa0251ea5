//! Cases as data: a folder with an input and the expected result.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::Value as Json;
use touchpaper::{Compiler, Facts, Input, Role, Target};

/// The folder that holds the cases.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")
}

/// The text of a file that must exist.
pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// What lies in `folder`, in order of name. There must be something.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths.sort();
    paths
}

/// Runs `check` on each of `items`, and fails with every complaint rather than the first.
pub fn check_all<T>(
    items: impl IntoIterator<Item = T>,
    check: impl FnMut(T) -> Result<(), String>,
) {
    let results: Vec<_> = items.into_iter().map(check).collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(!results.is_empty(), "there was nothing to check");
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n{}",
        failures.len(),
        results.len(),
        failures.join("\n")
    );
}

/// The facts of the cluster that all cases belong to, and of its machine `node-1`.
pub fn demo_facts() -> Facts {
    cluster_facts().hostname("node-1").bootstrap_payload("BOOTSTRAP")
}

fn cluster_facts() -> Facts {
    let ca = include_str!("../cases/cluster-ca.pem");
    Facts::default().cluster_name("demo").api_server("https://api.demo.example.com").cluster_ca(ca)
}

/// A target from the spelling of each part.
pub fn target(release: Option<&str>, variant: Option<&str>) -> Target {
    Target::new(
        release.map(|text| text.parse().expect("a release")),
        variant.map(|text| text.parse().expect("a variant")),
    )
}

/// Each document of the verdict corpus of 1.26.1, with its verdict.
pub fn verdicts() -> Vec<Json> {
    json_lines("verdicts.jsonl")
}

/// The same for later releases, each of which names its `os_version`.
pub fn later_verdicts() -> Vec<Json> {
    json_lines("verdicts-2026.jsonl")
}

/// Each line of the file `name` among the cases.
pub fn json_lines(name: &str) -> Vec<Json> {
    read(&root().join(name))
        .lines()
        .map(|line| serde_json::from_str(line).expect("a line of JSON"))
        .collect()
}

/// One case.
pub struct Case(pub PathBuf);

impl Case {
    /// Every case, or those whose names hold one of the words of `TOUCHPAPER_CASES`, which has
    /// commas between them.
    pub fn selected() -> impl Iterator<Item = Self> {
        let words = env::var("TOUCHPAPER_CASES").unwrap_or_default();
        let groups = list(&root()).into_iter().filter(|path| path.is_dir());
        let cases = groups.flat_map(|group| list(&group)).filter(|path| path.is_dir()).map(Self);
        cases.filter(move |case| words.split(',').any(|word| case.name().contains(word)))
    }

    /// Its group and its own name, such as `eksctl/self-full`.
    pub fn name(&self) -> String {
        self.0.strip_prefix(root()).unwrap_or(&self.0).to_string_lossy().replace('\\', "/")
    }

    /// Its files by relative path, without those that say what is expected.
    pub fn inputs(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let is_input = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !["expected", "golden.", "pinned.snap"].iter().any(|start| name.starts_with(start))
        };
        let mut unread: Vec<_> = list(&self.0).into_iter().filter(is_input).collect();
        let mut inputs = BTreeMap::new();
        while let Some(path) = unread.pop() {
            if path.is_dir() {
                unread.extend(list(&path));
            } else {
                let name = path.strip_prefix(&self.0).expect("it lies in the case").to_owned();
                inputs.insert(name, fs::read(&path).expect("a case can be read"));
            }
        }
        inputs
    }

    /// Every case of one group, such as `eksctl`.
    pub fn all(group: &str) -> impl Iterator<Item = Self> + use<> {
        list(&root().join(group)).into_iter().filter(|path| path.is_dir()).map(Self)
    }

    /// Every case that has user data to render.
    pub fn rendering() -> impl Iterator<Item = Self> {
        ["kubeadm", "eks-anywhere", "eksctl", "karpenter", "nodespec"]
            .into_iter()
            .flat_map(Self::all)
            .filter(|case| case.file("expected.toml").is_some())
    }

    /// The text of one of its files.
    pub fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.join(name)).ok()
    }

    /// One of its files as JSON, which is null if there is no such file.
    pub fn json(&self, name: &str) -> Json {
        self.file(name).map(|text| serde_json::from_str(&text).expect("JSON")).unwrap_or_default()
    }

    /// The name and text of its input.
    pub fn text(&self) -> (&'static str, String) {
        ["input.yaml", "input.toml"]
            .into_iter()
            .find_map(|name| Some((name, self.file(name)?)))
            .expect("a case has an input")
    }

    /// Its input.
    pub fn input(&self) -> [Input; 1] {
        let (name, text) = self.text();
        [Input::new(name, text)]
    }

    /// A compiler with the facts that `args.json` gives, or else the cluster's.
    pub fn compiler(&self) -> Compiler {
        let args = self.json("args.json");
        let text = |key: &str| args[key].as_str();
        let mut facts = if args.is_null() { cluster_facts() } else { Facts::default() };
        let role = [Role::Init, Role::Join, Role::Worker]
            .into_iter()
            .find(|role| text("role") == Some(&role.to_string()));
        facts = role.into_iter().fold(facts, Facts::role);
        facts = text("hostname").into_iter().fold(facts, Facts::hostname);
        facts = text("bootstrap_payload").into_iter().fold(facts, Facts::bootstrap_payload);
        if let Some((username, password)) = text("registry_username").zip(text("registry_password"))
        {
            facts = facts.registry_login(username, password);
        }
        text("node").into_iter().fold(Compiler::new().facts(facts), Compiler::node)
    }

    /// The user data of its one node.
    pub fn render(&self) -> Result<String, String> {
        match self.compiler().render(self.input()).map_err(|error| self.complain(error))?.nodes() {
            [node] => Ok(node.as_toml().to_owned()),
            several => Err(self.complain(format!("it has {} nodes", several.len()))),
        }
    }

    /// A complaint that names the case.
    pub fn complain(&self, what: impl std::fmt::Display) -> String {
        format!("{}: {what}", self.0.display())
    }
}
