//! `check` and `diff` on Terraform's plans.

use serde_json::{Value as Json, json};
use touchpaper_core::base64;

use crate::sandbox::{CLASS, POOL, Ran, Sandbox, TYPO};

const OLD: &str = "[settings.kubernetes]\nmax-pods = 58\n";
const NEW: &str = "[settings.kubernetes]\nmax-pods = 110\n";
const IMAGE: &str = "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/x86_64/latest/image_id";

/// The resource at `address`. Its actions follow from the two sides.
fn resource(address: &str, before: Json, after: Json) -> Json {
    let action = match (&before, &after) {
        (Json::Null, _) => "create",
        (_, Json::Null) => "delete",
        _ if before == after => "no-op",
        _ => "update",
    };
    json!({
        "address": address, "mode": "managed", "type": address.split('.').next(),
        "change": {"actions": [action], "before": before, "after": after},
    })
}

fn with(mut resource: Json, field: &str, value: Json) -> Json {
    resource["change"][field] = value;
    resource
}

fn template_with(toml: &str) -> Json {
    json!({"id": "lt-1", "name": "nodes", "user_data": base64(toml.as_bytes())})
}

fn template(old: &str, new: &str) -> Json {
    resource("aws_launch_template.a", template_with(old), template_with(new))
}

fn plan(resources: &[Json]) -> String {
    format!(
        r#"{{"format_version":"1.2","terraform_version":"1.11.5","resource_changes":{}}}"#,
        json!(resources)
    )
}

fn run(arguments: &str, resources: &[Json]) -> Ran {
    Sandbox::with(&[]).pipe(plan(resources), arguments)
}

