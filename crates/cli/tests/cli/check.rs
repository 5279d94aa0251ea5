use serde_json::json;

use crate::sandbox::{CLASS, Sandbox, TYPO};

#[test]
fn a_finding_shows_its_line_and_its_fix() {
    let ran = Sandbox::with(&[("a.toml", TYPO)]).run("check a.toml").ends(1, "");
    let expected = "\
error[unknown-setting]: `settings.kubernetes.max-pod` is not a setting, so the node refuses all of its settings
 --> a.toml:2:1
  |
2 | max-pod = 58
  | ^^^^^^^
  |
  = help: did you mean `max-pods`?

Checked 1 file with 1 node group: 1 error, 0 warnings.
";
    assert_eq!(ran.stdout, expected);
}

#[test]
fn json_has_the_documented_fields() {
    let mut finding =
        Sandbox::with(&[]).pipe(TYPO, "check --format json -").ends(1, "").json()["findings"][0]
            .take();
    assert!(finding["message"].take().is_string());
    let expected = json!({
        "code": "unknown-setting", "severity": "error", "stage": "model", "file": "<stdin>", "line": 2, "column": 1,
        "end_line": 2, "end_column": 8, "environments": [],
        "key": "settings.kubernetes.max-pod", "message": null, "help": "did you mean `max-pods`?", "related": null, "fixable": false,
    });
    assert_eq!(finding, expected);
}

#[test]
fn the_exit_status_follows_severity_and_usage() {
    let sandbox = Sandbox::with(&[
        ("a.toml", "[settings]\n[other]\n"),
        ("pod.yaml", "kind: Pod\n"),
        ("Cargo.toml", "[package]\n"),
    ]);
    sandbox.run("check a.toml").ends(0, "1 warning");
    sandbox.run("check --strict a.toml").ends(1, "ignored-key");
    sandbox.run("check --strict --allow ignored-key a.toml").ends(0, "0 warnings");
    sandbox.run("check pod.yaml").ends(0, "pod.yaml holds no Bottlerocket user data");
    sandbox.run("check Cargo.toml").ends(1, "no-settings-table");
    sandbox.run("check absent.toml").ends(2, "cannot read absent.toml");
    sandbox.run("check --allow ignored-kye a.toml").ends(2, "did you mean `ignored-key`?");
    sandbox.run("check --variant aws-k9s a.toml").ends(2, "not a Bottlerocket variant");
}

#[test]
fn the_target_comes_from_the_flag_then_the_manifest_then_the_configuration() {
    let soci = "settings.container-runtime.snapshotter = \"soci\"\n";
    let class = format!("{CLASS}  userData: |\n    {soci}").replace("latest", "v1.50.0");
    let sandbox = Sandbox::with(&[
        ("a.toml", soci),
        ("class.yaml", &class),
        ("touchpaper.toml", "os-version = \"1.26.1\"\n"),
    ]);
    assert_eq!(sandbox.findings(""), ["a.toml:1 setting-too-new"]);
    assert_eq!(
        sandbox.findings("--os-version 1.43.0"),
        ["a.toml:1 setting-too-new", "class.yaml:7 setting-too-new"]
    );
    sandbox.run("check --os-version 1.44.0").ends(0, "0 errors");
    sandbox
        .run("check --os-version 1.44.0 --variant aws-ecs-2 a.toml")
        .ends(1, "it exists on aws-k8s");
}

#[test]
fn white_space_is_no_user_data_only_on_ec2() {
    let sandbox = Sandbox::with(&[("a.toml", " \n")]);
    sandbox.run("check --variant aws-ecs-2 a.toml").ends(0, "0 errors");
    sandbox.run("check --variant metal-dev a.toml").ends(1, "no-settings-table");
}

#[test]
fn a_newer_release_passes_unknown_keys_but_not_near_misses() {
    let sandbox = Sandbox::with(&[
        ("new.toml", "settings.kubernetes.warp-drive = true\n"),
        ("typo.toml", TYPO),
    ]);
    sandbox.run("render --os-version 1.99.0 new.toml").ends(0, "warp-drive = true");
    sandbox.run("check new.toml").ends(1, "unknown-setting");
    sandbox.run("check --os-version latest typo.toml").ends(1, "max-pods");
}

