//! From the evaluator's terms to what the engine and other formats take.

mod arguments;
mod document;
pub(crate) mod image;
mod value;
pub(crate) mod yaml;

pub(crate) use arguments::Arguments;
pub(crate) use document::{has_content, looks_like_settings, user_data};
pub(crate) use value::{digest, is_straight, known_text, value};
