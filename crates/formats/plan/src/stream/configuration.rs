//! What a plan's configuration says of groups and instances.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Value as Json, value::RawValue};
use touchpaper_core::limits;
use touchpaper_format_aws::Kind;

use super::sieve::{Kept, Sift};
use crate::model::Configured;

#[derive(Deserialize)]
pub(super) struct Configuration {
    pub(super) root_module: Module,
}

#[derive(Default, Deserialize)]
pub(super) struct Module {
    resources: Option<Kept<Resource>>,
    module_calls: Option<BTreeMap<String, ModuleCall>>,
}

#[derive(Deserialize)]
struct ModuleCall {
    module: Option<Module>,
}

impl Module {
    /// `prefix` is its own address, with a final dot.
    pub(super) fn list(self, prefix: &str, all: &mut HashMap<String, Configured>) {
        for (address, configured) in self.resources.into_iter().flat_map(|kept| kept.items) {
            all.insert(format!("{prefix}{address}"), configured);
        }
        for (name, call) in self.module_calls.into_iter().flatten() {
            call.module.unwrap_or_default().list(&format!("{prefix}module.{name}."), all);
        }
    }
}

#[derive(Deserialize)]
struct Resource {
    address: String,
    #[serde(rename = "type")]
    type_name: String,
    expressions: Option<Box<RawValue>>,
}

impl Sift for Resource {
    type Wanted = (String, Configured);

    fn sift(self) -> serde_json::Result<Option<(Self::Wanted, usize)>> {
        let launches_nodes = Kind::of(&self.type_name).is_some_and(|kind| !kind.is_template());
        let is_wanted = |text: &str| launches_nodes && text.len() <= limits::TOML_BYTES;
        let Some(expressions) = self.expressions.filter(|raw| is_wanted(raw.get())) else {
            return Ok(None);
        };
        let expressions: Json = serde_json::from_str(expressions.get())?;
        let mut templates = Vec::new();
        list_templates(&expressions, &mut templates);
        let size = self.address.len() + templates.iter().map(String::len).sum::<usize>();
        let sets_release = expressions.get("release_version").is_some();
        Ok(Some(((self.address, Configured { templates, sets_release }), size)))
    }
}

fn list_templates(expression: &Json, found: &mut Vec<String>) {
    match expression {
        Json::String(reference) if reference.starts_with("aws_launch_") => {
            found.push(reference.clone());
        }
        Json::Array(items) => items.iter().for_each(|item| list_templates(item, found)),
        Json::Object(fields) => fields.values().for_each(|field| list_templates(field, found)),
        _ => {}
    }
}
