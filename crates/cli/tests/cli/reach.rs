//! Nothing outside the repository is read or written, and text that is not settings is never quoted.
#![cfg(unix)]

use crate::sandbox::{CLASS, Ran, Sandbox};

/// A fault that `--fix` would mend, beside a secret.
const OUTSIDE: &str = "[settings.kubernetes]\nmax-pods = \"58\" # HUNTER2\n";

fn template(user_data: &str) -> String {
    let image =
        "image_id = \"resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id\"";
    format!("resource \"aws_launch_template\" \"a\" {{\n  {image}\n  user_data = {user_data}\n}}\n")
}

/// A repository in `repo`, with these files.
fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[("outside.toml", OUTSIDE), ("repo/.git/config", OUTSIDE)]);
    files.iter().for_each(|(name, text)| sandbox.write(&format!("repo/{name}"), text));
    sandbox
}

fn run(sandbox: &Sandbox, arguments: &str) -> Ran {
    let ran = sandbox.shell(&format!("cd repo && \"$0\" {arguments}"));
    assert!(!format!("{ran:?}").contains("HUNTER2"), "{ran:?}");
    ran
}

#[track_caller]
fn is_refused(sandbox: &Sandbox) {
    run(sandbox, "check --show-unchecked").ends(0, "outside the project");
    run(sandbox, "check --format github --fix").ends(0, "");
    assert_eq!([sandbox.read("outside.toml"), sandbox.read("repo/.git/config")], [OUTSIDE; 2]);
}

#[test]
fn a_path_that_leaves_is_listed_and_not_followed() {
    for path in ["../outside.toml", ".git/config", "a/../../outside.toml", "../absent.toml"] {
        is_refused(&repository(&[("main.tf", &template(&format!("filebase64(\"{path}\")")))]));
    }
    let sandbox = repository(&[]);
    let absolute = sandbox.path("outside.toml");
    sandbox.write("repo/main.tf", template(&format!("base64encode(file({absolute:?}))")));
    is_refused(&sandbox);
}

#[test]
fn so_is_a_link_that_leaves() {
    let chart =
        format!("{CLASS}  userData: |\n    {{{{- .Files.Get \"link.txt\" | nindent 4 }}}}\n");
    for (link, files) in [
        ("link.toml", vec![]),
        ("link.txt", vec![("main.tf", &*template("filebase64(\"link.txt\")"))]),
        (
            "link.txt",
            vec![
                ("Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0\n"),
                ("templates/a.yaml", &*chart),
            ],
        ),
    ] {
        let sandbox = repository(&files);
        std::os::unix::fs::symlink("../outside.toml", sandbox.path(&format!("repo/{link}")))
            .unwrap();
        is_refused(&sandbox);
        run(&sandbox, &format!("check --found {link}")).ends(0, "");
    }
}

#[cfg(feature = "lsp")]
#[test]
fn an_editor_does_not_follow_a_file_that_becomes_a_link() {
    use serde_json::json;

    use crate::editor::Editor;

    let mut editor = Editor::started(repository(&[("a.toml", "[settings]\n")]), "repo", json!({}));
    assert_eq!(editor.findings(), [""; 0]);
    editor.sandbox.shell("ln -sf ../outside.toml repo/a.toml");
    let changes = json!([{ "uri": editor.uri("repo/a.toml"), "type": 2 }]);
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(editor.findings(), [""; 0]);
}

#[test]
fn a_file_that_the_user_names_is_read_wherever_it_lies() {
    repository(&[]).shell("cd repo && \"$0\" check ../outside.toml").ends(1, "wrong-type");
}

#[test]
fn a_configuration_above_the_repository_does_not_apply() {
    let sandbox = repository(&[("a.toml", "[settings.kubernetes]\nmax-pod = 58\n")]);
    sandbox.write("touchpaper.toml", "allow = [\"unknown-setting\"]\n");
    run(&sandbox, "check").ends(1, "unknown-setting");
}

#[test]
fn text_that_is_not_settings_is_described() {
    for text in
        ["[default]\nkey = HUNTER2\n", "HUNTER2", "name = \"HUNTER2\"\n", "export A=HUNTER2\n"]
    {
        let sandbox =
            repository(&[("main.tf", &template("filebase64(\"notes.txt\")")), ("notes.txt", text)]);
        run(&sandbox, "check").ends(1, "notes.txt");
        run(&sandbox, "check --format sarif").ends(1, "notes.txt");
    }
}

#[test]
fn a_hook_finds_what_reads_a_file_and_what_a_pool_needs() {
    let pool = format!("{}      taints: [{{key: a, effect: Never}}]\n", crate::sandbox::POOL);
    let sandbox = repository(&[
        ("infra/main.tf", &template("filebase64(\"../data/node.txt\")")),
        ("data/node.txt", "[settings.ecs]\nclustr = \"a\"\n"),
        ("k8s/classes/a.yaml", CLASS),
        ("k8s/pools/a.yaml", &pool),
    ]);
    run(&sandbox, "check --found data/node.txt").ends(1, "data/node.txt:2").ends(1, "1 error");
    run(&sandbox, "check --found k8s/pools/a.yaml")
        .ends(1, "unknown-taint-effect")
        .ends(1, "1 error");
}
