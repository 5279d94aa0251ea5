//! Whether text looks like Bottlerocket configuration, told without parsing it.

mod settings;
mod words;

pub use settings::{
    fence_left_open, first_statement, holds_settings, is_for_another_os, is_settings_document,
    is_user_data_file, looks_like_settings, mentions_settings,
};
pub(crate) use settings::{has_any_key, is_script, wraps_settings};
pub use words::{
    Words, around, around_bottlerocket, contains, is_bottlerocket_choice, is_near_bottlerocket,
    may_choose_bottlerocket, mentions_bottlerocket,
};
