use touchpaper_core::Registry;

use super::{entries, outline, scan};

const ROOT: &str =
    "variable \"name\" {}\nvariable \"size\" {\n}\nvariable region {}\nvariable \"token\" {}";

/// Each environment as `name = files`.
fn discovered(files: &[(&str, &str)]) -> Vec<String> {
    let registry = Registry::new([]).expect("no sections overlap");
    let mut outlines: Vec<_> =
        files.iter().map(|(name, text)| (*name, outline(&registry, name, text))).collect();
    outlines.sort_by_key(|(name, _)| *name);
    let outlines: Vec<_> = outlines.iter().map(|(name, outline)| (*name, outline)).collect();
    let environments = entries(&outlines).into_iter().flat_map(|entry| entry.environments);
    environments.map(|own| format!("{} = {}", own.name, own.files.join(" "))).collect()
}

#[test]
fn siblings_that_set_the_same_keys_are_never_mixed() {
    let found = discovered(&[
        ("infra/main.tf", ROOT),
        ("infra/terraform.tfvars", "size = 1"),
        ("infra/envs/common.tfvars", "name = \"a\"\nregion = \"b\""),
        ("infra/envs/secrets.tfvars", "token = \"a\""),
        ("infra/envs/blue.tfvars", "name = \"a\""),
        ("infra/envs/green.tfvars.json", "{\"name\": \"b\"}"),
    ]);
    let layers = "infra/envs/common.tfvars infra/envs/secrets.tfvars";
    let expected = ["blue.tfvars", "green.tfvars.json"];
    assert_eq!(found, expected.map(|own| format!("infra/envs/{own} = {layers} infra/envs/{own}")));
}

#[test]
fn stages_stay_apart_whatever_they_set_and_take_their_own_additions() {
    let found = discovered(&[
        ("main.tf", ROOT),
        ("dev.tfvars", "size = 1"),
        ("prod.tfvars", "name = \"a\""),
        ("prod-secrets.tfvars", "token = \"a\""),
    ]);
    assert_eq!(found, ["dev.tfvars = dev.tfvars", "prod.tfvars = prod.tfvars prod-secrets.tfvars"]);
}

#[test]
fn a_folder_of_files_with_disjoint_keys_is_one_environment() {
    let found = discovered(&[
        ("code/main.tf", ROOT),
        ("live/global.tfvars", "size = 1"),
        ("live/a/cluster.tfvars", "name = \"a\"\nsize = 2"),
        ("live/a/network.tfvars", "region = \"a\""),
        ("live/b/terraform.tfvars", "name = \"b\""),
    ]);
    assert_eq!(
        found,
        [
            "code:live/a = live/global.tfvars live/a/cluster.tfvars live/a/network.tfvars",
            "code:live/b = live/global.tfvars live/b/terraform.tfvars",
        ]
    );
}

#[test]
fn a_file_goes_to_the_root_that_its_path_names_or_that_declares_its_keys() {
    let found = discovered(&[
        ("stacks/eks/main.tf", ROOT),
        ("stacks/ecs/main.tf", ROOT),
        (
            "stacks/vpc/main.tf",
            "variable \"cidr\" {}\nvariable \"name\" {}\nmodule \"m\" { source = \"../../m\" }",
        ),
        ("m/main.tf", "variable \"cidr\" {}\nvariable \"name\" {}"),
        ("vars/prod/eks.tfvars", "name = \"a\"\nsize = 1"),
        ("vars/dev.tfvars", "name = \"a\"\ncidr = \"b\""),
    ]);
    let expected = [
        "stacks/eks:vars/prod/eks.tfvars = vars/prod/eks.tfvars",
        "stacks/vpc:vars/dev.tfvars = vars/dev.tfvars",
    ];
    assert_eq!(found, expected);
}

#[test]
fn samples_fixtures_and_backends_are_no_environments() {
    let found = discovered(&[
        ("main.tf", ROOT),
        ("example.tfvars", "name = \"<name>\""),
        ("state.tfvars", "bucket = \"a\"\nkey = \"b\"\nregion = \"c\""),
        ("tests/bad.tfvars", "name = \"\""),
        ("other.tfvars", "unrelated = 1"),
    ]);
    assert_eq!(found, [""; 0]);
}

#[test]
fn only_the_outermost_keys_of_a_variable_file_count() {
    let hcl = "\u{feff}a = { b = 1 } # c = 1\r\n  d = <<-EOT\r\n  e = \"\r\n  EOT\r\n/* f = 1 */ g = \"\\\" h = (\"\ni=[]";
    assert_eq!(scan::assigned_variables(hcl, false), ["a", "d", "g", "i"]);
    assert_eq!(
        scan::assigned_variables("{\"a\": {\"b\": \"}\"}, \"c\"\n: \"d\"}", true),
        ["a", "c"]
    );
}
