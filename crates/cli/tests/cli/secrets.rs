//! Whatever carries a secret to a node, and wherever it was written, no report shows it.

use serde_json::json;
use touchpaper::Compiler;
use touchpaper_conformance::{
    cases::check_all,
    secrets::{self, MARKER},
};
use touchpaper_core::{Secrecy, base64};

use crate::sandbox::{CLASS, Sandbox};

const IMAGE: &str = "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/x86_64/latest/image_id";
const CHART: &str = "apiVersion: v2\nname: nodes\nversion: 1.0.0\n";

type Files = Vec<(&'static str, String)>;
/// Makes the files that take some text to a node. Each `@@` in the text is to be filled with the value.
type Carrier = fn(text: &str, value: &str) -> Files;

fn indented(text: &str, width: usize) -> String {
    format!("\n{text}").replace('\n', &format!("\n{:width$}", ""))
}

fn class(text: &str) -> String {
    format!("{CLASS}  userData: |{}\n", indented(text, 4))
}

fn instance(user_data: &str) -> String {
    format!("resource \"aws_instance\" \"a\" {{\n  ami = \"{IMAGE}\"\n  {user_data}\n}}\n")
}

fn heredoc(text: &str) -> String {
    format!("<<EOT\n{text}\nEOT")
}

fn stack(parameters: serde_json::Value, user_data: serde_json::Value) -> Files {
    let properties = json!({ "ImageId": IMAGE, "UserData": { "Fn::Base64": user_data } });
    let resources = json!({ "Node": { "Type": "AWS::EC2::Instance", "Properties": properties } });
    vec![("stack.json", json!({ "Parameters": parameters, "Resources": resources }).to_string())]
}

fn chart(template: String, values: String) -> Files {
    vec![("Chart.yaml", CHART.into()), ("templates/class.yaml", template), ("values.yaml", values)]
}

/// Nothing, unless `text` is TOML.
fn as_settings(text: &str, name: &str) -> Files {
    let files = secrets::carriers(text).into_iter().filter(|file| file.name == name);
    files.map(|file| (file.name, file.text)).collect()
}

type FilesWith = fn(&str) -> Files;

/// These hold the value within the text.
const WHOLE: [(&str, FilesWith); 14] = [
    ("nodespec", |text| as_settings(text, "spec.yaml")),
    ("eksctl", |text| as_settings(text, "eksctl.yaml")),
    ("toml", |text| vec![("user-data.toml", text.into())]),
    ("karpenter", |text| vec![("class.yaml", class(text))]),
    ("heredoc", |text| vec![("main.tf", instance(&format!("user_data = {}", heredoc(text))))]),
    ("hcl-string", |text| vec![("main.tf", instance(&format!("user_data = {}", json!(text))))]),
    ("base64", |text| {
        vec![("main.tf", instance(&format!("user_data_base64 = \"{}\"", base64(text.as_bytes()))))]
    }),
    ("file", |text| {
        vec![("main.tf", instance("user_data = file(\"a.txt\")")), ("a.txt", text.into())]
    }),
    ("eks-module", |text| {
        let source = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group";
        let arguments =
            format!("ami_type = \"BOTTLEROCKET_x86_64\"\nbootstrap_extra_args = {}", heredoc(text));
        vec![("main.tf", format!("module \"a\" {{\nsource = \"{source}\"\n{arguments}\n}}\n"))]
    }),
    ("kubectl-manifest", |text| {
        let body = heredoc(&class(text));
        vec![(
            "main.tf",
            format!("resource \"kubectl_manifest\" \"a\" {{\nyaml_body = {body}\n}}\n"),
        )]
    }),
    ("cloudformation", |text| stack(json!({}), json!(text))),
    ("chart-values", |text| {
        let template = format!("{CLASS}  userData: {{{{ .Values.userData | quote }}}}\n");
        chart(template, format!("userData: |{}\n", indented(text, 2)))
    }),
    ("chart-file", |text| {
        let template = class("{{- .Files.Get \"a.txt\" | nindent 4 }}");
        [chart(template, String::new()), vec![("a.txt", text.into())]].concat()
    }),
    ("kustomize-patch", |text| {
        let patch = json!([{ "op": "add", "path": "/spec/userData", "value": text }]).to_string();
        let patches = json!([{ "target": { "kind": "EC2NodeClass" }, "patch": patch }]);
        let kustomization = format!("resources: [class.yaml]\npatches: {patches}\n");
        vec![("kustomization.yaml", kustomization), ("class.yaml", CLASS.into())]
    }),
];

/// These have the value written somewhere else.
const PASSED: [(&str, Carrier); 8] = [
    ("tfvars", |text, value| {
        let user_data = format!("user_data = {}", heredoc(&text.replace("@@", "${var.a}")));
        let main = format!("variable \"a\" {{}}\n{}", instance(&user_data));
        vec![("main.tf", main), ("terraform.tfvars.json", json!({ "a": value }).to_string())]
    }),
    ("local", |text, value| {
        let user_data = format!("user_data = {}", heredoc(&text.replace("@@", "${local.a}")));
        vec![("main.tf", format!("locals {{ a = {} }}\n{}", json!(value), instance(&user_data)))]
    }),
    ("templatefile", |text, value| {
        let call = format!("user_data = templatefile(\"a.tftpl\", {{ a = {} }})", json!(value));
        vec![("main.tf", instance(&call)), ("a.tftpl", text.replace("@@", "${a}"))]
    }),
    ("format", |text, value| {
        let values = format!(", {}", json!(value)).repeat(text.matches("@@").count());
        let pattern = json!(text.replace("@@", "%s"));
        vec![("main.tf", instance(&format!("user_data = format({pattern}{values})")))]
    }),
    ("sub", |text, value| {
        stack(json!({}), json!({ "Fn::Sub": [text.replace("@@", "${A}"), { "A": value }] }))
    }),
    ("join", |text, value| {
        let pieces: Vec<_> = text.split("@@").flat_map(|piece| [value, piece]).skip(1).collect();
        stack(json!({}), json!({ "Fn::Join": ["", pieces] }))
    }),
    ("parameter", |text, value| {
        let parameters = json!({ "A": { "Type": "String", "Default": value } });
        stack(parameters, json!({ "Fn::Sub": text.replace("@@", "${A}") }))
    }),
    ("chart-value", |text, value| {
        chart(class(&text.replace("@@", "{{ .Values.a }}")), format!("a: {}\n", json!(value)))
    }),
];

/// User data with `@@` in the place of a secret, rightly or wrongly written.
fn texts() -> Vec<String> {
    let compiler = Compiler::new();
    let mut texts = Vec::new();
    for (_, setting) in compiler.registry().settings() {
        if setting.secrecy() != Secrecy::Public {
            texts.extend(secrets::in_secret(&compiler, setting));
        }
    }
    // Eleven shares no factor with the number of spellings.
    let mut texts: Vec<_> =
        texts.iter().step_by(11).map(|text| text.replace(MARKER, "@@")).collect();
    texts.retain(|text| !text.contains("${"));
    texts.extend(
        [
            "[settings.kubernetes]\nbootstrap-token = \"abcdef.@@\"",
            "[[settings.container-registry.credentials]]\nregistry = \"a\"\nusername = \"u\"\npassword = \"@@\"",
            "[settings.network]\nhttps-proxy = \"http://u:@@@proxy:3128\"",
            "[settings.bootstrap-commands.a]\nmode = \"once\"\ncommands = [[\"apiclient\", \"set\", \"kubernetes.bootstrap-token=abcdef.@@\"]]",
        ]
        .map(str::to_owned),
    );
    texts
}

/// What each report says of these projects, and of a change from and to harmless ones.
fn reports(
    carry: &dyn Fn(&str, &str) -> Files,
    texts: &[String],
    value: &str,
) -> Vec<(String, String)> {
    let sandbox = Sandbox::with(&[]);
    for (index, text) in texts.iter().enumerate() {
        for (side, files) in
            [("old", carry("[settings]\nmotd = \"@@\"", "a")), ("new", carry(text, value))]
        {
            for (name, text) in files {
                sandbox.write(&format!("{side}/{index}/{name}"), text);
            }
        }
    }
    let mut commands = vec!["show new".to_owned(), "show new --format json".to_owned()];
    for format in ["human", "json", "github", "sarif"] {
        commands.push(format!("check new --show-unchecked --format {format}"));
    }
    for format in ["human", "json", "markdown"] {
        commands
            .extend(["old new", "new old"].map(|sides| format!("diff {sides} --format {format}")));
    }
    let report = |command: String| {
        let ran = sandbox.run(&command);
        assert!(matches!(ran.status, Some(0..=2)), "{command}: {}", ran.stderr);
        (command, ran.stdout + &ran.stderr)
    };
    commands.into_iter().map(report).collect()
}

fn keeps_secrets(
    name: &str,
    carry: &dyn Fn(&str, &str) -> Files,
    texts: &[String],
) -> Result<(), String> {
    // Otherwise it would pass by not being read.
    let public = reports(carry, &["[settings.kernel]\nlockdown = \"@@\"".to_owned()], "shown");
    if !public
        .iter()
        .any(|(command, report)| command.starts_with("check") && report.contains("shown"))
    {
        return Err(format!("{name}: a fault in a value that is no secret is not shown"));
    }
    // One error may end a comparison, so the sound ones are also compared alone.
    for texts in [texts, &texts[texts.len() - 4..]] {
        for (command, report) in reports(carry, texts, MARKER) {
            secrets::find_none(&report).map_err(|shown| format!("{name}: {command}: {shown}"))?;
        }
    }
    Ok(())
}

#[test]
fn a_secret_within_user_data_is_never_shown() {
    let texts = texts();
    check_all(WHOLE, |(name, carry)| {
        keeps_secrets(name, &|text, value| carry(&text.replace("@@", value)), &texts)
    });
}

#[test]
fn a_secret_that_is_passed_in_is_never_shown() {
    let texts = texts();
    check_all(PASSED, |(name, carry)| keeps_secrets(name, &carry, &texts));
}
