//! Manifests wherever they stand, and user data that no known consumer has claimed.

use touchpaper_syntax::template::{self, Part};

use super::{
    eks::FRAGMENT,
    evaluate::Evaluator,
    image::Os,
    manifest,
    term::{Object, Term},
};
use crate::{raw::Carrier, recognise};

pub(super) fn check(module: &mut Evaluator<'_, '_>) {
    // The last made come first, so that a whole claims its pieces before they are seen alone.
    while let Some(term) = module.made.pop() {
        match (term.as_object(), term.as_parts()) {
            _ if term.is_claimed() => {}
            (Some(object), _) => check_object(module, &term, object),
            (_, Some(parts)) => check_text(module, &term, parts),
            _ => {}
        }
    }
}

fn check_object<'s>(module: &mut Evaluator<'_, 's>, term: &Term<'s>, object: &Object<'s>) {
    let constant = |name| object.get(name).and_then(Term::constant).unwrap_or_default();
    if constant("kind") == "EC2NodeClass" && object.get("apiVersion").is_some() {
        term.claim();
        if module.afford(term.size.saturating_mul(term.depth)) {
            module.run.yaml_template(&manifest::to_yaml(term));
        }
    } else if let Some(fragment) = object.get(FRAGMENT)
        && module.afford(fragment.size)
    {
        // A module of the user's own, which hands these on to the EKS module.
        let is_ours = ["ami_type", "platform"]
            .into_iter()
            .any(|name| recognise::mentions_bottlerocket(&constant(name)));
        let os = if is_ours { Os::Bottlerocket } else { Os::Unknown };
        for text in fragment.alternatives().iter().filter(|text| !text.term.is_claimed()) {
            module.deliver(&text.term, &[], os, Carrier::unknown());
        }
        fragment.claim();
    }
}

fn check_text<'s>(module: &mut Evaluator<'_, 's>, term: &Term<'s>, parts: &[Part<'s>]) {
    let outline = template::outline(parts);
    let is_manifest = opens_as_yaml(&outline)
        && recognise::is_manifest(&outline)
        && (outline.contains("EC2NodeClass") || recognise::is_our_manifest(&outline));
    if !(is_manifest || module.run.is_settings_document(&outline)) {
        return;
    }
    // A whole file with markers in it is a template that something unseen fills in.
    let is_file = matches!(parts, [Part::Text(_, place, _)] if !term.span.contains(*place));
    if is_file && (outline.contains("${") || outline.contains("%{")) {
        module.template_string(term, &Term::unknown(term.span), term.span);
    } else if is_manifest {
        term.claim();
        module.run.yaml_template(parts);
    } else if module.run.looks_like_settings(&outline, false) {
        term.claim();
        module.deliver(term, &[], Os::Unknown, Carrier::unknown());
    }
}

fn opens_as_yaml(outline: &str) -> bool {
    let first = recognise::first_statement(outline);
    let key = first.trim_start_matches("- ").split_once(':').map(|(key, _)| key.trim_matches('"'));
    first.starts_with('{')
        || first == "---"
        || key.is_some_and(|key| key.chars().all(char::is_alphanumeric))
}
