//! What `diff` prints for people: in a comment, in a terminal and in the log of a workflow.

use serde_json::json;

use crate::sandbox::{CLASS, Sandbox};

fn class(name: &str, release: &str, spec: &str) -> String {
    let class = CLASS.replace("default", &json!(name).to_string()).replace("latest", release);
    format!("{class}{spec}---\n")
}

fn between(old: &str, new: &str) -> Sandbox {
    Sandbox::with(&[("old/a.yaml", old), ("new/a.yaml", new)])
}

fn markdown(sandbox: &Sandbox) -> String {
    sandbox.run("diff old new --format markdown").stdout
}

#[test]
fn replacements_come_first_by_environment_and_the_unchanged_are_counted() {
    let sandbox = Sandbox::with(&[]);
    for (side, [mild, harsh]) in
        [("old", ["", ""]), ("new", ["  ipPrefixCount: 2\n", "  kubelet: {maxPods: 58}\n"])]
    {
        for (environment, classes) in [
            ("dev", class("a", "v1.50.0", mild) + &class("idle", "latest", "")),
            ("prod", class("a", "v1.50.0", mild) + &class("b", "latest", harsh)),
        ] {
            sandbox.write(&format!("{side}/{environment}/a.yaml"), classes);
            sandbox.write(
                &format!("{side}/{environment}/kustomization.yaml"),
                "resources: [a.yaml]\n",
            );
        }
    }
    let comment = markdown(&sandbox);
    let outline: Vec<_> =
        comment.lines().filter(|line| line.starts_with(['#', '*', 'U'])).collect();
    assert_eq!(
        outline,
        [
            "### Nodes are replaced in 1 of 4 Bottlerocket node groups.",
            "#### In `prod`",
            "**`b`**: nodes are replaced; 1 change",
            "**`a`**: new nodes only",
            "#### In `dev`",
            "**`a`**: new nodes only",
            "Unchanged: 1 node group. The image of 1 follows the newest release, so any apply or new release may replace nodes.",
        ]
    );
    assert_eq!(comment.matches("its image follows the newest release").count(), 1);
}

#[test]
fn what_was_not_compared_leads_the_headline() {
    let sandbox = between(&class("a", "v1.50.0", ""), &class("a", "v1.51.0", ""));
    for (side, pods) in [("old", 58), ("new", 110)] {
        let source = format!("const userData = `\n[settings.kubernetes]\nmax-pods = {pods}\n`;\n");
        sandbox.write(&format!("{side}/bottlerocket.ts"), source);
    }
    let headline = "Changes in 1 file could not be compared. Nodes are replaced in 1 of 1 Bottlerocket node group.";
    assert_eq!(sandbox.run("diff old new").stdout.lines().next(), Some(headline));
    assert_eq!(markdown(&sandbox).lines().next(), Some(&*format!("### {headline}")));
}

#[test]
fn a_large_change_fits_a_comment_and_keeps_its_replacements() {
    let side = |groups: usize, spec: &str, last: &str| {
        let classes = (0..groups).map(|index| class(&format!("group-{index:04}"), "v1.50.0", spec));
        classes.collect::<String>() + &class("last", "v1.50.0", last)
    };
    let long = format!("  userData: settings.motd = '{}'\n", "##[".repeat(1000));
    for (groups, spec) in [(2500, "  ipPrefixCount: 2\n"), (100, &long)] {
        let comment = markdown(&between(&side(groups, "", ""), &side(groups, spec, &long)));
        assert!((50_000..=65_000).contains(&comment.len()), "{}", comment.len());
        assert!(
            comment.contains("**`last`**: nodes are replaced") && comment.contains("did not fit")
        );
    }
}

#[test]
fn a_name_is_neither_markup_nor_a_workflow_command() {
    let (name, field) =
        ("::error::`<b>", "x`![i](//e.example) @all ##[error]\n::error::\u{1b}[2J`");
    let [old, new] =
        ["1", "2"].map(|value| class(name, "v1.50.0", &format!("  {}: {value}\n", json!(field))));
    let sandbox = between(&old, &new);
    for command in ["diff old new", "diff old new --format markdown", "check new --show-unchecked"]
    {
        let ran = sandbox.run(command);
        let output = ran.stdout + &ran.stderr;
        assert!(output.contains("::error::"), "{output}");
        assert!(!output.contains(['\u{1b}']) && !output.contains("##["), "{output}");
        assert!(output.lines().all(|line| !line.trim_start().starts_with("::error")), "{output}");
    }
    let comment = markdown(&sandbox);
    assert!(comment.contains("e.example"), "{comment}");
    let text: String = comment.lines().map(outside_code_spans).collect();
    assert!(
        ["<b>", "![", "@all", "e.example"].iter().all(|markup| !text.contains(markup)),
        "{text}"
    );
}

/// As CommonMark has it, a run of backticks is closed by the next run of the same length.
fn outside_code_spans(line: &str) -> String {
    let runs: Vec<&[u8]> = line.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')).collect();
    let (mut outside, mut at) = (Vec::new(), 0);
    while let Some(run) = runs.get(at) {
        match runs[at + 1..].iter().position(|later| run[0] == b'`' && later == run) {
            Some(inside) => at += inside + 1,
            None => outside.extend(*run),
        }
        at += 1;
    }
    String::from_utf8(outside).unwrap()
}

#[test]
fn json_holds_no_workflow_command() {
    let sandbox = Sandbox::with(&[("a.toml", "[settings]"), ("b.toml", "settings.motd = '##[a]'")]);
    let ran = sandbox.run("diff a.toml b.toml --format json");
    assert!(!ran.stdout.contains("##["), "{ran:?}");
    assert_eq!(ran.json()["nodes"][0]["changes"][0]["new"], "\"##[a]\"");
}
