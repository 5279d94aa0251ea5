//! The declaration of one setting.

mod describe;
mod effect;
mod group;

pub use effect::NoEffect;
pub use group::Group;

use crate::{Format, ImageDefault, Kind, Release, Value, Variants};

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
    pub(crate) removed_on: Option<(Variants, Release)>,
    pub(crate) variants: Variants,
    pub(crate) keys: &'static [&'static Format],
    pub(crate) example_keys: &'static [&'static str],
    pub(crate) members: &'static [(&'static str, &'static str)],
    /// The item of `members` that this is, once the registry has spelled them out.
    pub(crate) member: (&'static str, &'static str),
    pub(crate) alias: Option<&'static str>,
    pub(crate) alias_since: Release,
    pub(crate) stored_as_alias: bool,
    foreign_names: &'static [&'static str],
    pub(crate) required: bool,
    /// A bit for each enclosing table that drops unknown keys, from the innermost.
    pub(crate) tolerant: u8,
    pub(crate) secrecy: Secrecy,
    pub(crate) secret_items: Option<fn(&Value<'_>) -> bool>,
    pub(crate) defaults: &'static [ImageDefault],
    restarts: Option<&'static [&'static str]>,
    restarts_on_ecs: Option<&'static [&'static str]>,
    reboot: Reboot,
    pub(crate) retired: Option<Release>,
    pub(crate) kubernetes: Option<u16>,
    pub(crate) no_effect: Option<&'static NoEffect>,
    pub(crate) respell: Option<fn(&mut Value<'_>)>,
    pub(crate) meaning: Option<fn(&mut Value<'_>)>,
    pub(crate) hint: Option<fn(&Value<'_>) -> Option<&'static str>>,
}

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
            removed_on: None,
            variants: Variants::ALL,
            keys: &[],
            example_keys: &[],
            members: &[],
            member: ("", ""),
            alias: None,
            alias_since: Release::FIRST,
            stored_as_alias: false,
            foreign_names: &[],
            required: false,
            tolerant: 0,
            secrecy: Secrecy::Public,
            secret_items: None,
            defaults: &[],
            restarts: None,
            restarts_on_ecs: None,
            reboot: Reboot::No,
            retired: None,
            kubernetes: None,
            no_effect: None,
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

    /// Like [`alias`](Self::alias), for a spelling that `release` added.
    pub const fn alias_since(mut self, alias: &'static str, release: Release) -> Self {
        self.alias_since = release;
        self.alias(alias)
    }

    /// What kubelet or Amazon Linux calls it. The node refuses these names, and the help leads
    /// from them to this setting. One that differs only in case and hyphens needs no mention.
    pub const fn elsewhere(mut self, names: &'static [&'static str]) -> Self {
        self.foreign_names = names;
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

    /// It is free text, such as a command, into which people write secrets. `may_hold_one` is asked
    /// about each item of a list, or else about the whole value.
    pub const fn secret_if(mut self, may_hold_one: fn(&Value<'_>) -> bool) -> Self {
        self.secret_items = Some(may_hold_one);
        self
    }

    /// What a node uses if user data leaves it unset. The first of these that applies counts.
    pub const fn defaults(mut self, defaults: &'static [ImageDefault]) -> Self {
        self.defaults = defaults;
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

    /// Some images accept it and then do nothing with it.
    pub const fn no_effect(mut self, no_effect: &'static NoEffect) -> Self {
        self.no_effect = Some(no_effect);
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
