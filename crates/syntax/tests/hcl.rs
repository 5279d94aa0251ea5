//! The HCL reader: Terraform's rules for text, and the limits.
#![cfg(feature = "hcl")]

use proptest::prelude::*;
use touchpaper_core::{Fault, Sources, rules};
use touchpaper_syntax::hcl::{self, Form, Segment};

/// The text with each `if` taken, each loop run once and `X` for each placeholder.
fn text(segments: &[Segment<'_>]) -> String {
    let segment = |segment: &Segment<'_>| match segment {
        Segment::Text(text, ..) => text.to_string(),
        Segment::Insert(..) => "X".to_owned(),
        Segment::If(_, body, _) | Segment::For(_, body) => text(body),
    };
    segments.iter().map(segment).collect()
}

fn value_of_a(file: &str) -> String {
    let sources = Sources::default();
    let body = hcl::parse(&sources, sources.add("main.tf", file)).expect("it is HCL");
    match body.get("a").map(|value| &value.form) {
        Some(Form::Template(segments)) => text(segments),
        _ => panic!("`a` is not a string"),
    }
}

fn fault(file: &str) -> Option<Box<Fault>> {
    let sources = Sources::default();
    hcl::parse(&sources, sources.add("main.tf", file)).err()
}

fn assignments(count: usize) -> String {
    (0..count).map(|key| format!("k{key} = 1\n")).collect()
}

