//! The edits that the editor offers.

use serde_json::Value;
use touchpaper_core::base64;

use crate::{
    editor::Editor,
    sandbox::{CLASS, Sandbox},
};

const TYPO: &str = "[settings.kernel]\nlock‸dwon = \"none\"\n";
const ALLOW: &str = "# touchpaper: allow(unknown-setting)";
const CHART: (&str, &str) = ("Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n");

fn instance(user_data: &str) -> String {
    let image = "resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id";
    format!("resource \"aws_instance\" \"a\" {{\n  ami = \"{image}\"\n  {user_data}\n}}\n")
}

fn block(key: &str, text: &str) -> String {
    format!("  {key}: |\n    {}\n", text.trim_end().replace('\n', "\n    "))
}

/// The title of each action at the `‸` of the first file, with the text that its file would have.
/// The files are ASCII.
fn offered(files: &[(&str, &str)]) -> Vec<(String, String)> {
    let sandbox = Sandbox::with(&[]);
    files.iter().for_each(|(name, text)| sandbox.write(name, text.replace('‸', "")));
    let mut editor = Editor::in_folder(sandbox);
    let actions = editor.at_caret("codeAction", files[0].0, files[0].1);
    assert!(!editor.findings().is_empty(), "{files:?} has no finding");
    let applied = |action: &Value| {
        let (uri, edits) = action["edit"]["changes"].as_object().unwrap().iter().next().unwrap();
        let mut text = editor.sandbox.read(uri.strip_prefix(&editor.uri("")).unwrap());
        let [start, end] = ["start", "end"].map(|end| {
            let [line, column] = ["line", "character"]
                .map(|part| edits[0]["range"][end][part].as_u64().unwrap() as usize);
            text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        });
        text.replace_range(start..end, edits[0]["newText"].as_str().unwrap());
        (action["title"].as_str().unwrap().to_owned(), text)
    };
    actions.as_array().unwrap().iter().map(applied).collect()
}

fn titles(files: &[(&str, &str)]) -> Vec<String> {
    offered(files).into_iter().map(|(title, _)| title).collect()
}

#[test]
fn a_suggestion_and_a_certain_fix_are_offered() {
    let class = |toml: &str| format!("{CLASS}{}", block("userData", toml));
    let suggested = offered(&[("a.yaml", &class(TYPO))]).remove(0);
    assert_eq!(
        suggested,
        ("Change to `lockdown`".into(), class("[settings.kernel]\nlockdown = \"none\""))
    );

    let sysctl = |a: &str, b: &str| class(&format!("[settings.kernel.sysctl]\na = {a}\nb = {b}"));
    let certain = offered(&[("a.yaml", &sysctl("‸1", "2"))]);
    assert_eq!(certain[0].1, sysctl("\"1\"", "2"));
    assert_eq!(certain[2].1, sysctl("\"1\"", "\"2\""));
}

#[test]
fn an_allow_comment_goes_above_the_string() {
    let heredoc = format!("user_data = <<EOT\n{TYPO}EOT");
    let stack = format!(
        "Resources:\n  A:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n      LaunchTemplateData:\n        UserData:\n          Fn::Base64: !Sub |\n            {}\n",
        TYPO.trim_end().replace('\n', "\n            ")
    );
    let template = format!("{CLASS}  userData: {{{{ .Values.node.text | quote }}}}\n");
    let values = format!("node:\n{}", block("text", TYPO));
    let helper = format!("{{{{- define \"text\" -}}}}\n{TYPO}{{{{- end }}}}\n");
    let includer = format!("{CLASS}{}", block("userData", "{{- include \"text\" . | nindent 4 }}"));
    let class = format!("{CLASS}{}", block("userData", TYPO));
    for (files, line) in [
        (vec![("a.yaml", class.as_str())], "  userData: |"),
        (vec![("a.yaml", &class.replace('\n', "\r\n"))], "  userData: |"),
        (vec![("main.tf", &instance(&heredoc))], "  user_data = <<EOT"),
        (vec![("stack.yaml", &stack)], "          Fn::Base64: !Sub |"),
        (vec![("values.yaml", &values), ("templates/a.yaml", &template), CHART], "  text: |"),
        (
            vec![("templates/_a.tpl", &helper), ("templates/a.yaml", &includer), CHART],
            "  userData: |",
        ),
    ] {
        let (title, text) = offered(&files).pop().unwrap_or_default();
        assert_eq!(title, "Allow unknown-setting here", "{files:?}");
        let below = text.lines().skip_while(|line| line.trim() != ALLOW).nth(1);
        assert_eq!(below, Some(line), "{text}");
    }
}

#[test]
fn a_comment_in_user_data_says_so() {
    assert_eq!(
        titles(&[("user-data.toml", TYPO)])[1],
        "Allow unknown-setting here (changes the user data, which may replace nodes)"
    );
}

#[test]
fn json_gets_no_comment() {
    let stack = r#"{"Resources": {"A": {"Type": "AWS::EC2::LaunchTemplate", "Properties": {"LaunchTemplateData":
        {"UserData": {"Fn::Base64": "[settings.kernel]\nlock‸dwon = 'none'\n"}}}}}}"#;
    for name in ["stack.json", "stack.template"] {
        assert_eq!(titles(&[(name, stack)]), ["Change to `lockdown`"]);
    }
}

#[test]
fn base64_is_not_edited() {
    let encoded = base64(TYPO.replace('‸', "").as_bytes());
    for at in 0..encoded.len() / 4 {
        let (start, end) = encoded.split_at(at * 4);
        let module = instance(&format!("user_data_base64 = \"{start}‸{end}\""));
        for (title, text) in offered(&[("main.tf", &module)]) {
            assert!(title.starts_with("Allow") && text.contains(&encoded), "{title}: {text}");
        }
    }
}

#[test]
fn an_edit_that_brings_another_finding_is_not_offered() {
    let titles = titles(&[("user-data.toml", "[settings.kubernetes]\nreserved-cpus = ‸0\n")]);
    assert!(titles.iter().all(|title| title.starts_with("Allow")), "{titles:?}");
}
