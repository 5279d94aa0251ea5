//! Writes an object out as YAML, so that its branches and placeholders are judged as a heredoc's are.

use touchpaper_core::{HOLE, Span, Unknown, base64};
use touchpaper_format::Context;
use touchpaper_lang_terraform::{
    Object, Shape, Term,
    parts::{self, supplied},
};
use touchpaper_syntax::template::{self, Part};

use super::{document::looks_like_settings, value::unseen_fields};

pub(crate) fn of<'s>(cx: Context<'_>, object: &Term<'s>) -> Vec<Part<'s>> {
    entry(cx, "", object.span, object, 0)
}

fn hole<'s>(cx: Context<'_>, term: &Term<'_>) -> Part<'s> {
    Part::Hole(cx.sources.unknown(term.to_unknown(cx.sources)))
}

/// The lines for `value` after `lead`, which is a key or a dash. `indent` is for the lines below.
fn entry<'s>(
    cx: Context<'_>,
    lead: &str,
    place: Span,
    value: &Term<'s>,
    indent: usize,
) -> Vec<Part<'s>> {
    let text = |text: &str| supplied(text, value.span);
    let margin = " ".repeat(indent);
    let rest = match &value.shape {
        Shape::Null | Shape::Absent => return Vec::new(),
        Shape::Either(test, then, otherwise) => {
            let [then, otherwise] =
                [then, otherwise].map(|side| entry(cx, lead, place, side, indent));
            return vec![Part::If(test.clone(), then, otherwise)];
        }
        Shape::Many(item) => {
            // A loop is known by the placeholders in it, so a comment stands for its length.
            let length = [text("# "), hole(cx, value), text("\n")];
            return vec![Part::Repeat(
                [&entry(cx, lead, place, item, indent)[..], &length].concat(),
            )];
        }
        Shape::Default(guess)
            if !cx.options.defaults_are_values
                && guess.as_parts().is_some_and(parts::has_statements) =>
        {
            return entry(cx, lead, place, guess, indent);
        }
        Shape::Boolean(boolean) => vec![text(&boolean.to_string()), text("\n")],
        Shape::Number(digits) => vec![text(digits), text("\n")],
        Shape::Text(parts) if fits_in_quotes(parts) => {
            [&[text("\"")], &parts::frozen(parts, value.span)[..], &[text("\"\n")]].concat()
        }
        Shape::Text(parts) => {
            let lines = parts::indent(parts, indent, value.span);
            [&[text("|2-\n"), text(&margin)], &lines[..], &[text("\n")]].concat()
        }
        // Settings that are encoded are wrong in a manifest whatever their placeholders become.
        Shape::Base64 { plain, gzipped: false }
            if let Some(parts) = plain.as_parts()
                && (plain.is_known() || looks_like_settings(cx.registry, plain, false)) =>
        {
            let plain = template::outline(parts).replace(HOLE, "");
            vec![text(&format!("\"{}\"\n", base64(plain.as_bytes())))]
        }
        Shape::List(items) if items.is_empty() => vec![text("[]\n")],
        Shape::List(items) => {
            let dash = format!("{margin}- ");
            let items = items.iter().flat_map(|item| entry(cx, &dash, item.span, item, indent + 2));
            [text("\n")].into_iter().chain(items).collect()
        }
        Shape::Object(object) if object.fields.is_empty() && !object.is_open() => {
            vec![text("{}\n")]
        }
        Shape::Object(object) if !object.fields.is_empty() => {
            fields(cx, object, value.span, indent)
        }
        _ => vec![hole(cx, value), text("\n")],
    };
    [supplied(lead, place)].into_iter().chain(rest).collect()
}

fn fields<'s>(cx: Context<'_>, object: &Object<'s>, span: Span, indent: usize) -> Vec<Part<'s>> {
    let (margin, text) = (" ".repeat(indent), |text: &str| supplied(text, span));
    let mut lines = vec![text("\n")];
    for (name, field) in &object.fields {
        let key = format!("{margin}{name:?}: ");
        lines.extend(entry(cx, &key, field.key, &field.value, indent + 2));
    }
    if let Some(rest) = unseen_fields(cx.sources, object) {
        let rest = Part::Hole(cx.sources.unknown(Unknown::placeholder(span).computed_from(rest)));
        lines.extend([text(&format!("{margin}\"")), rest.clone(), text("\": "), rest, text("\n")]);
    }
    lines
}

fn fits_in_quotes(parts: &[Part<'_>]) -> bool {
    parts.iter().all(|part| match part {
        Part::If(_, then, otherwise) => fits_in_quotes(then) && fits_in_quotes(otherwise),
        other => !template::outline(std::slice::from_ref(other)).contains(['"', '\\', '\n']),
    })
}
