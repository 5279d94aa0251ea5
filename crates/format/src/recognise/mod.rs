//! What a file is, and whether it is a template. Plain functions of names and text.

mod aws;
mod classify;
mod kinds;
mod names;
mod source_code;
mod templates;

pub use aws::has_encoded_settings;
pub use classify::{FileKind, classify, is_candidate, is_utf16, readable};
pub use kinds::{Kind, is_manifest, is_our_manifest, may_hold_our_objects, names_a_kind};
pub use names::{
    Syntax, folded, has_template_ending, is_in_templates_folder, is_yaml, may_hold_user_data,
    name_shows_signs, stem,
};
pub(crate) use source_code::find_settings;
pub use templates::{Template, has_terraform_directive};
