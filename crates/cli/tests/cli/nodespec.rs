//! A NodeSpec's own fields in an editor, and its references.

use touchpaper::Compiler;

use crate::sandbox::{SPEC, Sandbox};

/// What is offered at the end of a spec that ends with `typed`.
fn offers(typed: &str) -> Vec<String> {
    let text = format!("{SPEC}{typed}");
    let completions = Compiler::new().completions("node.yaml", &text, text.len());
    completions.iter().map(|completion| completion.text().to_owned()).collect()
}

#[test]
fn its_own_fields_are_completed() {
    assert!(
        ["labels", "pools", "settings", "target"]
            .iter()
            .all(|key| offers("").contains(&(*key).to_owned()))
    );
    assert_eq!(offers("proxy:\n  "), ["httpsProxy", "noProxy"]);
    assert_eq!(offers("pools:\n  gpu:\n    taints:\n      - "), ["effect", "key", "value"]);
    assert!(offers("taints:\n  - {key: a, effect: ").contains(&"NoSchedule".to_owned()));
    assert_eq!(offers("cluster:\n  ca: {"), ["env", "file"]);
    assert_eq!(offers("admin:\n  enabled: "), ["false", "true"]);
    assert_eq!(offers("labels:\n  "), [""; 0]);
    assert_eq!(offers("---\nkind: ConfigMap\n"), [""; 0]);
}

#[test]
fn a_variable_is_compared_by_its_name() {
    let spec = |name: &str| format!("{SPEC}settings: {{motd: {{env: {name}}}}}\n");
    let sandbox = Sandbox::with(&[
        ("a.yaml", &spec("A")),
        ("same.yaml", &(spec("A") + "# moved\n")),
        ("b.yaml", &spec("B")),
    ]);
    assert_eq!(sandbox.run("diff a.yaml same.yaml").status, Some(0));
    assert_eq!(sandbox.run("diff a.yaml b.yaml").status, Some(1));
}
