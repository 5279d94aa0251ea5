//! Most of a root is never evaluated. Nothing that bears on a node may be passed over with it.

use crate::sandbox::{CLASS, Sandbox, TYPO};

/// Without its `${…}`, no file shows the key that is wrong.
const PIECES: &str = "locals {\n  header = \"[settings.kubernetes]\"\n}\n";

#[test]
fn settings_are_found_by_whatever_way_they_come() {
    let module = "variable \"text\" {}\noutput \"same\" { value = var.text }\n";
    for (value, beside) in [
        ("local.header", ""),
        ("local.b", "locals {\n  a = { text = local.header }\n  b = local.a.text\n}"),
        ("var.given", "variable \"given\" {}"),
        ("var.default", "variable \"default\" { default = \"[settings.kubernetes]\" }"),
        ("module.m.same", "module \"m\" {\n  source = \"./m\"\n  text = local.header\n}"),
        (
            "module.m[\"a\"].same",
            "module \"m\" {\n  source = \"./m\"\n  for_each = { a = local.header }\n  text = each.value\n}",
        ),
        ("terraform_data.d.output", "resource \"terraform_data\" \"d\" { input = local.header }"),
        (
            "aws_ssm_parameter.p.value",
            "resource \"aws_ssm_parameter\" \"p\" { value = local.header }",
        ),
        ("data.local_file.f.content", "data \"local_file\" \"f\" { filename = \"header.txt\" }"),
        ("file(\"${path.module}/header.txt\")", ""),
        ("file(local.path)", "locals { path = \"header.txt\" }"),
        ("templatefile(\"outer.txt\", {})", ""),
    ] {
        let user = format!(
            "resource \"other_thing\" \"t\" {{\n  text = \"${{{value}}}\\nmax-pod = 58\\n\"\n}}\n"
        );
        let sandbox = Sandbox::with(&[
            ("user.tf", &user),
            ("beside.tf", &format!("{PIECES}{beside}\n")),
            ("terraform.tfvars", "given = \"[settings.kubernetes]\"\n"),
            ("m/main.tf", module),
            ("header.txt", "[settings.kubernetes]"),
            ("outer.txt", "${file(\"header.txt\")}"),
        ]);
        assert_eq!(sandbox.findings(""), ["user.tf:2 unknown-setting"], "{value}");
    }
}

#[test]
fn what_reaches_no_node_is_not_evaluated() {
    let doubling: String =
        (1..60).map(|n| format!("  l{n} = \"${{local.l{0}}}${{local.l{0}}}\"\n", n - 1)).collect();
    let code = format!("locals {{\n  text = {TYPO:?}\n  l0 = \"a\"\n{doubling}}}\n");
    let sandbox = Sandbox::with(&[("main.tf", &code)]);
    assert_eq!(sandbox.findings(""), ["main.tf:2 unknown-setting"]);
    assert_eq!(sandbox.run("check --format json").json()["not_checked"], serde_json::json!([]));
}

#[test]
fn no_fix_edits_lines_that_something_else_uses_too() {
    const LINES: &str = "max-pods = \"58\"\n";
    let code = |lines: &str, other: &str| {
        format!(
            "locals {{\n  lines = {LINES:?}\n}}\nmodule \"nodes\" {{\n  source = \"terraform-aws-modules/eks/aws//modules/self-managed-node-group\"\n  \
             ami_type = \"BOTTLEROCKET_x86_64\"\n  bootstrap_extra_args = {lines}\n}}\nresource \"other_thing\" \"t\" {{\n  text = {other}\n}}\n"
        )
    };
    for lines in ["local.lines", "file(\"lines.txt\")"] {
        for (other, is_fixed) in [("1", true), (lines, false)] {
            let sandbox = Sandbox::with(&[("main.tf", &code(lines, other)), ("lines.txt", LINES)]);
            sandbox.run("check --fix");
            let all = sandbox.read("main.tf") + &sandbox.read("lines.txt");
            assert_eq!(all.contains("max-pods = 58"), is_fixed, "{lines} and {other}");
        }
    }
}

#[test]
fn a_class_in_a_script_is_listed() {
    let code = format!(
        "resource \"null_resource\" \"apply\" {{\n  provisioner \"local-exec\" {{\n    command = <<E\nkubectl apply -f - <<F\n{CLASS}F\nE\n  }}\n}}\n"
    );
    Sandbox::with(&[("main.tf", &code)]).run("check --show-unchecked").ends(0, "such as a script");
}
