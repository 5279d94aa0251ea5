//! From the [table of changes](crate::changes) to what follows for the running nodes of one group.

use touchpaper_core::Value;
use touchpaper_fleet::{Consequence, Impact};

use crate::{
    changes::{Effect, effect_of},
    fields::{field, find, is_on, is_unknown},
    resource::{Kind, Resource, TemplateUse, Tool, Version},
};

const fn replaced(why: &'static str) -> Consequence {
    Consequence::new(Impact::Replaced, why)
}
const fn new_nodes_only(why: &'static str) -> Consequence {
    Consequence::new(Impact::NewNodesOnly, why)
}
const fn unknown(why: &'static str) -> Consequence {
    Consequence::new(Impact::Unknown, why)
}

const RECREATED: Consequence = replaced("the resource is destroyed, and another is created");
const EKS_ROLLS: Consequence = replaced("EKS replaces the group's nodes");
const UPDATED: Consequence = Consequence::new(Impact::InPlace, "the running nodes are updated");
const RESTARTED: Consequence =
    Consequence::new(Impact::InPlace, "the instance is stopped and started");
const RESTARTED_IN_VAIN: Consequence = Consequence::new(
    Impact::InPlace,
    "the instance is stopped and started, but does not get the change, since Bottlerocket reads user data at its first boot only",
);
const LATER: Consequence = new_nodes_only("only instances that are launched later get it");
const FLOATING: Consequence =
    new_nodes_only("the group follows `$Latest` or `$Default`, which starts no refresh");
const HARMLESS: Consequence = Consequence::new(Impact::None, "that does nothing to running nodes");
const IGNORED: Consequence = Consequence::new(Impact::None, "`ignore_changes` names it");
const PINNED: Consequence =
    Consequence::new(Impact::None, "the nodes stay on their version of the template");
pub(crate) const NO_USER: Consequence = unknown("nothing here is known to use the template");
const OPEN_VERSION: Consequence =
    unknown("it is not known whether the nodes move to the template's new version");
const OPEN_REFRESH: Consequence =
    unknown("it is not known whether the group then replaces its instances");

/// A resource, and the template that it uses.
#[derive(Clone, Copy)]
pub(crate) struct Group<'r, 'a> {
    pub(crate) owner: &'r Resource<'a>,
    pub(crate) uses: Option<TemplateUse<'r, 'a>>,
}

impl<'r, 'a> Group<'r, 'a> {
    pub(crate) fn template(self) -> Option<&'r Resource<'a>> {
        self.uses?.template
    }

    pub(crate) fn on_image(self) -> Consequence {
        let owner = self.owner;
        let holder = self.template().filter(|_| owner.get("image_id").is_none()).unwrap_or(owner);
        let mut choices = ["ami_type", "release_version", "version"].into_iter();
        match owner.kind {
            Kind::Instance if owner.get("ami").is_some() => self.on_field(owner, "ami"),
            Kind::ManagedGroup if holder.get("image_id").is_none() => {
                if choices.any(|name| owner.ignores(name)) { IGNORED } else { EKS_ROLLS }
            }
            _ => self.on_field(holder, "image_id"),
        }
    }

    pub(crate) fn on_field(self, resource: &Resource<'_>, name: &str) -> Consequence {
        if resource.ignores(name) {
            return IGNORED;
        }
        let own = match effect_of(resource.tool, resource.kind, name) {
            None | Some(Effect::ComparedApart) => Consequence::UNDECLARED,
            Some(Effect::Recreates) if resource.kind.is_template() => self.on_switch(),
            // A plan says itself whether the resource is recreated.
            Some(Effect::Recreates) if resource.tool == Tool::Plan && !resource.is_recreated => {
                Consequence::UNDECLARED
            }
            Some(Effect::Recreates) => RECREATED,
            Some(Effect::Rolls) => EKS_ROLLS,
            Some(Effect::Refreshes) => self.on_refresh(),
            Some(Effect::MayRefresh) => self.on_refresh().min(OPEN_REFRESH),
            Some(Effect::MakesVersion) => self.on_version(),
            Some(Effect::Updates) => UPDATED,
            Some(Effect::Restarts) => RESTARTED,
            Some(Effect::ReachesNewNodes) => LATER,
            Some(Effect::Harmless) => HARMLESS,
        };
        self.on_trigger(resource, name).map_or(own, |triggered| triggered.max(own))
    }

