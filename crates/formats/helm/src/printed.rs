//! Readies what a template prints to be read as YAML.

use std::borrow::Cow;

use touchpaper_core::{Fingerprint, Span, Unknown};
use touchpaper_format::{
    Context,
    recognise::{Template, names_a_kind},
};
use touchpaper_lang_helm::Output;
use touchpaper_syntax::template::{self, Part};

/// Go's actions are text by now, but something else may yet fill in `${x}` or `<name>`.
pub(crate) fn prepare<'s>(cx: Context<'s>, output: Output) -> Vec<Part<'s>> {
    pin_what_other_objects_use(cx, &output);
    Template::with_placeholders(cx.sources, borrowed(cx, output.parts), false).parts
}

/// Placeholders are looked for only in text that is borrowed from its source.
fn borrowed<'s>(cx: Context<'s>, parts: Vec<Part<'static>>) -> Vec<Part<'s>> {
    let borrow = |part| match part {
        Part::Text(text, span, _)
            if cx.sources.passage_at(span).is_some() && is_placeholder(&text) =>
        {
            let written = cx.sources.passage_at(span).map_or(span, |passage| passage.written);
            Part::Hole(
                cx.sources
                    .unknown(Unknown::placeholder(written).computed_from(Fingerprint::of(&text))),
            )
        }
        Part::Text(text, span, escape) => {
            let written = cx.sources.text_at(span).filter(|written| *written == text);
            Part::Text(written.map_or(text, Cow::Borrowed), span, escape)
        }
        Part::If(condition, then, otherwise) => {
            Part::If(condition, borrowed(cx, then), borrowed(cx, otherwise))
        }
        Part::Repeat(body) => Part::Repeat(borrowed(cx, body)),
        hole @ Part::Hole(_) => hole,
    };
    parts.into_iter().map(borrow).collect()
}

/// Whether all of a value is one placeholder.
fn is_placeholder(value: &str) -> bool {
    value.starts_with(['<', '$'])
        && template::blanks(&format!("\"{value}\"")).next() == Some(1..value.len() + 1)
}

/// A fix to a value, a file or a named template would change every other object that uses it.
fn pin_what_other_objects_use(cx: Context<'_>, output: &Output) {
    let starts_document =
        |part: &Part<'_>| matches!(part, Part::Text(text, ..) if text.ends_with("---"));
    for document in output.parts.split(starts_document) {
        if names_a_kind(cx.formats.kinds(), &template::outline(document)) {
            continue;
        }
        let from_elsewhere =
            places_of(document).into_iter().filter(|span| !output.span.contains(*span));
        from_elsewhere.for_each(|span| cx.sources.pin(span));
    }
}

/// Where each piece of known text in `parts` is written, in all of their branches.
pub(crate) fn places_of(parts: &[Part<'_>]) -> Vec<Span> {
    let mut places = Vec::new();
    for part in parts {
        match part {
            Part::Text(_, span, _) => places.push(*span),
            Part::If(_, then, otherwise) => {
                places.extend([places_of(then), places_of(otherwise)].concat())
            }
            Part::Repeat(body) => places.extend(places_of(body)),
            Part::Hole(_) => {}
        }
    }
    places
}
