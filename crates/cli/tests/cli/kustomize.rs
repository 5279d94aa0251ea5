//! Overlays, and the objects of Argo CD and Flux that deploy them.

use crate::sandbox::{CLASS, POOL, Sandbox};

const REMOTE: &str = "https://git.example.com/a.git//b?ref=v1";

fn class(user_data: &str) -> String {
    CLASS.replace("@latest", "@v1.50.0")
        + &format!("  userData: |\n    [settings.kernel]\n    {user_data}\n")
}

fn flux(name: &str, path: &str, more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  path: {path}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  {more}\n"
    )
}

fn application(name: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  source: {source}\n"
    )
}

fn settings(kind: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: settings}}\n{data}\n")
}

const FROM_SETTINGS: &str = "postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}";

/// A base in `nodes` whose class has this line of user data, and `others`.
fn repository(user_data: &str, others: &[(&str, &str)]) -> Vec<(String, String)> {
    let class = class(user_data);
    let base = [
        ("nodes/kustomization.yaml", "resources: [class.yaml, pool.yaml]\n"),
        ("nodes/class.yaml", &class),
        ("nodes/pool.yaml", POOL),
    ];
    base.iter().chain(others).map(|(name, text)| ((*name).to_owned(), (*text).to_owned())).collect()
}

