//! The language server, through its protocol.

use serde_json::{Value, json};

use crate::{
    editor::Editor,
    sandbox::{CLASS, SPEC, Sandbox, TYPO},
};

#[test]
fn it_follows_files_that_change_on_disk() {
    let mut editor = Editor::with(&[("a.toml", TYPO), (".gitignore", "built.toml\n")]);
    assert_eq!(editor.findings(), ["a.toml:2 unknown-setting"]);
    std::fs::rename(editor.sandbox.path("a.toml"), editor.sandbox.path("b.toml")).unwrap();
    editor.sandbox.write("built.toml", TYPO);
    let changes = ["a.toml", "b.toml", "built.toml"]
        .map(|name| json!({ "uri": editor.uri(name), "type": 2 }));
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(editor.findings(), ["b.toml:2 unknown-setting"]);
    editor.open("b.toml", "");
    assert_eq!(editor.findings(), [""; 0]);
    editor
        .tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("b.toml") } }));
    assert_eq!(editor.findings(), ["b.toml:2 unknown-setting"]);
}

#[test]
fn ranges_and_edits_count_utf_16() {
    let mut editor = Editor::with(&[]);
    editor.open(
        "user-data.toml",
        "[settings]\r\nkernel = { sysctl = { a = \"é😀\" }, lockdwon = 1 }\r\n",
    );
    editor.findings();
    let range =
        json!({ "start": { "line": 1, "character": 35 }, "end": { "line": 1, "character": 43 } });
    assert_eq!(editor.diagnostics["user-data.toml"][0]["range"], range);
    let document = json!({ "uri": editor.uri("user-data.toml"), "version": 2 });
    let changes = json!([{ "range": range, "text": "lockdown" }]);
    editor.tell(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    assert_eq!(editor.findings(), ["user-data.toml:2 wrong-type"]);
}

#[test]
fn hover_and_completion_work_in_every_carrier_while_typing() {
    let eksctl = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups:\n- name: a\n  bottlerocket:\n    settings:\n";
    let mut editor = Editor::with(&[]);
    for (name, text, assign) in [
        ("a.toml", "[settings.kernel]\n@\n".to_owned(), " = "),
        ("b.toml", "[settings]\nmotd = \"\"\nkernel = { sysctl = {}, @".to_owned(), " = "),
        (
            "a.yaml",
            format!("{CLASS}  userData: |\n    [settings.kernel]\n    @\n  role: a\n"),
            " = ",
        ),
        (
            "a.tf",
            "locals {\n  a = <<-EOT\n    [settings.kernel]\n    @\n  EOT\n}\n".to_owned(),
            " = ",
        ),
        ("b.yaml", format!("{eksctl}      motd: a\n      kernel:\n        @\n"), ": "),
        ("c.yaml", format!("{SPEC}pools:\n  a:\n    settings: {{kernel: {{@"), ": "),
    ] {
        let typed = |typed: &str| {
            text.replace('@', typed).replace(&format!("bottlerocket{typed}"), "bottlerocket@")
        };
        assert!(editor.offers(name, &typed("lock‸")).contains(&"lockdown".to_owned()), "{text}");
        assert!(
            editor
                .offers(name, &typed(&format!("lockdown{assign}\"in‸")))
                .contains(&"\"integrity\"".to_owned()),
            "{text}"
        );
        let hover = editor.at_caret("hover", name, &typed(&format!("lock‸down{assign}\"none\"")));
        assert!(
            hover["contents"]["value"].as_str().unwrap().starts_with("settings.kernel.lockdown\n"),
            "{text}"
        );
    }
    assert_eq!(
        editor.offers("a.yaml", &format!("{CLASS}  userData: |\n    [settings.kernel]\n  ro‸")),
        [""; 0]
    );
}

#[test]
fn completion_knows_the_release_and_variant() {
    let mut editor = Editor::with(&[("ecs/touchpaper.toml", "variant = \"aws-ecs-2\"\n")]);
    let tables = editor.offers("ecs/user-data.toml", "[settings.‸");
    assert!(tables.contains(&"ecs".to_owned()) && !tables.contains(&"kubernetes".to_owned()));
    let mut has_snapshotter = |release: &str| {
        let spec = format!(
            "{SPEC}target: {{osVersion: {release}}}\nsettings:\n  container-runtime:\n    sn‸\n"
        );
        editor.offers("a.yaml", &spec).contains(&"snapshotter".to_owned())
    };
    assert_eq!([has_snapshotter("1.26.1"), has_snapshotter("1.50.0")], [false, true]);
}

#[test]
fn it_is_silent_in_other_files_and_survives_anything() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.offers("mise.toml", "[settings]\nexp‸"), [""; 0]);
    editor.open("broken.yaml", "a: [\n");
    for body in
        ["", "{", "[]", "{\"id\": 1}", "{\"method\": \"textDocument/didOpen\", \"params\": 5}"]
    {
        editor.send(body);
    }
    assert_eq!(editor.ask("textDocument/hover", json!(5))["error"]["code"], -32602);
    editor.findings();
    assert!(editor.diagnostics.is_empty());

    let text = format!(
        "{SPEC}settings: {{é: [\"😀,\r}}]] # \u{feff}\n[settings.kernel . 'é\n- ] a: b:é = {{ . ,é.\n"
    );
    for (at, _) in text.char_indices() {
        for method in ["hover", "completion", "codeAction"] {
            editor.at_caret(method, "user-data.yaml", &format!("{}‸{}", &text[..at], &text[at..]));
        }
    }
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn values_that_it_does_not_know_fail_no_request() {
    let hover = json!({ "contentFormat": ["asciidoc"] });
    let params =
        json!({ "trace": "compact", "capabilities": { "textDocument": { "hover": hover } } });
    let mut editor = Editor::started(Sandbox::with(&[("é[1]/a.toml", TYPO)]), "é[1]", params);
    assert_eq!(editor.findings(), ["%C3%A9%5B1%5D/a.toml:2 unknown-setting"]);
    editor.sandbox.write("é[1]/a.toml", "");
    let changes = json!([{ "uri": editor.uri("é[1]/a.toml"), "type": "renamed" }]);
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert_eq!(editor.findings(), [""; 0]);
}

