//! Terraform: fixes inside strings, and modules that must not take long.

use touchpaper::{Compiler, Finding, Input, Report};

fn check(text: &str) -> Report {
    Compiler::new().check([Input::new("main.tf", text)])
}

fn codes(report: &Report) -> Vec<&str> {
    report.findings().iter().map(Finding::code).collect()
}

/// A module in which a Bottlerocket instance gets `user_data`.
fn instance(locals: &str, user_data: &str) -> String {
    let image = "resolve:ssm:/aws/service/bottlerocket/aws-k8s-1.33/arm64/latest/image_id";
    format!(
        "locals {{\n{locals}\n}}\nresource \"aws_instance\" \"node\" {{\n  ami = \"{image}\"\n  user_data = {user_data}\n}}\n"
    )
}

fn fixed(text: &str) -> String {
    let (report, mut text) = (check(text), text.to_owned());
    for edit in report.findings().iter().rev().filter_map(Finding::edit) {
        text.replace_range(edit.range(), edit.replacement());
    }
    text
}

#[test]
fn a_fix_is_escaped_for_its_string() {
    let class = |user_data: &str| {
        format!(
            "{{ apiVersion = \"karpenter.k8s.aws/v1\", kind = \"EC2NodeClass\", spec = {{\n\
             amiSelectorTerms = [{{ alias = \"bottlerocket@latest\" }}], userData = {user_data}\n}} }}"
        )
    };
    for (wrong, right) in [
        (
            r#""[settings.kernel.sysctl]\n\"a.b\" = 1""#,
            r#""[settings.kernel.sysctl]\n\"a.b\" = \"1\"""#,
        ),
        (r#""settings.kubernetes.max-pods = \"58\"""#, r#""settings.kubernetes.max-pods = 58""#),
        (
            "<<-E\n  [settings.kubernetes.node-labels]\n  a.io/b = \"${var.c}\" # é\n  E",
            "<<-E\n  [settings.kubernetes.node-labels]\n  \"a.io/b\" = \"${var.c}\" # é\n  E",
        ),
        (
            "<<E\r\n[settings.kubernetes.node-taints]\r\na = [\"${var.b}:NO_SCHEDULE\"]\r\nE\r",
            "<<E\r\n[settings.kubernetes.node-taints]\r\na = [\"${var.b}:NoSchedule\"]\r\nE\r",
        ),
    ] {
        assert_eq!(fixed(&instance("", wrong)), instance("", right));
        assert_eq!(codes(&check(&instance("", right))), [""; 0]);
        if !wrong.contains("taints") {
            let module = |text| instance(&format!("class = {}", class(text)), "null");
            assert_eq!(fixed(&module(wrong)), module(right));
        }
    }
}

#[test]
fn a_value_from_elsewhere_is_reported_at_its_marker_and_not_edited() {
    let module = instance(
        "effect = \"NO_SCHEDULE\"",
        r#""settings.kubernetes.node-taints.a = [\"b:${local.effect}\"]""#,
    );
    let report = check(&module);
    assert_eq!(codes(&report), ["invalid-value"]);
    assert_eq!(report.findings()[0].location().unwrap().line(), 6);
    assert_eq!(fixed(&module), module);
}

#[test]
fn a_secret_from_a_local_is_not_shown() {
    for secret in [r#"hunter2\"x"#, r#"a=hunter2\"x"#, r#"[hunter2\"x\n"#] {
        let credentials = "<<E\n[[settings.container-registry.credentials]]\n\
                           registry = \"a.io\"\nusername = \"b\"\npassword = \"${local.word}\"\nE";
        let report = check(&instance(&format!("word = \"{secret}\""), credentials));
        assert!(report.has_errors(), "{secret}");
        assert!(!format!("{:?}", report.findings()).contains("hunter2"), "{secret}");
    }
}

#[test]
fn a_broken_file_counts_if_it_was_named_or_shows_signs() {
    let discovered = |text: &str| Compiler::new().check([Input::new("main.tf", text).discovered()]);
    let broken = "locals {\n  key = file(\"key.pub\"\n";
    assert_eq!(codes(&check(broken)), ["syntax-error"]);
    assert_eq!(codes(&discovered(broken)), [""; 0]);
    assert_eq!(codes(&discovered(&format!("# Bottlerocket\n{broken}"))), ["syntax-error"]);
}

#[test]
fn the_last_of_many_conditions_is_checked() {
    let label =
        |n| format!("%{{ if var.v{n} }}\nl{n} = \"a\"\n%{{ else }}\nl{n} = \"b\"\n%{{ endif }}\n");
    let labels: String = (0..200).map(label).collect();
    let text = format!(
        "<<E\n[settings.kubernetes.node-labels]\n{labels}%{{ if var.last }}\nlast = 1\n%{{ endif }}\nE"
    );
    assert_eq!(codes(&check(&instance("", &text))), ["wrong-type"]);
}

#[test]
fn locals_that_refer_to_each_other_are_unknown() {
    let report = check(&instance("a = \"${local.b}\\n\"\nb = trimspace(local.a)", "local.a"));
    assert_eq!(codes(&report), [""; 0]);
    assert!(!report.not_checked().is_empty());
}

#[test]
fn locals_that_grow_without_bound_are_given_up() {
    for step in [
        "\"${PREVIOUS}${PREVIOUS}\"",
        "[PREVIOUS, PREVIOUS]",
        "concat([PREVIOUS], flatten([PREVIOUS, PREVIOUS]))",
        "merge({ a = PREVIOUS }, { b = PREVIOUS })",
        "var.INDEX ? PREVIOUS : trimspace(PREVIOUS)",
        "\"%{ if var.INDEX }${PREVIOUS}%{ else }${PREVIOUS}%{ endif }\"",
        "replace(PREVIOUS, \"a\", PREVIOUS)",
        "indent(99999999999, PREVIOUS)",
        "[for a in [1, 2] : [for b in [1, 2] : PREVIOUS]]",
        "PREVIOUS",
    ] {
        let local = |n: usize| {
            let value = step.replace("PREVIOUS", &format!("local.l{}", n - 1));
            format!("l{n} = {}\n", value.replace("INDEX", &format!("v{n}")))
        };
        let locals: String = (1..=200).map(local).collect();
        let report = check(&instance(&format!("l0 = \"# a a\\n\"\n{locals}"), "local.l200"));
        assert!(report.notes().iter().any(|note| note.contains("not checked")), "{step}");
    }
}

#[test]
fn nested_loops_are_given_up() {
    let loops = "%{ for a in [1, 2, 3, 4] }".repeat(30) + &"%{ endfor }".repeat(30);
    let report = check(&instance("", &format!("\"[settings]\\n{loops}\"")));
    assert_eq!((codes(&report).len(), report.notes().len()), (0, 1));
}
