//! NodeSpec, Touchpaper's own input.

mod node;
mod overlay;
mod reference;

use touchpaper_core::{Entry, Fault, Table, Value, rules};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{
    Context, Description, Format,
    manifest::{Fields, Map, Object, Typing},
    recognise::Kind,
};

use node::HEADER;

/// The format.
pub static FORMAT: Format = Format {
    kinds: &[Kind::new("touchpaper", "NodeSpec").always_ours()],
    objects: Some(|cx, specs| {
        let within_budget = specs.iter().take_while(|_| !cx.budget.is_overrun());
        within_budget.map(|spec| describe(cx, *spec)).collect()
    }),
    ..Format::new("nodespec")
};

fn describe<'d>(cx: Context<'d>, object: Object<'d>) -> Description<'d> {
    if let Some(fault) = unread_version(object) {
        return Diagnostics::from(fault).in_environment(object.environment).into();
    }
    let (spec, mut groups) = (Map(Some(object.value)), Vec::new());
    let mut fields = Fields::with_typing(cx.sources, Typing::AsWritten);
    let metadata = fields.map(spec, "metadata");
    fields.only(metadata, &["name", "namespace", "labels", "annotations"]);

    let common = copy(spec.entries().filter(|entry| !HEADER.contains(&entry.key().as_str())));
    let (pools, mut overlay_faults) = (fields.map(spec, "pools"), Vec::new());
    if pools.entries().len() == 0 {
        groups.extend(node::describe(cx, object, object.name(), object.span(), common.clone()));
    }
    for pool in pools.entries().take_while(|_| !cx.budget.is_overrun()) {
        let name = pool.key();
        let own = copy(fields.map(pools, name.as_str()).entries());
        let blocks = overlay::overlay(cx.registry, &[], common.clone(), own, &mut overlay_faults);
        groups.extend(node::describe(cx, object, name.as_str().to_owned(), name.span(), blocks));
    }
    let mut diagnostics = fields.finish("", object.value);
    diagnostics.faults.append(&mut overlay_faults);
    let diagnostics = diagnostics.in_environment(object.environment);
    Description { groups, diagnostics, ..Description::default() }
}

fn copy<'d>(entries: impl Iterator<Item = &'d Entry<'d>>) -> Table<'d> {
    let entries = entries.map(|entry| Entry::new(entry.key().borrowed(), entry.value().borrowed()));
    Table::from_entries(entries.collect(), |_, _| ())
}

fn unread_version(object: Object<'_>) -> Option<Fault> {
    let (key, help) = match object.value.get("apiVersion").and_then(Value::as_str) {
        _ if object.kind != "NodeSpec" => ("kind", "write `kind: NodeSpec`"),
        Some("touchpaper/v1") => return None,
        _ => ("apiVersion", "write `apiVersion: touchpaper/v1`"),
    };
    let span = object.value.get(key).unwrap_or(object.value).span();
    let fault =
        Fault::new(&rules::INVALID_FIELD, span, format!("this release does not read this `{key}`"));
    Some(fault.key(key).help(help))
}
