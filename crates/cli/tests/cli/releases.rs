//! A chart that Flux or Terraform installs.

use crate::sandbox::{CLASS, Sandbox};

const FLUX: &str = "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: nodes, namespace: system}
spec:
  chart:
    spec:
      chart: ./charts/nodes
      sourceRef: {kind: GitRepository, name: fleet}
      valuesFiles: [charts/nodes/values.yaml, charts/nodes/values-prod.yaml]
";
const TERRAFORM: &str =
    "resource \"helm_release\" \"a\" {\n  name = \"nodes\"\n  chart = \"../charts/nodes\"\n}\n";

fn installed_by(name: &str, text: &str) -> Sandbox {
    let class = format!(
        "{CLASS}  userData: |\n    settings.kernel.lockdown = {{{{ .Values.lockdown | default \"none\" | quote }}}}\n"
    );
    Sandbox::with(&[
        ("charts/nodes/Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 0.1.0\n"),
        ("charts/nodes/templates/class.yaml", &class),
        ("charts/nodes/values.yaml", "lockdown: integrity\n"),
        ("charts/nodes/values-prod.yaml", "other: 1\n"),
        (name, text),
    ])
    .committed()
}

#[test]
fn another_name_or_namespace_uninstalls_the_old_release() {
    let (flux, terraform) = (("prod/release.yaml", FLUX), ("infra/main.tf", TERRAFORM));
    for ((file, text), old, new, is_same) in [
        (flux, "\nspec:\n", "\nspec:\n  releaseName: other\n", false),
        (flux, "\nspec:\n", "\nspec:\n  targetNamespace: other\n", false),
        (flux, "\nspec:\n", "\nspec:\n  storageNamespace: other\n", false),
        (flux, "\nspec:\n", "\nspec:\n  releaseName: nodes\n  storageNamespace: system\n", true),
        (terraform, "name = \"nodes\"", "name = \"other\"", false),
        (terraform, "}", "  namespace = \"other\"\n}", false),
        (terraform, "}", "  namespace = \"default\"\n}", true),
    ] {
        let sandbox = installed_by(file, text);
        sandbox.replace(file, old, new);
        let (status, said) =
            if is_same { (0, "No Bottlerocket") } else { (1, "deleted and created") };
        sandbox.run("diff --base HEAD").ends(status, said);
    }
}

#[test]
fn fluxs_values_files_take_the_place_of_the_charts_own() {
    let sandbox = installed_by("prod/release.yaml", FLUX);
    sandbox.replace("prod/release.yaml", "charts/nodes/values.yaml, ", "");
    sandbox.run("diff --base HEAD").ends(1, "settings.kernel.lockdown: \"integrity\" -> \"none\"");
}

#[test]
fn a_slip_in_the_charts_path_is_listed() {
    for slip in ["./charts/node", "./chart/nodes"] {
        let sandbox = installed_by("prod/release.yaml", &FLUX.replace("./charts/nodes", slip));
        sandbox.run("check --deny-unchecked").ends(1, "not checked: prod/release.yaml");
    }
}
