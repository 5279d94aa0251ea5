//! The way from files and descriptions to node groups. Each batch of groups goes to a judge, which
//! the caller supplies.

mod dispatch;
mod header;
mod open;
mod planned;
mod unused;

use touchpaper_core::Unknown;
use touchpaper_fleet::{
    Diagnostics, Digest, Judgement, NodeGroup,
    engine::{each_rendering, trace_passed_values},
};
use touchpaper_syntax::template::{self, Part, Renderings};

use crate::{
    Context, Description, File,
    declaration::not_built_in,
    manifest::{Manifest, Object, Strictness, Use, parsed::Parsed, text::Content},
    recognise::{FileKind, classify, find_settings},
};

/// Judges node groups.
pub type Judge<'j> = &'j dyn Fn(Vec<NodeGroup<'_>>) -> Judgement;

/// Manifests may deploy or quote each other, but never many levels deep.
const DEEPEST: usize = 12;

/// Describes the file `name`, which no format owns by its name. With `is_template`, something is
/// known to fill it in. It returns the YAML files apart, for [`trace_origins`].
pub fn describe_file<'s>(
    cx: Context<'s>,
    name: &str,
    is_template: bool,
) -> (Description<'s>, Option<File<'s>>) {
    let start = || cx.sources.add(name, "").span(0..0);
    let bytes = match cx.files.bytes(name) {
        Ok(bytes) => bytes,
        Err(why) => return (Diagnostics::from(Unknown::new(start(), why.reason())).into(), None),
    };
    let kind = classify(cx.formats, cx.registry, cx.options, name, &bytes, cx.scope.naming(name));
    match kind {
        FileKind::Foreign | FileKind::OwnedByName(_) => return (Description::default(), None),
        FileKind::OwnedByContent(format) => return ((format.describe)(cx, name, bytes), None),
        FileKind::NotBuiltIn(feature) => {
            return (not_built_in(feature, "this file", start()).into(), None);
        }
        FileKind::Unread { at, reason } => {
            let file = cx.sources.add(name, String::from_utf8_lossy(&bytes));
            return (Diagnostics::from(Unknown::new(file.span(at..at), reason)).into(), None);
        }
        FileKind::Yaml | FileKind::UserData => {}
    }
    let (file, diagnostics) = File::open(cx, name, bytes, is_template);
    let mut description = Description::from(diagnostics);
    let Some(file) = file else { return (description, None) };
    if matches!(kind, FileKind::Yaml) && !file.was_encoded {
        description.absorb(manifest_of(cx, file).map_or_else(Description::from, Description::from));
        return (description, Some(file));
    }
    description.absorb(match cx.formats.iter().find_map(|format| format.user_data) {
        Some(describe) => describe(cx, file),
        None => not_built_in("toml", "this file", start()).into(),
    });
    (description, None)
}

/// A YAML file that nothing is known to evaluate, as a template if it is one.
///
/// # Errors
///
/// If it is a template that cannot be read.
pub fn manifest_of<'s>(cx: Context<'s>, file: File<'s>) -> Result<Manifest<'s>, Diagnostics> {
    let strictness = if cx.is_named(file.name()) { Strictness::Always } else { Strictness::IfOurs };
    let Some(template) = file.as_template(cx)? else {
        return Ok(Manifest { strictness, ..Manifest::text(file.source) });
    };
    let is_sure = !template.may_be_reshaped && !file.is_known_template();
    Ok(Manifest {
        strictness: if is_sure { strictness } else { Strictness::Never },
        used_as: if is_sure || file.is_known_template() { Use::Whole } else { Use::Embedded },
        ..Manifest::template(template.parts)
    })
}

/// Lists `file` if it has settings in it, and yet nothing at all came of reading it.
pub fn list_if_unread(cx: Context<'_>, file: File<'_>, judgement: &mut Judgement) {
    let is_silent = judgement.groups.is_empty()
        && judgement.faults().next().is_none()
        && judgement.diagnostics.unknowns.is_empty();
    if let Some(at) = is_silent.then(|| find_settings(cx.registry, file.source.text())).flatten() {
        let reason = "these settings stand in a part of this file that is not read; check what is made from it";
        judgement.diagnostics.unknown(file.source.span(at..at), reason);
    }
}

