use crate::sandbox::{CLASS, POOL, Sandbox, TYPO};

#[test]
fn only_user_data_is_judged() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "build/\n"),
        ("build/a.toml", TYPO),
        (".terraform/modules/a.toml", TYPO),
        ("Cargo.toml", "[package]\n"),
        ("mise.toml", "[settings]\nexperimental = true\n"),
        ("broken.yaml", "a: [\n"),
        ("broken.tf", "resource {\n"),
        ("chart/templates/broken.yaml", "{{ if }}\n"),
        (".deploy/nodes.toml", TYPO),
    ]);
    assert_eq!(sandbox.findings(""), [".deploy/nodes.toml:2 unknown-setting"]);
    sandbox.run("check").ends(1, "Checked 1 file with 1 node group: 1 error");
}

#[test]
fn the_nearest_configuration_applies() {
    let sandbox = Sandbox::with(&[
        ("touchpaper.toml", "exclude = [\"old\", \"a/*.draft.toml\"]\n"),
        ("old/a.toml", TYPO),
        ("a/b.draft.toml", TYPO),
        ("a/b.toml", TYPO),
        ("lax/touchpaper.toml", "allow = [\"unknown-setting\"]\n"),
        ("lax/deep/a.toml", TYPO),
    ]);
    assert_eq!(sandbox.findings(""), ["a/b.toml:2 unknown-setting"]);
    assert_eq!(sandbox.findings("old/a.toml"), ["old/a.toml:2 unknown-setting"]);
    sandbox.write("lax/touchpaper.toml", "\nalow = []\n");
    sandbox.run("check").ends(2, "touchpaper.toml: line 2: unknown field `alow`");
}

#[test]
fn a_comment_silences_one_place() {
    let toml = "[settings]\n# touchpaper: allow(unknown-setting)\none = 1\ntwo = 2\nthree = 3 # touchpaper: allow(unknown-setting)\nfour = 4\n";
    assert_eq!(
        Sandbox::with(&[("a.toml", toml)]).findings("a.toml"),
        ["a.toml:4 unknown-setting", "a.toml:6 unknown-setting"]
    );
}

#[test]
fn a_pool_takes_the_nearest_class() {
    let pool = format!("{POOL}      taints: [{{key: a, effect: Never}}]\n");
    let other = CLASS.replace("bottlerocket", "al2023");
    let sandbox = Sandbox::with(&[
        ("a/class.yaml", CLASS),
        ("a/pool.yaml", &pool),
        ("b/class.yaml", &other),
        ("b/pool.yaml", &pool),
        ("c/pool.yaml", &pool),
    ]);
    assert_eq!(sandbox.findings(""), ["a/pool.yaml:8 unknown-taint-effect"]);
    sandbox.run("check --show-unchecked").ends(1, "not checked: c/pool.yaml:7");
}

#[test]
fn placeholders_are_counted_in_templates_and_refused_elsewhere() {
    let toml = "[settings.kubernetes]\nmax-pods = ${pods}\n";
    let chart = format!(
        "{CLASS}  {{{{- if .Values.on }}}}\n  userData: |\n    settings.mtod = {{{{ .Values.motd }}}}\n  {{{{- end }}}}\n"
    );
    let sandbox = Sandbox::with(&[
        ("a.toml.tpl", toml),
        ("a.toml", toml),
        ("chart/templates/class.yaml", &chart),
        ("b.yaml", &format!("{CLASS}  kubelet:\n    maxPods: ${{PODS}}\n")),
    ]);
    assert_eq!(sandbox.findings(""), ["chart/templates/class.yaml:8 unknown-setting"]);
    sandbox.run("check a.toml").ends(1, "nothing fills in `${pods}`").ends(1, "check its folder");
    assert!(
        !sandbox
            .run("render a.toml")
            .ends(1, "nothing fills in `${pods}`")
            .stderr
            .contains("folder")
    );
    sandbox.run("check a.toml.tpl b.yaml").ends(0, "2 places not checked");
}

