//! The arguments of one node group, and the version of the module that reads them.

use std::collections::BTreeSet;

use touchpaper_core::{HOLE, Span};
use touchpaper_lang_terraform::Field;
use touchpaper_syntax::template;

use crate::{
    modules::source::{Call, EksPart, ModuleVersion},
    terms::Arguments,
};

/// The argument that holds a group's fragment.
pub(crate) const FRAGMENT: &str = "bootstrap_extra_args";
pub(super) const SCRIPTS: [&str; 2] = ["pre_bootstrap_user_data", "post_bootstrap_user_data"];
pub(super) const CLOUD_INIT: [&str; 2] = ["cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"];
pub(super) const TEMPLATE: &str = "user_data_template_path";
pub(super) const WANTS_HEADER: &str = "enable_bootstrap_user_data";
pub(super) const RELEASE: &str = "ami_release_version";
pub(super) const WANTS_LATEST: &str = "use_latest_ami_release_version";

pub(super) const V19: ModuleVersion = [19, 0, 0];
pub(super) const V21: ModuleVersion = [21, 0, 0];
const NEWEST: ModuleVersion = [u32::MAX; 3];
const NEWEST_20: ModuleVersion = [20, u32::MAX, u32::MAX];
/// The last in which `platform` selects for every kind of group.
const NEWEST_WITH_PLATFORM: ModuleVersion = [20, 8, u32::MAX];

#[derive(Clone)]
pub(super) struct Group<'g, 's> {
    pub(super) call: &'g Call<'g, 's>,
    /// The submodule that makes it.
    pub(super) part: EksPart,
    pub(super) address: String,
    pub(super) span: Span,
    /// What the submodule is given.
    pub(super) given: Arguments<'s>,
    /// The arguments that it has from the defaults of a cluster's groups, if it belongs to a cluster.
    pub(super) inherited: Option<BTreeSet<String>>,
}

impl<'g, 's> Group<'g, 's> {
    /// The group of a submodule that is called directly.
    pub(super) fn alone(call: &'g Call<'g, 's>, part: EksPart) -> Self {
        let (address, span) = (call.instance.address(), call.instance.span);
        Self { call, part, address, span, given: call.given.clone(), inherited: None }
    }

    /// Where the module is named. What it adds is reported there.
    pub(super) fn source(&self) -> Span {
        self.call.instance.source_span
    }

    /// The size of the cluster's arguments that each of its groups is compared by.
    pub(super) fn size_of_cluster(&self) -> usize {
        let shared = self.call.given.iter().filter(|(name, _)| !name.contains("_node_group"));
        shared.map(|(_, field)| field.value.size).sum()
    }

    /// An argument that is written for this very group. Defaults are there for those that can use them.
    pub(super) fn own(&self, name: &str) -> Option<&Field<'s>> {
        let is_inherited = self.inherited.as_ref().is_some_and(|names| names.contains(name));
        self.given.field(name).filter(|_| !is_inherited)
    }

    /// The path of a template that replaces the module's, if that is known in some branch.
    pub(super) fn own_template(&self) -> Option<&Field<'s>> {
        let path = self.given.field(TEMPLATE)?;
        let written = path.value.alternatives();
        let mut written =
            written.iter().filter_map(|path| path.term.as_parts().map(template::outline));
        written.any(|path| !path.is_empty() && !path.contains(HOLE)).then_some(path)
    }

    /// Whether the module writes the cluster's details, if that is known.
    pub(super) fn has_header(&self) -> Option<bool> {
        if self.part == EksPart::SelfManaged {
            Some(true)
        } else {
            self.given.flag(WANTS_HEADER, false)
        }
    }

    /// Whether the module looks up the newest release, if that is known.
    pub(super) fn wants_latest(&self) -> Option<bool> {
        self.given.flag(WANTS_LATEST, self.version() >= V21)
    }

    /// Whether it has an `ami_id`, if that is known. Whatever AWS finds by a name is one.
    pub(super) fn has_own_image(&self) -> Option<bool> {
        match self.given.get("ami_id") {
            _ if self.given.lacks("ami_id") => Some(false),
            Some(id) if id.constant().is_some() || id.reference().is_some() => Some(true),
            _ => None,
        }
    }

    fn launch_template_switches(&self) -> &'static [&'static str] {
        match self.part {
            EksPart::Managed => &["create_launch_template", "use_custom_launch_template"],
            EksPart::SelfManaged => &["create_launch_template"],
            EksPart::Cluster | EksPart::UserData => &[],
        }
    }

    /// The switch that keeps the module's launch template from being used.
    pub(super) fn lacks_launch_template(&self) -> Option<&'static str> {
        let mut switches = self.launch_template_switches().iter().copied();
        switches.find(|switch| self.given.flag(switch, true) == Some(false))
    }

    /// Whether the module's launch template is certainly used.
    pub(super) fn has_launch_template(&self) -> bool {
        self.launch_template_switches()
            .iter()
            .all(|switch| self.given.flag(switch, true) == Some(true))
    }

    /// Whether the module certainly sends user data of its own, whatever the fragment is.
    pub(super) fn sends_own_text(&self) -> bool {
        self.has_header() == Some(true) && self.given.lacks(TEMPLATE) && self.has_launch_template()
    }

    /// Where the call does not bound the version, it is the newest that reads what the call uses.
    pub(super) fn version(&self) -> ModuleVersion {
        let (group, call) = (&self.given, &self.call.given);
        let has_defaults = call.iter().any(|(name, _)| name.ends_with("_node_group_defaults"));
        let has_old_names = call.get("cluster_version").is_some()
            || self.inherited.is_some() && call.get("cluster_name").is_some();
        match self.call.version {
            Some(version) => version,
            None if group.get("platform").is_some() && group.get("ami_type").is_none() => {
                NEWEST_WITH_PLATFORM
            }
            None if group.get("platform").is_some() || has_defaults || has_old_names => NEWEST_20,
            None => NEWEST,
        }
    }

    /// What a message that rests on the module's version must add, where that is not certain.
    pub(super) fn assumption(&self) -> String {
        let assumed = match self.version() {
            [u32::MAX, ..] => "the newest version".to_owned(),
            [major, u32::MAX, _] => format!("the newest version {major}"),
            [major, minor, u32::MAX] => format!("the newest version {major}.{minor}"),
            _ => return String::new(),
        };
        let why = if self.call.version.is_some() { "allows several" } else { "names none" };
        format!(" (assuming {assumed} of the module, since the call {why})")
    }
}
