//! Ten times the input, where evaluating or comparing could multiply the work.

mod binary;

use std::{io, path::Path};

use serde_json::json;
use touchpaper::Encoding;
use touchpaper_benches::{
    processes::{command, race, write},
    report,
};

/// Writes an input of a size into a folder.
type Generate = fn(&Path, usize) -> io::Result<()>;

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// A short literal that unpacks to 1.8 MB.
fn gzip_literal() -> String {
    let toml = format!("[settings]\nmotd = \"{}\"\n", "a".repeat(1_800_000));
    String::from_utf8_lossy(&Encoding::GzipBase64.apply(&toml)).into_owned()
}

fn literals_in_terraform(root: &Path, count: usize) -> io::Result<()> {
    let literal = gzip_literal();
    let template = |index| {
        format!(
            "resource \"aws_launch_template\" \"t{index}\" {{\n  user_data = \"{literal}\"\n}}\n"
        )
    };
    write(root, "main.tf", &repeated(count, template))
}

fn literals_in_cloudformation(root: &Path, count: usize) -> io::Result<()> {
    let literal = gzip_literal();
    let template = |index| {
        format!(
            "  T{index}:\n    Type: AWS::EC2::LaunchTemplate\n    Properties:\n      LaunchTemplateData:\n        UserData: {literal}\n"
        )
    };
    write(root, "stack.yaml", &format!("Resources:\n{}", repeated(count, template)))
}

fn chain_of_modules(root: &Path, count: usize) -> io::Result<()> {
    for index in 0..count {
        write(
            root,
            &format!("m{index}/main.tf"),
            &format!("module \"next\" {{\n  source = \"../m{}\"\n}}\n", index + 1),
        )?;
    }
    let last = "resource \"aws_launch_template\" \"t\" {\n  user_data = base64encode(\"[settings]\\nmotd = 'hello'\\n\")\n}\n";
    write(root, &format!("m{count}/main.tf"), last)
}

fn class(name: &str, user_data: &str) -> serde_json::Value {
    json!({
        "apiVersion": "karpenter.k8s.aws/v1",
        "kind": "EC2NodeClass",
        "metadata": {"name": name},
        "spec": {"amiSelectorTerms": [{"alias": "bottlerocket@v1.50.0"}], "userData": user_data},
    })
}

fn plan_with_warnings(root: &Path, count: usize) -> io::Result<()> {
    let change = |index| {
        let side = |pods| json!({"manifest": class(&format!("c{index}"), &format!("settings.kubernetes.max-pods = {pods}\n"))});
        json!({
            "address": format!("kubernetes_manifest.c{index}"),
            "mode": "managed",
            "type": "kubernetes_manifest",
            "name": format!("c{index}"),
            "change": {"actions": ["update"], "before": side(58), "after": side(110)},
        })
    };
    let changes: Vec<_> = (0..count).map(change).collect();
    write(
        root,
        "plan.json",
        &json!({"format_version": "1.2", "resource_changes": changes}).to_string(),
    )
}

/// The change mends them, so that the new side is not broken.
fn faulty_keys(root: &Path, count: usize) -> io::Result<()> {
    let labels = |value| repeated(count, |index| format!("label-{index} = {value}\n"));
    write(root, "old.toml", &format!("[settings.kubernetes.node-labels]\n{}", labels("1")))?;
    write(root, "new.toml", &format!("[settings.kubernetes.node-labels]\n{}", labels("'2'")))
}

/// As many values files as templates.
fn chart(root: &Path, count: usize) -> io::Result<()> {
    write(root, "Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n")?;
    write(root, "values.yaml", "qps: 5\n")?;
    for index in 0..count {
        write(root, &format!("values-e{index}.yaml"), &format!("qps: {index}\n"))?;
        let class =
            class(&format!("c{index}"), "settings.kubernetes.registry-qps = {{ .Values.qps }}\n");
        write(root, &format!("templates/c{index}.yaml"), &class.to_string())?;
    }
    Ok(())
}

const INPUTS: [(&str, Generate, usize, &str); 6] = [
    ("gzip literals in Terraform", literals_in_terraform, 60, "check"),
    ("gzip literals in CloudFormation", literals_in_cloudformation, 80, "check"),
    ("modules in a chain", chain_of_modules, 30, "check"),
    ("classes with a warning in a plan", plan_with_warnings, 300, "diff plan.json"),
    (
        "faulty keys to compare",
        faulty_keys,
        2_000,
        "diff --variant vmware-k8s-1.33 old.toml new.toml",
    ),
    ("values files and templates", chart, 30, "check"),
];

fn main() -> io::Result<()> {
    let binary = binary::build_binary()?;
    for (what, generate, count, arguments) in INPUTS {
        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        generate(folders[0].path(), count)?;
        generate(folders[1].path(), 10 * count)?;
        let [small, large] = race(
            3,
            folders.each_ref().map(|folder| vec![command(&binary, arguments, folder.path())]),
        )?;
        report(&format!("ten times the {what}, time"), "ms", large.cpu, small.cpu, 12.0);
        report(&format!("ten times the {what}, memory"), "MiB", large.memory, small.memory, 12.0);
    }
    Ok(())
}
