use serde_json::json;

use crate::sandbox::{Ran, SPEC, Sandbox, TYPO};

fn query(query: serde_json::Value) -> Ran {
    Sandbox::with(&[]).pipe(query.to_string(), "terraform")
}

#[test]
fn a_spec_or_fragments_give_toml_and_base64() {
    let toml = "[settings]\nmotd = \"hello\"\n";
    let expected = json!({ "toml": toml, "eks_module_fragment": toml, "base64": "W3NldHRpbmdzXQptb3RkID0gImhlbGxvIgo=" });
    assert_eq!(query(json!({ "nodespec": format!("{SPEC}pools: {{a: {{settings: {{motd: hello}}}}, b: {{}}}}"), "node": "a" })).json(), expected);
    assert_eq!(query(json!({ "fragments": json!(["settings.motd = 'hi'", "", "settings.motd = 'hello'"]).to_string() })).json(), expected);
}

#[test]
fn a_failure_goes_to_standard_error_only() {
    assert_eq!(
        query(json!({ "fragments": json!([TYPO]).to_string() })).ends(1, "fragments[0]:2:1").stdout,
        ""
    );
    query(json!({ "fragments": "[\"[settings.ecs]\"]", "variant": "aws-k8s-1.33" }))
        .ends(1, "wrong-variant");
    query(json!({})).ends(2, "either `nodespec` or `fragments`");
    query(json!({ "spec": "" })).ends(2, "unknown key `spec`");
    assert!(
        !query(json!({ "fragments": "\"hunter2\"" }))
            .ends(2, "list of strings")
            .stderr
            .contains("hunter2")
    );
}

#[test]
fn a_spec_reads_the_files_that_it_refers_to() {
    let spec = format!("{SPEC}settings: {{motd: {{file: motd.txt}}}}\nlabels: {{team: ml}}\n");
    let sandbox =
        Sandbox::with(&[("a.yaml", &spec), ("motd.txt", "here"), ("data/motd.txt", "there")]);
    let query = json!({ "nodespec": spec }).to_string();
    sandbox.pipe(&query, "terraform").ends(0, "here");
    sandbox.pipe(&query, "terraform --files-dir data").ends(0, "there");
    sandbox.run("kubelet-flags a.yaml").ends(0, "team=ml");
}