    /// What follows if `instance_refresh` names the field, or may.
    fn on_trigger(self, resource: &Resource<'_>, name: &str) -> Option<Consequence> {
        let refresh = resource.get("instance_refresh").filter(|_| name != "instance_refresh")?;
        let triggers = if is_unknown(refresh) { refresh } else { field(refresh, "triggers")? };
        let is_named = triggers.items().iter().any(|trigger| trigger.as_str() == Some(name));
        let may_be_named = triggers.items().iter().any(|trigger| trigger.as_str().is_none());
        // Instances that have the group's version of the template are then left as they are.
        match is_on(find(refresh, "preferences.skip_matching")) {
            Some(true) => None,
            Some(false) if is_named => Some(self.on_refresh()),
            _ => (is_named || may_be_named).then_some(OPEN_REFRESH),
        }
    }

    pub(crate) fn on_user_data(self, holder: &Resource<'_>) -> Consequence {
        let mut given = ["user_data", "user_data_base64"].into_iter();
        if holder.ignores(given.rfind(|name| holder.get(name).is_some()).unwrap_or("user_data")) {
            return IGNORED;
        }
        match (holder.kind, is_on(holder.get("user_data_replace_on_change"))) {
            (Kind::Instance, Some(false)) => RESTARTED_IN_VAIN,
            (Kind::Instance, Some(true)) => RECREATED,
            (Kind::Instance, None) => unknown("`user_data_replace_on_change` is not known"),
            _ => self.on_version(),
        }
    }

    /// What follows from a new version of the template.
    pub(crate) fn on_version(self) -> Consequence {
        let Some(uses) = self.uses else { return self.on_switch() };
        // Under a fixed name, a new launch configuration is no change to its group.
        let keeps_its_name = uses.template.is_some_and(|template| {
            template.kind == Kind::LaunchConfiguration
                && template.tool == Tool::Terraform
                && template.get("name").is_some()
        });
        match uses.version {
            Version::Newest if keeps_its_name => LATER,
            Version::Newest | Version::Moved(_) => self.on_switch(),
            Version::Floating if self.owner.kind == Kind::AutoScalingGroup => FLOATING,
            Version::Fixed(_) => PINNED,
            Version::Floating | Version::Unknown(_) => OPEN_VERSION,
        }
    }

    /// What follows if the group is given another template, or another version of it.
    pub(crate) fn on_switch(self) -> Consequence {
        let choices = ["launch_template", "launch_configuration", "mixed_instances_policy"];
        let mut chosen = choices.into_iter().filter(|name| self.owner.get(name).is_some());
        match self.owner.kind {
            _ if chosen.any(|name| self.owner.ignores(name)) => IGNORED,
            Kind::LaunchTemplate | Kind::LaunchConfiguration => NO_USER,
            Kind::ManagedGroup => EKS_ROLLS,
            Kind::AutoScalingGroup => self.on_refresh(),
            Kind::Instance => RECREATED,
        }
    }

    /// What follows if an autoscaling group is told to launch something else.
    fn on_refresh(self) -> Consequence {
        if self.owner.tool != Tool::CloudFormation {
            return match self.owner.get("instance_refresh") {
                Some(block) if is_unknown(block) => OPEN_REFRESH,
                Some(block) if !block.items().is_empty() => {
                    replaced("the group's `instance_refresh` replaces its instances")
                }
                _ => new_nodes_only("the group has no `instance_refresh`"),
            };
        }
        let without = new_nodes_only("the group has no rolling or replacing `UpdatePolicy`");
        let with = replaced("the group's `UpdatePolicy` replaces its instances");
        let Some(policy) = self.owner.get("UpdatePolicy") else { return without };
        let of_entry = |name: &str, value: &Value<'_>| match name {
            _ if is_unknown(value) => OPEN_REFRESH,
            "AutoScalingRollingUpdate" => with,
            "AutoScalingReplacingUpdate" => match is_on(field(value, "WillReplace")) {
                Some(true) => with,
                Some(false) => without,
                None => OPEN_REFRESH,
            },
            "AutoScalingScheduledAction" => without,
            _ => OPEN_REFRESH,
        };
        let each = policy.entries().map(|entry| of_entry(entry.key().as_str(), entry.value()));
        each.max().unwrap_or(if is_unknown(policy) { OPEN_REFRESH } else { without })
    }
}
