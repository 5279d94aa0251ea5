//! The declaration of one setting.

use std::borrow::Cow;

use crate::{Format, Kind, Release, Value, Variants};

/// Whether a setting's value may be shown outside the rendered user data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Secrecy {
    /// It may.
    Public,
    /// A URL that may carry a password. A diff shows it only if it has none.
    IfCredentials,
    /// Never.
    Secret,
}

/// Whether a change to a running node needs a reboot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reboot {
    /// No.
    No,
    /// Yes.
    Yes,
    /// Only to lower it.
    ToLower,
    /// Only to unload what is loaded.
    ToUnload,
    /// It runs at boot, so a change shows at the next one.
    RunsAtBoot,
}

/// One setting, declared as data.
///
/// In a path, `<name>` is a key that the user chooses, `[]` follows a list of tables, and `{}`
/// stands for each name given to [`each`](Self::each).
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub(crate) prefix: &'static str,
    pub(crate) path: &'static str,
    pub(crate) kind: Kind,
    example: &'static str,
    description: &'static str,
    pub(crate) since: Release,
    pub(crate) later_on: Option<(Variants, Release)>,
    pub(crate) variants: Variants,
    pub(crate) keys: &'static [&'static Format],
    pub(crate) example_keys: &'static [&'static str],
    pub(crate) members: &'static [(&'static str, &'static str)],
    /// The item of `members` that this is, once the registry has spelled them out.
    pub(crate) member: (&'static str, &'static str),
    pub(crate) alias: Option<&'static str>,
    pub(crate) stored_as_alias: bool,
    pub(crate) required: bool,
    /// A bit for each enclosing table that drops unknown keys, from the innermost.
    pub(crate) tolerant: u8,
    pub(crate) secrecy: Secrecy,
    restarts: Option<&'static [&'static str]>,
    restarts_on_ecs: Option<&'static [&'static str]>,
    reboot: Reboot,
    pub(crate) retired: Option<Release>,
    pub(crate) kubernetes: Option<u16>,
    pub(crate) respell: Option<fn(&mut Value<'_>)>,
    pub(crate) meaning: Option<fn(&mut Value<'_>)>,
    pub(crate) hint: Option<fn(&Value<'_>) -> Option<&'static str>>,
}

/// Declaring.
impl Setting {
    /// A setting at `path` below its [`Group`]. `example` is a TOML value.
    pub const fn new(
        path: &'static str,
        kind: Kind,
        example: &'static str,
        description: &'static str,
    ) -> Self {
        Self {
            prefix: "",
            path,
            kind,
            example,
            description,
            since: Release::FIRST,
            later_on: None,
            variants: Variants::ALL,
            keys: &[],
            example_keys: &[],
            members: &[],
            member: ("", ""),
            alias: None,
            stored_as_alias: false,
            required: false,
            tolerant: 0,
            secrecy: Secrecy::Public,
            restarts: None,
            restarts_on_ecs: None,
            reboot: Reboot::No,
            retired: None,
            kubernetes: None,
            respell: None,
            meaning: None,
            hint: None,
        }
    }

    /// The first release that has it, if later than its group's.
    pub const fn since(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.since = Release::new(major, minor, patch);
        self
    }

    /// Some variants got it only in a later release.
    pub const fn later_on(mut self, variants: Variants, release: Release) -> Self {
        self.later_on = Some((variants, release));
        self
    }

    /// Declares one setting for each name. Its words replace `{}` in the description.
    pub const fn each(mut self, names_and_words: &'static [(&'static str, &'static str)]) -> Self {
        self.members = names_and_words;
        self
    }

    /// Another accepted spelling of the last fixed key of the path.
    pub const fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    /// Like [`alias`](Self::alias), for the spelling that the datastore measures.
    pub const fn stored_as(mut self, alias: &'static str) -> Self {
        self.stored_as_alias = true;
        self.alias(alias)
    }

    /// The node refuses the enclosing table without it.
    pub const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    /// The enclosing table drops unknown keys instead of refusing them.
    pub const fn beside_unknown_keys(mut self) -> Self {
        self.tolerant |= 1;
        self
    }

    /// The table around the enclosing one drops unknown keys instead of refusing them.
    pub const fn below_unknown_keys(mut self) -> Self {
        self.tolerant |= 2;
        self
    }

    /// Its value must not be shown.
    pub const fn secret(mut self) -> Self {
        self.secrecy = Secrecy::Secret;
        self
    }

    /// It is a URL that may carry a password.
    pub const fn secret_if_credentials(mut self) -> Self {
        self.secrecy = Secrecy::IfCredentials;
        self
    }

    /// The services that a change restarts or runs again, in place of its group's.
    pub const fn restarts(mut self, services: &'static [&'static str]) -> Self {
        self.restarts = Some(services);
        self
    }

    /// The same on ECS variants, where that differs.
    pub const fn restarts_on_ecs(mut self, services: &'static [&'static str]) -> Self {
        self.restarts_on_ecs = Some(services);
        self
    }

    /// Whether a change needs a reboot.
    pub const fn reboot(mut self, reboot: Reboot) -> Self {
        self.reboot = reboot;
        self
    }

    /// From this release on it is accepted and does nothing.
    pub const fn retired(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.retired = Some(Release::new(major, minor, patch));
        self
    }

    /// It works only from Kubernetes `1.minor`.
    pub const fn kubernetes(mut self, minor: u16) -> Self {
        self.kubernetes = Some(minor);
        self
    }

    /// Rewrites an accepted value into the one spelling that is printed.
    pub const fn printed_as(mut self, respell: fn(&mut Value<'_>)) -> Self {
        self.respell = Some(respell);
        self
    }

    /// Rewrites a value so that spellings which mean the same are equal in a diff.
    pub const fn compared_as(mut self, meaning: fn(&mut Value<'_>)) -> Self {
        self.meaning = Some(meaning);
        self
    }

    /// Recognises a common wrong shape of the whole value, and says how to write it.
    pub const fn hint(mut self, hint: fn(&Value<'_>) -> Option<&'static str>) -> Self {
        self.hint = Some(hint);
        self
    }
}

/// Reading.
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
                super::Step::Item => {
                    path.push_str("[]");
                    continue;
                }
                super::Step::Fixed(key) => key,
                super::Step::Chosen => names.next().unwrap_or("name"),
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
        let chosen = self.steps().filter(|step| matches!(step, super::Step::Chosen)).count();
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
        let first = self.first_release(self.variants);
        let later = self.later_on.filter(|(_, release)| *release > first);
        let later = later
            .map(|(variants, release)| format!(" ({release} on {})", variants & self.variants));
        let names: Vec<_> = self.key_formats().map(Format::description).collect();
        let secret = match self.secrecy {
            Secrecy::Public => None,
            Secrecy::IfCredentials => Some("if it holds credentials"),
            Secrecy::Secret => Some("yes"),
        };
        let facts = [
            ("Value", Some(self.kind.describe(Release::NEWEST_KNOWN))),
            ("Name", (!names.is_empty()).then(|| names.join("; then "))),
            ("Required", self.required.then(|| "yes, in its table".to_owned())),
            ("Alias", self.alias.map(str::to_owned)),
            ("Since", Some(format!("{first}{}", later.unwrap_or_default()))),
            ("No effect from", self.retired.map(|release| release.to_string())),
            ("Kubernetes", self.kubernetes.map(|minor| format!("1.{minor} or later"))),
            ("Variants", Some(self.variants.to_string())),
            ("A change", self.cost(self.variants)),
            ("Secret", secret.map(str::to_owned)),
        ];
        facts.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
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

/// Settings that share the start of their path, and what else they have in common.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    settings: &'static [Setting],
    /// Holds the group's prefix and defaults.
    common: Setting,
}

impl Group {
    /// Settings below `prefix`, which leaves out `settings.` and may be empty.
    pub const fn new(prefix: &'static str, settings: &'static [Setting]) -> Self {
        Self { settings, common: Setting::new(prefix, Kind::Boolean, "", "") }
    }

    /// The variant families that have them. The default is all.
    pub const fn on(mut self, variants: Variants) -> Self {
        self.common.variants = variants;
        self
    }

    /// The first release that has any of them.
    pub const fn since(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.common = self.common.since(major, minor, patch);
        self
    }

    /// Some variants got them only in a later release.
    pub const fn later_on(mut self, variants: Variants, release: Release) -> Self {
        self.common = self.common.later_on(variants, release);
        self
    }

    /// The format of each `<name>` in their paths, in order, and an example of each.
    pub const fn keys(
        mut self,
        formats: &'static [&'static Format],
        examples: &'static [&'static str],
    ) -> Self {
        self.common.keys = formats;
        self.common.example_keys = examples;
        self
    }

    /// The services that a change restarts or runs again. Without this the cost is unknown.
    pub const fn restarts(mut self, services: &'static [&'static str]) -> Self {
        self.common = self.common.restarts(services);
        self
    }

    /// The same on ECS variants, where that differs.
    pub const fn restarts_on_ecs(mut self, services: &'static [&'static str]) -> Self {
        self.common = self.common.restarts_on_ecs(services);
        self
    }

    /// Each setting with the group's defaults filled in, and as it was declared.
    pub(crate) fn spell_out(&self) -> impl Iterator<Item = (Setting, &'static Setting)> {
        let common = &self.common;
        self.settings.iter().flat_map(move |own| {
            let members = if own.members.is_empty() { &[("", "")] } else { own.members };
            members.iter().map(move |&member| {
                (
                    Setting {
                        prefix: common.path,
                        member,
                        since: own.since.max(common.since),
                        later_on: own.later_on.or(common.later_on),
                        variants: common.variants,
                        keys: common.keys,
                        example_keys: common.example_keys,
                        restarts: own.restarts.or(common.restarts),
                        restarts_on_ecs: own.restarts_on_ecs.or(common.restarts_on_ecs),
                        ..*own
                    },
                    own,
                )
            })
        })
    }
}
