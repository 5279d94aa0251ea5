//! From the [table of changes](crate::changes) to the consequences for one group.

use touchpaper_core::{Fingerprint, Sources, Value};
use touchpaper_fleet::{Consequence, Delivery, Digest, Impact};

use crate::{
    changes::{self, Effect, effect_of},
    fields::{field, find, is_on, is_same_name, is_unknown},
    resource::{Field, Kind, Resource, TemplateUse, Tool, Version},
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
const NO_USER: Consequence = unknown("nothing here is known to use the template");
const OPEN_VERSION: Consequence =
    unknown("it is not known whether the nodes move to the template's new version");
const OPEN_REFRESH: Consequence =
    unknown("it is not known whether the group then replaces its instances");

/// What a change to `owner`, or to the template that it `uses`, does to its running nodes.
pub(crate) fn describe(
    sources: &Sources,
    owner: &Resource<'_>,
    uses: Option<TemplateUse<'_, '_>>,
) -> Delivery {
    let group = Group { sources, owner, uses };
    let holder = |name| match group.template() {
        Some(template) if owner.get(name).is_none() => template,
        _ => owner,
    };
    let by = if owner.tool == Tool::CloudFormation { "CloudFormation" } else { "Terraform" };
    let with_user_data = group.template().filter(|_| owner.user_data.is_none()).unwrap_or(owner);
    let mut delivery = Delivery::new(by, group.on_user_data(with_user_data));
    delivery.on_image = match owner.kind {
        Kind::ManagedGroup if holder("image_id").get("image_id").is_none() => {
            let is_ignored =
                ["ami_type", "release_version", "version"].map(|name| owner.ignores(name));
            if is_ignored.contains(&true) { IGNORED } else { EKS_ROLLS }
        }
        Kind::Instance if owner.get("ami").is_some() => group.on_field(owner, "ami"),
        _ => group.on_field(holder("image_id"), "image_id"),
    };
    if owner.kind.is_template() {
        delivery.on_removal = NO_USER;
    }
    group.watch_fields(&mut delivery, owner, "");
    group.watch_template(&mut delivery);
    watch_gzip(&mut delivery, with_user_data);
    delivery
}

/// The same text can be compressed to other bytes, and it is the bytes that make a new version.
fn watch_gzip(delivery: &mut Delivery, holder: &Resource<'_>) {
    const GZIP_IN_BASE64: &str = "H4sI";
    let mut given =
        ["user_data", "user_data_base64"].into_iter().filter_map(|name| holder.get(name));
    let literal =
        given.find_map(|value| value.as_str().filter(|text| text.starts_with(GZIP_IN_BASE64)));
    let literal = literal.filter(|_| holder.tool != Tool::Terraform);
    delivery.watch_trigger("the user data", literal.map(Digest::of), delivery.on_user_data);
}

#[derive(Clone, Copy)]
struct Group<'r, 'a> {
    sources: &'r Sources,
    owner: &'r Resource<'a>,
    uses: Option<TemplateUse<'r, 'a>>,
}

impl<'r, 'a> Group<'r, 'a> {
    fn template(self) -> Option<&'r Resource<'a>> {
        self.uses?.template
    }

    fn watch_fields(self, delivery: &mut Delivery, resource: &Resource<'_>, prefix: &str) {
        for field in &resource.fields {
            let name = field.name.as_str();
            if effect_of(resource.tool, resource.kind, name) != Some(Effect::ComparedApart) {
                let (digest, consequence) = (self.digest(field), self.on_field(resource, name));
                delivery.watch(format!("{prefix}`{name}`"), digest, consequence);
            }
        }
        // AWS chooses these if they are left out, and may have chosen just what is now written.
        let chosen: &[&str] = match (resource.kind, resource.tool) {
            (Kind::ManagedGroup, Tool::CloudFormation) => &["ReleaseVersion", "Version"],
            (Kind::ManagedGroup, Tool::Terraform) => {
                &["capacity_type", "disk_size", "instance_types", "release_version", "version"]
            }
            _ => &[],
        };
        for name in chosen.iter().filter(|name| resource.get(name).is_none()) {
            let digest = Digest::unknown(Fingerprint::of("chosen by AWS"));
            delivery.watch(format!("`{name}`"), Some(digest), self.on_field(resource, name));
        }
    }

    fn digest(self, field: &Field<'_>) -> Option<Digest> {
        let (name, of_item) = (field.name.as_str(), |item| Digest::of_value(self.sources, item));
        match field.value.as_list() {
            _ if is_same_name(name, "mixed_instances_policy") && !is_unknown(&field.value) => {
                Some(self.without_template(
                    &field.value,
                    &["launch_template", "launch_template_specification"],
                ))
            }
            Some(items) if changes::is_set(self.owner.tool, name) => {
                (!items.is_empty()).then(|| Digest::of_set(items.iter().filter_map(of_item)))
            }
            _ => Some(field.digest),
        }
    }

    /// Of `block`, less what lies at the end of `path`.
    fn without_template(self, block: &Value<'_>, path: &[&str]) -> Digest {
        let (Some((next, rest)), [table]) = (path.split_first(), block.items()) else {
            return Digest::of_all(
                Digest::of_value(self.sources, block).filter(|_| !path.is_empty()),
            );
        };
        if table.as_table().is_none() {
            return Digest::of_all(Digest::of_value(self.sources, table));
        }
        Digest::of_all(table.entries().filter_map(|entry| {
            let (key, value) = (entry.key().as_str(), entry.value());
            let digest = if is_same_name(key, next) {
                self.without_template(value, rest)
            } else {
                Digest::of_value(self.sources, value)?
            };
            Some(digest.under(key))
        }))
    }

    fn watch_template(self, delivery: &mut Delivery) {
        let Some(uses) = self.uses else { return };
        let on_switch = self.on_switch();
        delivery.watch("the template", Some(uses.identity), on_switch);
        let name = "the template's version";
        let followed = |how: &str| Some(Digest::unknown(Fingerprint::of(how)));
        match uses.version {
            Version::Newest => delivery.watch(name, followed("newest"), on_switch),
            Version::Floating => delivery.watch(name, followed("floating"), on_switch),
            Version::Moved(number) => delivery.watch_trigger(name, Some(number), on_switch),
            Version::Fixed(number) | Version::Unknown(number) => {
                delivery.watch(name, Some(number), on_switch);
            }
        }
        let Some(template) = uses.template else { return };
        self.watch_fields(delivery, template, "the template's ");
        if self.owner.user_data.is_some() {
            // The instance's own takes its place, but it makes a version all the same.
            let digest = template.field("user_data").map(|field| field.digest);
            delivery.watch_trigger("the template's user data", digest, self.on_version());
        }
    }

    fn on_field(self, resource: &Resource<'_>, name: &str) -> Consequence {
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

    fn on_user_data(self, holder: &Resource<'_>) -> Consequence {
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
    fn on_version(self) -> Consequence {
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
    fn on_switch(self) -> Consequence {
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
