//! From TOML text to its `settings` table.

use touchpaper_core::{
    Data, Entry, Fault, Registry, Source, Sources, Table, Target, Value, Variants, closest, dotted,
    rules,
};
use touchpaper_syntax::toml::{self, Version};

use super::{
    carrier::{Carrier, Header},
    foreign,
};
use crate::{Diagnostics, rules::NO_SETTINGS, signs};

/// The `settings` table of a text, and what is wrong outside it.
#[derive(Default)]
pub struct Reading<'s> {
    /// What lies below `settings`.
    pub settings: Table<'s>,
    /// What is wrong with the text.
    pub diagnostics: Diagnostics,
    /// Whether lines are missing from `settings`: unreadable ones, or a template's.
    pub has_gaps: bool,
}

/// Reads user data. A format needs it only where its own program parses the TOML.
#[derive(Clone, Copy)]
pub struct TomlReader<'r> {
    /// The settings that there are.
    pub registry: &'r Registry,
    /// Every text that has been read.
    pub sources: &'r Sources,
    /// The release and variant that the text is for.
    pub target: Target,
    /// How the caller's users have a layer of base64 taken off an input, unless they have.
    pub how_to_decode: Option<&'static str>,
}

impl TomlReader<'_> {
    /// Reads `source` as `version` of TOML.
    pub fn read<'s>(self, source: Source<'s>, version: Version, carrier: Carrier) -> Reading<'s> {
        read(self, source, version, carrier)
    }
}

fn read<'s>(
    cx: TomlReader<'_>,
    source: Source<'s>,
    version: Version,
    carrier: Carrier,
) -> Reading<'s> {
    let free_keys = |keys: &[&str]| match keys {
        ["settings", below @ ..] => cx.registry.free_keys_start(below).map(|start| start + 1),
        _ => None,
    };
    let toml::Document { mut root, mut faults, has_gaps, unchecked } =
        toml::parse(cx.sources, source, version, &free_keys);
    let settings = root.remove("settings");
    if (settings.is_none() || !faults.is_empty())
        && let Some(fault) =
            foreign::recognise(cx.sources, cx.how_to_decode, source, faults.first())
    {
        return Reading {
            diagnostics: fault.key(carrier.field.unwrap_or("settings")).into(),
            has_gaps: true,
            ..Reading::default()
        };
    }
    let own_start = carrier.header.map_or(0, |header| header.length);
    let is_anything_ours =
        || signs::has_any_key(cx.registry, source.text().get(own_start..).unwrap_or_default());
    if (settings.is_none() || !faults.is_empty()) && !is_anything_ours() {
        // It may be any file that a path led to, so it is described and never quoted.
        cx.sources.conceal(source.span(own_start..source.text().len()));
        if let Some(first) = faults.first().filter(|fault| fault.is(&rules::SYNTAX_ERROR)) {
            let message = "this is not valid TOML, and no line of it is a Bottlerocket setting";
            let fault = Fault::new(&rules::SYNTAX_ERROR, first.span(), message)
                .key(carrier.field.unwrap_or("settings"));
            let help = "see whether this is the text that you meant: user data starts with a header such as `[settings]`";
            return Reading {
                diagnostics: fault.help(help).into(),
                has_gaps: true,
                ..Reading::default()
            };
        }
    }
    if let Some(Header { length, help }) = carrier.header {
        let repeats_header =
            |fault: &Fault| fault.related_span().is_some_and(|first| first.range().start < length);
        faults = faults
            .into_iter()
            .map(|fault| if repeats_header(&fault) { fault.help(help) } else { fault })
            .collect();
    }

    let diagnostics = Diagnostics { faults, unknowns: unchecked, ..Diagnostics::default() };
    let mut reading = Reading { diagnostics, has_gaps, ..Reading::default() };
    match settings.map(|entry| entry.into_parts().1).map(|value| (value.span(), value.into_data()))
    {
        Some((_, Data::Table(table))) => reading.settings = table,
        Some((span, Data::Unknown)) => reading.diagnostics.placeholder(span),
        Some((span, other)) => {
            let message = format!(
                "`settings` must be a table, not {}, or the node refuses it",
                other.type_name()
            );
            reading.diagnostics.report(
                Fault::new(&rules::WRONG_TYPE, span, message)
                    .key("settings")
                    .help("open it with `[settings]`, in single brackets"),
            );
        }
        None if carrier.is_fragment || is_no_user_data(source.text(), cx.target) => {}
        None => {
            let span = root.iter().next().map_or(source.span(0..0), |entry| entry.key().span());
            let fault = Fault::new(
                &NO_SETTINGS,
                span,
                "there is no top-level `settings` table, so the node refuses this user data",
            );
            let fault = match root.iter().next() {
                Some(entry) => with_stray_help(cx, fault, entry),
                None => fault.help("add a `[settings]` line, or give no user data at all"),
            };
            reading.diagnostics.report(fault.key("settings").if_complete());
            root.iter().for_each(|entry| cx.sources.conceal(entry.value().span()));
            return reading;
        }
    }
    if let Some(header) = carrier.header
        && let Some(kubernetes) =
            reading.settings.get_mut("kubernetes").and_then(Value::as_table_mut)
    {
        kubernetes.retain(|entry| entry.key().span().range().start >= header.length);
    }
    if carrier.may_follow_header {
        adopt_leading_keys(cx, &mut root, &mut reading.settings);
    }
    for entry in root.iter().filter(|entry| entry.name().is_some()) {
        if entry.value().as_table().is_none() {
            cx.sources.conceal(entry.value().span());
        }
        let key = dotted([entry.key().as_str()]);
        let message = format!("`{key}` is outside the `settings` table, so it never takes effect");
        let fault = Fault::new(&rules::IGNORED_KEY, entry.key().span(), message).key(key);
        reading.diagnostics.report(with_stray_help(cx, fault, entry));
    }
    reading
}

