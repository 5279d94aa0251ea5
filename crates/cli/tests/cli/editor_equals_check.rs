//! After any series of edits, the editor shows what `check` finds in the same files.

use std::{collections::BTreeSet, fs};

use serde_json::json;
use touchpaper_conformance::cases::check_all;

use crate::{
    editor::Editor,
    sandbox::{CLASS, POOL, SPEC, Sandbox, TYPO},
};

const SEEDS: u64 = 4;
const STEPS: usize = 30;
const SOUND: &str = "[settings.kubernetes]\nmax-pods = 58\n";
const IMAGE: &str = "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/x86_64/latest/image_id";

/// Files that bear on each other, each with the texts that it may have. Any may also be missing.
type Scenario = Vec<(&'static str, Vec<String>)>;

fn file<const N: usize>(name: &'static str, texts: [&str; N]) -> (&'static str, Vec<String>) {
    (name, texts.map(str::to_owned).into())
}

fn instance(user_data: &str) -> String {
    format!(
        "resource \"aws_instance\" \"a\" {{\n  ami = \"{IMAGE}\"\n  user_data = {user_data}\n}}\n"
    )
}

fn referenced_file() -> Scenario {
    let spec = format!("{SPEC}cluster: {{ca: {{file: ca.pem}}}}\n");
    vec![file("spec/node.yaml", [&spec]), file("spec/ca.pem", [crate::sandbox::CA, "not PEM"])]
}

fn chart() -> Scenario {
    let class =
        |action: &str| format!("{CLASS}  userData: |\n    {{{{- {action} | nindent 4 }}}}\n");
    let values = |toml: &str| format!("userData: {}\n", json!(toml));
    let typo = "[settings.kernel]\nlockdwon = 'none'\n";
    vec![
        file("chart/Chart.yaml", ["apiVersion: v2\nname: nodes\nversion: 1.0.0\n"]),
        file(
            "chart/templates/class.yaml",
            [&class(".Files.Get \"files/node.txt\""), &class(".Values.userData")],
        ),
        file("chart/files/node.txt", [typo, "#!/bin/sh\nls\n", "settings.motd = 'a'\n"]),
        file("chart/values.yaml", [&values("settings.motd = 'a'\n"), &values(typo)]),
        file("chart/values-prod.yaml", [&values("#!/bin/sh\nls\n")]),
    ]
}

fn called_module() -> Scenario {
    let call = |mode: &str| {
        format!(
            "variable \"mode\" {{}}\nmodule \"a\" {{\n  source = \"../module\"\n  mode = {mode}\n}}\n"
        )
    };
    let variable = "variable \"mode\" {}\n";
    let user_data = instance("\"settings.kernel.lockdown = '${var.mode}'\"");
    vec![
        file("root/main.tf", [&call("\"all\""), &call("var.mode"), &call("\"none\"")]),
        file("root/envs/prod.tfvars", ["mode = \"some\"\n", "mode = \"none\"\n"]),
        file("module/main.tf", [variable, &format!("{variable}{user_data}")]),
        file("module/more.tf", [&user_data.replace("\"a\"", "\"b\""), ""]),
    ]
}

fn file_that_terraform_reads() -> Scenario {
    let [plain, template] = ["file(\"../data/a.txt\")", "templatefile(\"../data/a.txt\", {})"];
    vec![
        file("tf/main.tf", [&instance(plain), &instance(template), ""]),
        file("data/a.txt", [SOUND, TYPO, "#!/bin/sh\nls\n", "settings.motd = '${motd}'\n"]),
        file("touchpaper.toml", ["allow = [\"unknown-setting\"]\n", "os-version = \"1.50.0\"\n"]),
    ]
}

fn ignored_file() -> Scenario {
    vec![
        file(".gitignore", ["built/\n", ""]),
        file("built/a.toml", [TYPO, SOUND]),
        file("a.toml", [TYPO, SOUND]),
    ]
}

fn pool_and_classes() -> Scenario {
    let pool = format!("{POOL}      taints: [{{key: a, effect: Never}}]\n");
    let [other_pool, other_class] = [&pool, CLASS].map(|text| text.replace("default", "other"));
    vec![
        file("pools/pool.yaml", [&pool, &other_pool]),
        file("classes/class.yaml", [CLASS, &other_class]),
        file("pools/near.yaml", [&CLASS.replace("bottlerocket", "al2023"), ""]),
    ]
}

fn overlay() -> Scenario {
    let patch = |toml: &str| {
        format!(
            "{}  userData: {toml}\n",
            CLASS.lines().take(4).fold(String::new(), |all, line| all + line + "\n")
        )
    };
    let base = "resources: [../base]\n";
    let patched = format!("{base}patches: [{{path: ../patches/class.yaml}}]\n");
    vec![
        file("base/kustomization.yaml", ["resources: [class.yaml]\n"]),
        file("base/class.yaml", [CLASS, &format!("{CLASS}  userData: settings.mtod = 'a'\n")]),
        file("prod/kustomization.yaml", [&patched, base]),
        file(
            "patches/class.yaml",
            [&patch("settings.kernel.lockdwon = 1"), &patch("settings.motd = 'a'")],
        ),
    ]
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// An editor, and a folder in which all that it shows is saved.
struct Twins {
    editor: Editor,
    saved: Sandbox,
    open: BTreeSet<&'static str>,
}

impl Twins {
    fn type_in(&mut self, name: &'static str, text: &str) {
        if self.open.insert(name) {
            self.editor.open(name, &self.saved.read(name));
        }
        let document = json!({ "uri": self.editor.uri(name), "version": 2 });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.editor.tell("textDocument/didChange", params);
        self.saved.write(name, text);
    }

    fn close(&mut self, name: &str) {
        if self.open.remove(name) {
            let document = json!({ "uri": self.editor.uri(name) });
            self.editor.tell("textDocument/didClose", json!({ "textDocument": document }));
            self.saved.write(name, self.editor.sandbox.read(name));
        }
    }

    fn change_on_disk(&mut self, name: &str, text: Option<&str>) {
        self.close(name);
        // The server must be done with what came before.
        self.editor.findings();
        for folder in [&self.saved, &self.editor.sandbox] {
            match text {
                Some(text) => folder.write(name, text),
                None => drop(fs::remove_file(folder.path(name))),
            }
        }
        let changes = json!([{ "uri": self.editor.uri(name), "type": 2 }]);
        self.editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    }

    /// Takes one step, and says which.
    fn step(&mut self, scenario: &Scenario, random: &mut Random) -> String {
        let (name, texts) = &scenario[random.below(scenario.len())];
        let choice = random.below(texts.len());
        // An open file is checked although git ignores it, and git reads no unsaved `.gitignore`.
        let can_be_typed_in =
            self.saved.path(name).exists() && ![".gitignore", "built/a.toml"].contains(name);
        match random.below(8) {
            0 => {
                self.change_on_disk(name, None);
                format!("delete {name}")
            }
            1 if self.open.contains(name) => {
                self.close(name);
                format!("close {name}")
            }
            1..=4 if can_be_typed_in => {
                self.type_in(name, &texts[choice]);
                format!("type {name}#{choice}")
            }
            _ => {
                self.change_on_disk(name, Some(&texts[choice]));
                format!("write {name}#{choice}")
            }
        }
    }
}

/// Returns each result of `check` that it met.
fn edit_at_random(scenario: &Scenario, seed: u64) -> Result<BTreeSet<Vec<String>>, String> {
    let mut random = Random(seed);
    let mut steps = Vec::new();
    let mut files = vec![(".git/HEAD", "")];
    for (name, texts) in scenario {
        let choice = random.below(texts.len());
        if random.below(4) > 0 {
            files.push((name, &texts[choice]));
            steps.push(format!("start with {name}#{choice}"));
        }
    }
    let mut twins =
        Twins { editor: Editor::with(&files), saved: Sandbox::with(&files), open: BTreeSet::new() };
    let mut met = BTreeSet::new();
    for _ in 0..STEPS {
        let [mut shown, mut found] = [twins.editor.findings(), twins.saved.findings("")];
        shown.sort_unstable();
        found.sort_unstable();
        if shown != found {
            return Err(format!(
                "{}\n  the editor: {shown:?}\n  check: {found:?}",
                steps.join(", ")
            ));
        }
        met.insert(found);
        steps.push(twins.step(scenario, &mut random));
    }
    Ok(met)
}

#[test]
fn after_any_series_of_edits() {
    let scenarios = [
        referenced_file,
        chart,
        called_module,
        file_that_terraform_reads,
        ignored_file,
        pool_and_classes,
        overlay,
    ];
    let seeds = std::env::var("TOUCHPAPER_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    check_all(scenarios.map(|scenario| scenario()), |scenario| {
        let mut met = BTreeSet::new();
        for seed in 0..seeds {
            met.extend(edit_at_random(&scenario, seed)?);
        }
        if met.len() > 1 { Ok(()) } else { Err(format!("no edit near {} matters", scenario[0].0)) }
    });
}
