//! Node groups of terraform-aws-modules/eks, version by version.

use crate::sandbox::{Sandbox, verdicts};

const MANAGED: &str = "eks_managed_node_groups";
const SELF_MANAGED: &str = "self_managed_node_groups";
const OURS: &str = "ami_type = \"BOTTLEROCKET_x86_64\"";
const PLATFORM: &str = "platform = \"bottlerocket\"";
const OWN_IMAGE: &str = "ami_id = \"ami-0123456789abcdef0\"";
const HEADER: &str = "enable_bootstrap_user_data = true";
const FRAGMENT: &str = "bootstrap_extra_args = \"[settings.kernel]\\nlockdown = 'integrity'\"";
const LOST: &str = "warning terraform-drops";
const FAILS: &str = "error terraform-drops";

#[track_caller]
fn assert_finds(version: &str, list: &str, arguments: &[&str], expected: &[&str]) {
    let module = format!(
        "provider \"aws\" {{\n  region = \"eu-north-1\"\n}}\n\
         module \"eks\" {{\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"{version}\"\n  \
         {list} = {{\n    a = {{\n      {}\n    }}\n  }}\n}}\n",
        arguments.join("\n      ")
    );
    assert_eq!(verdicts("main.tf", &module, ""), expected, "{module}");
}

#[test]
fn platform_stops_selecting_for_a_self_managed_group_first() {
    assert_finds("20.8.5", SELF_MANAGED, &[PLATFORM, OWN_IMAGE, FRAGMENT], &[]);
    assert_finds("20.9.0", SELF_MANAGED, &[PLATFORM, OWN_IMAGE, FRAGMENT], &[FAILS]);
    assert_finds("20.9.0", SELF_MANAGED, &[PLATFORM, OWN_IMAGE], &["error image-mismatch"]);
    assert_finds("20.37.2", MANAGED, &[PLATFORM, OWN_IMAGE, HEADER, FRAGMENT], &[]);
    assert_finds("21.0.0", MANAGED, &[PLATFORM, FRAGMENT], &[LOST]);
}

#[test]
fn settings_for_amazon_linux_are_lost_or_break_its_script() {
    let (al2, al2023) = ("ami_type = \"AL2_x86_64\"", "ami_type = \"AL2023_x86_64_STANDARD\"");
    assert_finds("20.37.2", MANAGED, &[al2, FRAGMENT], &[LOST]);
    assert_finds("20.37.2", MANAGED, &[al2, HEADER, FRAGMENT], &[FAILS]);
    assert_finds("20.37.2", MANAGED, &[al2023, HEADER, FRAGMENT], &[LOST]);
    assert_finds(
        "20.37.2",
        MANAGED,
        &[al2, HEADER, "bootstrap_extra_args = \"--use-max-pods false\""],
        &[],
    );
    assert_finds("20.37.2", MANAGED, &["ami_type = var.type", HEADER, FRAGMENT], &[]);
}

#[test]
fn each_version_knows_its_own_ami_types() {
    let fips = "ami_type = \"BOTTLEROCKET_ARM_64_FIPS\"";
    assert_finds("20.31.6", MANAGED, &[fips, FRAGMENT], &["error no-fips-endpoints", LOST]);
    assert_finds("20.32.0", MANAGED, &[fips, FRAGMENT], &["error no-fips-endpoints"]);
    assert_finds("20.32.0", MANAGED, &[fips], &["error no-fips-endpoints"]);
    assert_finds(
        "21.0.0",
        MANAGED,
        &["ami_type = \"BOTTLEROCKET_X86_64\""],
        &["error invalid-field"],
    );
}

#[test]
fn a_pinned_release_holds_unless_the_latest_is_asked_for() {
    let pinned = [
        "ami_type = \"BOTTLEROCKET_x86_64_NVIDIA\"",
        "ami_release_version = \"1.40.0-807acc8b\"",
        FRAGMENT,
    ];
    assert_finds("20.37.2", MANAGED, &pinned, &["error lockdown-blocks-nvidia"]);
    assert_finds("21.0.0", MANAGED, &pinned, &[LOST]);
}

#[test]
fn a_managed_group_with_its_own_image_needs_the_clusters_details() {
    let never_joins = ["error no-cluster-details"];
    assert_finds("21.0.0", MANAGED, &[OURS, OWN_IMAGE], &never_joins);
    assert_finds("21.0.0", MANAGED, &[OURS, OWN_IMAGE, FRAGMENT], &never_joins);
    assert_finds("21.0.0", MANAGED, &[OURS, "ami_id = var.image"], &[]);
    for cure in [
        HEADER,
        "enable_bootstrap_user_data = var.wanted",
        "user_data_template_path = var.path",
        "bootstrap_extra_args = var.settings",
        "bootstrap_extra_args = \"[settings.kubernetes]\\n${var.details}\\n\"",
        "create = false",
    ] {
        assert_finds("21.0.0", MANAGED, &[OURS, OWN_IMAGE, cure], &[]);
    }
}

#[test]
fn disk_size_counts_only_without_a_launch_template() {
    let size = "disk_size = 90";
    assert_finds("19.0.0", MANAGED, &[OURS, size], &[LOST]);
    assert_finds("19.0.0", MANAGED, &[OURS, size, "use_custom_launch_template = false"], &[]);
    assert_finds("18.31.2", MANAGED, &[OURS, size, "create_launch_template = false"], &[]);
    assert_finds("19.0.0", MANAGED, &["ami_type = \"AL2_x86_64\"", size], &[]);
}

