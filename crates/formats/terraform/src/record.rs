//! Reports what evaluation met besides values, and tells the project which files it has judged.

use touchpaper_core::{Fingerprint, Source, Unknown};
use touchpaper_files::{Unreadable, path::path_of};
use touchpaper_fleet::{Diagnostics, System, signs::holds_settings};
use touchpaper_format::{Context, Description, File, recognise::may_hold_user_data};
use touchpaper_lang_terraform::{ComputedPath, Module, Record, is_code};
use touchpaper_syntax::template;

use crate::{
    environments::{leads_to_ours, shows_signs},
    search::Search,
};

/// How many levels of folders a computed path is taken to span.
const COMPUTED_DEPTH: usize = 3;

pub(crate) fn finish<'s>(search: Search<'_, 's>) -> Description<'s> {
    let Search { cx, evaluator, environment, mut found, .. } = search;
    let modules = evaluator.modules();
    let record = evaluator.finish();
    let code = modules.iter().flat_map(|module| &module.files);
    let mut read =
        code.chain(&record.variable_files).chain(record.files.values().map(|used| &used.source));
    let is_ours = found.groups.iter().any(|group| group.image.system == System::Bottlerocket)
        || read.any(|file| shows_signs(cx.registry, file.text()));

    let mut diagnostics = std::mem::take(&mut found.diagnostics);
    report_broken(cx, &modules, &record, is_ours, &mut diagnostics);
    list_lost_text(cx, &record, &mut diagnostics);
    if is_ours {
        list_gaps(&record, &mut diagnostics);
        modules.iter().for_each(|module| list_json(cx, module, &mut diagnostics));
    }
    if record.gave_up {
        list_limit(modules[0], &mut diagnostics);
    }
    for unread in modules.iter().flat_map(|module| &module.unread) {
        report_unread(cx, *unread, is_ours, &mut diagnostics);
    }
    for used in record.files.values().filter(|used| used.is_verbatim) {
        let advice = "`file` sends this text as it is, so read it with `templatefile`";
        diagnostics.unfilled.push((used.source.whole(), advice));
    }
    mark_files(cx, &modules, &record);
    Description { diagnostics: diagnostics.in_environment(environment.as_ref()), ..found }
}

/// A file that Terraform refuses is a fault only if it has to do with Bottlerocket, or was named.
fn report_broken(
    cx: Context<'_>,
    modules: &[&Module<'_>],
    record: &Record<'_>,
    is_ours: bool,
    diagnostics: &mut Diagnostics,
) {
    let matters = |file: &Source<'_>| {
        let is_given = cx.options.var_files.iter().any(|name| name == file.name());
        is_given || cx.is_named(file.name()) || shows_signs(cx.registry, file.text())
    };
    let hides_ours = |file: &Source<'_>| matters(file) || leads_to_ours(cx, *file);
    let (code, others): (Vec<_>, Vec<_>) =
        modules.iter().flat_map(|module| &module.broken).partition(|(file, _)| hides_ours(file));
    let templates = record.broken_templates.iter().filter(|(file, _)| matters(file));
    let values = record.broken_variable_files.iter();
    let values = values.filter(|(file, _)| matters(file) || is_ours && is_finished(file.text()));
    diagnostics
        .faults
        .extend(code.into_iter().chain(templates).chain(values).map(|(_, fault)| fault.clone()));
    for (_, fault) in others.into_iter().filter(|_| is_ours) {
        diagnostics.unknown(
            fault.span(),
            "this file cannot be read as Terraform, so what it declares is not known",
        );
    }
}

/// Whether nothing suggests that a pipeline fills a variable file in, or decrypts it.
fn is_finished(text: &str) -> bool {
    !["$", "{{", "#{", "__", "<%", "ENC[", "-----BEGIN"].iter().any(|mark| text.contains(mark))
        && template::blanks(text).next().is_none()
}

