//! The arguments that the module leaves out, or sends to the wrong system.

use touchpaper_core::{Fault, Registry, Severity, Shown, closest};
use touchpaper_fleet::System;
use touchpaper_format_aws::TERRAFORM_ENCODING;
use touchpaper_lang_terraform::{Alternative, Field, Shape};

use super::{
    group::{
        CLOUD_INIT, FRAGMENT, Group, RELEASE, SCRIPTS, TEMPLATE, V21, WANTS_HEADER, WANTS_LATEST,
    },
    selection::{Cause, Selection, Template},
};
use crate::{
    launch::ami_type,
    modules::source::EksPart,
    rules::DROPS,
    terms::{has_content, looks_like_settings},
};

/// Arguments that matter to Bottlerocket, and whose names are like no other that the module has.
const TELLING: [&str; 7] =
    [FRAGMENT, RELEASE, TEMPLATE, WANTS_HEADER, WANTS_LATEST, "ami_type", "block_device_mappings"];

fn lost(name: &str, field: &Field<'_>, why: &str) -> Fault {
    let message = format!("`{name}` never reaches a Bottlerocket node: {why}");
    Fault::new(&DROPS, field.key, message).key(name)
}

fn check_encoding(fragment: &Field<'_>) -> Option<Fault> {
    let is_encoded = |branch: &Alternative<'_>| matches!(branch.term.shape, Shape::Base64 { .. });
    if !fragment.value.alternatives().iter().any(is_encoded) {
        return None;
    }
    let message =
        format!("`{FRAGMENT}` is base64, and the module encodes it again, so no node can read it");
    Some(
        Fault::new(&TERRAFORM_ENCODING, fragment.key, message)
            .key(FRAGMENT)
            .help("give it the plain TOML"),
    )
}

impl Group<'_, '_> {
    pub(super) fn check(&self, registry: &Registry, selection: &Selection) -> Vec<Fault> {
        let mut faults = Vec::new();
        // One that goes on to EKS is held to its spelling there.
        if self.part != EksPart::Managed || self.has_own_image() != Some(false) {
            faults.extend(self.given.get("ami_type").and_then(ami_type::check_spelling));
        }
        faults.extend(self.check_platform(selection));
        faults.extend(
            self.given
                .iter()
                .filter_map(|(name, field)| self.check_name(registry, name, field, selection)),
        );
        if self.own_template().is_none() {
            faults.extend(self.check_fragment(registry, selection));
        }
        if self.given.get(TEMPLATE).is_none_or(|path| path.is_empty()) {
            faults.extend(
                SCRIPTS.iter().filter_map(|name| self.check_script(registry, name, selection)),
            );
        }
        if selection.image.system == System::Bottlerocket && self.part != EksPart::UserData {
            faults.extend(
                CLOUD_INIT.iter().filter_map(|name| self.check_cloud_init(name, selection)),
            );
        }
        if selection.image.system == System::Bottlerocket && self.part == EksPart::Managed {
            faults.extend(self.check_disk_size());
            faults.extend(self.check_pin());
        }
        faults
    }

    /// A group of a cluster may have any attribute, and the module passes over those that it does not know.
    fn check_name(
        &self,
        registry: &Registry,
        name: &str,
        field: &Field<'_>,
        selection: &Selection,
    ) -> Option<Fault> {
        if self.inherited.is_none() || TELLING.contains(&name) || SCRIPTS.contains(&name) {
            return None;
        }
        let is_settings =
            field.value.as_list().is_none() && looks_like_settings(registry, &field.value, false);
        let is_ours = is_settings
            || selection.image.system == System::Bottlerocket
            || field.value.constant().is_some_and(|value| value.starts_with("BOTTLEROCKET"));
        let meant = closest(name, TELLING).or(is_settings.then_some(FRAGMENT));
        let meant = meant.filter(|meant| is_ours && self.given.lacks(meant))?;
        let message =
            format!("the module does not read {}, so it never reaches a node", Shown(name));
        Some(
            Fault::new(&DROPS, field.key, message)
                .key(meant)
                .help(format!("did you mean `{meant}`?")),
        )
    }

    fn check_fragment(&self, registry: &Registry, selection: &Selection) -> Option<Fault> {
        let fragment = self.given.field(FRAGMENT).filter(|field| has_content(&field.value))?;
        let is_settings = looks_like_settings(registry, &fragment.value, true);
        match (selection.template, self.lacks_launch_template()) {
            (Template::Bottlerocket | Template::Unknown, None) => {
                check_encoding(fragment).filter(|_| is_settings && self.given.lacks(TEMPLATE))
            }
            (Template::Unknown, Some(_)) if !is_settings => None,
            (Template::Other(Cause::NotAsked), Some(_)) => None,
            (_, Some(switch)) => {
                let why = format!("with `{switch} = false`, the module's user data is not used");
                let help = format!(
                    "remove `{switch}`, or put these settings in the launch template that the group uses"
                );
                Some(lost(FRAGMENT, fragment, &why).help(help))
            }
            (Template::Other(cause), None) => {
                self.check_misdirected(fragment, is_settings, cause, selection.image.system)
            }
        }
    }

