//! What a build gives other formats to read, and what is to be said of the build itself.

use touchpaper_core::{Entry, Fault, Fingerprint, Source, Unknown, Value};
use touchpaper_fleet::{Diagnostics, EnvironmentName, signs};
use touchpaper_format::{
    Context, Description, File,
    manifest::{Built, Manifest, Use},
    read::manifest_of,
    recognise::{Kind, is_our_manifest, names_a_kind},
};
use touchpaper_lang_kustomize::{Build, Builder, Failure, Interest, Object, Patch};

use crate::{
    rules::KUSTOMIZE_FAILS,
    signs::{chooses_another_system, speaks_of_nodes},
};

/// Builds overlays and describes them. Keep one for all builds, so that they share their bases.
pub struct Overlays<'s> {
    cx: Context<'s>,
    builder: Builder<'s>,
}

/// The kinds of object that describe nodes or, with `deploys`, those that deploy other objects.
fn kinds(cx: Context<'_>, deploys: bool) -> impl Iterator<Item = Kind> + Clone {
    let formats = cx.formats.iter().filter(move |format| format.deploys == deploys);
    formats.flat_map(|format| format.kinds).copied()
}

fn is_one_of(mut kinds: impl Iterator<Item = Kind>, object: &Object<'_>) -> bool {
    kinds.any(|kind| kind.matches(object.group(), object.kind()))
}

impl<'s> Overlays<'s> {
    /// For the files that are judged together in `cx`.
    pub fn new(cx: Context<'s>) -> Self {
        let interest = Interest {
            kinds: kinds(cx, false).map(|kind| kind.name).collect(),
            is_mentioned_in: Box::new(move |text| speaks_of_nodes(cx.registry, text)),
        };
        Self { cx, builder: Builder::new(cx.files, cx.budget, interest) }
    }