fn list_lost_text(cx: Context<'_>, record: &Record<'_>, diagnostics: &mut Diagnostics) {
    for text in &record.lost {
        if holds_settings(cx.registry, &template::outline(text.as_parts().unwrap_or_default())) {
            let unknown = Unknown::new(
                text.span,
                "these settings go through a function that is not followed",
            );
            diagnostics.unknowns.push(unknown.computed_from(text.fingerprint(cx.sources)));
        }
    }
}

/// Lists what was not read or not followed, in a root that has to do with Bottlerocket.
fn list_gaps(record: &Record<'_>, diagnostics: &mut Diagnostics) {
    diagnostics.unknowns.extend(&record.unread_variable_files);
    for (path, unknown) in &record.unread_files {
        if unknown.reason() == Unreadable::OutOfReach.reason() && may_hold_user_data(path) {
            diagnostics.unknowns.push(*unknown);
        }
    }
    for call in &record.circles {
        diagnostics.unknown(*call, "this call leads back to its own module, so it is not followed");
    }
    if !record.circles.is_empty() {
        diagnostics.note(
            "some Terraform modules call each other in a circle, so each was checked alone too",
        );
    }
}

/// Code in JSON is not read, and may declare or override anything.
fn list_json(cx: Context<'_>, module: &Module<'_>, diagnostics: &mut Diagnostics) {
    if module.is_whole() {
        return;
    }
    let names = cx.files.files_in(&module.folder);
    let in_json = names.iter().filter(|name| name.strip_suffix(".json").is_some_and(is_code));
    for file in in_json.filter_map(|name| cx.files.text(name).ok()) {
        let reason = "Terraform's JSON syntax is not read; check a plan instead";
        let unknown = Unknown::new(file.span(0..0), reason);
        diagnostics.unknowns.push(unknown.computed_from(Fingerprint::of(file.text())));
        cx.files.mark_judged(file.name());
    }
}

fn list_limit(root: &Module<'_>, diagnostics: &mut Diagnostics) {
    let Some(file) = root.files.first() else { return };
    diagnostics.unknown(
        file.span(0..0),
        "some values of this module are too large or too deeply nested to follow",
    );
    diagnostics.note(format!(
        "some Terraform values in {}/ are too large or too deeply nested to follow, or it has too \
         many calls, so they were not checked",
        path_of(&root.folder).display()
    ));
}

/// Terraform refuses code that is not UTF-8.
fn report_unread(cx: Context<'_>, unread: Unknown, is_ours: bool, diagnostics: &mut Diagnostics) {
    let name = cx.sources.file_of(unread.span()).map_or("", |file| file.name());
    let mut faults = Vec::new();
    if unread.reason() == Unreadable::NotText.reason()
        && let Ok(bytes) = cx.files.bytes(name)
    {
        faults = File::open(cx, name, bytes, false).1.faults;
    }
    if faults.is_empty() && (is_ours || cx.is_named(name)) {
        diagnostics.unknowns.push(unread);
    }
    diagnostics.faults.extend(faults);
}

fn mark_files(cx: Context<'_>, modules: &[&Module<'_>], record: &Record<'_>) {
    // A module that was not followed to its end is checked alone too.
    let followed =
        if record.gave_up || !record.circles.is_empty() { &modules[..1] } else { modules };
    let code = followed.iter().flat_map(|module| &module.files);
    let broken = record.broken_variable_files.iter().map(|(file, _)| file);
    for file in code.chain(&record.variable_files).chain(broken) {
        cx.files.mark_judged(file.name());
    }
    record.files.keys().for_each(|name| cx.files.mark_judged(name));
    record.passed_over_files.iter().for_each(|name| cx.files.mark_judged(name));
    for ComputedPath { folder, ending } in &record.computed_paths {
        mark_templates(cx, folder, ending, COMPUTED_DEPTH);
    }
}

fn mark_templates(cx: Context<'_>, folder: &str, ending: &str, depth: usize) {
    for name in cx.files.files_in(folder).iter().filter(|name| name.ends_with(ending)) {
        cx.files.mark_template(name);
    }
    if depth > 1 {
        cx.files
            .folders_in(folder)
            .iter()
            .for_each(|inner| mark_templates(cx, inner, ending, depth - 1));
    }
}
