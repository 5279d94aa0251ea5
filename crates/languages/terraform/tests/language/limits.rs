//! Long chains are followed, and whatever multiplies is given up.

use touchpaper_lang_terraform::{Inputs, Kind};

use crate::common::evaluate;

/// Modules of which each makes `calls` of the next, and the last has a resource.
fn chain(length: usize, calls: usize) -> Vec<(String, String)> {
    let module = |number: usize| {
        let (folder, way) =
            if number == 0 { (String::new(), ".") } else { (format!("m{number}/"), "..") };
        let next = number + 1;
        let call =
            |name| format!("module \"c{name}\" {{\n source = \"{way}/m{next}\"\n a = var.a\n}}\n");
        let mut code = "variable \"a\" { default = \"top\" }\n".to_owned();
        code.extend((0..if number < length { calls } else { 0 }).map(call));
        code.extend((number == length).then_some("resource \"x\" \"y\" { a = \"=${var.a}\" }"));
        (format!("{folder}main.tf"), code)
    };
    (0..=length).map(module).collect()
}

fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
}

#[test]
fn a_value_passes_through_three_hundred_modules() {
    evaluate(&borrowed(&chain(300, 1)), &crate::common::with_files(&[]), |evaluator| {
        let last = &evaluator.instances(&|kind, _| kind == Kind::Resource)[0];
        assert_eq!(evaluator.argument(last, "a").unwrap().value.constant().unwrap(), "=top");
        assert!(!evaluator.record.gave_up);
    });
}

#[test]
fn what_multiplies_or_never_ends_is_given_up() {
    let doubling = |first: &str, step: &str| {
        let lines = (1..200)
            .map(|at| format!("a{at} = {}\n", step.replace('§', &format!("local.a{}", at - 1))));
        let code = format!(
            "variable \"v\" {{}}\noutput \"o\" {{ value = local.a199 }}\nlocals {{\na0 = {first}\n{}}}",
            String::from_iter(lines)
        );
        vec![("main.tf".to_owned(), code)]
    };
    for files in [
        chain(60, 2),
        doubling(r#""ab""#, r#""${§}${§}""#),
        doubling("[1]", "concat(§, §)"),
        doubling("[1, 2]", "setproduct(§, §)"),
        doubling("1", "var.v[0] ? § : [§]"),
        doubling("[1, 2]", "[for a in § : [for b in § : [for c in range(1000) : c]]]"),
    ] {
        evaluate(&borrowed(&files), &Inputs::default(), |evaluator| {
            evaluator.visit_all();
            assert!(evaluator.record.gave_up, "{:.300}", files[0].1);
        });
    }
}