#[test]
fn users_text_stays_text_in_every_format() {
    let sandbox = Sandbox::with(&[(
        "a,b:%.toml",
        "[settings]\n\"\\u001b[2J\\n::error::x\" = 1 # \u{202e}\n",
    )]);
    let github = sandbox.run("check --format github a,b:%.toml").ends(
        1,
        "::error file=a%2Cb%3A%25.toml,line=2,col=1,endLine=2,endColumn=24,title=unknown-setting::",
    );
    assert_eq!(github.stdout.lines().count(), 2);
    assert!(!sandbox.run("check a,b:%.toml").ends(1, "").stdout.contains(['\u{1b}', '\u{202e}']));

    let sarif = sandbox.run("check --format sarif a,b:%.toml").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&sarif["version"], &result["level"]), (&json!("2.1.0"), &json!("error")));
    assert_eq!(result["ruleId"], sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"]);
    let place = json!({ "artifactLocation": { "uri": "a%2Cb%3A%25.toml" }, "region": { "startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 24 } });
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let sandbox = Sandbox::with(&[("a.toml", TYPO)]);
    let is_coloured = |variables: &[(&str, &str)]| {
        sandbox
            .command("check")
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn base64_comes_off_only_when_asked() {
    let sandbox = Sandbox::with(&[("a.toml", "[settings]\nmotd = \"hello\"\n")]);
    for (encoding, verdict) in [("base64", "Unchanged: 1"), ("gzip-base64", "the bytes differ")] {
        let encoded = sandbox.run(&format!("render --encode {encoding} a.toml")).bytes;
        sandbox.pipe(&encoded, "check -").ends(1, "this is base64");
        assert_eq!(sandbox.pipe(&encoded, "render --decode -").stdout, sandbox.read("a.toml"));
        sandbox.pipe(&encoded, "diff --decode - a.toml").ends(0, verdict);
    }
}

#[test]
fn a_shortened_line_keeps_its_true_column() {
    let toml = format!("settings = {{ motd = \"{}\", mtod = 1 }}\n", "a".repeat(100));
    let sandbox = Sandbox::with(&[("a.toml", &toml)]);
    sandbox.run("check a.toml").ends(1, " --> a.toml:1:125\n  |\n1 | …aaa");
}

#[test]
fn a_manifest_that_is_no_object_does_not_pass() {
    let json = r#"{"apiVersion":"karpenter.k8s.aws/v1","kind":"EC2NodeClass","spec":{"amiFamily":"Bottlerocket"}}"#;
    let sandbox = Sandbox::with(&[
        ("compact.json", &format!("// exported\n{json}\n")),
        ("spread.json", &format!("// exported\n{}\n", json.replace('{', "{\n").replace(':', ": "))),
        ("quoted.yaml", &format!("'{json}'\n")),
    ]);
    for file in ["compact.json", "spread.json", "quoted.yaml"] {
        sandbox.run(&format!("check {file}")).ends(1, "`//` comment");
    }
}

#[test]
fn a_target_that_was_never_published_is_one_note_if_flags_give_it() {
    let sandbox = Sandbox::with(&[
        ("a.toml", "[settings]\nmotd = \"a\"\n"),
        ("b.toml", "[settings]\nmotd = \"b\"\n"),
    ]);
    let flags = "--variant aws-k8s-1.29 --os-version 1.58.0";
    let report =
        sandbox.run(&format!("check --format json {flags} a.toml b.toml")).ends(0, "").json();
    assert_eq!(report["findings"], json!([]));
    let note = "Bottlerocket 1.58.0 has no image for aws-k8s-1.29, which ended with 1.57.0";
    assert_eq!(report["notes"], json!([note]));
}

#[test]
fn an_allow_comment_above_a_string_covers_its_lines_and_no_others() {
    let allow = "# touchpaper: allow(unknown-setting)";
    let class = |user_data: &str| {
        let class = crate::sandbox::CLASS;
        let other = class.replace("default", "other");
        format!("{class}  {allow}\n  userData: {user_data}\n---\n{other}  userData: {user_data}\n")
    };
    let heredoc = "<<EOT\n[settings.kernel]\nlockdwon = 'none'\nEOT\n";
    for (name, text, line) in [
        ("a.yaml", class("|\n\n    [settings.kernel]\n    lockdwon = 'none'"), 20),
        ("a.yaml", class("\"[settings.kernel]\n\n    lockdwon = 'none'\""), 18),
        ("a.tf", format!("locals {{\n  {allow}\n  a = {heredoc}  b = {heredoc}}}\n"), 9),
    ] {
        let findings = Sandbox::with(&[(name, &text)]).findings("");
        assert_eq!(findings, [format!("{name}:{line} unknown-setting")], "{text}");
    }
}
