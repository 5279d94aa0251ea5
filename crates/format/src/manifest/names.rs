//! The fields of a mapping that are missing, misspelt or unknown.

use touchpaper_core::{Entry, Fault, Rule, Shown, closest, rules};

use super::{fields::Fields, map::Map};

impl Fields<'_> {
    /// Reports that `parent` lacks `key`, or has it misspelt, unless a placeholder may be meant for it.
    pub fn missing(&mut self, parent: Map<'_>, key: &str) {
        self.missing_beside(parent, key, &[]);
    }

    /// Like [`missing`](Self::missing), where the `similar` fields are no misspellings of `key`.
    pub fn missing_beside(&mut self, parent: Map<'_>, key: &str, similar: &[&str]) {
        let is_slip =
            |name: &str| name != key && !similar.contains(&name) && closest(name, [key]).is_some();
        if let Some(entry) = parent.entries().find(|entry| entry.name().is_some_and(is_slip)) {
            let fault = unknown_field(&rules::UNKNOWN_FIELD, entry);
            self.report(fault.did_you_mean(entry.key().as_str(), key));
        } else if let Some(parent) =
            parent.0.filter(|_| parent.entries().all(|entry| entry.name().is_some()))
        {
            let fault = Fault::at(&rules::MISSING_VALUE, parent, format!("this lacks `{key}`"));
            self.report(fault.help(format!("add `{key}`")).if_complete());
        }
    }

    /// Reports every field of `map` that is not among `known`.
    pub fn only(&mut self, map: Map<'_>, known: &[&str]) {
        self.unknown(map, &[known], Some(&rules::UNKNOWN_FIELD));
    }

    /// Reports each of `names` that stands in `map`, although it belongs under `home`.
    pub fn misplaced(&mut self, map: Map<'_>, names: &[&str], home: &str) {
        for entry in names.iter().filter_map(|name| map.entry(name)) {
            self.report(unknown_field(&rules::UNKNOWN_FIELD, entry).help(belongs_under(home)));
        }
    }

    /// Reports near misses of `known`, in a mapping that has other fields too.
    pub fn no_typos(&mut self, map: Map<'_>, known: &[&str]) {
        self.unknown(map, &[known], None);
    }

    /// Reports near misses of `known`, and with `others` any field that is not known.
    pub fn unknown(&mut self, map: Map<'_>, known: &[&[&str]], others: Option<&'static Rule>) {
        self.unknown_with_advice(map, known, others, |_| None);
    }

    /// Like [`unknown`](Self::unknown), where `advise` may know what to write in a field's place.
    pub fn unknown_with_advice(
        &mut self,
        map: Map<'_>,
        known: &[&[&str]],
        others: Option<&'static Rule>,
        advise: impl Fn(&str) -> Option<String>,
    ) {
        let known = || known.iter().copied().flatten().copied();
        for entry in map.entries() {
            let Some(name) = entry
                .name()
                .filter(|name| !known().any(|field| field == *name) && *name != "$patch")
            else {
                continue;
            };
            let (rule, help) = match (closest(name, known()), others) {
                (Some(field), _) => {
                    self.report(
                        unknown_field(&rules::UNKNOWN_FIELD, entry).did_you_mean(name, field),
                    );
                    continue;
                }
                (None, Some(rule)) if let Some(help) = advise(name) => (rule, help),
                (None, Some(rule)) if known().count() <= 8 => (
                    rule,
                    format!("the fields here are {}", known().collect::<Vec<_>>().join(", ")),
                ),
                (None, Some(rule)) => (rule, "remove it, or check its indentation".to_owned()),
                (None, None) => continue,
            };
            self.report(unknown_field(rule, entry).help(help));
        }
    }
}

/// The fault of a field that its mapping does not have.
pub fn unknown_field(rule: &'static Rule, entry: &Entry<'_>) -> Fault {
    let name = Shown(entry.key().as_str());
    Fault::at_key(rule, entry, format!("{name} is not a field here, so it is refused or lost"))
}

/// The help for a field that stands one level off.
pub fn belongs_under(home: &str) -> String {
    format!("it belongs under `{home}`: check its indentation")
}