/// Has formats attribute what was found in `file`, if it is their printed output.
pub fn trace_origins<'s>(cx: Context<'s>, file: File<'s>, judgement: &mut Judgement) {
    let faults =
        judgement.faults().flat_map(|fault| [Some(fault.span()), fault.related_span()]).flatten();
    let unknowns =
        judgement.all_diagnostics().flat_map(|found| &found.unknowns).map(|unknown| unknown.span());
    let places: Vec<_> = faults.chain(unknowns).collect();
    for trace in cx.formats.iter().filter_map(|format| format.origins) {
        judgement.diagnostics.absorb(trace(cx, file.source, &places));
    }
}

/// Has `judge` judge the groups of `description`, and those that formats make of its manifests.
pub fn judge_description(
    cx: Context<'_>,
    description: Description<'_>,
    judge: Judge<'_>,
) -> Judgement {
    Reading { cx, judge, depth: 0 }.description(description, &[])
}

#[derive(Clone, Copy)]
struct Reading<'r> {
    cx: Context<'r>,
    judge: Judge<'r>,
    depth: usize,
}

impl Reading<'_> {
    /// `beside` are objects that are yet to be described, together with those of its manifests.
    fn description(self, description: Description<'_>, beside: &[Object<'_>]) -> Judgement {
        let mut judgement = Judgement::from(description.diagnostics);
        judgement.absorb((self.judge)(description.groups));
        for unused in description.unused {
            judgement.diagnostics.faults.extend(self.faults_of_unused(unused));
        }
        let (manifests, deeper) = (&description.manifests, Self { depth: self.depth + 1, ..self });
        if manifests.is_empty() && beside.is_empty() {
            return judgement;
        }
        let mut found = deeper.every_branch(manifests, beside);
        trace_passed_values(
            self.cx.sources,
            &mut found,
            manifests.iter().filter_map(parts_of),
            |blanking| {
                // Nothing can be taken out of built objects, so their values take the blame.
                let mut blanked = manifests.clone();
                blanked.retain(|manifest| !matches!(manifest.content, Content::Built(_)));
                for manifest in &mut blanked {
                    if let Content::Template(parts) = &mut manifest.content {
                        *parts = blanking.apply(parts);
                    }
                }
                // Objects without their values have other names, which nothing should look for.
                let cx = Context { references: &Default::default(), ..self.cx };
                Reading { cx, ..deeper }.every_branch(&blanked, &[])
            },
        );
        planned::apply(manifests, &mut found);
        judgement.absorb(found);
        judgement
    }

    fn every_branch(self, manifests: &[Manifest<'_>], beside: &[Object<'_>]) -> Judgement {
        let (cx, mut fixed, mut templates) = (self.cx, Vec::new(), Vec::new());
        for manifest in manifests {
            match &manifest.content {
                Content::Text(source) => fixed.push(Parsed::text(cx, manifest, *source)),
                Content::Built(objects) => fixed.push(Parsed::built(manifest, objects)),
                Content::Template(parts) => templates.push((manifest, parts)),
            }
        }
        let renderings: Vec<Renderings<'_>> =
            templates.iter().map(|(_, parts)| template::render(cx.sources, parts, true)).collect();
        let branches =
            templates.iter().filter_map(|(_, parts)| Digest::of_branches(cx.sources, parts));
        each_rendering(cx.sources, &renderings, Digest::of_set(branches), |chosen| {
            let rendered: Vec<_> = (templates.iter().zip(chosen))
                .map(|((manifest, parts), rendering)| {
                    Parsed::rendered(cx, manifest, parts, rendering)
                })
                .collect();
            self.dispatch(&fixed.iter().chain(&rendered).collect::<Vec<_>>(), beside)
        })
    }
}

fn parts_of<'m>(manifest: &'m Manifest<'m>) -> Option<&'m [Part<'m>]> {
    match &manifest.content {
        Content::Template(parts) => Some(parts),
        _ => None,
    }
}
