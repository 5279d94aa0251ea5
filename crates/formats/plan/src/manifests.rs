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
    side::{DEFERRED, Side},
};

const IN_A_CHART: &str =
    "what a chart makes of its values is not in the plan; check what `helm template` prints";
const UNKNOWN: &str = "this manifest is not known until the plan is applied";

/// An object's kind and name.
type Identity = [Option<String>; 2];

pub(crate) fn describe<'s>(side: Side<'_, 's>) -> Description<'s> {
    let mut description = Description::default();
    let mut objects = Vec::new();
    for planned in side.resources() {
        let unknowns = &mut description.diagnostics.unknowns;
        match planned.role {
            Role::Aws(_) => continue,
            Role::Chart => unknowns.push(chart(side, planned)),
            Role::Manifest => {
                let object = Object::of(side, planned).or_else(|| {
                    unknowns.push(Unknown::new(side.place_of(planned), UNKNOWN));
                    // The old text stands in, so that its nodes do not count as removed.
                    Some(Object::of(Side { when: When::Before, ..side }, planned)?.in_doubt())
                });
                objects.extend(object.map(|object| (object, &planned.module)));
            }
        }
        if planned.is_deferred && side.when == When::After {
            unknowns.push(Unknown::new(side.place_of(planned), DEFERRED));
        }
    }

    // Objects of one name belong to several clusters, and the modules tell those apart.
    let has_namesakes = [When::Before, When::After].into_iter().any(|when| {
        let mut modules = HashMap::new();
        let mut all = Side { when, ..side }.resources().filter(|own| own.role == Role::Manifest);
        all.any(|planned| {
            let Some(object) = Object::of(Side { when, ..side }, planned) else { return false };
            *modules.entry(object.identity).or_insert(&planned.module) != &planned.module
        })
    });
    for (mut object, module) in objects {
        if has_namesakes && !module.is_empty() {
            object.manifest.environment = Some(module.as_str().into());
        }
        description.manifests.push(object.manifest);
    }
    description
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
    identity: Identity,
}

impl<'s> Object<'s> {
    /// There is none if it is not yet known.
    fn of(side: Side<'_, 's>, planned: &Planned) -> Option<Self> {
        let [body, object] = ["yaml_body", "manifest"].map(|name| planned.on(side.when).get(name));
        let is_sensitive = match body.text() {
            Some(_) => body.is_partly_sensitive(),
            None => object.is_partly_sensitive(),
        };
        let (mut manifest, identity, place) = if let Some(text) = body.text() {
            let source = side.add_text(planned, text, is_sensitive);
            let identity = identity(yaml::parse(side.cx.sources, source).documents.first());
            (Manifest::text(source), identity, source.span(0..0))
        } else if object.value.is_object() {
            let place = side.place_of(planned);
            let mut value = side.value(object, place);
            if let Some(text) = object.get("spec").get("userData").text() {
                move_user_data(&mut value, side.add_text(planned, text, is_sensitive).whole());
            }
            let identity = identity(Some(&value));
            (Manifest::built(vec![Built { value, former_names: Vec::new() }]), identity, place)
        } else {
            return None;
        };
        let is_recreated = planned.is_recreated() && side.when == When::After;
        let address = planned.address.clone();
        manifest.resource = Some(PlannedResource { address, place, is_recreated, is_sensitive });
        // A class cannot go while nodes use it, so it is open what becomes of those.
        let is_pool = identity[0].as_deref() == Some("NodePool");
        let object = Self { manifest, identity };
        Some(if is_recreated && !is_pool { object.in_doubt() } else { object })
    }

    fn in_doubt(mut self) -> Self {
        self.manifest.condition = Some(Digest::unknown(Fingerprint::UNTRACKED));
        self
    }
}

fn identity(object: Option<&Value<'_>>) -> Identity {
    ["kind", "metadata.name"].map(|path| Some(object?.find(path)?.as_str()?.to_owned()))
}

/// Gives the user data of `class` a place of its own, whose lines findings can quote.
fn move_user_data(class: &mut Value<'_>, span: Span) -> Option<()> {
    let text = class.as_table_mut()?.get_mut("spec")?.as_table_mut()?.get_mut("userData")?;
    *text = text.clone().at(span);
    Some(())
}
