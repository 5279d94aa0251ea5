//! What `diff` says of generated edits to Terraform, in each place where a value can reach nodes.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

#[path = "../../crates/languages/terraform/tests/common/mod.rs"]
mod common;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use common::{
    grammar::{ASSIGNMENTS, DECLARATIONS, Generator},
    output, with_files,
};
use touchpaper::{Compiler, Rollout, project::Project};

const EKS_MODULE: &str = r#"
module "eks" {
  source             = "terraform-aws-modules/eks/aws"
  version            = "21.19.0"
  name               = "demo"
  kubernetes_version = "1.33"
  eks_managed_node_groups = {
    apps = {
      ami_type             = "BOTTLEROCKET_x86_64"
      bootstrap_extra_args = TEXT
      tags                 = { team = VALUE }
    }
  }
}"#;

const LAUNCH_TEMPLATE: &str = r#"
resource "aws_launch_template" "nodes" {
  image_id  = "resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/x86_64/1.50.0/image_id"
  user_data = base64encode(TEXT)
  dynamic "tag_specifications" {
    for_each = ["instance"]
    content {
      resource_type = tag_specifications.value
      tags          = { team = VALUE }
    }
  }
}
resource "aws_autoscaling_group" "nodes" {
  launch_template {
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }
}"#;

const CLASS: &str = r#"
resource "kubernetes_manifest" "class" {
  manifest = {
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "apps" }
    spec = {
      role             = "nodes"
      amiSelectorTerms = [{ alias = "bottlerocket@v1.50.0" }]
      userData         = TEXT
      tags             = { team = VALUE }
    }
  }
}"#;

/// Code in which `§` stands for a string: in the user data or beside it, in each carrier.
fn places() -> Vec<String> {
    let mut places = Vec::new();
    for carrier in [EKS_MODULE, LAUNCH_TEMPLATE, CLASS] {
        for [in_text, beside] in [["${§}", "\"a\""], ["a", "\"a${§}\""]] {
            let text = format!("\"[settings]\\nmotd = '''a{in_text}a'''\\n\"");
            places.push(
                DECLARATIONS.to_owned() + &carrier.replace("TEXT", &text).replace("VALUE", beside),
            );
        }
    }
    places
}

fn value(expression: &str, assignments: &str) -> Option<serde_json::Value> {
    let code = format!("{DECLARATIONS}output \"one\" {{\n  value = {expression}\n}}\n");
    output(&[("main.tf", &code), ("terraform.tfvars", assignments)], &with_files(&[]), "one")
}

/// Whether `diff` says that nothing changes for any node. Without `assignments`, variables are unknown.
fn changes_nothing(old: &str, new: &str, assignments: Option<&str>) -> bool {
    let mut files = BTreeMap::<PathBuf, Vec<u8>>::new();
    for (side, code) in [("old", old), ("new", new)] {
        files.insert(Path::new(side).join("main.tf"), code.into());
        files.extend(assignments.map(|text| (Path::new(side).join("prod.tfvars"), text.into())));
    }
    let diff =
        Project::new(files, Compiler::new()).diff(Path::new("old"), Path::new("new")).unwrap();
    assert!(!diff.nodes().is_empty() || diff.is_broken(), "no node group in {new}");
    let is_left_alone = diff
        .nodes()
        .iter()
        .all(|node| node.rollout() == Rollout::None && node.changes().is_empty());
    is_left_alone && diff.not_compared().is_empty() && !diff.is_broken()
}

#[test]
fn no_edit_that_alters_a_value_leaves_nodes_alone() {
    let (mut generator, places, mut wrong) = (Generator::seeded(), places(), Vec::new());
    for round in 0..360 {
        let [old, new] = loop {
            let old = generator.expression('S', 3);
            let texts = [old.text(), generator.edited(&old).text()];
            let [old, new] = texts.each_ref().map(|text| value(text, ASSIGNMENTS[round % 4]));
            if old.zip(new).is_some_and(|(old, new)| old != new) {
                break texts;
            }
        };
        let (place, assignments) = (
            generator.below(places.len()),
            Some(ASSIGNMENTS[round % 4]).filter(|_| round % 3 == 0),
        );
        if changes_nothing(
            &places[place].replace('§', &old),
            &places[place].replace('§', &new),
            assignments,
        ) {
            wrong.push(format!("in place {place}: {old}  =>  {new}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn comments_layout_and_a_value_moved_into_a_local_change_nothing() {
    let (mut generator, places, mut wrong) = (Generator::seeded(), places(), Vec::new());
    for round in 0..240 {
        let expression = loop {
            let expression = generator.expression('S', 3).text();
            if value(&expression, ASSIGNMENTS[0]).is_some() {
                break expression;
            }
        };
        let (place, assignments) =
            (generator.below(places.len()), Some(ASSIGNMENTS[0]).filter(|_| round % 3 == 0));
        let old = places[place].replace('§', &expression);
        let moved =
            places[place].replace('§', "( /* moved */ local.moved )").replace("\n  ", "\r\n\n\t");
        let new = format!("# A comment.\nlocals {{\n  moved = {expression}\n}}\n{moved}");
        if !changes_nothing(&old, &new, assignments) {
            wrong.push(format!(
                "in place {place}, with {}: {expression}",
                assignments.map_or("no file", |_| "a file")
            ));
        }
    }
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}
