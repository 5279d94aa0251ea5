//! `touchpaper show`, and what else rests on a node's effective settings.

use serde_json::{Value as Json, json};

use crate::sandbox::{CLASS, POOL, Sandbox, verdicts};

const ON_M5: &str = "--variant aws-k8s-1.33 --os-version 1.50.0 --instance-type m5.large";

fn shown(name: &str, text: &str, flags: &str) -> Json {
    let arguments = format!("show {name} --format json {flags}");
    Sandbox::with(&[(name, text)]).run(arguments.trim_end()).json()["nodes"][0].take()
}

/// A launch template on this release and instance type, with these lines of `settings.kubernetes`.
fn template(release: &str, instance_type: &str, lines: &str) -> String {
    format!(
        "data \"aws_ssm_parameter\" \"a\" {{\n  \
         name = \"/aws/service/bottlerocket/aws-k8s-1.33/x86_64/{release}/image_id\"\n}}\n\
         resource \"aws_launch_template\" \"t\" {{\n  image_id = data.aws_ssm_parameter.a.value\n  \
         instance_type = \"{instance_type}\"\n  user_data = base64encode(<<-T\n[settings.kubernetes]\n\
         api-server = \"https://api.example.com\"\n{lines}\nT\n)\n}}\n"
    )
}

#[test]
fn each_value_has_its_source() {
    let class =
        format!("{CLASS}  kubelet: {{maxPods: 58}}\n  userData: |\n    settings.motd = 'hi'\n");
    let group = shown("a.yaml", &format!("{class}---\n{POOL}"), "--instance-type m5.large");
    let of = |key: &str| {
        let setting = &group["settings"][format!("settings.{key}")];
        json!([setting["value"], setting["from"], setting["line"]])
    };
    assert_eq!(of("motd"), json!(["hi", "user-data", 8]));
    assert_eq!(of("kubernetes.max-pods"), json!([58, "launcher", 6]));
    assert_eq!(of("kubernetes.cluster-dns-ip"), json!([null, "launcher", null]));
    assert_eq!(of("kubernetes.kube-reserved.memory"), json!(["893Mi", "computed", null]));
    assert_eq!(of("kubernetes.pod-pids-limit"), json!([1_048_576, "default", null]));
    assert_eq!(group["allocatable"], json!({"cpu_m": 1930, "memory_withheld_mi": 993}));
    assert_eq!([&group["launcher"], &group["os_version"]], ["karpenter", "latest"]);
}

#[test]
fn what_is_not_known_is_not_given_as_a_default() {
    let unknown = |name, text: &str, flags, key: &str| {
        let group = shown(name, text, flags);
        let setting = &group["settings"][format!("settings.{key}")];
        assert!(setting["value"].is_null() && setting["unknown"].is_string(), "{key}: {setting}");
        group["allocatable"]["memory_withheld_mi"].is_null()
    };
    let memory = "kubernetes.kube-reserved.memory";
    assert!(unknown("a.tftpl", "[settings.kubernetes]\nmax-pods = ${pods}\n", ON_M5, memory));
    assert!(unknown("a.tftpl", "[settings.kubernetes]\nlog-level = 2\n${more}\n", ON_M5, "motd"));
    assert!(unknown("a.yaml", CLASS, "--instance-type m5.large", "kubernetes.max-pods"));
    assert!(unknown("a.yaml", CLASS, "", "kernel.lockdown"));
    let branches = "[settings.kubernetes]\n%{ if big }\nmax-pods = 110\n%{ endif }\n";
    assert!(unknown("a.tftpl", branches, ON_M5, "kubernetes.max-pods"));
}

#[test]
fn a_default_is_assumed_for_a_release_that_was_not_read() {
    for (release, expected) in [("1.50.0", Json::Null), ("1.51.0", json!(true))] {
        let flags = format!("--variant bottlerocket-aws-ecs-2-x86_64-v{release}-0a1b2c3d");
        let group = shown("a.toml", "settings.motd = 'hi'", &flags);
        assert_eq!([&group["variant"], &group["os_version"]], ["aws-ecs-2", release]);
        assert_eq!(group["settings"]["settings.kernel.lockdown"]["assumed"], expected);
        assert!(group["settings"]["settings.motd"]["assumed"].is_null());
        assert!(group["allocatable"].is_null());
    }
}

