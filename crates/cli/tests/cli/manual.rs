//! Runs the recipes of the manual. Those of the README run in the example monorepo.
//!
//! In a `console` block, `$ cat FILE` gives the page's folder that file. Any other command is run
//! there, and must print the lines that follow it.

use std::{fs, path::PathBuf};

use crate::sandbox::Sandbox;

/// The README, and each page of the manual that has a recipe.
fn pages() -> Vec<PathBuf> {
    let folders = ["../../docs", "../../docs/guide"].map(|folder| fs::read_dir(folder).unwrap());
    let all = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let has_recipe =
        |page: &PathBuf| fs::read_to_string(page).is_ok_and(|text| text.contains("```console"));
    all.filter(has_recipe).chain(["../../README.md".into()]).collect()
}

macro_rules! update_case {
    ($file:literal) => {
        ($file, include_str!(concat!("../../../../conformance/cases/update/", $file)))
    };
}

/// The files that the pages use without showing them. Each comes with the first step that names it.
const UNSHOWN: [(&str, &str); 6] = [
    update_case!("routine-upgrade/old.yaml"),
    update_case!("routine-upgrade/new.yaml"),
    update_case!("host-container-image/old.yaml"),
    update_case!("host-container-image/new.yaml"),
    ("plan.json", include_str!("../../../../conformance/cases/plans/only-bytes-differ/plan.json")),
    (
        "main.tf",
        "module \"workers\" {\n  source   = \"terraform-aws-modules/eks/aws//modules/eks-managed-node-group\"\n  \
                 ami_type = \"BOTTLEROCKET_x86_64\"\n\n  bootstrap_extra_args = <<-EOT\n    [settings.kernel.sysctl]\n    \
                 vm.max_map_count = \"262144\"\n  EOT\n}\n",
    ),
];

/// Gives a recipe the binary, and a git that is the same on every machine.
const PRELUDE: &str = r#"
touchpaper() { "$0" "$@"; }
git() { env -i PATH="$PATH" git -c user.name=Reader -c user.email=reader@example.com "$@"; }
exec 2>&1
"#;

#[test]
fn each_recipe_prints_what_its_page_shows() {
    let mut failures = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let sandbox =
            if page.ends_with("README.md") { Sandbox::monorepo() } else { Sandbox::with(&[]) };
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(!steps.is_empty(), "{} has no recipe", page.display());
        for step in steps {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(name) = command.strip_prefix("cat ") {
                sandbox.write(name, format!("{}\n", shown.trim_end()));
            } else {
                for (name, text) in UNSHOWN {
                    if step.contains(name)
                        && !sandbox.path(name).exists()
                        && !page.ends_with("README.md")
                    {
                        sandbox.write(name, text);
                    }
                }
                let ran = sandbox.shell(&format!("{PRELUDE}{command}"));
                if ran.stdout.trim_end() != shown.trim_end() {
                    failures.push(format!(
                        "{}: `{command}` prints:\n{}",
                        page.display(),
                        ran.stdout
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
