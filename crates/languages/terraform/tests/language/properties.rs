//! Digests of generated expressions, whose variables are unknown.

use touchpaper_lang_terraform::Digest;

use crate::common::{
    evaluate,
    grammar::{ASSIGNMENTS, DECLARATIONS, Generator},
    output, with_files,
};

fn code(locals: &str, value: &str) -> String {
    format!("{DECLARATIONS}locals {{\n{locals}}}\noutput \"one\" {{\n  value = {value}\n}}\n")
}

fn digest(code: &str) -> Digest {
    evaluate(&[("main.tf", code)], &with_files(&[]), |evaluator| {
        evaluator.outputs().get("one").unwrap().digest(evaluator.sources())
    })
}

#[test]
fn no_edit_that_alters_a_value_keeps_its_digest() {
    let (mut generator, mut alike, mut wrong) = (Generator::seeded(), 0, Vec::new());
    for _ in 0..3000 {
        let old = generator.expression('S', 3);
        let texts = [old.text(), generator.edited(&old).text()];
        let [old, new] = texts.each_ref().map(|text| code("", text));
        if old == new || digest(&old) != digest(&new) {
            continue;
        }
        alike += 1;
        for assignments in ASSIGNMENTS {
            let value = |code| {
                output(
                    &[("main.tf", code), ("terraform.tfvars", assignments)],
                    &with_files(&[]),
                    "one",
                )
            };
            if value(&old).zip(value(&new)).is_some_and(|(old, new)| old != new) {
                wrong.push(texts.join("  =>  "));
            }
        }
    }
    wrong.sort_by_key(String::len);
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(alike > 150, "only {alike} edits kept their digest");
}

#[test]
fn comments_layout_and_locals_change_no_digest() {
    let (mut generator, mut wrong) = (Generator::seeded(), Vec::new());
    for _ in 0..1000 {
        let expression = generator.expression('S', 3);
        // The first two catch no failure of a local. In the last, an empty local is a placeholder.
        if ["try(", "can(", "%{ if"]
            .iter()
            .any(|name| expression.text_with(&mut |_| String::new()).contains(name))
        {
            continue;
        }
        let (mut locals, mut count) = (String::new(), 0);
        let tidied = expression.text_with(&mut |operand| {
            count += 1;
            if generator.below(2) == 0 {
                return format!("( /* {count} */ {} )", operand.text());
            }
            locals += &format!("  # Moved here.\n  moved{count} = {}\n", operand.text());
            format!("local.moved{count}")
        });
        let (old, new) = (digest(&code("", &expression.text())), digest(&code(&locals, &tidied)));
        if old != new || !old.unknowns.is_tracked() {
            wrong.push(format!("{}  =>  {tidied}", expression.text()));
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
}
