//! What is kept of a plan.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value as Json;
use touchpaper_format_aws::Kind;

use crate::attribute::Attribute;

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) resources: Vec<Planned>,
    /// The addresses of those whose change is put off to a later plan.
    pub(crate) deferred: Vec<String>,
    /// About how much text they came from.
    pub(crate) kept_bytes: usize,
    /// For an image's ID, the name or SSM path by which a data source found it.
    pub(crate) images: HashMap<String, String>,
    /// What the configuration says of each group and instance, by its address without indexes.
    pub(crate) configured: HashMap<String, Configured>,
    /// `terraform show -json` prints the state if it is given no plan.
    pub(crate) is_state: bool,
    /// Whether planning stopped at an error.
    pub(crate) is_errored: bool,
}

pub(crate) struct Configured {
    /// The launch templates and configurations that its expressions refer to.
    pub(crate) templates: Vec<String>,
    pub(crate) sets_release: bool,
}

/// One side of a plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    Before,
    After,
}

/// What a resource is to us.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Aws(Kind),
    Manifest,
    Chart,
}

impl Role {
    pub(crate) fn of(type_name: &str) -> Option<Self> {
        match type_name {
            "kubernetes_manifest" | "kubectl_manifest" => Some(Self::Manifest),
            "helm_release" => Some(Self::Chart),
            _ => Kind::of(type_name).map(Self::Aws),
        }
    }
}

/// A resource, and what the plan does to it.
pub(crate) struct Planned {
    pub(crate) address: String,
    /// The address of its module's instance, which is empty for the root.
    pub(crate) module: String,
    pub(crate) role: Role,
    pub(crate) change: Change,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Change {
    actions: Vec<String>,
    before: Json,
    after: Json,
    after_unknown: Json,
    before_sensitive: Json,
    after_sensitive: Json,
}

/// The attributes that describe a launch. The others matter only if they change.
#[rustfmt::skip]
const DESCRIBING: &[&str] = &[
    "ami", "ami_type", "block_device_mappings", "default_version", "ebs_block_device", "id", "image_id",
    "instance_refresh", "instance_type", "instance_types", "labels", "latest_version", "launch_configuration",
    "launch_template", "mixed_instances_policy", "name", "region", "release_version", "root_block_device",
    "taint", "user_data", "user_data_base64", "user_data_replace_on_change", "version",
];

impl Change {
    /// Drops the attributes that are never looked at, and returns about how many bytes are left.
    pub(crate) fn abridge(&mut self, role: Role) -> usize {
        let [before, after] = [When::Before, When::After].map(|when| self.on(when));
        let changes = |name: &str| {
            let has_both_sides = !before.value.is_null() && !after.value.is_null();
            let [old, new] = [before, after].map(|side| side.get(name));
            has_both_sides && (old.value != new.value || new.is_partly_unknown())
        };
        let is_kept = |name: &&str| match role {
            Role::Aws(_) => DESCRIBING.contains(name) || changes(name),
            Role::Manifest => ["manifest", "yaml_body"].contains(name),
            Role::Chart => changes(name),
        };
        let names = before.names().into_iter().chain(after.names());
        let mut kept: Vec<String> = names.filter(is_kept).map(str::to_owned).collect();
        kept.sort_unstable();

        let Self { before, after, after_unknown, before_sensitive, after_sensitive, .. } = self;
        let mut bytes = 0;
        for value in [before, after, after_unknown, before_sensitive, after_sensitive] {
            if let Json::Object(fields) = value {
                fields.retain(|name, _| kept.binary_search(name).is_ok());
            }
            bytes += size(value);
        }
        bytes
    }

    fn on(&self, when: When) -> Attribute<'_> {
        let (value, unknown, sensitive) = match when {
            When::Before => (&self.before, &Json::Null, &self.before_sensitive),
            When::After => (&self.after, &self.after_unknown, &self.after_sensitive),
        };
        Attribute { value, unknown, sensitive }
    }
}

/// About how long `json` is when it is written out.
fn size(json: &Json) -> usize {
    4 + match json {
        Json::String(text) => text.len(),
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(fields) => fields.iter().map(|(name, value)| name.len() + size(value)).sum(),
        _ => 0,
    }
}

impl Planned {
    /// All of it on one side of the plan. That is null before it is made, and after it goes.
    pub(crate) fn on(&self, when: When) -> Attribute<'_> {
        self.change.on(when)
    }

    pub(crate) fn exists(&self, when: When) -> bool {
        !self.on(when).value.is_null()
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        if let Role::Aws(kind) = self.role { Some(kind) } else { None }
    }

    pub(crate) fn has_action(&self, action: &str) -> bool {
        self.change.actions.iter().any(|own| own == action)
    }

    /// Whether it only leaves Terraform's care, and stays as it is.
    pub(crate) fn is_forgotten(&self) -> bool {
        self.change.actions == ["forget"]
    }

    pub(crate) fn is_recreated(&self) -> bool {
        self.has_action("delete") && self.has_action("create")
    }

    /// Whether the plan gives an attribute another value, or one that is not yet known.
    pub(crate) fn changes(&self, name: &str) -> bool {
        let [old, new] = [When::Before, When::After].map(|when| self.on(when).get(name));
        new.is_partly_unknown() || old.value != new.value && (old.is_set() || new.is_set())
    }

    /// Its address as the configuration has it. An index may be a string with brackets and quotes in it.
    pub(crate) fn configured_address(&self) -> String {
        let (mut plain, mut in_index, mut in_string) = (String::new(), false, false);
        let mut letters = self.address.chars();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => drop(letters.next()),
                '"' => in_string = !in_string,
                '[' | ']' if !in_string => in_index = letter == '[',
                _ if !in_index => plain.push(letter),
                _ => {}
            }
        }
        plain
    }
}