fn sandbox(files: &[(String, String)]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// The verdict of each group, and whether anything is not compared, once `from` has become `to`.
fn after_edit(files: &[(String, String)], from: &str, to: &str) -> (Vec<String>, bool) {
    assert!(files.iter().any(|(_, text)| text.contains(from)));
    let sandbox = Sandbox::with(&[]);
    for (name, text) in files {
        sandbox.write(&format!("old/{name}"), text);
        sandbox.write(&format!("new/{name}"), text.replace(from, to));
    }
    let json = sandbox.run("diff old new --format json").json();
    let verdict = |node: &serde_json::Value| {
        format!("{} {}", node["environment"], node["rollout"]).replace('"', "")
    };
    let nodes = json["nodes"].as_array().unwrap().iter().map(verdict).collect();
    (nodes, !json["not_compared"].as_array().unwrap().is_empty())
}

#[test]
fn a_broken_build_is_an_error_only_with_bottlerocket_in_it() {
    let overlay = [("prod/kustomization.yaml", "resources: [../nodes, absent.yaml]\n")];
    let files = repository("lockdown = \"none\"", &overlay);
    assert_eq!(sandbox(&files).findings(""), ["prod/kustomization.yaml:1 kustomize-fails"]);
    let other = sandbox(&files);
    other.write("nodes/class.yaml", CLASS.replace("bottlerocket", "al2023"));
    assert_eq!(other.findings(""), [""; 0]);
}

#[test]
fn an_overlay_that_is_no_yaml_is_an_error_if_it_seems_to_include_bottlerocket() {
    for (included, expected) in
        [("../nodes", &["prod/kustomization.yaml:3 syntax-error"][..]), ("../other", &[])]
    {
        let overlay = format!("resources:\n- {included}\nnamePrefix: [\n");
        let others = [("prod/kustomization.yaml", &overlay[..]), ("other/kustomization.yaml", "")];
        assert_eq!(sandbox(&repository("lockdown = \"none\"", &others)).findings(""), expected);
    }
}

#[test]
fn a_misspelt_path_to_bottlerocket_is_an_error() {
    for (file, text) in [
        ("prod/kustomization.yaml", "resources: [../ndoes]\n"),
        ("nodes/kustomization.yaml", "resources: [class.yml]\n"),
    ] {
        let sandbox = sandbox(&repository("lockdown = \"none\"", &[(file, text)]));
        assert_eq!(sandbox.findings(""), [format!("{file}:1 kustomize-fails")]);
    }
}

#[test]
fn a_placeholder_that_outlives_the_build_is_not_checked() {
    let files = repository(
        "lockdown = \"${MODE}\"",
        &[("prod/kustomization.yaml", "resources: [../nodes]\n")],
    );
    sandbox(&files).run("check --show-unchecked").ends(0, "nodes/class.yaml:8");
    assert_eq!(
        after_edit(&files, "resources: [../", "bases: [../"),
        (vec!["prod none".into()], false)
    );
}

#[test]
fn a_patch_for_a_remote_base_is_checked_and_not_compared() {
    let overlay = format!("resources: ['{REMOTE}']\npatches: [{{path: patch.yaml}}]\n");
    let files = [
        ("kustomization.yaml".to_owned(), overlay),
        ("patch.yaml".to_owned(), class("lockdown = \"none\"")),
    ];
    assert!(after_edit(&files, "none", "integrity").1);
    assert!(!after_edit(&files, "patches:", "# A comment.\npatches:").1);
    let faulty = sandbox(&files);
    faulty.write("patch.yaml", class("lockdwon = \"none\""));
    assert_eq!(faulty.findings(""), ["patch.yaml:8 unknown-setting"]);
}

#[test]
fn a_remote_base_of_something_else_is_not_listed() {
    let other = format!("resources: [namespace.yaml, '{REMOTE}']\n");
    let others = [
        ("prod/kustomization.yaml", "resources: [../nodes, ../other]\n"),
        ("other/kustomization.yaml", &other),
        ("other/namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: other}\n"),
    ];
    let files = repository("lockdown = \"none\"", &others);
    assert_eq!(after_edit(&files, "ref=v1", "ref=v2"), (vec!["prod none".into()], false));
}

#[test]
fn a_cluster_that_includes_itself_is_one_environment() {
    let patch = "patches: [{target: {name: nodes}, patch: '- {op: add, path: /spec/postBuild, value: {substitute: {mode: none}}}'}]";
    let (bootstrap, nodes) =
        (flux("flux-system", "./clusters/prod", patch), flux("nodes", "./nodes", ""));
    let cluster = [
        ("clusters/prod/flux-system/kustomization.yaml", "resources: [gotk-sync.yaml]\n"),
        ("clusters/prod/flux-system/gotk-sync.yaml", &bootstrap),
        ("clusters/prod/nodes.yaml", &nodes),
        ("clusters/prod/.sops.yaml", "creation_rules: []\n"),
    ];
    let listed = [("clusters/prod/kustomization.yaml", "resources: [flux-system, nodes.yaml]\n")];
    for (more, origin) in [(&[][..], "clusters/prod/flux-system"), (&listed, "clusters/prod")] {
        let files = repository("lockdown = \"${mode}\"", &[&cluster, more].concat());
        let expected = vec![format!("nodes ({origin}: nodes) replaced")];
        assert_eq!(after_edit(&files, "mode: none", "mode: integrity"), (expected, false));
    }
}

#[test]
fn variables_come_from_the_configmap_that_another_kustomization_deploys() {
    let (nodes, config) =
        (flux("nodes", "./nodes", FROM_SETTINGS), flux("config", "./config/prod", ""));
    let (good, bad) = (
        settings("ConfigMap", "data: {mode: none}"),
        settings("ConfigMap", "data: {mode: nothing}"),
    );
    let others = [
        ("clusters/prod/nodes.yaml", &nodes[..]),
        ("clusters/prod/config.yaml", &config),
        ("config/dev/settings.yaml", &good),
        ("config/prod/settings.yaml", &bad),
    ];
    let files = repository("lockdown = \"${mode}\"", &others);
    assert_eq!(sandbox(&files).findings(""), ["config/prod/settings.yaml:4 invalid-value"]);
}

#[test]
fn a_variable_from_a_secret_is_never_read() {
    let nodes = flux("nodes", "./nodes", &FROM_SETTINGS.replace("ConfigMap", "Secret"));
    let secret = settings("Secret", "stringData: {mode: HUNTER2, other: a}");
    let files = repository(
        "lockdown = \"${mode}\"",
        &[("prod/nodes.yaml", &nodes), ("prod/secret.yaml", &secret)],
    );
    let ran = sandbox(&files).run("check --show-unchecked").ends(0, "not checked");
    assert!(!(ran.stdout + &ran.stderr).contains("HUNTER2"));
    let environment = "nodes (prod/nodes.yaml: nodes)";
    assert_eq!(after_edit(&files, "HUNTER2", "HUNTER3").0, [format!("{environment} unknown")]);
    assert_eq!(
        after_edit(&files, "other: a", "other: b"),
        (vec![format!("{environment} none")], false)
    );
}

#[test]
fn an_application_edits_the_overlay_that_it_names() {
    let patch =
        "[{target: {kind: EC2NodeClass}, patch: '- {op: add, path: /spec/role, value: first}'}]";
    let nodes = application("nodes", &format!("{{path: nodes, kustomize: {{patches: {patch}}}}}"));
    let root = application("root", "{path: apps, directory: {recurse: true}}");
    let files = repository(
        "lockdown = \"none\"",
        &[("root.yaml", &root), ("apps/prod/nodes.yaml", &nodes)],
    );
    assert_eq!(
        after_edit(&files, "first", "second"),
        (vec!["nodes (root.yaml: nodes) replaced".into()], false)
    );
}

#[test]
fn a_revision_other_than_the_main_branch_is_not_compared() {
    let nodes = application("nodes", "{path: nodes, targetRevision: v1.0}");
    let files = repository("lockdown = \"none\"", &[("nodes.yaml", &nodes)]);
    assert!(after_edit(&files, "v1.0}", "v2.0}").1);
    assert!(!after_edit(&files, "{name: nodes}", "{name: nodes, labels: {}}").1);
}

#[test]
fn a_remote_chart_is_listed_only_if_it_may_make_nodes() {
    for (source, is_listed) in [
        ("{chart: karpenter, targetRevision: 1.0.0}", false),
        (
            "{chart: web, targetRevision: 1.0.0, helm: {valuesObject: {nodeSelector: {karpenter.sh/nodepool: a}}}}",
            false,
        ),
        ("{chart: node-pools, targetRevision: 1.0.0}", true),
        (
            "{chart: compute, targetRevision: 1.0.0, helm: {valuesObject: {amiFamily: Bottlerocket}}}",
            true,
        ),
    ] {
        let files = repository("lockdown = \"none\"", &[("chart.yaml", &application("a", source))]);
        assert_eq!(after_edit(&files, "1.0.0", "2.0.0").1, is_listed, "{source}");
    }
}

#[test]
fn user_data_in_the_values_of_a_remote_chart_is_checked() {
    let values =
        "{chart: a, helm: {valuesObject: {userData: \"[settings.kernel]\\nlockdwon = 1\\n\"}}}";
    let sandbox = Sandbox::with(&[("chart.yaml", &application("a", values))]);
    assert_eq!(sandbox.findings(""), ["chart.yaml:5 unknown-setting"]);
}

#[test]
fn a_pool_is_removed_when_it_leaves_the_list_and_not_when_it_joins() {
    let mut files = repository(
        "lockdown = \"none\"",
        &[("prod/kustomization.yaml", "resources: [../nodes]\n")],
    );
    assert!(after_edit(&files, ", pool.yaml]", "]").0.contains(&"prod replaced".to_owned()));
    files.push(("nodes/other.yaml".into(), POOL.replace("general", "other")));
    let (mut verdicts, _) = after_edit(&files, ", pool.yaml]", ", pool.yaml, other.yaml]");
    verdicts.sort();
    assert_eq!(verdicts, ["prod new-nodes-only", "prod none"]);
}

#[test]
fn a_pool_takes_the_class_that_its_own_cluster_deploys() {
    let mut files = vec![
        ("classes/class.yaml".to_owned(), class("lockdown = \"${mode}\"")),
        ("pools/pool.yaml".to_owned(), POOL.to_owned()),
    ];
    for (cluster, mode) in [("dev", "none"), ("prod", "none"), ("staging", "integrity")] {
        let classes =
            flux("classes", "./classes", &format!("postBuild: {{substitute: {{mode: {mode}}}}}"));
        files.push((format!("{cluster}/classes.yaml"), classes));
        files.push((format!("{cluster}/pools.yaml"), flux("pools", "./pools", "")));
    }
    let (mut verdicts, is_listed) = after_edit(&files, "integrity", "confidentiality");
    verdicts.sort();
    let expected = [("dev", "none"), ("prod", "none"), ("staging", "replaced")];
    assert_eq!(
        verdicts,
        expected.map(|(cluster, verdict)| format!("pools ({cluster}/pools.yaml: pools) {verdict}"))
    );
    assert!(!is_listed);
}

#[test]
fn a_group_may_live_on_in_the_remote_base_that_takes_its_place() {
    let files = repository(
        "lockdown = \"none\"",
        &[
            ("prod/kustomization.yaml", "resources: [../nodes]\n"),
            ("dev/kustomization.yaml", "bases: [../nodes/]\n"),
        ],
    );
    let (verdicts, is_listed) = after_edit(&files, "[../nodes]", &format!("['{REMOTE}']"));
    assert!(is_listed && verdicts.contains(&"prod unknown".to_owned()), "{verdicts:?}");
}

#[test]
fn what_is_deployed_from_elsewhere_or_to_elsewhere_never_passes() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system}\nspec: {ref: {tag: first}}\n";
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: a}\nspec:\n  template: {spec: {source: {path: 'overlays/{{name}}', kustomize: {namePrefix: first}}}}\n";
    let moved = application("a", "{path: overlays/prod}") + "  destination: {name: first}\n";
    let nodes = flux("nodes", "overlays/prod", "");
    for deployers in [
        &[("prod/nodes.yaml", &nodes[..]), ("prod/source.yaml", source)][..],
        &[("set.yaml", set)],
        &[("a.yaml", &moved)],
    ] {
        let overlay = [("overlays/prod/kustomization.yaml", "resources: [../../nodes]\n")];
        let files = repository("lockdown = \"none\"", &[deployers, &overlay].concat());
        let (verdicts, is_listed) = after_edit(&files, "first", "second");
        assert!(is_listed || verdicts[0].ends_with("unknown"), "{deployers:?}: {verdicts:?}");
    }
}