#[test]
fn the_taints_of_a_managed_group() {
    let taint = |key: &str, effect: &str| {
        format!("taints = {{ a = {{ key = \"{key}\", effect = {effect} }} }}")
    };
    assert_finds("21.0.0", MANAGED, &[OURS, &taint("gpu", "\"NO_SCHEDULE\"")], &[]);
    assert_finds("21.0.0", MANAGED, &[OURS, &taint("gpu", "var.effect")], &[]);
    assert_finds(
        "21.0.0",
        MANAGED,
        &[OURS, &taint("gpu", "\"NoSchedule\"")],
        &["error invalid-field"],
    );
    assert_finds(
        "21.0.0",
        MANAGED,
        &[OURS, &taint("a gpu", "\"NO_EXECUTE\"")],
        &["error invalid-key"],
    );
}

#[test]
fn eks_merges_only_some_toml() {
    let fragment = |toml: &str| format!("bootstrap_extra_args = <<-EOT\n{toml}\nEOT");
    let in_header = fragment("[settings.host-containers.\"admin\"]\nenabled = true");
    assert_finds("21.0.0", MANAGED, &[OURS, &in_header], &["warning eks-cannot-merge"]);
    assert_finds("21.0.0", SELF_MANAGED, &[OURS, &in_header], &[]);
    assert_finds("21.0.0", MANAGED, &[OURS, OWN_IMAGE, HEADER, &in_header], &[]);
    let dotted = fragment("[settings.host-containers]\n\"admin\".enabled = true");
    assert_finds("21.0.0", MANAGED, &[OURS, &dotted], &[]);
}

#[test]
fn platform_alone_chooses_no_image() {
    assert_finds("19.21.0", MANAGED, &[PLATFORM], &[LOST]);
    assert_finds("19.21.0", MANAGED, &[PLATFORM, FRAGMENT], &[FAILS]);
    let own_template = ["create_launch_template = false", "launch_template_id = var.id"];
    for cure in [&[OURS][..], &["ami_type = var.type"], &["ami_id = var.image"], &own_template] {
        assert_finds("19.21.0", MANAGED, &[&[PLATFORM], cure].concat(), &[]);
    }
}

#[test]
fn a_message_says_which_version_it_assumes() {
    let module = |version: &str| {
        let text = format!(
            "module \"a\" {{\n  source = \"terraform-aws-modules/eks/aws//modules/eks-managed-node-group\"\n  \
             {version}\n  {OURS}\n  ami_release_version = \"1.50.0-80378023\"\n}}\n"
        );
        Sandbox::with(&[("main.tf", &text)]).run("check").ends(0, "ignores this pin").stdout
    };
    assert!(module("").contains("assuming the newest version of the module"));
    assert!(!module("version = \"21.0.0\"").contains("assuming"));
}

#[test]
fn no_fault_rests_on_a_condition_that_only_the_image_has() {
    let either = "ami_type = var.rocket ? \"BOTTLEROCKET_x86_64\" : \"AL2_x86_64\"";
    for other in [
        FRAGMENT,
        "bootstrap_extra_args = \"--use-max-pods false\"",
        "pre_bootstrap_user_data = \"ls\"",
    ] {
        assert_finds("20.37.2", MANAGED, &[either, other], &[]);
    }
    let typo = FRAGMENT.replace("lockdown", "lockdwon");
    assert_finds("20.37.2", MANAGED, &[either, &typo], &["error unknown-setting"]);
}

#[test]
fn the_modules_header_is_no_placeholder_and_takes_the_clusters_details() {
    let module = format!(
        "module \"a\" {{\n  source = \"terraform-aws-modules/eks/aws//modules/self-managed-node-group\"\n  \
         {OURS}\n  {FRAGMENT}\n}}\n"
    );
    let sandbox = Sandbox::with(&[("main.tf", &module)]);
    sandbox.run("check --deny-unchecked").ends(0, "1 node group");
    let rendered = sandbox.run("render main.tf");
    assert!(rendered.stderr.contains("--cluster-name"), "{}", rendered.stderr);
}

#[test]
fn a_fragment_is_plain_text() {
    let encoded = FRAGMENT.replacen("= ", "= base64encode(", 1) + ")";
    for list in [MANAGED, SELF_MANAGED] {
        assert_finds("21.0.0", list, &[OURS, &encoded], &["error terraform-encoding"]);
    }
}

#[test]
fn a_size_behind_a_condition_counts_unless_the_image_has_one_too() {
    let disks = "block_device_mappings = var.large ? { a = { device_name = \"/dev/xvda\", ebs = { volume_size = 80 } } } : {}";
    assert_finds("21.0.0", MANAGED, &[OURS, disks], &["warning size-on-os-volume"]);
    let either = "ami_type = var.rocket ? \"BOTTLEROCKET_x86_64\" : \"AL2023_x86_64_STANDARD\"";
    assert_finds("21.0.0", MANAGED, &[either, disks], &[]);
}

#[test]
fn an_attribute_that_the_module_passes_over_is_lost() {
    for name in ["bootstrap_extra_arg", "user_data"] {
        let misnamed = FRAGMENT.replace("bootstrap_extra_args", name);
        assert_finds("21.0.0", MANAGED, &[OURS, &misnamed], &[LOST]);
        assert_finds("21.0.0", MANAGED, &[OURS, &misnamed, FRAGMENT], &[]);
    }
    assert_finds("21.0.0", MANAGED, &[&OURS.replace("ami_type", "ami_typ")], &[LOST]);
    assert_finds("21.0.0", MANAGED, &[OURS, "capacity_type = \"SPOT\"", "team = \"web\""], &[]);
}
