//! NodeSpec, Touchpaper's own input.

mod overlay;
mod reference;

use touchpaper_core::{
    BlockType, Data, Entry, Fault, Overlap, Settings, Shown, Span, Table, Target, Value,
    did_you_mean, rules,
};

use crate::{
    draft::Draft,
    manifests::{Object, budget},
    run::{Context, Run},
};
use reference::References;

const HEADER: [&str; 4] = ["apiVersion", "kind", "metadata", "pools"];

pub(crate) fn lower<'d>(run: &mut Run<'d>, object: Object<'d>, drafts: &mut Vec<Draft<'d>>) {
    let cx = run.cx;
    let Some(spec) = object.value.as_table() else { return };
    if object.kind != "NodeSpec"
        || spec.get("apiVersion").and_then(Value::as_str) != Some("touchpaper/v1")
    {
        let (key, help) = if object.kind == "NodeSpec" {
            ("apiVersion", "write `apiVersion: touchpaper/v1`")
        } else {
            ("kind", "write `kind: NodeSpec`")
        };
        let span = spec.get(key).unwrap_or(object.value).span();
        return run.report(
            Fault::new(
                &rules::INVALID_FIELD,
                span,
                format!("this release does not read this `{key}`"),
            )
            .key(key)
            .help(help),
        );
    }
    let metadata = mapping(spec.entry("metadata"), &mut run.results.faults);
    run.results.faults.extend(unknown_fields(
        metadata,
        "metadata.",
        &["name", "namespace", "labels", "annotations"],
    ));

    let blocks = spec.iter().filter(|entry| !HEADER.contains(&entry.key().as_str()));
    let blocks = blocks.map(|entry| Entry::new(entry.key().borrowed(), entry.value().borrowed()));
    let common = Table::from_entries(blocks.collect(), |_, _| ());
    let pools = mapping(spec.entry("pools"), &mut run.results.faults);
    if pools.is_empty() {
        return drafts.extend(node(cx, object, object.name(), object.span(), common));
    }
    for pool in pools.iter().take_while(|_| !object.budget.is_overrun()) {
        let own = mapping(Some(pool), &mut run.results.faults).iter();
        let own =
            own.map(|entry| Entry::new(entry.key().borrowed(), entry.value().borrowed())).collect();
        let blocks = overlay::overlay(
            cx.registry,
            &[],
            common.clone(),
            Table::from_entries(own, |_, _| ()),
            &mut run.results.faults,
        );
        drafts.extend(node(cx, object, pool.key().as_str().to_owned(), pool.key().span(), blocks));
    }
}

/// The entries of a field that must be a mapping.
fn mapping<'d>(field: Option<&'d Entry<'d>>, faults: &mut Vec<Fault>) -> &'d [Entry<'d>] {
    let Some(field) = field else { return &[] };
    match field.value().data() {
        Data::Table(table) => return table.iter().as_slice(),
        Data::Null | Data::Unknown => {}
        other => {
            let name = field.key().as_str();
            let fault = Fault::new(
                &rules::INVALID_FIELD,
                field.key().span(),
                format!("`{name}` must be a mapping, not {}", other.type_name()),
            );
            faults.push(fault.key(name).help("write it as `key: value` pairs"));
        }
    }
    &[]
}

fn unknown_fields<'e>(
    entries: &'e [Entry<'e>],
    prefix: &'e str,
    known: &'e [&'e str],
) -> impl Iterator<Item = Fault> {
    entries.iter().filter_map(move |entry| {
        let name = entry.name().filter(|name| !known.contains(name))?;
        let help = did_you_mean(name, known.iter().copied())
            .unwrap_or_else(|| format!("the fields here are {}", known.join(", ")));
        let fault = Fault::new(
            &rules::UNKNOWN_FIELD,
            entry.key().span(),
            format!("{} is not a field of a NodeSpec", Shown(name)),
        );
        Some(fault.key(format!("{prefix}{name}")).help(help))
    })
}

fn node<'d>(
    cx: Context<'d>,
    object: Object<'d>,
    name: String,
    span: Span,
    mut blocks: Table<'d>,
) -> Option<Draft<'d>> {
    let references = References::new(cx, object);
    // Weighed as written, since a block is copied even if it comes to nothing. References count themselves.
    let weight = budget::node_weight([&blocks]);
    let mut faults = Vec::new();
    let target = target(mapping(blocks.entry("target"), &mut faults), &mut faults);
    mapping(blocks.entry("settings"), &mut faults);
    let raw = blocks.get_mut("settings").and_then(Value::as_table_mut).map(std::mem::take);

    let mut known: Vec<&str> =
        cx.registry.blocks().map(BlockType::name).chain(["settings", "target"]).collect();
    known.sort_unstable();
    let mut settings = Settings::default();
    for entry in blocks.iter().filter(|entry| {
        !matches!(entry.value().data(), Data::Null) || !known.contains(&entry.key().as_str())
    }) {
        let name = entry.key().as_str();
        if let Some(block) = cx.registry.blocks().find(|block| block.name() == name) {
            block.expand(entry, &|value| references.resolve(value), &mut settings);
        } else if let Some(feature) = cx.registry.absent_block(name) {
            let fault = Fault::new(
                &rules::NOT_BUILT_IN,
                entry.key().span(),
                format!("the block `{name}` is not built in"),
            );
            faults.push(
                fault
                    .key(name)
                    .help(format!("enable the `{feature}` feature of the touchpaper crate")),
            );
        } else {
            let unknown = unknown_fields(std::slice::from_ref(entry), "", &known).map(|fault| {
                match did_you_mean(name, HEADER) {
                    _ if cx.registry.knows(&[name]) => {
                        fault.help(format!("`{name}` belongs under `settings`"))
                    }
                    _ if HEADER.contains(&name) => {
                        fault.help(format!("`{name}` belongs at the top level, not in a pool"))
                    }
                    Some(question) => fault.help(question),
                    None => fault,
                }
            });
            faults.extend(unknown);
        }
    }
    let (expanded, block_faults) = settings.finish();
    let mut draft = Draft { target, ..Draft::new(name, span, expanded) };
    if let Some(mut raw) = raw {
        references.resolve_settings(&mut raw, &[]);
        draft.node.layer(raw, Overlap::Refuse);
    }
    draft.node.layer(cx.options.facts.settings().finish().0, Overlap::Override);
    draft.faults = [faults, block_faults, references.into_faults()].concat();
    object.budget.spend(weight + budget::fault_weight(&draft.faults), span).then_some(draft)
}

fn target(fields: &[Entry<'_>], faults: &mut Vec<Fault>) -> Target {
    faults.extend(unknown_fields(fields, "target.", &["variant", "osVersion"]));
    Target::new(parsed(fields, "osVersion", faults), parsed(fields, "variant", faults))
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(
    fields: &[Entry<'_>],
    name: &str,
    faults: &mut Vec<Fault>,
) -> Option<T> {
    let value = fields.iter().find(|entry| entry.name() == Some(name))?.value();
    if matches!(value.data(), Data::Null | Data::Unknown | Data::Partial(_)) {
        return None;
    }
    let fault = |error: T::Err| {
        Fault::new(&rules::INVALID_FIELD, value.span(), error.to_string())
            .key(format!("target.{name}"))
            .help("correct it, or remove it")
    };
    value.as_str().unwrap_or_default().parse().map_err(|error| faults.push(fault(error))).ok()
}
