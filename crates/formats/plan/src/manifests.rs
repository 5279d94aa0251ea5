//! Karpenter's objects in a plan, and the charts that may hold some.

use std::collections::HashMap;

use touchpaper_core::{Fingerprint, Span, Unknown, Value};
use touchpaper_fleet::Digest;
use touchpaper_format::{
    Description,
    manifest::{Built, Manifest, PlannedResource},
};
use touchpaper_syntax::yaml;

use crate::{
    model::{Planned, Role, When},
    side::Side,
};

const IN_A_CHART: &str =
    "what a chart makes of its values is not in the plan; check what `helm template` prints";
const UNKNOWN: &str = "this manifest is not known until the plan is applied";

pub(crate) fn describe<'s>(side: Side<'_, 's>) -> Description<'s> {
    let mut description = Description::default();
    let (unknowns, mut objects) = (&mut description.diagnostics.unknowns, Vec::new());
    for planned in side.resources() {
        match planned.role {
            Role::Aws(_) => {}
            Role::Chart => unknowns.push(chart(side, planned)),
            Role::Manifest => objects.extend(Object::of(side, planned).or_else(|| {
                unknowns.push(Unknown::new(side.place_of(planned), UNKNOWN));
                // The old text stands in, so that its nodes do not count as removed.
                Some(Object::of(Side { when: When::Before, ..side }, planned)?.in_doubt())
            })),
        }
    }
    // A pool's nodes have the pool's name, so pools come last.
    objects.sort_by_key(Object::is_pool);
    description.manifests = objects.into_iter().map(|object| object.manifest).collect();
    description
}

/// Whether two modules have objects of one kind and name. Those then belong to several clusters.
pub(crate) fn repeats_names(side: Side<'_, '_>) -> bool {
    let mut modules = HashMap::new();
    let mut all = side.resources().filter(|planned| planned.role == Role::Manifest);
    all.any(|planned| {
        let Some(object) = Object::of(side, planned) else { return false };
        *modules.entry(object.identity).or_insert(&planned.module) != &planned.module
    })
}

/// Only those of a chart's attributes are kept that change.
fn chart(side: Side<'_, '_>, planned: &Planned) -> Unknown {
    let (all, unknown) = (planned.on(side.when), Unknown::new(side.place_of(planned), IN_A_CHART));
    if all.is_partly_unknown() {
        return unknown;
    }
    unknown.computed_from(Fingerprint::of((&planned.address, all.value.to_string())))
}

struct Object<'s> {
    manifest: Manifest<'s>,
    /// Its kind and name.
    identity: [String; 2],
}

impl<'s> Object<'s> {
    /// There is none if it is not yet known.
    fn of(side: Side<'_, 's>, planned: &Planned) -> Option<Self> {
        let [body, object] = ["yaml_body", "manifest"].map(|name| planned.on(side.when).get(name));
        let is_sensitive = match body.text() {
            Some(_) => body.is_partly_sensitive(),
            None => object.is_partly_sensitive(),
        };
        let (mut manifest, identity) = if let Some(text) = body.text() {
            let source = side.add_text(planned, text, is_sensitive);
            let identity = identity(yaml::parse(side.cx.sources, source).documents.first());
            (Manifest::text(source), identity)
        } else if object.value.is_object() {
            let mut value = side.value(object, side.place_of(planned));
            if let Some(text) = object.get("spec").get("userData").text() {
                move_user_data(&mut value, side.add_text(planned, text, is_sensitive).whole());
            }
            let identity = identity(Some(&value));
            (Manifest::built(vec![Built { value, former_names: Vec::new() }]), identity)
        } else {
            return None;
        };
        let is_recreated = planned.is_recreated() && side.when == When::After;
        let (address, name) = (planned.address.clone(), identity[1].clone());
        manifest.resource = Some(PlannedResource { address, name, is_recreated, is_sensitive });
        if side.has_several_clusters && !planned.module.is_empty() {
            manifest.environment = Some(planned.module.as_str().into());
        }
        let object = Self { manifest, identity };
        // A class cannot go while nodes use it, so it is open what becomes of those.
        Some(if is_recreated && !object.is_pool() { object.in_doubt() } else { object })
    }

    fn is_pool(&self) -> bool {
        self.identity[0] == "NodePool"
    }

    fn in_doubt(mut self) -> Self {
        self.manifest.condition = Some(Digest::unknown(Fingerprint::UNTRACKED));
        self
    }
}

fn identity(object: Option<&Value<'_>>) -> [String; 2] {
    let field = |path| object?.find(path)?.as_str();
    ["kind", "metadata.name"].map(|path| field(path).unwrap_or_default().to_owned())
}

/// Gives the user data of `class` a place of its own, whose lines findings can quote.
fn move_user_data(class: &mut Value<'_>, span: Span) -> Option<()> {
    let text = class.as_table_mut()?.get_mut("spec")?.as_table_mut()?.get_mut("userData")?;
    *text = text.clone().at(span);
    Some(())
}
