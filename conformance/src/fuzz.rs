//! The body of each fuzz target. The tests run them on the inputs that once failed.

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