#[test]
fn a_file_that_terraform_fills_in_is_a_template() {
    let main = "resource \"aws_launch_template\" \"a\" {\n  user_data = base64encode(templatefile(\"${path.module}/../data/a.toml\", { pods = var.pods }))\n}\n";
    let sandbox = Sandbox::with(&[
        ("infra/main.tf", main),
        ("data/a.toml", "[settings.kubernetes]\nmax-pods = ${pods}\nlog-levl = 1\n"),
    ]);
    assert_eq!(sandbox.findings(""), ["data/a.toml:3 unknown-setting"]);
    sandbox.write("data/a.toml", "[settings.kubernetes]\nmax-pods = ${pods}\n");
    sandbox.run("render infra/main.tf").ends(1, "data/a.toml:2").stops(1, "not-renderable");
}

#[test]
fn a_file_that_fits_a_computed_path_is_a_template() {
    let main = "locals {\n  a = templatefile(\"${path.module}/data/${var.os}.toml\", {})\n}\n";
    let toml = "[settings.kubernetes]\nmax-pods = ${pods}\nlog-levl = 1\n";
    let sandbox =
        Sandbox::with(&[("main.tf", main), ("data/a.toml", toml), ("other/a.toml", toml)]);
    assert_eq!(
        sandbox.findings("data/a.toml other/a.toml"),
        [
            "data/a.toml:3 unknown-setting",
            "other/a.toml:2 syntax-error",
            "other/a.toml:3 unknown-setting"
        ]
    );
}

#[test]
fn other_template_languages_raise_no_false_error() {
    let chart = format!(
        "{CLASS}  userData: |\n{{{{ .Values.more | indent 4 }}}}\n    [settings.kernel]\n    lockdwon = 1\n"
    );
    let sandbox = Sandbox::with(&[
        (
            "shell.tmpl",
            "[settings.kubernetes]\ncluster-name = \"$CLUSTER\"\nmax-pods = ${PODS:-110}\n",
        ),
        ("jinja.tpl", "[settings.kubernetes]\n{% if a %}\nmax-pods = {{ a }}\n{% endif %}\n"),
        ("settings.py.tmpl", "import settings\nsettings.metrics = {'a': 1}\n"),
        ("templates/class.yaml", &chart),
    ]);
    assert_eq!(sandbox.findings(""), ["templates/class.yaml:9 unknown-setting"]);
}

#[test]
fn user_data_is_found_in_other_yaml() {
    let block = |indent: usize| format!("|\n{TYPO}").replace("\n", &format!("\n{:indent$}", ""));
    let sandbox = Sandbox::with(&[
        ("values.yaml", &format!("classes:\n  - userData: {}", block(6))),
        ("go.yaml", &format!("user_data: {}max-pods = {{{{ .Values.pods }}}}\n", block(2))),
        (
            "stack.yaml",
            &format!("UserData:\n  Fn::Base64: !Sub {}max-pods = ${{Pods}}\n", block(4)),
        ),
        ("ops.yaml", &format!("- op: add\n  path: /spec/userData\n  value: {}", block(4))),
        ("argo.yaml", &format!("helm:\n  values: |\n    userData: {}", block(6))),
    ]);
    assert_eq!(
        sandbox.findings(""),
        ["argo.yaml:5", "go.yaml:3", "ops.yaml:5", "stack.yaml:4", "values.yaml:4"]
            .map(|place| format!("{place} unknown-setting"))
    );
    sandbox.run("render values.yaml").stops(1, "unknown-setting");
    sandbox.write("node.yaml", "apiVersion: touchpaper/v1\nkind: NodeSpec\n");
    sandbox.run("render values.yaml node.yaml").ends(0, "[settings]");
}

#[test]
fn settings_that_may_not_be_user_data_are_only_counted() {
    let sandbox = Sandbox::with(&[
        (
            "joined.yaml",
            "UserData:\n  Fn::Join: ['', [\"[settings.ecs]\\ncluster = \\\"\", {Ref: A}, '\"']]\n",
        ),
        ("notes.yaml", "example: |\n  [settings.kernel]\n  lockdown = ...\n"),
        ("script.yaml", "userData: |\n  #!/bin/sh\n  cat <<E\n  [settings.kernel]\n  E\n"),
        ("jinja.yaml", "userData: |\n  [settings.kernel]\n  {% if a %}\n"),
    ]);
    sandbox.run("check --strict").ends(0, "4 places not checked");
}

