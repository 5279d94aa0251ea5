//! Twenty environments: a one-line change against a check, and a chart and an overlay against the real programs.

mod binary;

use std::{io, path::Path};

use touchpaper_benches::{
    Manifest,
    processes::{command, is_installed, race, write},
    report,
};

const ENVIRONMENTS: usize = 20;
const ROUNDS: usize = 5;

const CLUSTER: &str = r#"variable "qps" { type = number }
variable "team" { type = string }

module "eks" {
  source             = "terraform-aws-modules/eks/aws"
  version            = "21.19.0"
  name               = var.team
  kubernetes_version = "1.33"

  eks_managed_node_groups = {
    for name in ["system", "apps"] : name => {
      ami_type             = "BOTTLEROCKET_x86_64"
      instance_types       = ["m6i.large"]
      labels               = { team = var.team }
      bootstrap_extra_args = "[settings.kubernetes]\nregistry-qps = ${var.qps}\n"
    }
  }
}
"#;

const CLASSES: &str = r#"{{- range $name, $pool := .Values.pools }}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: {{ $name }}
spec:
  role: {{ $.Values.role | quote }}
  amiSelectorTerms:
    - alias: bottlerocket@{{ $.Values.release }}
  kubelet:
    {{- toYaml $pool.kubelet | nindent 4 }}
  userData: |
    [settings.kubernetes]
    registry-qps = {{ int $.Values.qps }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ $name }}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: {{ $name }}}
{{- end }}
"#;

/// Two hundred services, of which one in ten has a cluster in each environment.
fn one_line_change(binary: &Path) -> io::Result<()> {
    let root = tempfile::tempdir()?;
    let root = root.path();
    for service in 0..200 {
        let write =
            |name: &str, text: &str| write(root, &format!("services/{service}/{name}"), text);
        write("src/main.go", "package main\n")?;
        for environment in 0..ENVIRONMENTS {
            let deployment = format!(
                "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web-{environment}}}\n"
            );
            write(&format!("deploy/{environment}.yaml"), &deployment)?;
            if service % 10 == 0 {
                write(
                    &format!("infra/envs/e{environment}.tfvars"),
                    &format!("qps = {environment}\nteam = \"t{service}\"\n"),
                )?;
            }
        }
        write(
            "infra/main.tf",
            if service % 10 == 0 { CLUSTER } else { "resource \"aws_s3_bucket\" \"b\" {}\n" },
        )?;
    }
    for arguments in [
        "init --quiet",
        "add .",
        "-c user.name=bench -c user.email=bench@example.com commit --quiet -m base",
    ] {
        command("git", arguments, root).status()?;
    }
    write(root, "services/0/infra/envs/e0.tfvars", "qps = 99\nteam = \"t0\"\n")?;
    let [diff, check] = race(
        ROUNDS,
        ["diff --base HEAD", "check"].map(|arguments| vec![command(binary, arguments, root)]),
    )?;
    report("diff --base of one line, and check", "ms", diff.cpu, check.cpu, 2.0);
    Ok(())
}

fn chart(binary: &Path) -> io::Result<()> {
    let root = tempfile::tempdir()?;
    let root = root.path();
    write(root, "Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n")?;
    write(root, "templates/nodes.yaml", CLASSES)?;
    let pools = "pools:\n  api: {kubelet: {maxPods: 58}}\n  batch: {kubelet: {maxPods: 110}}\n";
    write(root, "values.yaml", &format!("role: nodes\nrelease: v1.50.0\nqps: 5\n{pools}"))?;
    let mut helm = Vec::new();
    for environment in 0..ENVIRONMENTS {
        write(root, &format!("values-e{environment}.yaml"), &format!("qps: {environment}\n"))?;
        helm.push(command(
            "helm",
            &format!("template . --values values-e{environment}.yaml"),
            root,
        ));
    }
    let [check, helm] = race(ROUNDS, [vec![command(binary, "check", root)], helm])?;
    report("a chart in 20 environments, and Helm", "ms", check.cpu, helm.cpu, 0.1);
    Ok(())
}

fn overlays(binary: &Path) -> io::Result<()> {
    let root = tempfile::tempdir()?;
    let root = root.path();
    write(root, "base/kustomization.yaml", "resources: [nodes.yaml]\n")?;
    write(root, "base/nodes.yaml", &Manifest::new("karpenter-full").text)?;
    let mut kustomize = Vec::new();
    for environment in 0..ENVIRONMENTS {
        let patch = format!("{{op: add, path: /spec/role, value: nodes-{environment}}}");
        let overlay = format!(
            "resources: [../base]\npatches:\n  - target: {{kind: EC2NodeClass}}\n    patch: |\n      - {patch}\n"
        );
        write(root, &format!("e{environment}/kustomization.yaml"), &overlay)?;
        kustomize.push(command("kustomize", &format!("build e{environment}"), root));
    }
    let [check, kustomize] = race(ROUNDS, [vec![command(binary, "check", root)], kustomize])?;
    report("20 overlays, and kustomize", "ms", check.cpu, kustomize.cpu, 1.0 / 3.0);
    Ok(())
}

fn main() -> io::Result<()> {
    let binary = binary::build_binary()?;
    if is_installed("git", "a one-line change") {
        one_line_change(&binary)?;
    }
    if is_installed("helm", "a chart") {
        chart(&binary)?;
    }
    if is_installed("kustomize", "overlays") {
        overlays(&binary)?;
    }
    Ok(())
}