#[test]
fn an_excerpt_shows_no_variable_but_the_one_at_fault() {
    let nodes =
        flux("nodes", "./nodes", "postBuild: {substitute: {mode: nothing, other: HUNTER2}}");
    let sandbox = sandbox(&repository("lockdown = \"${mode}\"", &[("prod/nodes.yaml", &nodes)]));
    let ran = sandbox.run("check").ends(1, "prod/nodes.yaml:7");
    assert!(!(ran.stdout + &ran.stderr).contains("HUNTER2"));
}

#[test]
fn a_file_that_a_replacement_puts_in_is_judged_only_there() {
    let overlay = "resources: [../nodes]
configMapGenerator:
- {name: data, files: [text=user-data.toml], options: {annotations: {config.kubernetes.io/local-config: 'true'}}}
replacements:
- source: {kind: ConfigMap, fieldPath: data.text}
  targets: [{select: {kind: EC2NodeClass}, fieldPaths: [spec.userData]}]
";
    let others = [
        ("prod/kustomization.yaml", overlay),
        ("prod/user-data.toml", "[settings.kernel]\nlockdown = \"integrity\"\n"),
    ];
    let files = repository("lockdown = \"none\"", &others);
    assert_eq!(
        after_edit(&files, "integrity", "confidentiality"),
        (vec!["prod replaced".into()], false)
    );
}

