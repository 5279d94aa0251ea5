//! Keys that the model or the datastore refuses.

use super::{Conformer, Trail};
use crate::{Advice, Data, Format, Release, Severity, Shown, Value, dotted, model::Branch, rules};

/// The longest name in the datastore, and the longest file name under it.
pub(super) const STORE_LIMIT: usize = 255;

/// The longest file name for `value`'s key. From 1.33.0, a file of metadata lies beside each
/// stored value, under the same name with a suffix of nine bytes.
fn file_name_limit(value: &Value<'_>, release: Release) -> usize {
    let has_metadata = release >= Release::new(1, 33, 0) && !matches!(value.data, Data::Table(_));
    if has_metadata { STORE_LIMIT - 9 } else { STORE_LIMIT }
}

impl Conformer<'_> {
    /// Checks a key that the user chose.
    pub(super) fn chosen_key(
        &mut self,
        format: &Format,
        value: &Value<'_>,
        trail: &Trail<'_>,
    ) -> bool {
        let key = trail.name();
        let stored = trail.stored.is_some() && !value.is_hollow();
        let broken = [Some(format.in_release(self.release)), stored.then_some(&Format::STORE_KEY)]
            .into_iter()
            .flatten()
            .find(|format| !format.accepts(key));
        if let Some(format) = broken {
            let message = format!(
                "{} is not a valid key in `{}`, so the node refuses all of its settings",
                Shown(key),
                trail.outer()
            );
            let fault = trail.fault(&rules::INVALID_KEY, message);
            let later = format.first_release_for(key, self.release);
            let upgrade = later
                .map(|first| Advice::new(format!("use release {first} or later, which takes it")));
            self.faults.push(match upgrade.or_else(|| format.advise?(key)) {
                Some(advice) => fault.help(advice.help),
                None => fault.help(format!("a key here must be {}", format.description)),
            });
            return false;
        }
        // In a file name, each dot and slash is percent-encoded.
        let file_name = || key.len() + 2 * key.bytes().filter(|byte| b"./".contains(byte)).count();
        let limit = file_name_limit(value, self.release);
        if stored && key.len() * 3 > limit && file_name() > limit {
            let message = format!(
                "the node stores this key as a file name of {} bytes, and its limit is {limit}",
                file_name()
            );
            let help = "shorten the key: each dot and slash counts three bytes";
            self.faults.push(trail.fault(&rules::KEY_TOO_LONG, message).help(help));
            return false;
        }
        true
    }

    pub(super) fn check_length(&mut self, trail: &Trail<'_>) {
        // Quotes cannot double the length, so a short name needs no count of them.
        let length = trail
            .stored
            .filter(|length| *length > STORE_LIMIT / 2)
            .map(|length| length + trail.quotes());
        if let Some(length) = length.filter(|length| *length > STORE_LIMIT) {
            let message = format!(
                "the full name of this setting is {length} bytes, and the node's limit is {STORE_LIMIT}"
            );
            let help = format!("shorten the key by {} characters", length - STORE_LIMIT);
            self.faults.push(trail.fault(&rules::KEY_TOO_LONG, message).help(help));
        }
    }

    /// Reports a key that `table` does not declare, or that the feature `absent` would.
    pub(super) fn undeclared(
        &mut self,
        table: &Branch,
        absent: Option<&str>,
        value: &mut Value<'_>,
        trail: &Trail<'_>,
    ) {
        let key = trail.name();
        if let Some(feature) = absent {
            let message = format!("`{trail}` cannot be checked: its section is not built in");
            let help = format!("enable the `{feature}` feature of the touchpaper crate");
            self.faults.push(trail.fault(&rules::NOT_BUILT_IN, message).help(help));
            self.sources.conceal_value(trail.span(), value);
            return;
        }
        if key.contains(crate::HOLE)
            && self.sources.of(trail.span()).is_some_and(crate::Source::is_template)
        {
            self.blank(trail.span());
            return;
        }
        let starts_known_key = |(name, _): &(&str, Branch)| {
            name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.'))
        };
        if table.fixed.iter().any(starts_known_key) && self.split_key(value, trail) {
            return;
        }

        let guess = self.registry.guess_in(table, key);
        if self.registry.may_hide_secret(table, key, guess.as_ref()) {
            self.sources.conceal_value(trail.span(), value);
        }
        let help = guess.as_ref().map(|guess| guess.help(key));
        let fault = if table.tolerant {
            let message =
                format!("`{trail}` is not a setting, and the node drops it without a word");
            trail
                .fault(&rules::IGNORED_KEY, message)
                .help(help.unwrap_or_else(|| "remove it".into()))
        } else if guess.is_none() && self.release.is_beyond_known() {
            let newest = Release::NEWEST_KNOWN;
            let message = format!(
                "`{trail}` is not a setting up to Bottlerocket {newest}; it is passed on unchecked"
            );
            let help = "if the release lacks it too, the node refuses all of its settings";
            trail.fault(&rules::UNKNOWN_SETTING, message).help(help).severity(Severity::Warning)
        } else {
            let message =
                format!("`{trail}` is not a setting, so the node refuses all of its settings");
            let help = help.unwrap_or_else(|| {
                let advice =
                    match table.fixed.iter().map(|(name, _)| dotted([*name])).collect::<Vec<_>>() {
                        few if few.len() <= 8 => format!("the keys here are {}", few.join(", ")),
                        _ => format!(
                            "remove it; `touchpaper explain {}` lists what belongs here",
                            trail.outer()
                        ),
                    };
                if self.release < Release::NEWEST_KNOWN {
                    return advice;
                }
                format!(
                    "{advice}. If a newer release has added it, name that one as the `os-version`"
                )
            });
            trail.fault(&rules::UNKNOWN_SETTING, message).help(help)
        };
        self.faults.push(fault.suggest_guess(key, guess.as_ref()));
        self.settle(value, trail);
    }
}