    /// What builds them.
    pub fn builder(&self) -> &Builder<'s> {
        &self.builder
    }

    /// Whether `text` has objects or settings for Bottlerocket nodes.
    pub fn is_for_bottlerocket(&self, text: &str) -> bool {
        is_our_manifest(kinds(self.cx, false), text)
            || signs::mentions_settings(self.cx.registry, text)
    }

    /// Whether `build` has objects that describe nodes, of whatever operating system.
    pub fn has_nodes(&self, build: &Build<'_>) -> bool {
        build.objects.iter().any(|object| is_one_of(kinds(self.cx, false), object))
    }

    /// Makes a hole of each placeholder in `object`, unless text is to be taken as it is.
    pub fn open_placeholders(&self, object: &mut Object<'s>) {
        if !self.cx.options.literal {
            self.builder.open_placeholders(object);
        }
    }

    /// Describes `build`, and notes that its files are judged as its parts.
    pub fn describe(
        &self,
        build: Build<'s>,
        environment: Option<&EnvironmentName>,
    ) -> Description<'s> {
        let mut diagnostics = self.diagnostics(&build).in_environment(environment);
        // Else prod could take the version of a remote base that staging has, unseen.
        for unknown in
            diagnostics.unknowns.iter_mut().chain(&mut diagnostics.unknowns_when_compared)
        {
            *unknown =
                unknown.computed_from(unknown.fingerprint().and(Fingerprint::of(environment)));
        }
        // Unless the build is reported as failing, what it was meant to include is checked alone.
        let meant = build.meant_files.iter().filter(|_| !diagnostics.faults.is_empty());
        let files: Vec<_> = build.files.iter().chain(meant).copied().collect();
        let mut description = Description::from(diagnostics);
        let patches = build.patches.iter().map(|patch| patch.source);
        for file in files.into_iter().chain(patches).filter(|file| !file.name().is_empty()) {
            self.cx.files.mark_judged(file.name());
        }
        for patch in build.patches.iter().filter(|patch| !patch.is_applied) {
            description.absorb(self.patch_alone(patch));
        }
        for (objects, environment) in [(build.objects, environment), (build.unfollowed, None)] {
            if !objects.is_empty() {
                let built = objects.into_iter().map(|object| self.built(object)).collect();
                description.manifests.push(Manifest::built(built).in_environment(environment));
            }
        }
        description
    }

    fn built(&self, mut object: Object<'s>) -> Built<'s> {
        // A deployer's placeholders may be for the objects that it deploys.
        if !is_one_of(kinds(self.cx, true), &object) {
            self.open_placeholders(&mut object);
        }
        if is_one_of(kinds(self.cx, false), &object) {
            self.mark_texts_judged(object.value());
        }
        let former_names = object.former_names().into_iter().map(str::to_owned).collect();
        Built { value: object.into_value(), former_names }
    }

    /// A text of several lines may be a generator's file, which a replacement has put in.
    fn mark_texts_judged(&self, value: &Value<'_>) {
        let text = value.as_text().filter(|text| text.as_str().contains('\n'));
        if let Some(file) = text.and_then(|text| self.cx.sources.file_of(text.span())) {
            self.cx.files.mark_judged(file.name());
        }
        let items = value.as_list().unwrap_or_default().iter();
        items
            .chain(value.entries().map(Entry::value))
            .for_each(|inner| self.mark_texts_judged(inner));
    }

    /// A patch that met no known object may yet be wrong in itself.
    fn patch_alone(&self, patch: &Patch<'s>) -> Description<'s> {
        let used_as = if patch.source.name().is_empty() { Use::Quoted } else { Use::Patch };
        match manifest_of(self.cx, File::new(patch.source)) {
            Ok(mut manifest) => {
                manifest.used_as = used_as;
                manifest.into()
            }
            Err(diagnostics) => diagnostics.into(),
        }
    }

    fn diagnostics(&self, build: &Build<'s>) -> Diagnostics {
        let has_nodes = self.has_nodes(build);
        let is_ours = std::cell::LazyCell::new(|| {
            let patches = build.patches.iter().filter(|patch| patch.is_applied);
            let files = build.files.iter().chain(&build.meant_files).copied();
            let mut texts = files.chain(patches.map(|patch| patch.source));
            let has_settings = |object: &Object<'_>| self.builder.is_of_interest(object.value());
            // Settings in a patch that met nothing are no part of the build.
            let has_idle_patches = build.patches.iter().any(|patch| !patch.is_applied);
            let is_ours = |text: Source<'_>| {
                is_our_manifest(kinds(self.cx, false), text.text())
                    || !has_idle_patches && signs::mentions_settings(self.cx.registry, text.text())
                    || has_nodes && signs::may_choose_bottlerocket(text.text())
            };
            texts.any(is_ours)
                || build
                    .objects
                    .iter()
                    .filter(|object| object.kind() == "ConfigMap")
                    .any(has_settings)
        });
        let may_be_ours =
            || has_nodes && !build.files.iter().any(|file| chooses_another_system(file.text()));
        let mut diagnostics = Diagnostics::default();
        for part in &build.unknown_parts {
            if part.is_of_interest
                || part.is_beside_interest && (*is_ours || may_be_ours())
                || part.alters_objects && *is_ours
            {
                diagnostics.unknowns.push(part.unknown);
            } else {
                diagnostics.unknowns_when_compared.push(part.unknown);
            }
        }
        if build.objects.is_empty() && build.unknown_parts.is_empty() {
            let idle = build.patches.iter().filter(|patch| !patch.is_applied);
            diagnostics.unknowns.extend(idle.filter_map(|patch| patch.effect));
        }
        let patches_nodes = !has_nodes && build.patches.iter().any(|patch| patch.effect.is_some());
        for fault in build.faults.iter().cloned().chain(build.failures.iter().map(fault_of)) {
            let reason = "kustomize cannot build this, so what it would deploy is not known";
            let cause = Fingerprint::of((fault.code(), self.cx.sources.text_at(fault.span())));
            let unknown = Unknown::new(fault.span(), reason).computed_from(cause);
            if *is_ours {
                diagnostics.report(fault);
            } else if may_be_ours() || patches_nodes || self.hides_a_deployer(&fault) {
                diagnostics.unknowns.push(unknown);
            } else {
                diagnostics.unknowns_when_compared.push(unknown);
            }
        }
        diagnostics
    }

    /// Whether `fault` keeps an object from being read that may deploy anything.
    fn hides_a_deployer(&self, fault: &Fault) -> bool {
        let file = self.cx.sources.file_of(fault.span()).filter(|_| !fault.is(&KUSTOMIZE_FAILS));
        file.is_some_and(|file| names_a_kind(kinds(self.cx, true), file.text()))
    }

    /// For a kustomization that is no text.
    pub(crate) fn unreadable(&self, name: &str) -> Description<'s> {
        let Err(why) = self.cx.files.text(name) else { return Description::default() };
        let unknown = Unknown::new(self.cx.sources.add(name, "").span(0..0), why.reason());
        Diagnostics::from(unknown.computed_from(Fingerprint::of(self.cx.files.bytes(name)))).into()
    }
}

fn fault_of(failure: &Failure) -> Fault {
    let message = format!("{}, so kustomize fails and nothing is deployed", failure.cause);
    Fault::new(&KUSTOMIZE_FAILS, failure.span, message).help(failure.help)
}