#[test]
fn text_is_what_opentofu_makes_of_it() {
    for (written, expected) in [
        (r#""a\n\"b\" \\ \u00e9 $${c} %%{d} $$e""#, "a\n\"b\" \\ é ${c} %{d} $$e"),
        (r#""a \n${~ "X" ~}\n\n b""#, "aXb"),
        (r#""%{ if true }\"a\"\n%{ endif }""#, "\"a\"\n"),
        ("<<E\n  a\\n $${b}\nE", "  a\\n ${b}\n"),
        ("<<-E\n    a\n\n      b\n  E", "a\n\n  b\n"),
        ("<<-E\r\n    é\r\n      b\r\n  E", "é\r\n  b\r\n"),
        ("<<-E\n    a\n  %{ if true }\n    b\n  %{ endif }\nE", "  a\n\n  b\n\n"),
        ("<<-E\n  a\n  %{ if true ~}\n  b\n  %{ endif ~}\n  c\nE", "a\n  b\n  c\n"),
        ("<<-E\n  a\n  %{~ if true ~}\n  b\n  %{~ endif ~}\nE", "  a\n  b\n"),
        ("<<E\na\n%{~ if true }b%{ endif }\nE", "ab\n"),
        ("<<E\n${\"X\" ~}\n\n  b\nE", "X\n  b\n"),
        ("<<-E\n  a\n${\"X\"}\nE", "  a\nX\n"),
    ] {
        assert_eq!(value_of_a(&format!("a = {written}\n")), expected, "{written}");
    }
}

#[test]
fn what_terraform_takes_is_taken() {
    assert!(fault(&format!("a = {{\n{0}}}\nlocals {{\n{0}}}\n", assignments(20_000))).is_none());
    assert_eq!(value_of_a("b = <<E\nE\na = <<E\nx\nE\n"), "x\n");
    assert_eq!(value_of_a("\u{feff}a = \"x\"\n"), "x");
    assert_eq!(value_of_a("b = { k = 1, k = 2, k = 3, \"l\" = 1, \"l\" = 2 }\na = \"x\"\n"), "x");
}

#[test]
fn every_kind_of_nesting_is_read_to_the_limit_and_refused_past_it() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{ k = ", " }"),
        ("f(", ")"),
        ("b[", "]"),
        ("\"${", "}\""),
        ("<<E\n${", "}\nE\n"),
        ("[for b in ", " : b]"),
        ("!", ""),
        ("b ? c : ", ""),
        ("b + f(", ")"),
    ] {
        let nested = |depth| format!("a = {}b{}\n", open.repeat(depth), close.repeat(depth));
        assert!(fault(&nested(64)).is_none(), "{open}");
        for depth in [65, 50_000] {
            let fault = fault(&nested(depth));
            assert!(fault.is_some_and(|fault| fault.is(&rules::LIMIT_EXCEEDED)), "{open}");
        }
    }
}

#[test]
fn long_chains_and_large_files_are_past_the_limits() {
    for file in [
        format!("a = {}1\n", "1 + ".repeat(50_000)),
        format!("a = {}1{}\n", "(".repeat(40), (" + 1".repeat(100) + ")").repeat(40)),
        format!("a = b{}\n", "[*].c".repeat(50_000)),
        format!("a = \"{}\"\n", "%{ if b }".repeat(50_000)),
        "b {\n".repeat(50_000),
        " ".repeat((2 << 20) + 1),
    ] {
        let fault = fault(&file);
        assert!(fault.is_some_and(|fault| fault.is(&rules::LIMIT_EXCEEDED)), "{}", &file[..20]);
    }
}

#[test]
fn a_file_cut_off_anywhere_is_read_or_is_a_syntax_error() {
    let file = "b \"é\" {\n  a = <<-E\n  é ${f(\"\\u00e9\", [for k, v in c : v.d[0]])}\n  E\n}\n";
    for (end, _) in file.char_indices() {
        assert!(fault(&file[..end]).is_none_or(|fault| fault.is(&rules::SYNTAX_ERROR)), "{end}");
    }
}

#[test]
fn an_error_names_its_cause_and_stands_at_it() {
    for (file, rest, cause) in [
        ("a = 1\nb = 2\na = 3\n", "a = 3\n", "set twice"),
        ("a = 1 b = 2\n", "b = 2\n", "must end here"),
        ("a = b ?\n  c : d\n", "\n  c : d\n", "a value must come here"),
        ("a = [1 2]\n", "2]\n", "`,` or `]`"),
        ("a = { b = 1 c = 2 }\n", "c = 2 }\n", "new line"),
        ("a = \"\\d\"\n", "\\d\"\n", "backslash twice"),
        ("a = \"b\nc = 1\n", "\nc = 1\n", "closing quote"),
        ("a = <<E\nb\nE)\n", "\nb\nE)\n", "closing word"),
        ("a = \"%{ if b }c\"\n", "\"\n", "endif"),
        ("a = \"%{ for b in c }%{ endif }\"\n", "endif }\"\n", "no directive"),
        ("b \"${c}\" {}\n", "\"${c}\" {}\n", "plain text"),
        ("a = 1\n}\n", "}\n", "closes nothing"),
    ] {
        let sources = Sources::default();
        let fault = hcl::parse(&sources, sources.add("main.tf", file)).err().expect(file);
        assert_eq!(&file[fault.span().range().start..], rest);
        let message = sources.locate(vec![*fault])[0].message().to_owned();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_heredoc_ends_only_at_a_line_that_holds_nothing_else() {
    assert_eq!(value_of_a("a = <<E\nE is here\n  E  \n"), "E is here\n");
}

proptest! {
    #[test]
    fn no_order_of_tokens_panics(tokens in prop::collection::vec(prop::sample::select(&[
        "a", "é", " ", "\n", "\r\n", "=", "{", "}", "[", "]", "(", ")", "\"", "${", "%{", "~", "\\", "\\u00e", "<<", "-",
        "E\n", "\u{a0}", ".", "*", "...", "1", "e", ",", ":", "?", "=>", "for ", "in ", "if ", "endif", "/*", "#",
    ][..]), 0..24)) {
        let (sources, text) = (Sources::default(), tokens.concat());
        for text in [format!("a = {text}"), format!("a = <<E\n{text}"), text] {
            let file = sources.add("main.tf", text);
            let faults = [hcl::parse(&sources, file).err(), hcl::parse_template(&sources, file).err()];
            prop_assert!(faults.iter().flatten().all(|fault| fault.is(&rules::SYNTAX_ERROR)));
        }
    }
}
