//! The body of each fuzz target. The tests run them on the inputs that once failed.

use std::{collections::BTreeMap, path::PathBuf};

use touchpaper_core::{Budget, Sources};
use touchpaper_files::Reader;
use touchpaper_lang_helm::{Chart, Release};
use touchpaper_syntax::template;

use crate::properties::{
    any_input_is_handled, generated_document_is_kept, lenient, toml_agrees_with_the_node,
};

/// Raw user data, from text to checked bytes.
pub fn toml(bytes: &[u8]) {
    any_input_is_handled("node.toml", bytes, false);
    if let Ok(text) = str::from_utf8(bytes) {
        toml_agrees_with_the_node(text);
    }
}

/// Every kind of manifest, from text to checked bytes.
pub fn yaml(bytes: &[u8]) {
    any_input_is_handled("node.yaml", bytes, false);
}

/// Terraform.
pub fn hcl(bytes: &[u8]) {
    any_input_is_handled("main.tf", bytes, false);
}

/// Terraform's and Helm's templates, of TOML and of YAML.
pub fn template(bytes: &[u8]) {
    for name in ["node.toml.tftpl", "node.yaml.tpl", "templates/node.yaml"] {
        any_input_is_handled(name, bytes, false);
    }
}

/// Go's templates and Helm's functions. The bytes are a template, and after a zero byte its values.
///
/// # Panics
///
/// If a byte that is printed does not lead back to a place in the chart.
pub fn chart(bytes: &[u8]) {
    let mut texts = bytes.splitn(2, |byte| *byte == 0);
    let files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::from([
        ("Chart.yaml".into(), b"name: nodes".into()),
        ("templates/a.yaml".into(), [b"wanted", texts.next().unwrap_or_default()].concat()),
        ("values.yaml".into(), texts.next().unwrap_or(b"a: {b: [1, x], c: \"y\\nz\"}").into()),
    ]);
    let (sources, budget) = (Sources::default(), Budget::default());
    let reader = Reader::new(&files, &sources);
    let chart = Chart::open(&reader, &budget, "", std::rc::Rc::new(|text| text.contains("wanted")))
        .expect("it has a Chart.yaml");
    let renderings = [
        chart.render(&reader, &budget, &Release::default()),
        chart.render_for_any_values(&reader, &budget),
    ];
    for output in renderings.iter().flat_map(|rendered| &rendered.outputs) {
        template::edit::rewrite(&output.parts, &mut |_, span, _| {
            assert!(sources.text_at(sources.resolve(span)).is_some(), "{span:?} is no place");
            Vec::new()
        });
    }
}

/// Bytes of no stated format, as they come and inside base64 and gzip.
pub fn encoded(bytes: &[u8]) {
    let wrapped = touchpaper_core::base64(&touchpaper_core::gzip(bytes));
    for bytes in [bytes, wrapped.as_bytes()] {
        any_input_is_handled("user-data", bytes, true);
    }
}

/// Documents that are generated from the declarations, with the bytes as the choices.
pub fn render(bytes: &[u8]) {
    generated_document_is_kept(&lenient(), bytes);
}