#[test]
fn a_message_that_cannot_be_read_is_answered() {
    let mut editor = Editor::with(&[]);
    editor.send("{");
    editor.send("[]");
    editor.findings();
    let errors = editor.others.iter().map(|other| json!([other["id"], other["error"]["code"]]));
    assert_eq!(errors.collect::<Value>(), json!([[null, -32700], [null, -32600]]));
}

#[test]
fn half_of_a_surrogate_pair_moves_no_position() {
    let mut editor = Editor::with(&[]);
    let text = "[settings]\nkernel = { sysctl = { a = 'HALFPAIR' }, lockdwon = 1 }\n";
    let document = json!({ "uri": editor.uri("user-data.toml"), "version": 1, "text": text });
    let opened =
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    editor.send(&opened.to_string().replace("HALF", r"\ud83d").replace("PAIR", r"\ud83d\ude00"));
    assert_eq!(editor.findings(), ["user-data.toml:2 unknown-setting"]);
    assert_eq!(editor.diagnostics["user-data.toml"][0]["range"]["start"]["character"], 35);
}

#[test]
fn a_client_that_takes_no_literal_actions_gets_commands() {
    let text = "[settings.kernel]\nlock‸dwon = \"none\"\n";
    let start = |capabilities| {
        Editor::started(Sandbox::with(&[]), "", json!({ "capabilities": capabilities }))
    };
    assert_eq!(start(json!({})).at_caret("codeAction", "user-data.toml", text), json!([]));

    let mut editor = start(json!({ "workspace": { "applyEdit": true } }));
    let command = editor.at_caret("codeAction", "user-data.toml", text)[0].take();
    editor.ask("workspace/executeCommand", command);
    editor.findings();
    let edits = &editor.others[0]["params"]["edit"]["changes"][editor.uri("user-data.toml")];
    assert_eq!(editor.others[0]["method"], "workspace/applyEdit");
    assert_eq!(edits[0]["newText"], "lockdown");
}

#[test]
fn only_the_workspace_and_open_documents_have_diagnostics() {
    let sandbox = Sandbox::with(&[("one/a.toml", TYPO), ("two/b.toml", TYPO)]);
    let mut editor = Editor::started(sandbox, "one", json!({}));
    let [one, two] = ["one/a.toml:2 unknown-setting", "two/b.toml:2 unknown-setting"];
    editor.open("two/b.toml", TYPO);
    assert_eq!(editor.findings(), [one, two]);
    let document = json!({ "uri": editor.uri("two/b.toml") });
    editor.tell("textDocument/didClose", json!({ "textDocument": document }));
    assert_eq!(editor.findings(), [one]);
    let [removed, added] = ["one", "two"].map(|folder| json!([{ "uri": editor.uri(folder) }]));
    let event = json!({ "added": added, "removed": removed });
    editor.tell("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    assert_eq!(editor.findings(), [two]);
}

#[test]
fn a_message_names_its_environments_as_check_does() {
    let class = format!("{CLASS}  userData: settings.kernel.lockdwon = 'none'\n");
    let overlay = "resources: [../base]\n";
    let mut editor = Editor::with(&[
        ("base/class.yaml", &class),
        ("base/kustomization.yaml", "resources: [class.yaml]\n"),
        ("dev/kustomization.yaml", overlay),
        ("prod/kustomization.yaml", overlay),
    ]);
    editor.findings();
    let message = editor.diagnostics["base/class.yaml"][0]["message"].as_str().unwrap();
    assert!(message.contains("\nin: dev, prod\n"), "{message}");
    editor.sandbox.run("check").ends(1, "= in: dev, prod\n");
    editor.sandbox.run("check --format github").ends(1, "%0Ain: dev, prod%0A");
}
