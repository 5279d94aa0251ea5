//! Whether Terraform has to do with Bottlerocket, told from its text without parsing it.

use touchpaper_core::{Registry, decode_base64};
use touchpaper_fleet::signs::{
    Words, around_bottlerocket, contains, holds_settings, mentions_bottlerocket, mentions_settings,
};
use touchpaper_format::Formats;

/// How base64 starts when it holds gzip.
const GZIP_IN_BASE64: &str = "H4sI";
/// How base64 starts when it holds `[settings`.
const SETTINGS_IN_BASE64: &str = "W3NldHRpbmdz";
/// The shortest base64 that could hold a setting.
const SHORTEST_BASE64: usize = 24;
/// The usual spellings of user data, whatever their first letter.
const USER_DATA: [&str; 4] = ["ser_data", "serdata", "serData", "ser-data"];
/// Code that launches nodes, or that hands something to what does, has one of these or user data.
const LAUNCH_WORDS: [&str; 11] = [
    "ami_",
    "aws_instance",
    "autoscaling_group",
    "bootstrap_extra_args",
    "helm_release",
    "launch_configuration",
    "launch_template",
    "manifest",
    "module \"",
    "node_group",
    "spot_instance",
];

#[rustfmt::skip]
const TELLING_WORDS: [&str; 14] = [
    "ottle", "OTTLE", "bootstrap_extra_args", "yamldecode",
    // A slip in `[settings` leaves one of its ends whole.
    "[set", "[Set", "[SET", "tings.", "tings]",
    // `settings` in base64, wherever it starts, and `[settings` under two layers.
    "c2V0dGluZ3", "NldHRpbmdz", "zZXR0aW5nc", "VzNObGRIUnBibWR6", GZIP_IN_BASE64,
];

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| contains(text, word))
}

/// Whether a file that cannot be read has to do with Bottlerocket.
pub(crate) fn shows_signs(registry: &Registry, text: &str) -> bool {
    mentions_bottlerocket(text)
        || holds_settings(registry, text)
        || mentions_settings(registry, text)
}

/// Whether it names Bottlerocket or its settings.
pub(crate) fn is_plainly_ours(registry: &Registry, text: &str) -> bool {
    names_bottlerocket(text)
        || mentions_settings(registry, text)
        || has_any(text, &["[set", "[Set"]) && holds_settings(registry, text)
        || contains(text, SETTINGS_IN_BASE64)
        || has_any(text, &USER_DATA) && has_encoded_settings(registry, text)
}

/// Whether it has a place for user data that any operating system may use.
pub(super) fn may_be_ours(text: &str) -> bool {
    has_any(text, &["EC2NodeClass", "bootstrap_extra_args"])
        || contains(text, GZIP_IN_BASE64) && has_any(text, &USER_DATA)
}

/// What shows that code, a file or a value may hold user data, or an object that a format reads.
pub(crate) struct Interest {
    words: Words,
    /// The API groups of the objects that deploy others. Those are followed only as Terraform's own values.
    deployers: Vec<&'static str>,
}

impl Interest {
    pub(crate) fn new(formats: Formats) -> Self {
        let kinds = |deploys| {
            formats.iter().filter(move |own| own.deploys == deploys).flat_map(|own| own.kinds)
        };
        let deployers: Vec<_> = kinds(true).map(|kind| kind.group).collect();
        let mut words = Vec::from(TELLING_WORDS.map(str::to_owned));
        words.extend(deployers.iter().map(|group| format!("\"{group}/")));
        for kind in kinds(false) {
            // Without its version, a group may be the name of a service or the start of a label.
            words.extend(["v", "$"].map(|version| format!("{}/{version}", kind.group)));
            words.extend((!kind.has_common_name).then(|| kind.name.to_owned()));
        }
        Self { words: Words::new(words), deployers }
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.words.are_in(text) || self.deployers.iter().any(|group| text.starts_with(group))
    }
}

/// Whether a module could make a node group of what it is given.
pub(super) fn may_launch(text: &str) -> bool {
    has_any(text, &LAUNCH_WORDS) || has_any(text, &USER_DATA)
}

/// A description does not count, nor does the update operator, which has no user data.
fn names_bottlerocket(text: &str) -> bool {
    const LONGEST_LINE: usize = 512;
    around_bottlerocket(text).any(|(before, after)| {
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_LINE))..];
        let line = near.rsplit('\n').next().unwrap_or(near).trim_start();
        let next_word = after.trim_start_matches(['-', '_']);
        !line.starts_with("description ")
            && !["update", "shadow"].iter().any(|word| next_word.starts_with(word))
    })
}

fn has_encoded_settings(registry: &Registry, text: &str) -> bool {
    let is_foreign = |letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '+' | '/');
    (text.split(is_foreign).filter(|run| run.len() >= SHORTEST_BASE64))
        .filter_map(|run| decode_base64(&run[..run.len() / 4 * 4]))
        .any(|bytes| mentions_settings(registry, &String::from_utf8_lossy(&bytes)))
}
