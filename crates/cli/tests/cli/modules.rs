//! Terraform's values, followed through modules and variable files.

use crate::sandbox::{Sandbox, verdicts};

const NODES: &str = r#"variable "lockdown" {
  default = "none"
}
resource "aws_instance" "a" {
  user_data = <<-EOT
    [settings.kernel]
    lockdown = "${var.lockdown}"
  EOT
}
"#;
const BAD: &str = "lockdown = \"on\"\n";
const GOOD: &str = "lockdown = \"integrity\"\n";

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n{arguments}}}\n")
}

#[test]
fn a_bad_value_is_reported_where_it_is_written_at_any_depth() {
    let middle = call("b", "../nodes", "lockdown = var.mode\n") + "variable \"mode\" {}\n";
    let root =
        call("a", "../middle", "for_each = { x = \"none\", y = \"on\" }\nmode = each.value\n");
    let sandbox = Sandbox::with(&[
        ("nodes/main.tf", NODES),
        ("middle/main.tf", &middle),
        ("prod/main.tf", &root),
    ]);
    assert_eq!(sandbox.findings(""), ["prod/main.tf:3 invalid-value"]);
    assert_eq!(sandbox.findings("prod/main.tf"), ["prod/main.tf:3 invalid-value"]);
    let finding = &sandbox.run("check --format json").json()["findings"][0];
    assert_eq!(finding["related"]["file"], "nodes/main.tf");
}

#[test]
fn a_fault_that_callers_share_is_one_finding() {
    let sandbox = Sandbox::with(&[
        ("nodes/main.tf", &NODES.replace("lockdown = \"$", "lockdwon = \"$")),
        ("dev/main.tf", &call("a", "../nodes", GOOD)),
        ("prod/main.tf", &(call("a", "../nodes", "") + &call("b", "../nodes", GOOD))),
    ]);
    assert_eq!(sandbox.findings(""), ["nodes/main.tf:7 unknown-setting"]);
}

#[test]
fn each_root_sees_what_parsing_a_shared_module_has_noted() {
    let with = |nodes: &str| {
        let root = call("a", "../nodes", BAD);
        Sandbox::with(&[("nodes/main.tf", nodes), ("dev/main.tf", &root), ("prod/main.tf", &root)])
    };
    let misspelt = NODES.replace("lockdown = \"$", "lockdwon = \"$");
    let allowed =
        misspelt.replace("  user_data", "  # touchpaper: allow(unknown-setting)\n  user_data");
    assert_eq!(with(&allowed).findings(""), [""; 0]);

    let ran =
        with(&format!("{NODES}password = \"hunter2\" {{\n")).run("check").ends(1, "syntax-error");
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("hunter2"));
}

#[test]
fn a_default_is_a_value_only_for_a_caller_that_leaves_it() {
    let nodes = NODES.replace("\"none\"", "\"on\"");
    assert_eq!(Sandbox::with(&[("main.tf", &nodes)]).findings(""), [""; 0]);
    for (arguments, expected) in [("", &["nodes/main.tf:2 invalid-value"][..]), (GOOD, &[])] {
        let root = call("a", "./nodes", arguments);
        let sandbox = Sandbox::with(&[("nodes/main.tf", &nodes), ("main.tf", &root)]);
        assert_eq!(sandbox.findings(""), expected);
    }
}

#[test]
fn an_output_reaches_its_caller() {
    let text = "output \"toml\" {\n  value = \"[settings.kubernetes]\\nmax-pods = 1\\n\"\n}\n";
    let root = call("text", "./text", "")
        + "resource \"aws_instance\" \"a\" {\n  user_data = module.text.toml\n  \
           ami = \"resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/1.50.0/image_id\"\n}\n";
    let sandbox = Sandbox::with(&[("text/main.tf", text), ("main.tf", &root)]);
    assert_eq!(sandbox.findings(""), ["text/main.tf:2 wrong-variant"]);
}

#[test]
fn the_last_variable_file_wins() {
    let names = ["terraform.tfvars", "a.auto.tfvars", "b.auto.tfvars", "envs/prod.tfvars"];
    for count in 1..=names.len() {
        let sandbox = Sandbox::with(&[("main.tf", NODES)]);
        names[..count].iter().for_each(|name| sandbox.write(name, BAD));
        let flags = if count == names.len() { "--var-file envs/prod.tfvars" } else { "" };
        assert_eq!(sandbox.findings(flags), [format!("{}:1 invalid-value", names[count - 1])]);
        sandbox.write(names[count - 1], GOOD);
        assert_eq!(sandbox.findings(flags), [""; 0]);
    }
}

