//! Kubernetes objects and Helm releases that Terraform deploys.

mod helm;
mod values;

use touchpaper_fleet::signs::first_statement;
use touchpaper_format::recognise;
use touchpaper_format_helm::Charts;
use touchpaper_lang_terraform::{Instance, Kind, Shape, Term};
use touchpaper_syntax::template;

use crate::{
    launch::cases::Case,
    search::{Existence, Search},
    terms::yaml,
    unfollowed,
};

/// Adds what each resource deploys. The paths of charts start at the folder `root`.
pub(crate) fn add_all<'s>(search: &mut Search<'_, 's>, root: &str, charts: &mut Charts<'s>) {
    // Any release may be of a local chart, whatever its values are.
    let mut resources = search
        .evaluator
        .instances_of_interest(&|kind, name| kind == Kind::Resource && argument_of(name).is_some());
    resources.extend(
        search.evaluator.instances(&|kind, name| kind == Kind::Resource && name == "helm_release"),
    );
    for resource in resources {
        let first = search.found.manifests.len();
        match argument_of(&resource.type_name) {
            Some(argument) => add(search, &resource, argument),
            None if helm::add(search, &resource, root, charts) => {}
            None => unfollowed::note_call(search, &resource),
        }
        search.note_applier(first, &resource);
    }
}

/// The argument that holds the object of a resource of this type.
fn argument_of(type_name: &str) -> Option<&'static str> {
    match type_name {
        "kubectl_manifest" => Some("yaml_body"),
        "kubernetes_manifest" => Some("manifest"),
        _ => None,
    }
}

/// Adds the object of such a resource. It is applied as it is, so nothing fills in a blank that is left.
fn add(search: &mut Search<'_, '_>, instance: &Instance, name: &str) {
    let Some(given) = search.evaluator.argument(instance, name) else { return };
    let existence = Existence::of(instance);
    if !search.evaluator.afford(given.value.size.saturating_mul(1 + existence.conditions.len())) {
        return;
    }
    for branch in Case::of(&existence).narrow(&given.value).alternatives() {
        let mut existence = existence.clone();
        existence.conditions.extend(branch.conditions);
        existence
            .doubts
            .extend(branch.is_default.then(|| given.value.fingerprint(search.cx.sources)));
        let encoded =
            if let Shape::Encoded(_, object) = &branch.term.shape { object } else { &branch.term };
        let body = encoded.decoded_from().unwrap_or(encoded);
        let is_ours = match body.as_parts() {
            Some(parts) if is_manifest(search, &template::outline(parts)) => {
                search.add_manifest(parts.to_vec(), &existence);
                true
            }
            _ => add_object(search, body, &existence),
        };
        if is_ours {
            claim_branch(&given.value, body);
        }
    }
}

/// Narrowing makes copies, so the branch of `whole` that is written where `body` is has to be found again.
fn claim_branch(whole: &Term<'_>, body: &Term<'_>) {
    body.claim();
    for branch in whole.alternatives() {
        let inner = branch.term.shape.children().chain(branch.term.decoded_from());
        if inner.chain([&branch.term]).any(|own| own.span == body.span) {
            branch.term.claim();
        }
    }
}

/// Adds `term` if it is an object of a kind that describes nodes, and returns whether it is.
pub(crate) fn add_object<'s>(
    search: &mut Search<'_, 's>,
    term: &Term<'s>,
    existence: &Existence,
) -> bool {
    let Some(object) = term.as_object() else { return false };
    let (Some(kind), Some(api_version)) =
        (object.get("kind").and_then(Term::constant), object.get("apiVersion"))
    else {
        return false;
    };
    let api_version = api_version.as_parts().map(template::outline).unwrap_or_default();
    let group = api_version.split('/').next().unwrap_or_default();
    let is_ours = search.cx.formats.kinds().any(|own| own.matches(group, &kind));
    if is_ours && search.evaluator.afford(term.size.saturating_mul(term.depth)) {
        search.add_manifest(yaml::of(search.cx, term), existence);
    }
    is_ours
}

/// Whether the `outline` of a text is that of objects which may describe nodes.
pub(crate) fn is_manifest(search: &Search<'_, '_>, outline: &str) -> bool {
    let kinds = || search.cx.formats.kinds();
    opens_as_yaml(outline)
        && recognise::is_manifest(kinds(), outline)
        && (outline.contains("EC2NodeClass") || recognise::is_our_manifest(kinds(), outline))
}

pub(crate) fn opens_as_yaml(outline: &str) -> bool {
    let first = first_statement(outline);
    let key = first.trim_start_matches("- ").split_once(':').map(|(key, _)| key.trim_matches('"'));
    first.starts_with('{')
        || first == "---"
        || key.is_some_and(|key| key.chars().all(char::is_alphanumeric))
}
