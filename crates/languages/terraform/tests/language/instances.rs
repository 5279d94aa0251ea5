//! Instances, references, providers and the record.

use serde_json::json;
use touchpaper_lang_terraform::{Inputs, Kind, Move, Shape};

use crate::common::{as_json, evaluate, output, with_files};

#[test]
fn an_instance_knows_under_which_conditions_it_exists() {
    let root = r#"
variable "wanted" {}
variable "names" {}
module "a" {
  source = "./a"
  count  = var.wanted ? 1 : 0
}
resource "x" "each" { for_each = var.names }
resource "x" "never" { count = 0 }"#;
    let inner = "resource \"x\" \"inner\" { for_each = { k = 1 } }";
    let found =
        evaluate(&[("main.tf", root), ("a/main.tf", inner)], &Inputs::default(), |evaluator| {
            let instances = evaluator.instances(&|kind, _| kind == Kind::Resource);
            Vec::from_iter(
                instances
                    .iter()
                    .map(|own| (own.address(), own.conditions.len(), own.doubt.is_some())),
            )
        });
    assert_eq!(
        found,
        [("x.each[*]".to_owned(), 0, true), (r#"module.a[0].x.inner["k"]"#.to_owned(), 1, false)]
    );
}

#[test]
fn a_dynamic_block_makes_the_blocks_that_could_be_written_out() {
    let code = r#"
resource "x" "y" {
  disk { size = 1 }
  dynamic "disk" {
    for_each = { a = 2 }
    iterator = own
    content {
      size = own.value
      dynamic "tag" {
        for_each = [own.key]
        content { name = "${tag.key}${tag.value}" }
      }
    }
  }
  dynamic "nothing" {
    for_each = []
    content {}
  }
  lifecycle { ignore_changes = [tags["Name"], disk[0].size] }
}"#;
    evaluate(&[("main.tf", code)], &Inputs::default(), |evaluator| {
        let instance = &evaluator.instances(&|_, _| true)[0];
        let expected = json!({"disk": [{"size": 1}, {"size": 2, "tag": [{"name": "0a"}]}]});
        assert_eq!(as_json(&evaluator.arguments(instance)), Some(expected));
        assert_eq!(
            evaluator.ignored_changes(instance),
            [vec!["tags", "Name"], vec!["disk", "0", "size"]]
        );
    });
}

#[test]
fn a_reference_is_recognised_through_locals_outputs_and_unknown_keys() {
    let inner = r#"
variable "wanted" { type = bool }
resource "template" "one" {
  count = var.wanted ? 1 : 0
  name  = "known"
}
output "id" { value = try(template.one[0].id, null) }
output "name" { value = one(template.one[*].name) }"#;
    let root = r#"
variable "open" {}
module "a" {
  source = "./a"
  wanted = var.open.wanted
}
resource "template" "many" { for_each = var.open }
locals { id = module.a.id }
resource "group" "g" {
  for_each = var.open
  a        = local.id
  b        = module.a.name
  c        = template.many[each.key].latest_version
}"#;
    let found =
        evaluate(&[("main.tf", root), ("a/main.tf", inner)], &Inputs::default(), |evaluator| {
            let group = &evaluator.instances(&|_, name| name == "group")[0];
            ["a", "b", "c"].map(|name| {
                let ways = evaluator.argument(group, name).unwrap().value.alternatives();
                let reference = ways[0].term.reference().unwrap();
                format!("{}.{}", reference.instance.address(), reference.path.join("."))
            })
        });
    assert_eq!(
        found,
        [
            "module.a.template.one[0].id",
            "module.a.template.one[0].name",
            "template.many[*].latest_version"
        ]
    );
}

#[test]
fn two_modules_may_take_each_others_outputs() {
    let inner = "variable \"a\" {}\nvariable \"b\" {}\noutput \"a\" { value = var.a }\noutput \"b\" { value = var.b }";
    let root = "module \"x\" {\n source = \"./m\"\n a = 1\n b = module.y.a\n}\n\
        module \"y\" {\n source = \"./m\"\n a = module.x.a + 1\n b = module.x.b\n}\n\
        output \"one\" { value = module.y.b }";
    assert_eq!(
        output(&[("main.tf", root), ("m/main.tf", inner)], &Inputs::default(), "one"),
        Some(json!(2))
    );
}

#[test]
fn a_region_comes_from_the_provider_that_is_passed_down() {
    let root = r#"
provider "aws" { region = "default" }
provider "aws" {
  alias  = "west"
  region = "west"
}
resource "aws_x" "own" { region = "own" }
resource "aws_x" "named" { provider = aws.west }
module "inherits" { source = "./m" }
module "given" {
  source    = "./m"
  providers = { aws = aws.west }
}"#;
    let files = [("main.tf", root), ("m/main.tf", "resource \"aws_x\" \"y\" {}")];
    let regions = evaluate(&files, &Inputs::default(), |evaluator| {
        let instances = evaluator.instances(&|kind, _| kind == Kind::Resource);
        Vec::from_iter(
            instances.iter().map(|own| evaluator.region(own).unwrap().constant().unwrap()),
        )
    });
    assert_eq!(regions, ["own", "west", "default", "west"]);
}

#[test]
fn moves_have_full_addresses() {
    let inner = "moved {\n from = module.eks.module.group[\"a\"]\n to = x.y[0]\n}";
    let files = [("main.tf", "module \"m\" { source = \"./m\" }"), ("m/main.tf", inner)];
    let (from, to) =
        (r#"module.m.module.eks.module.group["a"]"#.to_owned(), "module.m.x.y[0]".to_owned());
    assert_eq!(
        evaluate(&files, &Inputs::default(), |evaluator| evaluator.moves()),
        [Move { from, to }]
    );
}

#[test]
fn a_default_is_a_value_only_if_the_inputs_say_so() {
    let files = [("main.tf", "variable \"a\" { default = 1 }\noutput \"one\" { value = var.a }")];
    assert_eq!(output(&files, &with_files(&[]), "one"), Some(json!(1)));
    evaluate(&files, &Inputs::default(), |evaluator| {
        assert!(matches!(evaluator.outputs().get("one").unwrap().shape, Shape::Default(_)));
    });
    // A file that cannot be read may set it.
    assert_eq!(output(&files, &with_files(&["absent.tfvars"]), "one"), None);
}

#[test]
fn a_variable_file_in_json_is_no_template() {
    let code = "variable \"a\" {}\noutput \"one\" { value = var.a }";
    let files = [("main.tf", code), ("terraform.tfvars.json", "\u{feff}{\"a\":\r\n\"\\/${b}\"}")];
    assert_eq!(output(&files, &Inputs::default(), "one"), Some(json!("/${b}")));
}

#[test]
fn a_template_that_lacks_a_variable_is_refused_unless_that_is_caught() {
    let faults =
        |call: &str| {
            let code = format!("variable \"open\" {{}}\nlocals {{ a = {call} }}");
            let template = "%{ for item in list }${item}%{ endfor }%{ if false }${name}%{ endif }";
            evaluate(&[("main.tf", &code), ("t", template)], &Inputs::default(), |evaluator| {
                evaluator.visit_all();
                let faults = evaluator.record.broken_templates.iter();
                Vec::from_iter(faults.map(|(_, fault)| {
                    evaluator.sources().text_at(fault.span()).unwrap().to_owned()
                }))
            })
        };
    assert_eq!(faults(r#"templatefile("t", { list = [] })"#), ["name"]);
    for call in [
        r#"templatefile("t", { list = [], name = 1 })"#,
        r#"templatefile("t", merge(var.open, { list = [] }))"#,
        r#"try(templatefile("t", {}), "")"#,
    ] {
        assert!(faults(call).is_empty(), "{call}");
    }
}

#[test]
fn a_file_that_is_not_read_is_recorded_with_the_reason() {
    let code = r#"locals { a = [file("absent"), file("/etc/absent"), file("${abspath(path.module)}/main.tf")] }"#;
    evaluate(&[("main.tf", code)], &Inputs::default(), |evaluator| {
        evaluator.visit_all();
        let unread = &evaluator.record.unread_files;
        assert!(
            unread.len() == 2
                && unread[0].1.reason().contains("not there")
                && unread[1].1.reason().contains("outside")
        );
        assert!(evaluator.record.files.contains_key("main.tf"));
    });
}

#[test]
fn workspaces_are_the_keys_and_files_that_the_workspace_chooses_among() {
    let code = r#"
locals {
  stage = terraform.workspace
  size  = lookup({ dev = 1, prod = 2 }, local.stage, 0)
  other = { x = 1 }[upper(local.stage)]
  part  = { test = 1 }[replace(trimprefix(local.stage, "web-"), "-eu", "")]
  data  = yamldecode(file("${path.module}/config/${local.stage}.yaml"))
}
output "one" { value = local.data.size }"#;
    let files = [("main.tf", code), ("config/qa.yaml", "size: 3"), ("config/notes.txt", "")];
    evaluate(&files, &Inputs::default(), |evaluator| {
        evaluator.visit_all();
        assert_eq!(
            Vec::from_iter(&evaluator.record.workspaces),
            ["dev", "prod", "qa", "web-test-eu"]
        );
    });
    let inputs = Inputs { workspace: Some("qa".to_owned()), ..Inputs::default() };
    assert_eq!(output(&files, &inputs, "one"), Some(json!(3)));
}
