//! The JSON schemas, by a validator that is not ours.

use boon::{Compiler as SchemaCompiler, Schemas};
use serde_json::{Value as Json, json};
use touchpaper::{Compiler, Registry, schema};
use touchpaper_conformance::cases::{self, check_all};

fn validator(write: fn(&Registry) -> String) -> impl Fn(&Json) -> Result<(), String> {
    let (mut schemas, mut compiler) = (Schemas::new(), SchemaCompiler::new());
    let schema =
        serde_json::from_str(&write(Compiler::new().registry())).expect("a schema is JSON");
    compiler.add_resource("urn:schema", schema).expect("the name is free");
    let index = compiler.compile("urn:schema", &mut schemas).expect("it is a valid schema");
    move |document| {
        schemas.validate(document, index).map_err(|error| format!("{document}: {error:#}"))
    }
}

fn documents(verdict: &str) -> impl Iterator<Item = Json> {
    let cases = cases::verdicts()
        .into_iter()
        .filter(move |case| case["verdict"] == verdict && case["accident"].is_null());
    cases.filter_map(|case| {
        serde_json::to_value(case["toml"].as_str()?.parse::<toml::Table>().ok()?).ok()
    })
}

fn nodespec(mut fields: Json) -> Json {
    (fields["apiVersion"], fields["kind"]) = ("touchpaper/v1".into(), "NodeSpec".into());
    fields
}

#[test]
fn no_accepted_document_is_refused() {
    let (raw, spec) = (validator(schema::settings), validator(schema::nodespec));
    check_all(documents("accept"), |document| {
        raw(&document).and(spec(&nodespec(json!({ "settings": document["settings"] }))))
    });
}

#[test]
fn most_refused_documents_are_refused() {
    let raw = validator(schema::settings);
    let (refused, passed): (Vec<_>, Vec<_>) =
        documents("reject").partition(|document| raw(document).is_err());
    // The rest depend on the release or variant, or on more than a pattern can say.
    assert!(refused.len() > 2 * passed.len(), "{} refused, {} passed", refused.len(), passed.len());
}

#[test]
fn blocks_are_described() {
    let spec = validator(schema::nodespec);
    spec(&nodespec(json!({
        "labels": { "version": 1.1 },
        "taints": [{ "key": "gpu", "effect": "NoSchedule" }],
        "registry": { "credentials": [{ "registry": "a.example.com", "password": { "env": "PASSWORD" } }] },
        "pools": { "small": { "labels": { "version": null }, "taints": null } },
    })))
    .unwrap();
    for wrong in [
        json!({ "lables": {} }),
        json!({ "taints": [{ "key": "gpu", "effect": "Never" }] }),
        json!({ "boot": { "kernel": {} } }),
    ] {
        assert!(spec(&nodespec(wrong.clone())).is_err(), "{wrong}");
    }
}