/// Empty text is no user data at all, and on EC2 so is white space.
fn is_no_user_data(text: &str, target: Target) -> bool {
    text.is_empty() || text.trim().is_empty() && target.variants().overlaps(Variants::AWS)
}

fn adopt_leading_keys<'s>(cx: TomlReader<'_>, root: &mut Table<'s>, settings: &mut Table<'s>) {
    let (leading, rest) = std::mem::take(root)
        .into_entries()
        .into_iter()
        .partition(|entry| cx.registry.knows(&["kubernetes", entry.key().as_str()]));
    *root = Table::from_entries(rest, |_, _| ());
    let kubernetes = Table::from_entries(leading, |_, _| ());
    if !kubernetes.is_empty() {
        settings.merge(
            Table::from_entries(vec![Entry::new("kubernetes", Value::from(kubernetes))], |_, _| ()),
            &mut |_, _, _| (),
        );
    }
}

fn with_stray_help(cx: TomlReader<'_>, fault: Fault, entry: &Entry<'_>) -> Fault {
    let key = entry.key().as_str();
    match cx.registry.misplaced(key) {
        _ if closest(key, ["settings"]).is_some() => fault.did_you_mean(key, "settings"),
        _ if cx.registry.knows(&[key]) => fault.help(format!("write `settings.{key}`")),
        Some(guess) => fault.help(guess.help(key)),
        // Below `settings`, a table that the node does not know would stop the boot.
        None => fault.help(
            home_of_keys(cx.registry, entry.value())
                .unwrap_or("remove it: no setting has this name".into()),
        ),
    }
}

/// Where the first key of a foreign table belongs, if any of its keys is a setting's.
fn home_of_keys(registry: &Registry, table: &Value<'_>) -> Option<String> {
    table.entries().find_map(|entry| {
        let key = entry.key().as_str();
        let own = || {
            Some(format!(
                "the table is not Bottlerocket's, but {}",
                registry.misplaced(key)?.help(key)
            ))
        };
        home_of_keys(registry, entry.value()).or_else(own)
    })
}
