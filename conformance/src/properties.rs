//! What holds for every input. Each function panics if its property does not.

use touchpaper::{Compiler, Finding, Input, Inspection, Stage, project::Selection};
use touchpaper_core::dotted;

use crate::{
    generate::{self, Dice},
    meaning::meaning,
};

/// A compiler that renders whatever the model accepts, at any size.
pub fn lenient() -> Compiler {
    let compiler = Compiler::new();
    let later = compiler
        .rules()
        .into_iter()
        .filter(|rule| rule.stage() == Stage::Node || rule.code() == "too-large-for-ec2");
    later.fold(compiler, |compiler, rule| compiler.allow(rule.code()))
}

/// The user data for TOML that must be accepted.
pub fn render(compiler: &Compiler, toml: &str) -> String {
    let rendered = compiler
        .render([Input::new("node.toml", toml)])
        .unwrap_or_else(|error| panic!("{error}\n{toml}"));
    rendered.nodes()[0].as_toml().to_owned()
}

/// A generated document reads back to exactly its values, in whatever order it was written.
pub fn generated_document_is_kept(compiler: &Compiler, choices: &[u8]) {
    let dice = &mut Dice(choices);
    let assignments = generate::document(compiler, dice);
    let (written, permuted) =
        (generate::write(&assignments, dice), generate::write(&assignments, dice));
    let output = render(compiler, &written);
    assert_eq!(meaning(&output), meaning(&written), "a value was lost, changed or added");
    assert_eq!(render(compiler, &permuted), output, "the order of keys reached the output");
    output_is_stable(compiler, &output);
}

/// User data is TOML 1.0, and rendering it again changes nothing.
fn output_is_stable(compiler: &Compiler, output: &str) {
    meaning(output).expect("the output is TOML 1.0");
    assert_eq!(render(compiler, output), output, "rendering again changed the bytes");
}

/// Any bytes at all get sound findings, sound fixes and, if they render, stable user data.
pub fn any_input_is_handled(name: &str, bytes: &[u8], decode: bool) {
    let input = || [Input::new(name, bytes)];
    let report = Compiler::new().decode(decode).check(input());
    for finding in report.findings() {
        finding_is_sound(finding, bytes);
    }
    assert_eq!(
        report.findings(),
        Compiler::new().decode(decode).check(input()).findings(),
        "a second run differed"
    );

    if report.findings().iter().any(|finding| finding.edit().is_some()) {
        let files = [(name.into(), bytes.to_vec())].into();
        crate::fixes::settled(
            &Compiler::new().decode(decode),
            &files,
            &Selection::default().path(name),
        );
    }

    let compiler = lenient().decode(decode).facts(crate::cases::demo_facts());
    let Ok(rendered) = compiler.render(input()) else { return };
    // A comment may have allowed an error.
    if !String::from_utf8_lossy(bytes).contains("touchpaper: allow") && !decode {
        // The input may name a release that passes unknown keys on, or that takes dots in a cluster's name.
        let any_release =
            lenient().target(crate::cases::target(Some("9.0.0"), None)).allow("invalid-value");
        rendered.nodes().iter().for_each(|node| output_is_stable(&any_release, node.as_toml()));
        // It also has the groups that are rendered only on request.
        let inspection = compiler.inspect(input()).expect("what renders can be inspected");
        if let ([node], [_]) = (rendered.nodes(), inspection.nodes()) {
            diff_agrees_with_the_output(&any_release, &inspection, node.as_toml());
        }
    }
}

/// An input of one node means what its own `output` means, and not what other user data means.
pub fn diff_agrees_with_the_output(compiler: &Compiler, input: &Inspection, output: &str) {
    let changed_keys = |toml: &str| -> Vec<String> {
        let other = compiler.inspect([Input::new("node.toml", toml)]).expect("it is accepted");
        let diff = compiler.diff(input, &other).expect("lone nodes pair");
        diff.nodes()[0].changes().iter().map(|change| change.key().to_owned()).collect()
    };

    let mut changed = changed_keys(output);
    // EKS gives a managed group labels and taints that are not in its user data.
    let from_eks = ["settings.kubernetes.node-labels.", "settings.kubernetes.node-taints."];
    let printed = generate::flatten(&meaning(output).expect("the output is TOML 1.0"));
    let printed: Vec<_> =
        printed.keys().map(|keys| dotted(keys.iter().map(String::as_str))).collect();
    changed.retain(|key| {
        printed.contains(key) || !from_eks.iter().any(|table| key.starts_with(table))
    });
    assert!(changed.is_empty(), "an input differs from its own output in {changed:?}");

    let longer_motd = format!("settings.motd = '{}'", "a".repeat(output.len()));
    assert!(
        changed_keys(&longer_motd).iter().any(|key| key == "settings.motd"),
        "a change was not noticed"
    );
}

fn finding_is_sound(finding: &Finding, bytes: &[u8]) {
    let location =
        finding.location().unwrap_or_else(|| panic!("a finding has no place: {finding}"));
    assert!(location.line() >= 1 && location.column() >= 1, "{finding}");
    assert!(
        location.excerpt().text().get(location.excerpt().marked()).is_some(),
        "a mark is outside its line: {finding}"
    );
    assert!(
        !finding.to_string().contains(char::is_control),
        "a finding could steer a terminal: {finding:?}"
    );
    if let Some(edit) = finding.edit() {
        let replaced = str::from_utf8(bytes).ok().and_then(|text| text.get(edit.range()));
        assert!(
            replaced.is_some_and(|old| old != edit.replacement()),
            "a fix is outside its file, or changes nothing: {finding}"
        );
    }
}

/// TOML is refused as unreadable exactly when a node's own reader refuses it.
pub fn toml_agrees_with_the_node(text: &str) {
    let report = Compiler::new().check([Input::new("node.toml", text)]);
    let has =
        |codes: &[&str]| report.findings().iter().any(|finding| codes.contains(&finding.code()));
    if text.contains("touchpaper: allow") || has(&["limit-exceeded"]) {
        return;
    }
    match text.parse::<toml::Table>() {
        Ok(_) => assert!(
            !has(&["syntax-error", "duplicate-key"]),
            "a node reads this: {:?}",
            report.findings()
        ),
        // The node's reader gives this key a meaning of its own, and nothing with it boots.
        Err(_) if text.contains("$__toml_private") => {}
        Err(error) => assert!(report.has_errors(), "a node refuses this: {error}"),
    }
}
