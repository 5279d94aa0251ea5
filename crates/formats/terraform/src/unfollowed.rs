//! Lists the ways to nodes that are not followed, each with what a change to it would show in.

use touchpaper_core::{Fingerprint, Source, Unknown};
use touchpaper_files::path::folder_of;
use touchpaper_fleet::signs::{holds_settings, mentions_bottlerocket};
use touchpaper_lang_terraform::{Instance, Kind, Object, Term};
use touchpaper_syntax::template;

use crate::{
    environments::is_slip_for_ours,
    modules::source::launches_nothing,
    search::{Existence, Search},
};

const MODULE: &str = "what this module makes of its arguments is not followed; check a plan instead: \
    `terraform show -json tfplan | touchpaper check -`";
const MISSING_MODULE: &str = "no module lies at this path, so what it would make is not known";
const CHART: &str = "this chart is not at hand; check the manifests that are made from it";
const TERRAGRUNT: &str = "Terragrunt's inputs are not followed into their module; check a plan instead: \
    `terragrunt show -json tfplan | touchpaper check -`";
const NO_ROOT: &str =
    "no root module here is known to take these values; name the file with its root";

/// Lists a module or a chart that is not at hand, if it is given something of Bottlerocket's.
pub(crate) fn note_call(search: &mut Search<'_, '_>, call: &Instance) {
    let may_have_signs = is_about_nodes(&call.type_name) || search.evaluator.is_of_interest(call);
    let arguments = may_have_signs.then(|| search.evaluator.arguments(call));
    if arguments.as_ref().is_some_and(|all| !search.evaluator.afford(all.size)) {
        return;
    }
    let header = Fingerprint::of((call.address(), &call.type_name, &call.version));
    let is_ours = |all: &Term<'_>| is_about_nodes(&call.type_name) || has_signs(search, all);
    let caller = search.cx.sources.file_of(call.span).map_or("", |file| folder_of(file.name()));
    if call.kind == Kind::Module && is_slip_for_ours(search.cx, caller, &call.type_name) {
        let unknown = Unknown::new(call.source_span, MISSING_MODULE).computed_from(header);
        search.found.diagnostics.unknowns.push(unknown);
    } else if let Some(arguments) = arguments.filter(is_ours) {
        let existence = Existence::of(call).digest().map(|digest| digest.fingerprint());
        let inputs =
            existence.into_iter().fold(arguments.fingerprint(search.cx.sources), Fingerprint::and);
        let reason = if call.kind == Kind::Module { MODULE } else { CHART };
        let unknown = Unknown::new(call.source_span, reason).computed_from(header.and(inputs));
        search.found.diagnostics.unknowns.push(unknown);
    } else if call.kind == Kind::Module && !launches_nothing(&call.type_name) {
        // It may be where the node groups of a local module have gone.
        let unknown = Unknown::new(call.source_span, MODULE).computed_from(header);
        search.found.diagnostics.unknowns_when_compared.push(unknown);
    }
}

/// Lists Terragrunt's file or a variable file that no root takes, if it has something of Bottlerocket's.
pub(crate) fn note_file<'s>(
    search: &mut Search<'_, 's>,
    file: Source<'s>,
    top_level: &Object<'s>,
    deploys_ours: bool,
) {
    let locals = search.evaluator.locals();
    let values = top_level.fields.values().chain(locals.iter().map(|(_, field)| field));
    let inputs = top_level.fields.get("inputs").filter(|_| deploys_ours);
    let Some(first) = inputs.or(values.into_iter().find(|field| has_signs(search, &field.value)))
    else {
        return;
    };
    let unknown = if file.name().ends_with(".hcl") {
        let place = top_level.fields.get("inputs").unwrap_or(first).key;
        Unknown::new(place, TERRAGRUNT).computed_from(with_includes(search, file))
    } else {
        Unknown::new(first.key, NO_ROOT).computed_from(Fingerprint::of(file.text()))
    };
    search.found.diagnostics.unknowns.push(unknown);
}

/// Of `file`, and of those in the folders above it that Terragrunt may include.
fn with_includes(search: &Search<'_, '_>, file: Source<'_>) -> Fingerprint {
    let files = search.cx.files;
    let (mut texts, mut folder) = (vec![file.text()], file.name());
    while !folder.is_empty() && folder != "/" && !folder.ends_with("..") {
        folder = folder_of(folder);
        let names = files.files_in(folder).into_iter();
        let included = names.filter(|name| name.ends_with(".hcl") && !name.ends_with(".lock.hcl"));
        texts.extend(included.filter_map(|name| Some(files.text(&name).ok()?.text())));
    }
    Fingerprint::of(texts)
}

/// Whether it holds settings or chooses Bottlerocket, in a place that nothing has claimed. A mere
/// name or tag does not count.
fn has_signs(search: &Search<'_, '_>, term: &Term<'_>) -> bool {
    if term.is_claimed() {
        return false;
    }
    let Some(text) = term.as_parts().map(template::outline) else {
        let mut keys = term.as_object().into_iter().flat_map(|object| object.fields.keys());
        return keys.any(|key| key.contains('_') && is_about_nodes(key))
            || term.shape.children().any(|child| has_signs(search, child));
    };
    let selectors =
        ["BOTTLEROCKET_", "bottlerocket@", "/service/bottlerocket/", "bottlerocket-aws-"];
    text.eq_ignore_ascii_case("bottlerocket")
        || selectors.iter().any(|selector| text.contains(selector))
        || holds_settings(search.cx.registry, &text)
}

/// The update operator and its shadow objects have no user data.
fn is_about_nodes(name: &str) -> bool {
    mentions_bottlerocket(name) && !name.contains("update") && !name.contains("shadow")
}
