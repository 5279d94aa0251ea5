//! A marker in every secret setting, sound and broken, must show in the user data and nowhere else.

use touchpaper::{Compiler, Input, section::Secrecy};
use touchpaper_conformance::{
    cases::{check_all, demo_facts},
    generate::{self, Dice},
    properties::lenient,
};

/// Valid as base64 and as the second half of a bootstrap token.
const MARKER: &str = "zzmarkerzzmarker";

/// Each secret setting as the TOML around its value.
fn secret_settings() -> Vec<(String, String)> {
    let compiler = Compiler::new();
    let secrets =
        compiler.registry().settings().filter(|(_, setting)| setting.secrecy() != Secrecy::Public);
    let around = |(_, setting): (_, &touchpaper::section::Setting)| {
        let own = generate::own_example(setting);
        let mut required = generate::example(&compiler, setting);
        required.retain(|keys, _| !own.contains_key(keys));
        let line = match setting.path().contains("[]") {
            true => setting.example_toml().replace(&format!("= {}\n", setting.example()), "= "),
            false => touchpaper_core::dotted(own.keys().flatten().map(String::as_str)) + " = ",
        };
        (setting.path(), generate::write(&required, &mut Dice(&[])) + &line)
    };
    secrets.map(around).collect()
}

/// Ways to write a value, most of them wrong. `@` is the secret.
const VALUES: [&str; 16] = [
    "\"@\"",
    "\"abcdef.@\"",
    "\"@ \\n\\\"&\"",
    "\"@\\\\q\"",
    "@",
    "\"@",
    "\"a\"@\"",
    "'''\n@\n@'''",
    "\"a\n@\n\"",
    "[\"@\"]",
    "[\n\"@\",\n]",
    "{ a = \"@\" }",
    "\"@\" x",
    "[{ password = \"@\", typo = 1 }]",
    "[{ registry = 1, pasword = \"@\" }]",
    "\"${@}\\x\"",
];

/// The same user data in each place where it can be written.
fn carriers(toml: &str) -> Vec<Input> {
    let indented = toml.replace('\n', "\n    ");
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n  userData: ";
    let mut inputs = vec![
        Input::new("node.toml", toml),
        Input::new("twice.toml", format!("{toml}\n{toml}")),
        Input::new("class.yaml", format!("{class}|\n    {indented}\n")),
        Input::new("values.yaml", format!("userData: |\n    {indented}\n")),
        Input::new("quoted.yaml", format!("{class}{}\n", serde_json::Value::from(toml))),
        Input::new(
            "main.tf",
            format!(
                "resource \"aws_launch_template\" \"a\" {{\n  user_data = base64encode(<<-EOT\n    {indented}\n  EOT\n  )\n}}\n"
            ),
        ),
    ];
    if let Ok(table) = toml.parse::<toml::Table>() {
        let settings = serde_json::to_value(&table["settings"]).expect("TOML is JSON");
        let group = serde_json::json!({ "name": "a", "amiFamily": "Bottlerocket", "bottlerocket": { "settings": settings }, "x": 1 });
        inputs.push(Input::new(
            "spec.yaml",
            format!("apiVersion: touchpaper/v1\nkind: NodeSpec\nsettings: {settings}\n"),
        ));
        inputs.push(Input::new("eksctl.yaml", format!("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {{name: a}}\nnodeGroups: [{group}]\n")));
    }
    inputs
}

#[test]
fn no_finding_diff_or_debug_output_holds_a_secret() {
    let compiler = lenient().facts(demo_facts());
    let empty = compiler.inspect([Input::new("empty.toml", "[settings]")]).unwrap();
    check_all(secret_settings(), |(path, start)| {
        let mut was_rendered = false;
        // Of a proxy's address, only the credentials are secret.
        let secret =
            if path.ends_with("proxy") { format!("ops:{MARKER}@proxy") } else { MARKER.into() };
        for input in VALUES
            .map(|form| form.replace('@', &secret))
            .iter()
            .flat_map(|value| carriers(&format!("{start}{value}")))
        {
            let (rendered, inspected) =
                (compiler.render([input.clone()]), compiler.inspect([input.clone()]));
            let diff = inspected.as_ref().map(|nodes| compiler.diff(&empty, nodes));
            let shown = format!(
                "{:?}\n{rendered:?}\n{inspected:?}\n{diff:?}\n{input:?}",
                Compiler::new().check([input.clone()])
            );
            if let Some(at) = shown.find(MARKER) {
                return Err(format!(
                    "{path} in {}: {}",
                    input.name(),
                    &shown[shown.floor_char_boundary(at.saturating_sub(200))..at + MARKER.len()]
                ));
            }
            was_rendered |=
                rendered.is_ok_and(|rendered| rendered.nodes()[0].as_toml().contains(MARKER));
        }
        if was_rendered { Ok(()) } else { Err(format!("{path} never reached the user data")) }
    });
}

#[test]
fn blocks_and_manifest_fields_keep_their_secrets() {
    let spec = "apiVersion: touchpaper/v1\nkind: NodeSpec\n";
    let kubeadm = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nspec:\n  format: bottlerocket\n  joinConfiguration:\n    ";
    let texts = [
        format!("{spec}registry: {{credentials: [{{registry: a, password: a,{MARKER}}}]}}"),
        format!("{spec}settings: {{container-registry: {{mirrors: {{password: {MARKER}}}}}}}"),
        format!(
            "{spec}settings: {{kubernetes: {{node-taints: {{bootstrap-token: abcdef.{MARKER}}}}}}}"
        ),
        format!("{spec}settings: {{pki: {{a: {{data: {MARKER}}}}}}}"),
        format!("{spec}registry: {{credentials: [{{password: [{MARKER}]}}]}}"),
        format!("{spec}registry:\n  credentials:\n    - pasword: {MARKER}"),
        format!(
            "{spec}registry:\n  credentials:\n    - registry: a\n      password:\n        'a\"{MARKER}'"
        ),
        format!("{spec}registry:\n  credentials:\n    - password: \"{MARKER}\n  x: ["),
        format!("{spec}proxy: {{httpsProxy: 'ops:{MARKER}&@ proxy'}}"),
        format!("{spec}hostContainers: {{a.b: {{userData: {MARKER}}}}}"),
        format!("{kubeadm}proxy: {{httpsProxy: 'http://ops:{MARKER}\"@proxy'}}"),
        format!(
            "{kubeadm}bottlerocketCustomHostContainers:\n      - userData: |\n          {MARKER}!\n        name: a"
        ),
    ];
    check_all(texts, |text| {
        let report = Compiler::new().check([Input::new("input.yaml", &*text)]);
        if report.findings().is_empty() || format!("{report:?}").contains(MARKER) {
            Err(format!("{text}\n{report:?}"))
        } else {
            Ok(())
        }
    });
}
