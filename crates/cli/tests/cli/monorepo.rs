//! Takes the example monorepo through pull requests, as the manual says to.

use crate::sandbox::Sandbox;

/// The exit status, and each group that changes as `environment name verdict`.
fn review(file: &str, old: &str, new: &str) -> (i32, Vec<String>) {
    let sandbox = Sandbox::monorepo();
    let text = sandbox.read(file);
    assert!(text.contains(old), "{file} lacks {old}");
    sandbox.write(file, text.replacen(old, new, 1));
    let ran = sandbox.run("diff --base HEAD --format json");
    let verdict = |node: &serde_json::Value| {
        let [environment, name, rollout] =
            ["environment", "name", "rollout"].map(|key| node[key].as_str().unwrap());
        let environment =
            ["prod", "staging"].into_iter().find(|own| environment.contains(own)).unwrap();
        let name = ["gpu", "system", "web"].into_iter().find(|own| name.contains(own)).unwrap();
        (rollout != "none").then(|| format!("{environment} {name} {rollout}"))
    };
    let verdicts = ran.json()["nodes"].as_array().unwrap().iter().filter_map(verdict).collect();
    (ran.status.unwrap(), verdicts)
}

#[test]
fn ten_pull_requests() {
    let (values, overlay) = ("charts/gpu/values.yaml", "nodes/prod/kustomization.yaml");
    #[rustfmt::skip]
    let changes: [(&str, &str, &str, i32, &[&str]); 10] = [
        ("README.md", "small", "tiny", 0, &[]),
        ("infra/envs/prod.tfvars", "20", "40", 1, &["prod system replaced"]),
        ("infra/main.tf", "role = \"system\"", "role = \"core\"", 1, &["prod system in-place", "staging system in-place"]),
        ("infra/main.tf", "= 3", "= 5", 0, &[]),
        (values, "v1.50.0", "v1.51.0", 1, &["prod gpu replaced"]),
        ("charts/gpu/values-prod.yaml", "1000", "2000", 0, &[]),
        (values, "none", "strict", 2, &["prod gpu replaced", "staging gpu replaced"]),
        ("nodes/base/web.yaml", "    registry =", "    # Docker Hub\n    registry =", 1, &["prod web replaced", "staging web replaced"]),
        (overlay, "kubelet, value: {maxPods: 58}", "userData, value: ''", 1, &["prod web replaced"]),
        ("nodes/staging/kustomization.yaml", "../base", "https://example.com/nodes?ref=v2", 1, &["staging web unknown"]),
    ];
    for (file, old, new, status, verdicts) in changes {
        let (own_status, own_verdicts) = review(file, old, new);
        assert_eq!(own_verdicts, verdicts, "{file}: {new}");
        assert_eq!(own_status, status, "{file}: {new}");
    }
}

#[test]
fn one_environment_can_be_picked() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("infra/envs/prod.tfvars", "name = \"prod\"\nregistry_qps = 1.5\n");
    sandbox.run("check").ends(1, "in: infra/envs/prod.tfvars");
    sandbox.run("check --environment prod").ends(1, "3 node groups");
    sandbox.run("check --environment staging").ends(0, "3 node groups: 0 errors");
    sandbox.run("check --environment pro").stops(2, "nodes/prod");
    sandbox.run("diff --base HEAD --environment prd").stops(2, "nodes/prod");
}

#[test]
fn the_configuration_can_name_environments() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("elsewhere/edge.yaml", "lockdown: strict\n");
    let edge = "[environments.edge]\npath = \"charts/gpu\"\nvariant = \"aws-k8s-1.32\"\n";
    sandbox.write("touchpaper.toml", format!("{edge}files = [\"elsewhere/edge.yaml\"]\n"));
    sandbox.run("check").ends(1, "elsewhere/edge.yaml:1").ends(1, "in: edge");
    sandbox.write("touchpaper.toml", edge);
    sandbox.run("show --environment edge").ends(0, "aws-k8s-1.32");
    sandbox.write("touchpaper.toml", format!("{edge}files = [\"absent.yaml\"]\n"));
    sandbox.run("check").stops(2, "`absent.yaml` is not in the project");
}

#[test]
fn a_part_is_checked_as_its_environments_use_it() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("infra/envs/prod.tfvars", "name = \"prod\"\nregistry_qps = 1.5\n");
    sandbox.run("check --found infra/envs/prod.tfvars").ends(1, "infra/envs/prod.tfvars:2");
    sandbox.shell("cd infra/envs && \"$0\" check").ends(1, "--> prod.tfvars:2");
    sandbox.run("check charts nodes").ends(0, "4 node groups: 0 errors");
}

#[test]
fn a_base_is_compared_from_any_folder() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("charts/gpu/values-prod.yaml", "release: v1.52.0\n");
    sandbox.run("diff --base HEAD nodes").ends(0, "Unchanged: 2 node groups");
    sandbox.run("diff --base HEAD charts/gpu/values-prod.yaml").ends(1, "1.50.0 -> 1.52.0");
    sandbox.shell("cd charts && \"$0\" diff --base HEAD").ends(1, "1.50.0 -> 1.52.0");
    sandbox.shell("rm -r nodes && \"$0\" diff --base HEAD nodes").ends(1, "node group removed");
}

#[test]
fn a_saved_plan_is_no_part_of_a_change() {
    let sandbox = Sandbox::monorepo();
    let plan = include_str!("../../../../conformance/cases/delivery/plan-group-renamed/plan.json");
    sandbox.write("infra/plan.json", plan);
    sandbox.run("diff infra/plan.json").ends(1, "replaced");
    sandbox.run("diff --base HEAD").ends(0, "Unchanged: 6 node groups");
}

#[test]
fn moving_a_folder_of_environments_removes_no_group() {
    for folder in ["nodes", "infra", "charts/gpu"] {
        let moved =
            Sandbox::monorepo().shell(&format!("mv {folder} moved && \"$0\" diff --base HEAD"));
        assert!(!moved.stdout.contains("removed") && moved.stdout.contains("of 6"), "{moved:?}");
    }
}

#[test]
fn values_outside_a_chart_are_an_environment() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("envs/edge/other.yaml", "lockdown: strict\nreplicas: 2\n");
    sandbox.write("envs/edge/gpu.yaml", "lockdown: strict\n");
    assert_eq!(sandbox.findings(""), ["envs/edge/gpu.yaml:1 invalid-value"]);
    sandbox.run("check").ends(1, "in: charts/gpu (envs/edge/gpu.yaml)");

    sandbox.write("charts/other/Chart.yaml", "apiVersion: v2\nname: other\nversion: 1.0.0\n");
    sandbox.write("envs/edge/other.yaml", "lockdown: strict\n");
    sandbox.write("envs/edge/gpu.yaml", "lockdown: integrity\n");
    sandbox.run("check").ends(0, "7 node groups");
}

#[test]
fn a_lone_chart_takes_no_values_that_name_another_program() {
    let sandbox = Sandbox::monorepo();
    sandbox.write("envs/edge/app.yaml", "release: stable\n");
    sandbox.run("check").ends(0, "6 node groups");
    sandbox.write("envs/edge/values.yaml", "lockdown: integrity\n");
    sandbox.write("envs/lab.yaml", "lockdown: integrity\n");
    sandbox.run("check").ends(0, "8 node groups");
}
