//! Runs the recipes of the README and the guide.
//!
//! In a `console` block, `$ cat FILE` gives the page's folder that file. Any other command is run
//! there, and must print the lines that follow it.

use std::{fs, path::Path};

use crate::sandbox::Sandbox;

const PAGES: [&str; 10] = [
    "README.md",
    "docs/eks-anywhere.md",
    "docs/eksctl.md",
    "docs/karpenter.md",
    "docs/user-data.md",
    "docs/cloudformation.md",
    "docs/guide/check-a-repository.md",
    "docs/guide/review-a-change.md",
    "docs/guide/write-user-data.md",
    "docs/guide/why-a-node-did-not-join.md",
];

/// The files that the pages use without showing them.
const UNSHOWN: [(&str, &str); 2] = [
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
    for page in PAGES {
        let text = fs::read_to_string(Path::new("../..").join(page)).unwrap();
        let used: Vec<_> = UNSHOWN.into_iter().filter(|(name, _)| text.contains(name)).collect();
        let sandbox = Sandbox::with(&used);
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(!steps.is_empty(), "{page} has no recipe");
        for step in steps {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(name) = command.strip_prefix("cat ") {
                sandbox.write(name, format!("{}\n", shown.trim_end()));
            } else {
                let ran = sandbox.shell(&format!("{PRELUDE}{command}"));
                assert_eq!(ran.stdout.trim_end(), shown.trim_end(), "{page}: {command}");
            }
        }
    }
}
