//! What a declaration says, for `explain`, the reference and `diff`.

use std::borrow::Cow;

use super::{Reboot, Secrecy, Setting};
use crate::{Format, Kind, Release, Variants, defaults, model::Step};

impl Setting {
    /// The full dotted path, from `settings`.
    pub fn path(&self) -> String {
        self.spelled(&mut std::iter::repeat("<name>"))
    }

    /// The full dotted path with an example in place of each `<name>`.
    pub fn example_path(&self) -> String {
        self.spelled(&mut self.example_keys.iter().copied())
    }

    fn spelled(&self, names: &mut dyn Iterator<Item = &'static str>) -> String {
        let mut path = String::from("settings");
        for step in self.steps() {
            let key = match step {
                Step::Item => {
                    path.push_str("[]");
                    continue;
                }
                Step::Fixed(key) => key,
                Step::Chosen => names.next().unwrap_or("name"),
            };
            let key = if key == "<name>" { key.to_owned() } else { crate::dotted([key]) };
            path.extend([".", &key]);
        }
        path
    }

    /// A document that sets it to its example.
    pub fn example_toml(&self) -> String {
        let path = self.example_path();
        let key_start = match path.strip_suffix('"') {
            Some(quoted) => quoted.rfind('"'),
            None => path.rfind('.').map(|dot| dot + 1),
        };
        let (table, key) = path.split_at(key_start.unwrap_or_default());
        let table = table.trim_end_matches('.');
        match table.strip_suffix("[]") {
            Some(list) => format!("[[{list}]]\n{key} = {}\n", self.example),
            None => format!("[{table}]\n{key} = {}\n", self.example),
        }
    }

    /// An accepted value, as TOML.
    pub fn example(&self) -> &'static str {
        self.example
    }

    /// What it does.
    pub fn description(&self) -> Cow<'static, str> {
        match self.member {
            ("", _) => self.description.into(),
            (_, words) => self.description.replace("{}", words).into(),
        }
    }

    /// The values that it takes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The format of each `<name>` in its path.
    pub fn key_formats(&self) -> impl Iterator<Item = &'static Format> {
        let chosen = self.steps().filter(|step| matches!(step, Step::Chosen)).count();
        self.keys.iter().copied().take(chosen)
    }

    /// The first release that has it on any of `variants`.
    pub fn first_release(&self, variants: Variants) -> Release {
        match self.later_on {
            Some((late, release)) if (variants & self.variants).within(late) => {
                release.max(self.since)
            }
            _ => self.since,
        }
    }

    /// The variant families that lost it again, and the first release without it.
    pub fn removal(&self) -> Option<(Variants, Release)> {
        self.removed_on
    }

    /// What kubelet or Amazon Linux calls it.
    pub fn names_elsewhere(&self) -> &'static [&'static str] {
        self.foreign_names
    }

    /// The variant families that have it.
    pub fn variants(&self) -> Variants {
        self.variants
    }

    /// The other spelling of the last fixed key of its path.
    pub fn other_spelling(&self) -> Option<&'static str> {
        self.alias
    }

    /// Whether the node refuses the enclosing table without it.
    pub fn is_required(&self) -> bool {
        self.required
    }

    /// Whether its value may be shown.
    pub fn secrecy(&self) -> Secrecy {
        self.secrecy
    }

    /// The release from which it does nothing.
    pub fn retired_in(&self) -> Option<Release> {
        self.retired
    }

    /// The `N` of the first Kubernetes `1.N` on which it works.
    pub fn first_kubernetes_minor(&self) -> Option<u16> {
        self.kubernetes
    }

    /// All that is declared of it besides its description and example, as labels and their text.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        self.facts_for(None)
    }

    /// The same with only the default of `last_key`, where the user chooses that, as for a sysctl.
    pub fn facts_for(&self, last_key: Option<&str>) -> Vec<(&'static str, String)> {
        let first = self.first_release(self.variants);
        let later = self.later_on.filter(|(_, release)| *release > first);
        let later = later
            .map(|(variants, release)| format!(" ({release} on {})", variants & self.variants));
        let names: Vec<_> = self
            .key_formats()
            .map(|format| format.in_release(Release::NEWEST_KNOWN).description())
            .collect();
        let elsewhere = self.foreign_names.join(", ");
        let removal =
            self.removed_on.map(|(variants, release)| format!("in {release} on {variants}"));
        let secret = match self.secrecy {
            Secrecy::Public => self.secret_items.map(|_| "if it may hold one"),
            Secrecy::IfCredentials => Some("if it holds credentials"),
            Secrecy::Secret => Some("yes"),
        };
        let facts = [
            ("Value", Some(self.kind.describe(Release::NEWEST_KNOWN))),
            ("Name", (!names.is_empty()).then(|| names.join("; then "))),
            ("Required", self.required.then(|| "yes, in its table".to_owned())),
            ("Alias", self.alias.map(str::to_owned)),
            ("Elsewhere", (!elsewhere.is_empty()).then_some(elsewhere)),
            ("Since", Some(format!("{first}{}", later.unwrap_or_default()))),
            ("Removed", removal),
            ("No effect", self.no_effect.map(|no_effect| no_effect.when.to_owned())),
            ("No effect from", self.retired.map(|release| release.to_string())),
            ("Kubernetes", self.kubernetes.map(|minor| format!("1.{minor} or later"))),
            ("Variants", Some(self.variants.to_string())),
            ("A change", self.cost(self.variants)),
            ("Secret", secret.map(str::to_owned)),
        ];
        let facts = facts.into_iter().filter_map(|(label, text)| Some((label, text?)));
        facts
            .chain(defaults::describe(self, last_key).into_iter().map(|text| ("Default", text)))
            .collect()
    }

    /// The name that stands for `{}` in its path, if that has one.
    pub(crate) fn member_name(&self) -> Option<&'static str> {
        Some(self.member.0).filter(|name| !name.is_empty())
    }

    /// What stands for `{}` or the first `<name>` of its path in `keys`, which lead to it.
    pub(crate) fn name_in<'k>(&self, keys: &[&'k str]) -> Option<&'k str> {
        let chosen = || keys.get(self.steps().position(|step| step == Step::Chosen)?).copied();
        self.member_name().or_else(chosen)
    }

    /// The values of `<name>` that have defaults of their own, in order.
    pub(crate) fn names_with_defaults(&self) -> Vec<&'static str> {
        if self.member_name().is_some() {
            return Vec::new();
        }
        let mut names: Vec<_> = self.defaults.iter().flat_map(|own| own.names).copied().collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// What applying a change to a running node of `variants` costs, in words, where that is known.
    pub fn cost(&self, variants: Variants) -> Option<String> {
        let on_ecs = self.restarts_on_ecs.filter(|_| variants.within(Variants::ECS));
        let restarts = on_ecs.or(self.restarts).map(|services| match services {
            [] => "no restart".to_owned(),
            services => format!("restarts {}", services.join(", ")),
        });
        match self.reboot {
            Reboot::No => restarts,
            Reboot::Yes => Some("needs a reboot".into()),
            Reboot::ToLower => Some("needs a reboot to lower it".into()),
            Reboot::ToUnload => Some("needs a reboot to unload a loaded module".into()),
            Reboot::RunsAtBoot => Some("needs a reboot: it runs at boot".into()),
        }
    }
}