#[test]
fn circles_and_wide_fan_out_end_with_a_note() {
    let in_a_circle = NODES.to_owned() + &call("again", "./", GOOD);
    Sandbox::with(&[("main.tf", &in_a_circle)]).run("check").ends(0, "in a circle");
    let sandbox = Sandbox::with(&[("m20/main.tf", NODES)]);
    for level in 0..20 {
        let next = format!("../m{}", level + 1);
        let calls: String = ["a", "b", "c"].map(|name| call(name, &next, "")).concat();
        sandbox.write(&format!("m{level}/main.tf"), calls);
    }
    sandbox.run("check m0").ends(0, "too large or too deeply nested");
}

#[test]
fn what_is_not_followed_is_listed() {
    let image = "ami_type = \"BOTTLEROCKET_x86_64\"\n";
    let values = "resource \"helm_release\" \"a\" {\n  values = [<<-EOT\n    class:\n      amiFamily: Bottlerocket\n  EOT\n  ]\n}\n";
    for (name, text, way) in [
        ("main.tf", call("a", "example/nodes/aws", image), "terraform show -json"),
        ("terragrunt.hcl", format!("inputs = {{\n{image}}}\n"), "terragrunt show -json"),
        ("main.tf", values.to_owned(), "check the manifests that are made from it"),
    ] {
        Sandbox::with(&[(name, &text)]).run("check --deny-unchecked").ends(1, way);
    }
}

#[test]
fn a_node_group_lends_its_image_to_its_launch_template() {
    let module = |group: &str, template: &str, text: &str| {
        format!(
            "resource \"aws_eks_node_group\" \"a\" {{\n{group}\nlaunch_template {{\n id = aws_launch_template.a.id\n}}\n}}\n\
             resource \"aws_launch_template\" \"a\" {{\n{template}\nuser_data = base64encode({text:?})\n}}\n"
        )
    };
    let (ours, settings) =
        ("ami_type = \"BOTTLEROCKET_x86_64\"", "[settings.kernel]\nlockdown = 'integrity'\n");
    let nvidia = "ami_type = \"BOTTLEROCKET_x86_64_NVIDIA\"\nrelease_version = \"1.40.0-0a1b2c3d\"";
    let own_image =
        "image_id = \"resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/x86_64/latest/image_id\"";
    for (text, expected) in [
        (module(ours, "", settings), &[][..]),
        (module("ami_type = var.kind", "", "#!/bin/sh\nls"), &[]),
        (module(ours, "", "#!/bin/sh\nls"), &["error not-toml"]),
        (module(nvidia, "", settings), &["error lockdown-blocks-nvidia"]),
        (module("ami_type = \"AL2023_x86_64_STANDARD\"", "", settings), &["error image-mismatch"]),
        (module("", own_image, settings), &["error no-cluster-details"]),
    ] {
        assert_eq!(verdicts("main.tf", &text, ""), expected, "{text}");
    }
}

#[test]
fn a_broken_variable_file_is_never_passed_over() {
    let sandbox = Sandbox::with(&[("main.tf", NODES), ("envs/a.tfvars", "lockdown = \"a\n")]);
    assert_eq!(sandbox.findings("--var-file envs/a.tfvars").len(), 1);
    assert_eq!(sandbox.findings(""), ["envs/a.tfvars:1 syntax-error"]);
    for unfinished in ["lockdown = {{ mode }}\n", "{\"data\": \"ENC[AES256_GCM,data:a]\"}\n"] {
        let sandbox = Sandbox::with(&[("main.tf", NODES), ("terraform.tfvars", unfinished)]);
        sandbox.run("check --show-unchecked").ends(0, "terraform.tfvars:1");
    }
}

#[test]
fn settings_in_cloud_inits_wrapper_are_an_error_on_any_image() {
    let module = |content: &str| {
        format!(
            "data \"cloudinit_config\" \"a\" {{\n  part {{\n    content = {content:?}\n  }}\n}}\n\
             resource \"aws_launch_template\" \"a\" {{\n  user_data = data.cloudinit_config.a.rendered\n}}\n"
        )
    };
    assert_eq!(
        verdicts("main.tf", &module("[settings.ecs]\ncluster = 'a'\n"), ""),
        ["error not-toml"]
    );
    assert_eq!(verdicts("main.tf", &module("#!/bin/sh\nls\n"), ""), [""; 0]);
}

#[test]
fn base64_that_is_put_into_a_text_is_checked() {
    let module = NODES.replace(
        "[settings.kernel]\n    lockdown = \"${var.lockdown}\"",
        "[settings.pki.ours]\n    data = \"${filebase64(\"ca.pem\")}\"\n    trusted = true",
    );
    let sandbox = Sandbox::with(&[("main.tf", &module), ("ca.pem", "no certificate")]);
    assert_eq!(sandbox.findings(""), ["main.tf:7 invalid-value"]);
}