#[test]
fn no_secret_is_shown() {
    let toml = "[settings]\nkubernetes.bootstrap-token = 'hunter.hunter2hunter2xy'\n\
        kubernetes.bootstrap-tokn = 'hunter2'\nnetwork.https-proxy = 'http://u:hunter2@proxy'\n\
        container-registry.credentials = [{ registry = 'a.example.com', password = 'hunter2' }]\n\
        container-registry.mirrors = [{ registry = 'a', endpoint = ['https://u:hunter2@b'] }]\n\
        host-containers.a = { source = 'u:hunter2@b/c:1', command = ['login', 'hunter2'] }\n";
    let sandbox = Sandbox::with(&[("a.toml", toml)]);
    for format in ["human", "json"] {
        let ran = sandbox.run(&format!("show a.toml --format {format}")).ends(1, "secret");
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("hunter2"), "{}", ran.stdout);
    }
}

#[test]
fn several_groups_are_a_table_until_one_is_named() {
    let toml = "[settings.kubernetes]\nmax-pods = 58\n";
    let sandbox = Sandbox::with(&[("a.toml", toml), ("b.toml", toml)]);
    assert!(!sandbox.run("show").ends(0, "2 node groups").stdout.contains("max-pods"));
    sandbox.run("show --node b").ends(0, "settings.kubernetes.max-pods = 58  # b.toml:2");
    sandbox.run("show --node c").stops(2, "a, b");
    sandbox.run("show --instance-type m5.lrge").stops(2, "m5.lrge");
    Sandbox::with(&[]).run("show").ends(0, "No Bottlerocket node group");
}

#[test]
fn reservations_must_suit_the_groups_own_instance_type() {
    for (release, instance_type, lines, expected) in [
        ("1.50.0", "m8i.large", "", Some("no-memory-reserved")),
        ("1.50.0", "m8i.large", "kube-reserved.memory = \"1Gi\"", None),
        ("1.50.0", "m8i.large", "max-pods = ${var.pods}", None),
        ("1.52.0", "m8i.large", "", None),
        ("1.50.0", "m5.large", "", None),
        ("1.50.0", "t3.micro", "", None),
        ("1.50.0", "t3.micro", "max-pods = 110", Some("memory-all-withheld")),
        ("1.50.0", "t3.small", "max-pods = 110", None),
        ("1.50.0", "t3.small", "system-reserved.memory = \"2Gi\"", Some("memory-all-withheld")),
    ] {
        let found = verdicts("main.tf", &template(release, instance_type, lines), "");
        let expected = Vec::from_iter(expected.map(|code| format!("warning {code}")));
        assert_eq!(found, expected, "{release} {instance_type} {lines}");
    }
}

#[test]
fn a_diff_gives_the_values_that_move_with_a_change() {
    let computed = |old: &str, new: &str| {
        let sandbox = Sandbox::with(&[("old/main.tf", old), ("new/main.tf", new)]);
        let human = sandbox.run("diff old new").stdout;
        let moved = sandbox.run("diff old new --format json").json()["nodes"][0]["computed"].take();
        for change in moved.as_array().unwrap() {
            assert!(human.contains(change["key"].as_str().unwrap()), "{human}");
        }
        moved
    };
    let memory = |old, new| json!({"key": "settings.kubernetes.kube-reserved.memory", "old": old, "new": new});
    let old = template("1.50.0", "m5.large", "");
    assert_eq!(
        computed(&old, &template("1.50.0", "m5.large", "max-pods = 110")),
        json!([memory("\"574Mi\"", "\"1465Mi\"")])
    );
    assert_eq!(
        computed(&old, &template("1.50.0", "m5.xlarge", ""))[1],
        memory("\"574Mi\"", "\"893Mi\"")
    );
    assert_eq!(computed(&old, &template("1.50.0", "m5.large", "log-level = 2")), json!([]));
}

#[test]
fn explain_gives_the_default_of_the_sysctl_that_is_asked_for() {
    let sandbox = Sandbox::with(&[]);
    let one = sandbox.run("explain settings.kernel.sysctl.vm/max_map_count").ends(0, "524288");
    assert_eq!(one.stdout.matches("Default:").count(), 1);
    sandbox.run("explain seccomp-default").ends(0, "`true` (from Kubernetes 1.33)");
}

#[test]
fn a_missing_field_is_not_simply_said_to_be_filled_in_later() {
    let config = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfig\nmetadata: {name: a}\n\
        spec:\n  format: bottlerocket\n  joinConfiguration:\n    certBundles: [{name: a}]\n";
    let shown = Sandbox::with(&[("a.yaml", config)]).run("show").stdout;
    assert!(shown.contains("settings.pki.a.data = ?  # a.yaml:7: an error hides it"), "{shown}");
}
