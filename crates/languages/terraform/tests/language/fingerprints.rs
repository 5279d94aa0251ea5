//! What each kind of unknown is computed from.

use std::{collections::BTreeMap, path::PathBuf, rc::Rc};

use touchpaper_core::{Budget, Sources};
use touchpaper_files::Reader;
use touchpaper_lang_terraform::{Digest, Evaluator, Hooks, Inputs, Instance, Modules, Term};

use crate::common::{evaluate, with_files};

#[derive(Debug, PartialEq)]
enum Change {
    None,
    Possible,
    Certain,
}

fn compare(old: Digest, new: Digest) -> Change {
    match (old.unknowns.is_same_as(new.unknowns), old.known == new.known) {
        (true, true) => Change::None,
        (true, false) => Change::Certain,
        (false, _) => Change::Possible,
    }
}

/// What becomes of `value` if `old` is replaced by `new`, there and in `code`.
fn change(code: &str, value: &str, old: &str, new: &str) -> Change {
    let code = format!("{code}\noutput \"one\" {{ value = {value} }}\n");
    assert!(code.contains(old));
    let [old, new] = [code.clone(), code.replace(old, new)].map(|code| {
        evaluate(&[("main.tf", &code)], &with_files(&[]), |evaluator| {
            evaluator.outputs().get("one").unwrap().digest(evaluator.sources())
        })
    });
    compare(old, new)
}

#[test]
fn a_variable_is_its_name_and_type() {
    let code = "variable \"a\" {\n type = string\n description = \"old\"\n}\nvariable \"b\" { type = string }";
    assert_eq!(change(code, r#""x${var.a}""#, "old", "new"), Change::None);
    assert_eq!(change(code, r#""x${var.a}""#, "\"x", "\"y"), Change::Certain);
    assert_eq!(change(code, r#""x${var.a}""#, "var.a", "var.b"), Change::Possible);
    assert_eq!(change(code, r#""x${var.a}""#, "string", "number"), Change::Possible);
    assert_eq!(change(code, r#"var.a == "" ? "x" : "z""#, "\"x", "\"y"), Change::Possible);
}

#[test]
fn a_data_source_is_its_arguments_and_provider_but_not_its_name() {
    let code = "provider \"aws\" {\n region = \"eu-west-1\"\n default_tags { tags = { a = \"old\" } }\n}\n\
        data \"aws_vpc\" \"main\" { state = \"available\" }";
    for (old, new, expected) in [
        ("main", "renamed", Change::None),
        ("old", "new", Change::None),
        ("eu-west-1", "us-east-1", Change::Possible),
        ("available", "pending", Change::Possible),
        (".id", ".arn", Change::Possible),
    ] {
        assert_eq!(change(code, "data.aws_vpc.main.id", old, new), expected, "{old}");
    }
}

#[test]
fn a_resource_or_remote_module_is_its_address_and_arguments() {
    let code = "resource \"aws_iam_role\" \"nodes\" {\n name = \"heron\"\n path = \"/a/\"\n}\n\
        module \"vpc\" {\n source = \"a/vpc/aws\"\n version = \"5.0.0\"\n cidr = \"10.0.0.0/16\"\n}";
    assert_eq!(change(code, "aws_iam_role.nodes.arn", "nodes", "other"), Change::Possible);
    assert_eq!(change(code, "aws_iam_role.nodes.arn", "/a/", "/b/"), Change::Possible);
    assert_eq!(change(code, "aws_iam_role.nodes.name", "/a/", "/b/"), Change::None);
    assert_eq!(change(code, "aws_iam_role.nodes.name", "heron", "crane"), Change::Certain);
    assert_eq!(change(code, "module.vpc.subnets[0]", "heron", "crane"), Change::None);
    for (old, new) in [("5.0.0", "5.1.0"), ("/16", "/17"), ("[0]", "[1]")] {
        assert_eq!(change(code, "module.vpc.subnets[0]", old, new), Change::Possible, "{old}");
    }
}

#[test]
fn what_differs_between_runs_or_was_not_read_is_never_the_same() {
    for value in [
        "timestamp()",
        r#""a${uuid()}""#,
        r#"file("absent")"#,
        r#"filemd5("absent")"#,
        r#"file("${var.a}.txt")"#,
        r#"timestamp() == "" ? 1 : 2"#,
    ] {
        assert_eq!(
            change("variable \"a\" {} # old", value, "old", "new"),
            Change::Possible,
            "{value}"
        );
    }
    assert_eq!(change("# old", r#"filemd5("main.tf")"#, "old", "new"), Change::Possible);
}

#[test]
fn a_field_does_not_depend_on_its_neighbours() {
    let code = "variable \"more\" {}\nvariable \"other\" {}\nlocals { all = merge({ a = 1 }, var.more, { b = 20 }) }";
    for value in ["local.all.a", "local.all.c"] {
        assert_eq!(change(code, value, "20", "30"), Change::None);
        assert_eq!(change(code, value, "var.more", "var.other"), Change::Possible);
    }
    assert_eq!(change(code, "local.all.b", "var.more", "var.other"), Change::None);
}

#[test]
fn an_unknown_key_may_stand_for_any_field_that_it_could_spell() {
    let code = "variable \"key\" {}";
    assert_eq!(change(code, r#"{ (var.key) = "old" }.a"#, "old", "new"), Change::Possible);
    assert_eq!(change(code, r#"{ a = 1, (var.key) = "old" }.a"#, "old", "new"), Change::Possible);
    assert_eq!(change(code, r#"{ a = 1, "b/${var.key}" = "old" }.a"#, "old", "new"), Change::None);
}

#[test]
fn a_fallback_counts_if_any_part_of_the_attempt_may_fail() {
    let code = "variable \"a\" {}";
    assert_eq!(change(code, r#"try("x${var.a.b}", "old")"#, "old", "new"), Change::Possible);
    assert_eq!(change(code, r#"try("x${var.a}", "old")"#, "old", "new"), Change::None);
}

#[test]
fn a_hook_narrows_what_an_output_depends_on_and_so_ends_a_cycle() {
    struct ByName;
    impl<'s> Hooks<'s> for ByName {
        fn attribute(
            &self,
            evaluator: &mut Evaluator<'_, 's>,
            instance: &Rc<Instance>,
            name: &str,
        ) -> Option<Term<'s>> {
            (name == "endpoint").then(|| evaluator.computed_from(instance, name, &["name"]))
        }
    }
    let digest = |name: &str, size: u8| {
        let code = format!(
            "module \"eks\" {{\n source = \"a/eks/aws\"\n name = \"{name}\"\n size = {size}\n own = module.eks.endpoint\n}}"
        );
        let files = BTreeMap::from([(PathBuf::from("main.tf"), Vec::from(code))]);
        let (sources, budget) = (Sources::default(), Budget::default());
        let reader = Reader::new(&files, &sources);
        let modules = Modules::new(&reader);
        let mut evaluator =
            Evaluator::new(&modules, modules.in_folder(""), &Inputs::default(), &budget, &ByName);
        let instances = evaluator.instances(&|_, _| true);
        evaluator.argument(&instances[0], "own").unwrap().value.digest(&sources)
    };
    assert_eq!(compare(digest("a", 1), digest("a", 2)), Change::None);
    assert_eq!(compare(digest("a", 1), digest("b", 1)), Change::Possible);
}
