//! Sorts the resources of a template: those that launch nodes, those that wrap manifests, and the rest.

use touchpaper_core::Value;
use touchpaper_fleet::Digest;
use touchpaper_format::{
    Context, Description,
    manifest::{Document, Manifest},
    recognise::names_a_kind,
};
use touchpaper_format_aws::Kind;
use touchpaper_lang_cloudformation::{Defaults, Outcome, Stack};
use touchpaper_syntax::template::outline;

use crate::{defaults, groups, loose};

pub(crate) fn is_template(document: &Value<'_>) -> bool {
    let resources = document.get("Resources").map(Value::entries).unwrap_or_default();
    resources.map(|entry| type_of(entry.value())).any(|name| name.contains("::"))
}

fn type_of<'v>(resource: &'v Value<'_>) -> &'v str {
    resource.get("Type").and_then(Value::as_str).unwrap_or_default()
}

/// Adds each resource that is not read here to `unread`.
pub(crate) fn describe<'d>(
    cx: Context<'d>,
    document: Document<'d>,
    unread: &mut Vec<Document<'d>>,
) -> Description<'d> {
    let stack_with =
        |defaults| Stack::new(cx.sources, cx.budget, document.value, document.tags, defaults);
    let are_values = cx.options.defaults_are_values;
    let stack = stack_with(if are_values { Defaults::Values } else { Defaults::Placeholders });

    let (mut description, mut launching) = (Description::default(), Vec::new());
    for entry in document.value.get("Resources").map(Value::entries).unwrap_or_default() {
        let resource = entry.value();
        if let Some(kind) = Kind::of(type_of(resource)) {
            launching.push((entry, kind));
        } else if let Some(manifest) = wrapped_manifest(cx, &stack, resource) {
            description.manifests.push(manifest.in_environment(document.environment));
        } else {
            let found = loose::in_resource(cx, &stack, entry);
            if found.is_empty() {
                unread.push(Document { value: resource, ..document });
            }
            description.groups.extend(found);
        }
    }

    let mut groups = groups::describe(cx, &stack, &launching);
    let with = |defaults| groups::describe(cx, &stack_with(defaults), &launching);
    match (defaults::has_any(document.value), are_values) {
        (false, _) => {}
        (true, false) => defaults::consult(&mut groups, with(Defaults::Values)),
        (true, true) => defaults::look_beyond(cx, &mut groups, with(Defaults::Placeholders)),
    }
    description.groups.extend(groups);
    for group in &mut description.groups {
        group.environment = document.environment.cloned();
    }
    description
}

/// Kubernetes objects that a custom resource applies, as the CDK's `addManifest` writes them.
fn wrapped_manifest<'d>(
    cx: Context<'d>,
    stack: &Stack<'d, 'd>,
    resource: &'d Value<'d>,
) -> Option<Manifest<'d>> {
    resource.find("Properties.Manifest")?;
    let resource = stack.resource(resource);
    let parts = resource.properties.get("Manifest")?.to_parts(cx.sources);
    if !names_a_kind(cx.formats.kinds(), &outline(&parts)) {
        return None;
    }
    let mut manifest = Manifest::template(parts);
    manifest.condition = match resource.exists {
        Outcome::Known(true) => None,
        Outcome::Known(false) => Some(Digest::unknown(resource.ruled_out)),
        Outcome::Open(condition) => Some(Digest::of_condition(&condition)),
    };
    Some(manifest)
}