/// Two roots with two environments each, which reach their nodes through a module that shows no signs.
fn two_regions() -> Sandbox {
    let root = call("a", "../middle", "mode = var.mode\n") + "variable \"mode\" {}\n";
    let middle = call("b", "../nodes", "lockdown = var.mode\n") + "variable \"mode\" {}\n";
    let sandbox = Sandbox::with(&[("nodes/main.tf", NODES), ("middle/main.tf", &middle)]);
    for region in ["east", "west"] {
        sandbox.write(&format!("{region}/main.tf"), &root);
        sandbox.write(&format!("{region}/envs/prod.tfvars"), "mode = \"integrity\"\n");
        sandbox.write(&format!("{region}/envs/dev.tfvars"), "mode = \"none\"\n");
    }
    sandbox.committed()
}

#[test]
fn no_slip_in_a_root_hides_its_nodes() {
    for (file, old, new, status, said) in [
        ("east/main.tf", "variable", "locals {\nvariable", 2, "syntax-error"),
        ("middle/main.tf", "variable", "locals {\nvariable", 2, "syntax-error"),
        ("east/main.tf", "\"../middle\"", "../middle", 2, "syntax-error"),
        ("east/main.tf", "../middle", "../midle", 1, "no module lies at this path"),
        ("east/main.tf", "../middle", "./middle", 1, "no module lies at this path"),
        ("east/envs/prod.tfvars", "mode", "mod", 1, "no variable file gives this a value"),
    ] {
        let sandbox = two_regions();
        sandbox.run("check --deny-unchecked").ends(0, "4 node groups");
        sandbox.replace(file, old, new);
        sandbox.run("check --deny-unchecked").ends(1, said);
        let ran = sandbox.run("diff --base HEAD").ends(status, "unknown");
        assert!(!ran.stdout.contains(": nodes are replaced"), "{new}: {}", ran.stdout);
    }
}

#[test]
fn a_given_variable_file_goes_to_the_root_that_is_meant() {
    let sandbox = two_regions();
    sandbox.write("east/envs/prod.tfvars", "mode = \"on\"\n");
    for (path, environment) in [("east", "east"), (".", "east"), ("west", "west")] {
        let ran =
            sandbox.run(&format!("check {path} --var-file east/envs/prod.tfvars --format json"));
        assert_eq!(ran.json()["findings"][0]["environments"], serde_json::json!([environment]));
    }
    sandbox.run("check east --var-file east/envs/dev.tfvars").ends(0, "1 node group:");
}

#[test]
fn naming_environments_removes_no_group() {
    let sandbox = two_regions();
    let named = |name: &str, file: &str| {
        format!("[environments.{name}]\npath = \"east\"\nfiles = [\"east/envs/{file}.tfvars\"]\n")
    };
    for [first, second] in [["prod", "dev"], ["live", "trial"]] {
        sandbox.write("touchpaper.toml", named(first, "prod") + &named(second, "dev"));
        let nodes = sandbox.run("diff --base HEAD --format json").json()["nodes"].take();
        let nodes = nodes.as_array().unwrap();
        assert_eq!(nodes.len(), 4);
        assert!(
            nodes.iter().all(|node| node["rollout"] != "replaced" && node["changes"][0].is_null())
        );
    }
}

const GROUPS: &str = r#"variable "token" { sensitive = true }
variable "groups" {}
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"
  eks_managed_node_groups = { for name in var.groups : name => {
    ami_type             = "BOTTLEROCKET_x86_64"
    bootstrap_extra_args = "[settings]\nmotd = \"Hello, ${var.token}\"\n"
  } }
}
"#;

fn groups() -> Sandbox {
    let values = "token = \"hunter2\"\ngroups = [\"apps\"]\n";
    Sandbox::with(&[("main.tf", GROUPS), ("prod.tfvars", values)]).committed()
}

#[test]
fn a_sensitive_variable_is_not_shown_in_any_setting() {
    let sandbox = groups();
    sandbox.replace("prod.tfvars", "hunter2", "hunter3");
    for command in ["show", "diff --base HEAD"] {
        for format in ["human", "json"] {
            let shown = sandbox.run(&format!("{command} --format {format}")).stdout;
            assert!(shown.contains("settings.motd") && !shown.contains("hunter"), "{shown}");
        }
    }
}

#[test]
fn a_group_whose_key_is_no_longer_known_may_still_be_there() {
    let sandbox = groups();
    sandbox.replace("prod.tfvars", "groups", "group");
    sandbox.run("diff --base HEAD").ends(1, "[\"apps\"]: it is unknown whether nodes are replaced");
}
