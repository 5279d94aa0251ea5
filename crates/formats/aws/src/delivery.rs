//! Has every field of a group, and of its template, watched for changes.

use touchpaper_core::{Fingerprint, Sources, Value};
use touchpaper_fleet::{Consequence, Delivery, Digest};

use crate::{
    changes::{self, Effect, effect_of},
    consequences::{Group, NO_USER},
    fields::{is_same_name, is_unknown},
    resource::{Field, Kind, Resource, TemplateUse, Tool, Version},
};

/// The keys that say which template and version is used. They are compared as a [`TemplateUse`].
const CHOICE: [&str; 5] = ["id", "name", "launch_template_id", "launch_template_name", "version"];

/// What a change to `owner`, or to the template that it `uses`, does to its running nodes.
pub(crate) fn describe(
    sources: &Sources,
    owner: &Resource<'_>,
    uses: Option<TemplateUse<'_, '_>>,
) -> Delivery {
    let group = Group { owner, uses };
    let by = if owner.tool == Tool::CloudFormation { "CloudFormation" } else { "Terraform" };
    let with_user_data = group.template().filter(|_| owner.user_data.is_none()).unwrap_or(owner);
    let mut delivery = Delivery::new(by, group.on_user_data(with_user_data));
    delivery.on_image = group.on_image();
    if owner.kind.is_template() {
        delivery.on_removal = NO_USER;
    }
    let mut watcher = Watcher { sources, group, delivery };
    watcher.fields(owner, "");
    watcher.fields_left_to_aws();
    watcher.rest_of_choice();
    watcher.template();
    watcher.gzip(with_user_data);
    watcher.delivery
}

struct Watcher<'r, 'a, 'b> {
    sources: &'r Sources,
    group: Group<'a, 'b>,
    delivery: Delivery,
}

impl Watcher<'_, '_, '_> {
    fn fields(&mut self, resource: &Resource<'_>, prefix: &str) {
        for field in &resource.fields {
            let name = field.name.as_str();
            if effect_of(resource.tool, resource.kind, name) != Some(Effect::ComparedApart) {
                let consequence = self.group.on_field(resource, name);
                self.delivery.watch(format!("{prefix}`{name}`"), self.digest(field), consequence);
            }
        }
    }

    /// AWS chooses these if they are left out, and may have chosen just what is now written.
    fn fields_left_to_aws(&mut self) {
        let owner = self.group.owner;
        let names: &[&str] = match (owner.kind, owner.tool) {
            (Kind::ManagedGroup, Tool::CloudFormation) => &["ReleaseVersion", "Version"],
            (Kind::ManagedGroup, Tool::Terraform) => {
                &["capacity_type", "disk_size", "instance_types", "release_version", "version"]
            }
            _ => &[],
        };
        for name in names.iter().filter(|name| owner.get(name).is_none()) {
            let digest = Digest::unknown(Fingerprint::of("chosen by AWS"));
            let consequence = self.group.on_field(owner, name);
            self.delivery.watch(format!("`{name}`"), Some(digest), consequence);
        }
    }

    /// Whatever stands beside the choice of a template, or makes a second one.
    fn rest_of_choice(&mut self) {
        let owner = self.group.owner;
        if let Some(block) = owner.field("launch_template") {
            let (name, rest) = (block.name.as_str(), self.without_choice(&block.value, &[]));
            self.delivery.watch(format!("`{name}`"), rest, Consequence::UNDECLARED);
        }
        let has_template = owner.get("launch_template").or(owner.get("mixed_instances_policy"));
        let second = owner.field("launch_configuration").or(owner.field("LaunchConfigurationName"));
        if let Some(Field { name, digest, .. }) = second.filter(|_| has_template.is_some()) {
            let name = format!("`{}`", name.as_str());
            self.delivery.watch(name, Some(*digest), Consequence::UNDECLARED);
        }
    }

    fn template(&mut self) {
        let Some(uses) = self.group.uses else { return };
        let on_switch = self.group.on_switch();
        self.delivery.watch("the template", Some(uses.identity), on_switch);
        let name = "the template's version";
        let followed = |how: &str| Some(Digest::unknown(Fingerprint::of(how)));
        match uses.version {
            Version::Newest => self.delivery.watch(name, followed("newest"), on_switch),
            Version::Floating => self.delivery.watch(name, followed("floating"), on_switch),
            Version::Moved(number) => self.delivery.watch_trigger(name, Some(number), on_switch),
            Version::Fixed(number) | Version::Unknown(number) => {
                self.delivery.watch(name, Some(number), on_switch);
            }
        }
        let Some(template) = uses.template else { return };
        self.fields(template, "the template's ");
        if self.group.owner.user_data.is_some() {
            // The instance's own takes its place, but it makes a version all the same.
            let digest = template.field("user_data").map(|field| field.digest);
            self.delivery.watch_trigger(
                "the template's user data",
                digest,
                self.group.on_version(),
            );
        }
    }

    /// The same text can be compressed to other bytes, and it is the bytes that make a new version.
    fn gzip(&mut self, holder: &Resource<'_>) {
        const GZIP_IN_BASE64: &str = "H4sI";
        // In source, a function may give the same bytes as a literal on the other side.
        if holder.tool == Tool::Terraform {
            return;
        }
        let given = ["user_data", "user_data_base64"].map(|name| holder.get(name)?.as_str());
        let literal = given.into_iter().flatten().find(|text| text.starts_with(GZIP_IN_BASE64));
        let consequence = self.delivery.on_user_data;
        self.delivery.watch_trigger("the user data", literal.map(Digest::of), consequence);
    }

    fn digest(&self, field: &Field<'_>) -> Option<Digest> {
        let name = field.name.as_str();
        if is_same_name(name, "mixed_instances_policy") && !is_unknown(&field.value) {
            let path = ["launch_template", "launch_template_specification"];
            return self.without_choice(&field.value, &path);
        }
        match field.value.as_list() {
            Some(items) if changes::is_set(self.group.owner.tool, name) => {
                let each = items.iter().filter_map(|item| Digest::of_value(self.sources, item));
                (!items.is_empty()).then(|| Digest::of_set(each))
            }
            _ => Some(field.digest),
        }
    }

    /// Of `block`, less the choice of a template at the end of `path`, if anything is left.
    fn without_choice(&self, block: &Value<'_>, path: &[&str]) -> Option<Digest> {
        let table = match block.items() {
            [table] if table.as_table().is_some() => table,
            _ if path.is_empty() => return None,
            _ => return Digest::of_value(self.sources, block),
        };
        let each = table.entries().filter_map(|entry| {
            let (key, value) = (entry.key().as_str(), entry.value());
            let digest = match path.split_first() {
                Some((next, rest)) if is_same_name(key, next) => self.without_choice(value, rest),
                None if CHOICE.iter().any(|name| is_same_name(key, name)) => None,
                _ => Digest::of_value(self.sources, value),
            };
            Some(digest?.under(key))
        });
        each.reduce(Digest::and)
    }
}