#[test]
fn nothing_is_missing_from_a_patch() {
    let patch = CLASS.replace("{alias: bottlerocket@latest}", "{id: ami-1}")
        + "  userData: |\n    [settings.host-containers.mine]\n    enabld = true\n";
    let inline = format!("patches:\n  - patch: |\n      {}", patch.replace("\n", "\n      "));
    let sandbox = Sandbox::with(&[
        ("base/class.yaml", CLASS),
        ("pools/pool.yaml", POOL),
        ("inline/kustomization.yaml", &inline),
        ("prod/kustomization.yaml", "patches: [{path: ../patches/class.yaml}]\n"),
        ("patches/class.yaml", &patch),
    ]);
    assert_eq!(
        sandbox.findings(""),
        ["inline/kustomization.yaml:10 unknown-setting", "patches/class.yaml:8 unknown-setting"]
    );
    sandbox.run("check patches").ends(1, "amiFamily");
}

#[test]
fn terraforms_variables_are_read() {
    let sandbox = Sandbox::with(&[
        ("prod.tfvars", &format!("extra = <<EOT\n{TYPO}EOT\n")),
        ("live/terragrunt.hcl", &format!("inputs = {{\n  extra = <<EOT\n{TYPO}EOT\n}}\n")),
    ]);
    assert_eq!(
        sandbox.findings(""),
        ["live/terragrunt.hcl:4 unknown-setting", "prod.tfvars:3 unknown-setting"]
    );
}

#[test]
fn any_number_of_jobs_gives_the_same_report() {
    let sandbox = Sandbox::with(&[]);
    (0..200).for_each(|index| sandbox.write(&format!("{}/{index}.toml", index % 7), TYPO));
    let one = sandbox.run("check --jobs 1").ends(1, "200 errors").stdout;
    assert_eq!(sandbox.run("check --jobs 8").stdout, one);
}

#[test]
fn a_gitignore_above_the_project_hides_nothing() {
    let typo = crate::sandbox::TYPO;
    let sandbox = Sandbox::with(&[
        (".gitignore", "*\n[z-a]\n"),
        ("plain/.gitignore", "built*\n"),
        ("plain/sub/.gitignore", "!built-by-hand.toml\n"),
        ("plain/sub/a.toml", typo),
        ("plain/sub/built.toml", typo),
        ("plain/sub/built-by-hand.toml", typo),
    ]);
    let check = |folder: &str, path: &str| {
        let ran = sandbox.shell(&format!("cd {folder} && \"$0\" check --format json {path}"));
        ran.json()["findings"].as_array().unwrap().len()
    };
    assert_eq!([check("plain", "."), check("plain", "sub"), check("plain/sub", ".")], [2, 2, 3]);
    sandbox.write("plain/.git/HEAD", "");
    assert_eq!([check("plain", "."), check("plain", "sub"), check("plain/sub", ".")], [2, 2, 2]);
}

#[test]
fn a_file_that_git_tracks_is_never_ignored() {
    let typo = crate::sandbox::TYPO;
    let long = format!("out/{}.toml", "a".repeat(200));
    for (hash, version) in [("sha1", 2), ("sha1", 4), ("sha256", 2)] {
        let sandbox = Sandbox::with(&[
            (".gitignore", "out/\n"),
            (&long, typo),
            ("out/built.toml", typo),
            ("out/forced.toml", typo),
        ]);
        let add = format!("git add -f {long} && git add -fN out/forced.toml");
        let script = format!(
            "git init -q --object-format {hash} && {add} && git update-index --index-version {version}"
        );
        sandbox.shell(&format!("unset GIT_DIR GIT_INDEX_FILE; {script}")).ends(0, "");
        let expected = [&long, "out/forced.toml"].map(|name| format!("{name}:2 unknown-setting"));
        assert_eq!(sandbox.findings(""), expected, "{hash} {version}");
    }
}