fn codes(resources: &[Json]) -> Vec<String> {
    let report = run("check - --format json", resources).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

fn only_node(resources: &[Json]) -> Json {
    let diff = run("diff - --format json", resources).json();
    assert_eq!(diff["nodes"].as_array().unwrap().len(), 1, "{diff}");
    diff["nodes"][0].clone()
}

#[test]
fn a_finding_names_the_resource_and_shows_the_decoded_line() {
    run("check -", &[template(OLD, TYPO)])
        .ends(1, "aws_launch_template.a: ")
        .ends(1, "2 | max-pod = 58");
}

#[test]
fn only_what_is_planned_is_judged() {
    run("check -", &[template(TYPO, OLD)]).ends(0, "0 errors, 0 warnings");
    run("diff -", &[template(TYPO, OLD)]).ends(1, "+ settings.kubernetes.max-pods: 58");
    assert!(
        codes(&[resource("aws_launch_template.a", template_with(TYPO), Json::Null)]).is_empty()
    );
}

#[test]
fn the_rules_are_those_of_terraforms_own_files() {
    let created = |address, after| resource(address, Json::Null, after);
    let group = |ami_type: &str| {
        let after = json!({"ami_type": ami_type, "launch_template": [{"name": "nodes"}]});
        created("aws_eks_node_group.a", after)
    };
    let template = |field: &str, value: Json| {
        let mut after = template_with(OLD);
        after[field] = value;
        created("aws_launch_template.a", after)
    };
    let twice = base64(base64(OLD.as_bytes()).as_bytes());
    let disks = json!([{"device_name": "/dev/xvda", "ebs": [{"volume_size": 100}]}]);
    let instance = created("aws_instance.a", json!({"ami": IMAGE, "user_data": "#!/bin/sh\nls"}));
    let script = json!({"user_data": base64(b"#!/bin/sh\nls")});
    for (resources, expected) in [
        (vec![template("user_data", json!(OLD))], &["terraform-encoding"][..]),
        (vec![template("user_data", json!(twice))], &["terraform-encoding"]),
        (vec![template("block_device_mappings", disks)], &["size-on-os-volume"]),
        (vec![template("tags", Json::Null), group("AL2023_x86_64_STANDARD")], &["image-mismatch"]),
        (vec![template("image_id", json!(IMAGE)), group("CUSTOM")], &["no-cluster-details"]),
        (vec![template("tags", Json::Null), group("BOTTLEROCKET_x86_64")], &[]),
        (vec![instance], &["not-toml"]),
        (vec![created("aws_launch_configuration.a", script)], &[]),
    ] {
        assert_eq!(codes(&resources), expected, "{resources:?}");
    }
}

#[test]
fn a_data_source_names_the_image() {
    let path = "/aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id";
    let lookup = json!({"type": "aws_ssm_parameter", "values": {"name": path, "value": "ami-1"}});
    let instance =
        resource("aws_instance.a", Json::Null, json!({"ami": "ami-1", "user_data": OLD}));
    let mut whole: Json = serde_json::from_str(&plan(&[instance])).unwrap();
    whole["prior_state"] =
        json!({"values": {"root_module": {"child_modules": [{"resources": [lookup]}]}}});
    Sandbox::with(&[]).pipe(whole.to_string(), "check -").ends(1, "wrong-variant");
}

#[test]
fn the_configuration_ties_a_group_to_one_of_several_new_templates() {
    let script = json!({"user_data": base64(b"#!/bin/sh\nls")});
    let group = json!({"ami_type": "BOTTLEROCKET_x86_64", "launch_template": [{}]});
    let resources = [
        resource("aws_launch_template.a[\"x\"]", Json::Null, script.clone()),
        resource("aws_launch_template.a[\"y\"]", Json::Null, script),
        resource("aws_eks_node_group.a[\"y\"]", Json::Null, group),
    ];
    run("check - --show-unchecked", &resources).ends(0, "does not show which launch template");
    let mut whole: Json = serde_json::from_str(&plan(&resources)).unwrap();
    whole["configuration"] = json!({"root_module": {"resources": [{
        "address": "aws_eks_node_group.a", "type": "aws_eks_node_group",
        "expressions": {"launch_template": [{"id": {"references": ["aws_launch_template.a"]}}]},
    }]}});
    let ran = Sandbox::with(&[]).pipe(whole.to_string(), "check -").ends(1, "a[\"y\"]: ");
    assert!(!ran.stdout.contains("a[\"x\"]"), "{ran:?}");
}

#[test]
fn the_rollout_follows_from_what_uses_the_template() {
    let user = |address: &str, [old, new]: [&str; 2], more: Json| {
        let [before, after] = [old, new].map(|version| {
            let mut side = more.clone();
            side["launch_template"] = json!([{"id": "lt-1", "version": version}]);
            side
        });
        resource(address, before, after)
    };
    let scaling = |versions, more| user("aws_autoscaling_group.a", versions, more);
    let managed = |versions| user("aws_eks_node_group.a", versions, json!({}));
    let refresh = || json!({"instance_refresh": [{"strategy": "Rolling"}]});
    for (user, rollout) in [
        (None, "unknown"),
        (Some(managed(["1", "2"])), "replaced"),
        (Some(managed(["1", "1"])), "none"),
        (Some(scaling(["1", "2"], refresh())), "replaced"),
        (Some(scaling(["1", "2"], json!({"instance_refresh": []}))), "new-nodes-only"),
        (Some(scaling(["$Latest", "$Latest"], refresh())), "new-nodes-only"),
        (
            Some(with(scaling(["1", "2"], json!({})), "actions", json!(["create", "delete"]))),
            "replaced",
        ),
    ] {
        let resources: Vec<_> = user.into_iter().chain([template(OLD, NEW)]).collect();
        let node = only_node(&resources);
        assert_eq!((&node["name"], &node["rollout"]), (&resources[0]["address"], &json!(rollout)));
        assert_eq!(node["changes"][0]["new"], "110");
    }
}

#[test]
fn a_group_without_a_template_and_an_instance_get_verdicts_too() {
    let group = |field: &str, value: Json| {
        let before = json!({"ami_type": "BOTTLEROCKET_x86_64", "version": "1.33", "release_version": "1.50.0-0a1b2c3d"});
        let mut after = before.clone();
        after[field] = value;
        only_node(&[resource("aws_eks_node_group.a", before, after)])
    };
    assert_eq!(group("labels", json!({"a": "b"}))["rollout"], "in-place");
    assert_eq!(group("labels", json!({}))["rollout"], "none");
    let upgraded = group("release_version", json!("1.51.0-0a1b2c3d"));
    assert!(upgraded["rollout"] == "replaced" && upgraded["upgrade"].is_object(), "{upgraded}");
    let instance = resource("aws_instance.a", json!({"user_data": OLD}), json!({"user_data": NEW}));
    run("diff - --fail-on replacement", &[instance]).ends(0, "does not get the change");
}

#[test]
fn karpenters_objects_are_read_from_either_provider() {
    let class = |toml: &str| {
        json!({"manifest": {
            "apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "a"},
            "spec": {"amiSelectorTerms": [{"alias": "bottlerocket@v1.50.0"}], "userData": toml},
        }})
    };
    let object = |old, new| resource("kubernetes_manifest.a", class(old), class(new));
    let (sound, typo) = ("[settings]\nmotd = \"a\"\n", "[settings]\nmotdd = \"a\"\n");
    run("check -", &[object(sound, typo)])
        .ends(1, "kubernetes_manifest.a: ")
        .ends(1, "motdd = \"a\"");
    let node = only_node(&[object(sound, "# why\n[settings]\nmotd = \"a\"\n")]);
    assert_eq!(
        (&node["name"], &node["rollout"]),
        (&json!("kubernetes_manifest.a"), &json!("replaced"))
    );

    let mut later = object(sound, sound);
    later["change"]["after"]["manifest"]["spec"].as_object_mut().unwrap().remove("userData");
    let later = with(later, "after_unknown", json!({"manifest": {"spec": {"userData": true}}}));
    run("check - --deny-unchecked", std::slice::from_ref(&later))
        .ends(1, "kubernetes_manifest.a: ");
    let node = only_node(&[later]);
    assert_eq!((&node["rollout"], &node["changes"]), (&json!("unknown"), &json!([])));

    let body = json!({"yaml_body": format!("{CLASS}  userData: {}\n", json!(typo))});
    assert_eq!(codes(&[resource("kubectl_manifest.a", Json::Null, body)]), ["unknown-setting"]);
}

#[test]
fn nothing_sensitive_is_shown() {
    let secret = "[settings] # HUNTER2\nmotd = \"HUNTER2\"\n[settings.kubernetes]\nmax-pod = \"HUNTER2\"\n\
                  max-pods = 77777777777777\nauthentication-mode = \"HUNTER2\"\n";
    let class = json!({"yaml_body": format!("{CLASS}  userData: {}\n", json!(secret))});
    let database = resource("aws_db_instance.a", Json::Null, json!({"password": "HUNTER2"}));
    let marked = |resource, field: &str| with(resource, "after_sensitive", json!({field: true}));
    let whole = plan(&[database.clone(), template(OLD, TYPO)]);
    for text in [
        plan(&[marked(template(OLD, secret), "user_data")]),
        plan(&[marked(template(OLD, "[settings]\nmotd = \"HUNTER2\"\n"), "user_data")]),
        plan(&[marked(template(OLD, "[settings.kernel]\nlockdown = HUNTER2\n"), "user_data")]),
        plan(&[marked(resource("kubectl_manifest.a", Json::Null, class), "yaml_body")]),
        plan(&[with(template(OLD, NEW), "actions", json!("HUNTER2"))]),
        whole.replace("HUNTER2\"", "HUNTER2\" x"),
        whole[..whole.len() - 9].to_owned(),
        whole,
    ] {
        for command in [
            "check -",
            "check - --format json",
            "check - --format sarif",
            "diff -",
            "diff - --format json",
        ] {
            let ran = Sandbox::with(&[]).pipe(&text, command);
            let said = ran.stdout + &ran.stderr;
            assert!(
                !said.is_empty() && !said.contains("HUNTER2") && !said.contains("77777"),
                "{said}"
            );
        }
    }
    run("check -", &[marked(template(OLD, secret), "user_data")])
        .ends(1, "`settings.kubernetes.max-pod` is not a setting");
}

#[test]
fn a_plan_larger_than_any_other_input_is_read_to_its_end() {
    let filler = resource("aws_s3_object.a", Json::Null, json!({"content": "x".repeat(17 << 20)}));
    let text = plan(&[filler, template(OLD, TYPO)]);
    let sandbox = Sandbox::with(&[("plan.json", &text)]);
    assert_eq!(sandbox.findings(""), ["plan.json:2 unknown-setting"]);
    sandbox.pipe(&text[..text.len() - 1], "check -").ends(1, "cut short");
}

#[test]
fn what_is_not_a_plan_is_named() {
    let sandbox = Sandbox::with(&[("node.toml", OLD)]);
    sandbox.run("diff node.toml").stops(2, "is not a plan");
    let log = r#"{"@level":"info","@message":"Terraform 1.11.5","type":"version"}"#;
    sandbox.pipe(log, "check -").ends(1, "the log of `terraform plan -json`");
    let state = r#"{"format_version":"1.0","terraform_version":"1.11.5","values":{}}"#;
    sandbox.pipe(state, "check - --show-unchecked").ends(0, "a state and not a plan");
    let saved = format!(
        "\u{feff}{:#}\r\n",
        serde_json::from_str::<Json>(&plan(&[template(OLD, TYPO)])).unwrap()
    );
    sandbox.pipe(saved, "check -").ends(1, "max-pod");
}

#[test]
fn a_plan_after_other_output_is_neither_passed_over_nor_quoted() {
    let compact = plan(&[template(OLD, NEW)]);
    let indented = format!("{:#}", serde_json::from_str::<Json>(&compact).unwrap());
    for preamble in ["[command]/bin/terraform-bin show -json tfplan", "// saved", "# a\n# b"] {
        for json in [&compact, &indented] {
            let text = format!("{preamble}\n{json}\n");
            let sandbox = Sandbox::with(&[("plan.json", &text)]);
            let ran = sandbox.pipe(&text, "check -").ends(1, "other text stands before this plan");
            assert!(!ran.stdout.contains("aws_launch_template"), "{ran:?}");
            sandbox.run("check plan.json").ends(1, "other text stands before this plan");
            sandbox.run("check --show-unchecked").ends(0, "this plan cannot be read");
        }
    }
    Sandbox::with(&[]).pipe(format!("\n\n{compact}"), "check -").ends(0, "Checked 1 file");
}

#[test]
fn a_groups_labels_are_checked_and_sensitive_ones_are_not_quoted() {
    let group = json!({"ami_type": "BOTTLEROCKET_x86_64", "labels": {"team": "HUNTER2 a"}});
    let group = resource("aws_eks_node_group.a", Json::Null, group);
    let marked = with(group, "after_sensitive", json!({"labels": {"team": true}}));
    let ran = run("check -", &[marked]).ends(1, "node-labels.team");
    assert!(!ran.stdout.contains("HUNTER2"), "{ran:?}");
}

#[test]
fn what_the_plan_does_not_show_is_never_called_the_same() {
    let mut newest = template_with(OLD);
    newest["latest_version"] = json!(4);
    let group = |version| json!({"launch_template": [{"id": "lt-1", "version": version}]});
    let rolled_back = only_node(&[
        resource("aws_eks_node_group.a", group("4"), group("2")),
        resource("aws_launch_template.a", newest.clone(), newest),
    ]);
    assert_eq!(
        (&rolled_back["rollout"], &rolled_back["complete"]),
        (&json!("replaced"), &json!(false))
    );

    let class = resource("kubectl_manifest.a", json!({"yaml_body": CLASS}), json!({}));
    let later = [with(class, "after_unknown", json!({"yaml_body": true}))];
    assert_eq!(only_node(&later)["rollout"], "unknown");
    run("diff - --fail-on meaning", &later).ends(1, "not known until the plan is applied");

    let pool = resource("kubectl_manifest.a", Json::Null, json!({"yaml_body": POOL}));
    run("diff -", &[pool]).ends(1, "kubectl_manifest.a: this NodePool's EC2NodeClass is not among");
}

#[test]
fn a_trigger_of_a_refresh_replaces_nodes() {
    let side = |tag| json!({"launch_template": [{"id": "lt-1"}], "instance_refresh": [{"triggers": ["tag"]}], "tag": [tag]});
    let group = resource("aws_autoscaling_group.a", side("a"), side("b"));
    assert_eq!(only_node(&[group, template(OLD, OLD)])["rollout"], "replaced");
}

#[test]
fn what_is_no_sound_plan_cannot_be_compared() {
    let text = plan(&[template(OLD, NEW)]);
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let state = r#"{"format_version":"1.0","terraform_version":"1.11.5","values":{}}"#;
    for (bytes, cause) in [
        (utf16.collect(), "UTF-16"),
        (text.replacen(',', r#","errored":true,"#, 1).into_bytes(), "planning failed"),
        (Vec::from(state), "a state and not a plan"),
    ] {
        Sandbox::with(&[]).pipe(bytes, "diff - --fail-on never").ends(2, cause);
    }
}

#[test]
fn a_default_version_that_moves_reaches_new_nodes() {
    let side = |default: u32| {
        let mut template = template_with(OLD);
        template["default_version"] = json!(default);
        template
    };
    let group = json!({"launch_template": [{"id": "lt-1", "version": "$Default"}]});
    let node = only_node(&[
        resource("aws_autoscaling_group.a", group.clone(), group),
        resource("aws_launch_template.a", side(3), side(4)),
    ]);
    assert_eq!(node["rollout"], "new-nodes-only");
}

#[test]
fn a_new_launch_configuration_is_a_change_to_its_group() {
    let configuration = |name: Json, toml: &str| json!({"name": name, "id": name, "user_data_base64": base64(toml.as_bytes())});
    let recreated = resource(
        "aws_launch_configuration.a",
        configuration(json!("a-1"), OLD),
        configuration(Json::Null, NEW),
    );
    let recreated = with(recreated, "actions", json!(["create", "delete"]));
    for (refresh, rollout) in
        [(json!([{"strategy": "Rolling"}]), "replaced"), (json!([]), "new-nodes-only")]
    {
        let before = json!({"launch_configuration": "a-1", "instance_refresh": refresh});
        let group =
            resource("aws_autoscaling_group.a", before, json!({"instance_refresh": refresh}));
        let node = only_node(&[
            with(group, "after_unknown", json!({"launch_configuration": true})),
            with(recreated.clone(), "after_unknown", json!({"id": true, "name": true})),
        ]);
        assert_eq!(
            (&node["rollout"], &node["changes"][0]["new"]),
            (&json!(rollout), &json!("110"))
        );
    }
}

#[test]
fn an_object_that_awaits_its_end_takes_its_nodes_along() {
    let group = json!({"ami_type": "BOTTLEROCKET_x86_64"});
    let mut deposed = resource("aws_eks_node_group.a", group, Json::Null);
    deposed["deposed"] = json!("0a1b2c3d");
    assert_eq!(only_node(&[deposed])["rollout"], "replaced");
}

#[test]
fn an_upgrade_that_drops_the_pin_does_not_keep_the_release() {
    let side = |version| json!({"ami_type": "BOTTLEROCKET_x86_64", "version": version, "release_version": "1.46.0-431fe75a"});
    let upgrade = [resource("aws_eks_node_group.a", side("1.32"), side("1.33"))];
    let ran = run("diff -", &upgrade).ends(1, "1.46.0");
    assert_eq!(ran.stdout.matches("1.46.0").count(), 1, "{ran:?}");

    // Without a pin in the configuration, the release is only what the state has.
    let mut whole: Json = serde_json::from_str(&plan(&upgrade)).unwrap();
    Sandbox::with(&[]).pipe(whole.to_string(), "check -").ends(0, "upgrade-drops-pin");
    whole["configuration"] = json!({"root_module": {"resources": [
        {"address": "aws_eks_node_group.a", "type": "aws_eks_node_group", "expressions": {}},
    ]}});
    Sandbox::with(&[]).pipe(whole.to_string(), "check -").ends(0, "0 warnings");
}
