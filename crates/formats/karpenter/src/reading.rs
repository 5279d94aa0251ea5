//! From a class's `userData` to its settings, as Karpenter parses it.

use touchpaper_core::{Fault, Source, rules};
use touchpaper_fleet::{
    decode, signs,
    user_data::{Carrier, Reading},
};
use touchpaper_format::{Context, manifest::Map};
use touchpaper_syntax::toml::Version;

use crate::{
    image::Selection,
    release::{Change, Karpenter, upgrade_for},
    rules::REFUSES,
};

const USER_DATA: &str = "spec.userData";

/// `source` is the `userData` of `spec`.
pub(crate) fn read<'d>(
    cx: Context<'_>,
    spec: Map<'_>,
    source: Source<'d>,
    karpenter: Karpenter,
    selection: &Selection,
) -> Reading<'d> {
    if let Some(fault) = check_encoding(cx, source) {
        return Reading { diagnostics: fault.into(), has_gaps: true, ..Reading::default() };
    }
    let mut reading = parse(cx, source, karpenter, selection);
    explain_folding(cx, spec, &mut reading.diagnostics.faults);
    reading
}

fn check_encoding(cx: Context<'_>, source: Source<'_>) -> Option<Fault> {
    // No base64 has this, and nearly all TOML does.
    if source.text().contains('[') {
        return None;
    }
    let decoded = decode(source.text().into(), true, cx.budget, source.whole()).ok()?;
    let text = str::from_utf8(&decoded.bytes).ok().filter(|_| decoded.was_base64)?;
    if !signs::holds_settings(cx.registry, text) {
        return None;
    }
    cx.sources.conceal(source.whole());
    let message = "this `userData` is base64, but Karpenter takes plain TOML and encodes it itself, so no node joins";
    let fault = Fault::new(&REFUSES, source.whole(), message).key(USER_DATA);
    Some(fault.help("give it the TOML itself, without base64 or gzip"))
}

/// Reads it as Karpenter does, or as the node does if Karpenter leaves it alone.
fn parse<'d>(
    cx: Context<'_>,
    source: Source<'d>,
    karpenter: Karpenter,
    selection: &Selection,
) -> Reading<'d> {
    let reader = cx.toml_reader(selection.image.target);
    let carrier =
        Carrier { is_fragment: !selection.is_custom, field: Some(USER_DATA), ..Carrier::default() };
    if selection.is_custom {
        return reader.read(source, Version::V1_0, carrier);
    }
    let mut reading = reader.read(source, Version::V1_1, carrier);
    let is_syntax = |fault: &&Fault| fault.is(&rules::SYNTAX_ERROR);
    let faults = &mut reading.diagnostics.faults;
    if !karpenter.has(Change::Toml1_1) && !faults.iter().any(|fault| is_syntax(&fault)) {
        let as_older = reader.read(source, Version::V1_0, carrier).diagnostics.faults;
        faults.extend(as_older.iter().filter(is_syntax).map(|fault| {
            let message = format!("this is TOML 1.1, which {karpenter} cannot read, so nothing launches");
            let help = format!(
                "keep an inline table on one line with no final comma, and write escapes as `\\u00XX`; or {}",
                upgrade_for(Change::Toml1_1)
            );
            Fault::new(&REFUSES, fault.span(), message).key(USER_DATA).help(help)
        }));
    }
    reading
}

/// Any style but `|` joins lines, which is a far likelier cause than whatever the parser then trips on.
fn explain_folding(cx: Context<'_>, spec: Map<'_>, faults: &mut Vec<Fault>) {
    let Some(entry) = spec.entry("userData") else { return };
    let Some(first) = faults.iter().find(|fault| fault.is(&rules::SYNTAX_ERROR)) else { return };
    let (key, value) = (entry.key().span(), entry.value().span());
    let header =
        cx.sources.text_at(key.with_range(key.range().end..value.range().start)).unwrap_or("|");
    let lines = |text: Option<&str>| text.unwrap_or_default().trim().lines().count();
    let read = entry.value().as_text();
    if !header.contains('|')
        && lines(cx.sources.text_at(value)) > lines(read.as_ref().map(|text| text.as_str()))
    {
        let message = "YAML joins the lines of this `userData` with spaces, so it is not valid TOML and nothing launches";
        *faults = vec![
            Fault::new(&rules::SYNTAX_ERROR, first.span(), message)
                .key(USER_DATA)
                .help("write `userData: |`, which keeps line breaks"),
        ];
    }
}
