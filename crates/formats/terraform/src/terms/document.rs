//! A term as user data.

use touchpaper_core::{Gzip, Registry, Sources, Unknown};
use touchpaper_fleet::{signs, user_data::Written};
use touchpaper_lang_terraform::{Shape, Term};
use touchpaper_syntax::template::{self, Part};

/// The text under any base64 and gzip, or why nothing is known of it.
pub(crate) fn user_data<'s>(sources: &Sources, term: &Term<'s>) -> Result<Written<'s>, Unknown> {
    let mut written = Written::default();
    written.parts = unwrap(sources, term, 0, &mut written);
    match written.parts[..] {
        [Part::Hole(hole)] => {
            let reason = sources.unknowns_in(hole).pop().unwrap_or(Unknown::placeholder(hole));
            Err(reason.computed_from(term.fingerprint(sources)))
        }
        _ => Ok(written),
    }
}

fn unwrap<'s>(
    sources: &Sources,
    term: &Term<'s>,
    layers: usize,
    written: &mut Written<'s>,
) -> Vec<Part<'s>> {
    match &term.shape {
        Shape::Null | Shape::Absent => Vec::new(),
        Shape::Text(parts) => {
            if !term.is_empty() {
                written.base64_layers = layers;
            }
            parts.clone()
        }
        Shape::Default(guess) => unwrap(sources, guess, layers, written),
        Shape::Base64 { plain, gzipped } => {
            if *gzipped {
                written.gzip = Gzip::Applied;
            }
            unwrap(sources, plain, layers + 1, written)
        }
        Shape::Either(test, then, otherwise) => {
            let [then, otherwise] =
                [then, otherwise].map(|side| unwrap(sources, side, layers, written));
            vec![Part::If(test.clone(), then, otherwise)]
        }
        _ => vec![Part::Hole(sources.unknown(term.to_unknown(sources)))],
    }
}

fn any_text(term: &Term<'_>, test: &dyn Fn(&str) -> bool) -> bool {
    match &term.shape {
        Shape::Text(parts) => test(&template::outline(parts)),
        Shape::Object(_) | Shape::Encoded(..) | Shape::Lookup(_) => false,
        shape => shape.children().any(|inner| any_text(inner, test)),
    }
}

/// Whether some branch of `text` is known to hold more than comments and placeholders.
pub(crate) fn has_content(text: &Term<'_>) -> bool {
    any_text(text, &|text| !signs::first_statement(text).is_empty())
}

/// Whether some branch of `text` is Bottlerocket's by its looks. With `may_lead`, it may start with
/// the keys that follow `[settings.kubernetes]`.
pub(crate) fn looks_like_settings(registry: &Registry, text: &Term<'_>, may_lead: bool) -> bool {
    any_text(text, &|text| signs::looks_like_settings(registry, text, may_lead))
}