    /// The fault of a fragment that goes into the template of another system.
    fn check_misdirected(
        &self,
        fragment: &Field<'_>,
        is_settings: bool,
        cause: Cause,
        boots: System,
    ) -> Option<Fault> {
        let harm = if !self.sends_own_text() {
            None
        } else if boots == System::Bottlerocket {
            Some("the Bottlerocket image gets user data that it cannot read")
        } else {
            (is_settings && self.pastes_fragment())
                .then_some("the settings break that system's bootstrap script")
        };
        let is_meant = cause != Cause::NotAsked || is_settings && self.own(FRAGMENT).is_some();
        let why = self.explain(cause);
        let fault = match harm {
            Some(harm) => {
                lost(FRAGMENT, fragment, &format!("{why}, and {harm}")).severity(Severity::Error)
            }
            None if is_meant && self.given.lacks(TEMPLATE) => lost(FRAGMENT, fragment, &why),
            None => return None,
        };
        Some(fault.help(self.remedy(cause)))
    }

    /// Every other template has the fragment in a script, but that of Amazon Linux 2023 leaves it out.
    fn pastes_fragment(&self) -> bool {
        match self.given.get("ami_type") {
            Some(ami_type) => ami_type.constant().is_some_and(|name| !name.starts_with("AL2023")),
            None => self.version() < V21,
        }
    }

    /// `platform` picks only the template, so without an image of that system a group boots Amazon Linux.
    fn check_platform(&self, selection: &Selection) -> Option<Fault> {
        let is_chosen = self.given.constant("platform").is_some_and(|name| name == "bottlerocket");
        let brings_template = self.lacks_launch_template().is_some()
            && (!self.given.lacks("launch_template_id")
                || self.own("launch_template_name").is_some());
        let is_amazon_linux = selection.template == Template::Bottlerocket
            && selection.image.system == System::Other
            && self.has_own_image() == Some(false);
        let platform = self
            .given
            .field("platform")
            .filter(|_| is_chosen && is_amazon_linux && !brings_template)?;
        let has_text =
            self.given.get(FRAGMENT).is_some_and(has_content) && self.has_launch_template();
        let (severity, outcome) = if has_text || self.sends_own_text() {
            (Severity::Error, "Amazon Linux, which cannot read its TOML")
        } else {
            (Severity::Warning, "Amazon Linux")
        };
        let message = format!(
            "`platform` chooses only the user data, so this group boots {outcome}{}",
            self.assumption()
        );
        let help = match self.part {
            EksPart::Managed => "add an `ami_type` such as \"BOTTLEROCKET_x86_64\"",
            _ => "add the `ami_id` of a Bottlerocket image",
        };
        Some(
            Fault::new(&DROPS, platform.key, message).severity(severity).key("platform").help(help),
        )
    }

    fn check_script(
        &self,
        registry: &Registry,
        name: &str,
        selection: &Selection,
    ) -> Option<Fault> {
        let script = self.given.field(name).filter(|field| has_content(&field.value))?;
        let is_settings = looks_like_settings(registry, &script.value, true);
        let help = match selection.template {
            Template::Bottlerocket | Template::Unknown if is_settings => {
                "move these settings to `bootstrap_extra_args`"
            }
            Template::Bottlerocket if self.own(name).is_some() => {
                "use settings in `bootstrap_extra_args`, or run the script from a bootstrap container"
            }
            _ => return None,
        };
        Some(lost(name, script, "the module's template for Bottlerocket leaves it out").help(help))
    }

    fn check_cloud_init(&self, name: &str, selection: &Selection) -> Option<Fault> {
        let parts = self.own(name).filter(|_| selection.template == Template::Bottlerocket)?;
        let has_parts = |branch: &Alternative<'_>| {
            branch
                .term
                .as_list()
                .is_some_and(|items| items.iter().any(|item| item.as_object().is_some()))
        };
        if !parts.value.alternatives().iter().all(has_parts) {
            return None;
        }
        let message =
            format!("`{name}` never reaches a Bottlerocket node, which has no cloud-init");
        let help =
            "use settings in `bootstrap_extra_args`, or run a script from a bootstrap container";
        Some(Fault::new(&DROPS, parts.key, message).key(name).help(help))
    }

    /// The argument `name`, if it is written out in every branch.
    fn written_out(&self, name: &str) -> Option<&Field<'_>> {
        let is_written =
            |branch: &Alternative<'_>| branch.term.constant().is_some_and(|text| !text.is_empty());
        self.given.field(name).filter(|field| field.value.alternatives().iter().all(is_written))
    }

    fn check_disk_size(&self) -> Option<Fault> {
        let size =
            self.written_out("disk_size").filter(|_| self.passes_disk_size() == Some(false))?;
        let message = "the module drops `disk_size` for a group with a launch template, so the data volume keeps its size";
        let help = "give the size to `/dev/xvdb` in `block_device_mappings`";
        Some(Fault::new(&DROPS, size.key, message).key("disk_size").help(help))
    }

    fn check_pin(&self) -> Option<Fault> {
        let is_ignored = self.has_own_image() == Some(false) && self.wants_latest() == Some(true);
        let pin = self.written_out(RELEASE).filter(|_| is_ignored)?;
        let by_default = match self.given.get(WANTS_LATEST) {
            Some(_) => String::new(),
            None if self.call.version.is_some() => ", as it is by default from version 21".into(),
            None => format!(", as it is by default from version 21{}", self.assumption()),
        };
        let message = format!(
            "the module ignores this pin while `{WANTS_LATEST}` is true{by_default}, so an apply after \
             any new release replaces the nodes"
        );
        let help = format!("set `{WANTS_LATEST} = false`, or remove the pin");
        Some(Fault::new(&DROPS, pin.key, message).key(RELEASE).help(help))
    }
}
