//! One node of a NodeSpec, from its blocks.

use std::{fmt::Display, str::FromStr};

use touchpaper_core::{
    BlockType, Budget, Data, Entry, Fault, Node, Overlap, Settings, Span, Table, Target, Value,
    closest, rules,
};
use touchpaper_fleet::{Delivery, Image, NodeGroup};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object, Typing, group_of, unknown_field, weight_of_group},
};

use crate::reference::References;

/// The top-level fields that are not blocks.
pub(crate) const HEADER: [&str; 4] = ["apiVersion", "kind", "metadata", "pools"];

pub(crate) fn describe<'d>(
    cx: Context<'d>,
    object: Object<'d>,
    name: String,
    span: Span,
    blocks: Table<'d>,
) -> Option<NodeGroup<'d>> {
    // Weighed as written, since a block is copied even if it comes to nothing. References count themselves.
    let weight = Budget::weight_of_table(&blocks);
    let mut blocks = Value::from(blocks);
    let references = References::new(cx, object);
    let mut fields = Fields::with_typing(cx.sources, Typing::AsWritten);
    let target = target(&mut fields, Map(Some(&blocks)));
    fields.map(Map(Some(&blocks)), "settings");

    let mut settings = Settings::default();
    for entry in blocks.entries() {
        let name = entry.key().as_str();
        match cx.registry.blocks().find(|block| block.name() == name) {
            Some(_) if matches!(entry.value().data(), Data::Null) => {}
            Some(block) => block.expand(entry, &|value| references.resolve(value), &mut settings),
            None if ["settings", "target"].contains(&name) || entry.name().is_none() => {}
            None => fields.report(unknown_block(cx, entry)),
        }
    }
    let mut diagnostics = fields.finish("", &blocks);
    let (expanded, block_faults) = settings.finish();

    let image = Image::bottlerocket(target, blocks.get("target").map_or(span, Value::span));
    let mut node = Node::new(span, expanded);
    if let Some(raw) =
        blocks.as_table_mut().and_then(|blocks| blocks.get_mut("settings")?.as_table_mut())
    {
        references.resolve_settings(raw, &[]);
        node.layer(std::mem::take(raw), Overlap::Refuse);
    }
    node.layer(cx.options.facts.settings().finish().0, Overlap::Override);
    diagnostics.faults.extend(block_faults.into_iter().chain(references.into_faults()));
    if !cx.budget.spend(weight + weight_of_group([], &diagnostics), span) {
        return None;
    }
    let group = group_of(&[object], "nodespec", span, Delivery::default());
    Some(NodeGroup { name, image, user_data: node.into(), diagnostics, ..group })
}

fn unknown_block(cx: Context<'_>, entry: &Entry<'_>) -> Fault {
    let name = entry.key().as_str();
    if let Some(feature) = cx.registry.absent_block(name) {
        let fault = Fault::at_key(
            &rules::NOT_BUILT_IN,
            entry,
            format!("the block `{name}` is not built in"),
        );
        return fault.help(format!("enable the `{feature}` feature of the touchpaper crate"));
    }
    let mut known: Vec<&str> =
        cx.registry.blocks().map(BlockType::name).chain(["settings", "target"]).collect();
    known.sort_unstable();
    let fault = unknown_field(&rules::UNKNOWN_FIELD, entry);
    match closest(name, known.iter().copied().chain(HEADER)) {
        _ if cx.registry.knows(&[name]) => fault.help(format!("`{name}` belongs under `settings`")),
        _ if HEADER.contains(&name) => {
            fault.help(format!("`{name}` belongs at the top level, not in a pool"))
        }
        Some(meant) => fault.did_you_mean(name, meant),
        None => fault.help(format!("the fields here are {}", known.join(", "))),
    }
}

fn target(fields: &mut Fields<'_>, blocks: Map<'_>) -> Target {
    let target = fields.map(blocks, "target");
    fields.only(target, &["variant", "osVersion"]);
    Target::new(parsed(fields, target, "osVersion"), parsed(fields, target, "variant"))
}

fn parsed<T: FromStr<Err: Display>>(
    fields: &mut Fields<'_>,
    target: Map<'_>,
    key: &str,
) -> Option<T> {
    let value = target.get(key)?;
    let fault = |error: T::Err| Fault::at(&rules::INVALID_FIELD, value, error.to_string());
    let parsed = fields.as_text(key, value).known()?.parse();
    parsed.map_err(|error| fields.report(fault(error).help("correct it, or remove it"))).ok()
}