#[test]
fn a_promotion_to_a_version_that_another_cluster_has_is_not_compared() {
    let each = [("dev", "v1"), ("prod", "v1 "), ("staging", "v2")];
    let pinned = each
        .map(|(name, tag)| application(name, &format!("{{path: nodes, targetRevision: {tag}}}")));
    let files = repository("lockdown = \"none\"", &[("apps.yaml", &pinned.join("---\n"))]);
    assert!(after_edit(&files, "v1 }", "v2}").1);

    let apps = each.map(|(name, _)| application(name, &format!("{{path: {name}}}")));
    let mut files = repository("lockdown = \"none\"", &[("apps.yaml", &apps.join("---\n"))]);
    for (name, tag) in each {
        let overlay =
            format!("resources: [../nodes, {}]\n", REMOTE.replace("v1", tag).replace("?ref=", "/"));
        files.push((format!("{name}/kustomization.yaml"), overlay));
    }
    assert!(after_edit(&files, "v1 ]", "v2]").1);
}

#[test]
fn what_else_feeds_an_application_is_not_compared() {
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: a}\nspec:\n  generators: [{git: {files: [{path: 'clusters/*/config.json'}]}}]\n  template: {spec: {source: {path: nodes, helm: {valueFiles: ['../envs/{{name}}/a.yaml']}}}}\n";
    let own = application("a", "{path: nodes}");
    let lent = application("a", "[{ref: values, targetRevision: first}, {path: nodes}]")
        .replace("source:", "sources:");
    for others in [
        [("set.yaml", set), ("clusters/prod/config.json", "{\"a\": \"first\"}")],
        [("set.yaml", set), ("envs/prod/a.yaml", "a: first")],
        [("a.yaml", &own), ("nodes/.argocd-source.yaml", "kustomize: {namePrefix: first}")],
        [("a.yaml", &lent), ("README.md", "")],
    ] {
        assert!(
            after_edit(&repository("lockdown = \"none\"", &others), "first", "second").1,
            "{others:?}"
        );
    }
}

#[test]
fn no_slip_in_an_overlay_hides_its_nodes() {
    for (overlay, expected) in [
        ("resource: [../base]\n", "k/prod/kustomization.yaml:1 kustomize-fails"),
        ("resources [../base]\n", "k/prod/kustomization.yaml:1 kustomize-fails"),
        ("resources: [base]\n", "k/prod/kustomization.yaml:1 kustomize-fails"),
        ("resources: [../../base]\n", "k/prod/kustomization.yaml:1 kustomize-fails"),
        ("resorces:\n  - ../base\n", "k/prod/kustomization.yaml:1 kustomize-fails"),
        ("resources: [../base]\na: [\n", "k/prod/kustomization.yaml:2 syntax-error"),
    ] {
        let sandbox = Sandbox::with(&[
            ("k/base/kustomization.yaml", "resources: [class.yaml]\n"),
            ("k/base/class.yaml", CLASS),
            ("k/dev/kustomization.yaml", "resources: [../base]\n"),
            ("k/prod/kustomization.yaml", overlay),
        ]);
        assert_eq!(sandbox.findings(""), [expected], "{overlay}");
    }
}

#[test]
fn a_base_whose_kustomization_is_misnamed_fails_the_build() {
    let sandbox = Sandbox::with(&[
        ("base/kustomisation.yaml", "resources: [class.yaml]\n"),
        ("base/class.yaml", CLASS),
        ("prod/kustomization.yaml", "resources: [../base]\n"),
    ]);
    assert_eq!(sandbox.findings(""), ["prod/kustomization.yaml:1 kustomize-fails"]);
}
