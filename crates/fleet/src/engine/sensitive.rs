//! What may be said of text that its input marks as sensitive.

use touchpaper_core::{Fault, Rule, rules};

use super::Judgement;
use crate::{Visibility, launch, rules::NOT_TOML};

/// The rules whose messages name keys, and never a value.
static NAMING_ONLY_KEYS: [&Rule; 7] = [
    &rules::DUPLICATE_KEY,
    &rules::MISSING_SETTING,
    &rules::SETTING_TOO_NEW,
    &rules::TOO_LARGE_FOR_EC2,
    &rules::UNKNOWN_SETTING,
    &rules::WRONG_VARIANT,
    &NOT_TOML,
];

impl Judgement {
    /// Takes every value out of what is said of its groups.
    pub fn withhold_values(&mut self) {
        self.change_faults(|fault| Some(without_values(fault)));
        for group in &mut self.groups {
            group.visibility = group.visibility.max(Visibility::Sensitive);
        }
    }
}

fn without_values(fault: Fault) -> Fault {
    if NAMING_ONLY_KEYS.iter().chain(launch::RULES).any(|rule| fault.is(rule)) {
        return fault;
    }
    let help =
        "the plan marks this text sensitive, so check the file that it comes from for details";
    fault.in_general_words().help(help)
}
