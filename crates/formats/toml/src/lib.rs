//! Raw user data: TOML files, whole or fragments, and TOML in the strings of any YAML.

mod files;
mod network;
mod strings;

use touchpaper_format::Format;

pub use strings::describe_strings;

/// The launcher of user data that nothing is known to deliver.
const LAUNCHER: &str = "user-data";

/// The format. It looks into whatever YAML is left, so it comes last.
pub static FORMAT: Format = Format {
    rules: &[&network::SETTINGS_IN_NET_TOML],
    user_data: Some(files::describe),
    documents: Some(|cx, documents| {
        documents.iter().map(|document| describe_strings(cx, *document)).collect()
    }),
    ..Format::new("toml")
};
