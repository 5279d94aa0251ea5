//! Holds one alternative of a group to the rules of a launch, the model and every section.

use touchpaper_core::{Budget, Fault, Gzip, Node, Severity, Table, rules};

use super::{Engine, JudgedGroup, judged::Described, placeholders};
use crate::{
    Diagnostics, Digest, LaunchValue, System,
    launch::ClusterDetails,
    rules::{NO_SUCH_IMAGE, UNRESOLVED_REFERENCE},
    user_data::Generated,
};

impl Described<'_> {
    /// A field that was reported has a stand-in, which is no placeholder of the user's.
    fn has_stand_ins(&self) -> bool {
        let causes = [
            &rules::INVALID_FIELD,
            &rules::MISSING_VALUE,
            &rules::UNKNOWN_FIELD,
            &UNRESOLVED_REFERENCE,
        ];
        let mut errors = self.group.diagnostics.faults.iter().filter(|fault| fault.is_error());
        errors.any(|fault| causes.iter().any(|rule| fault.is(rule)))
    }

    /// The group, with only the faults that hold whatever is not seen.
    fn finish(self) -> JudgedGroup {
        let Self { mut group, has_gaps, waived, .. } = self;
        group.has_gaps = has_gaps;
        let environment = group.environment.as_ref();
        group.diagnostics.change_faults(|fault| {
            let is_excused =
                has_gaps && fault.needs_complete() || waived.is_some_and(|rule| fault.is(rule));
            (!is_excused).then(|| fault.in_environment(environment))
        });
        group
    }
}

impl Engine<'_> {
    /// For a group that is not known to run Bottlerocket. What is unknown of it bears on no node of ours.
    pub(super) fn pass_over(self, mut described: Described<'_>) -> JudgedGroup {
        if described.group.system == System::Other {
            described.group.diagnostics.unknowns.clear();
        }
        described.finish()
    }

    /// For a Bottlerocket group whose user data is absent or cannot be seen.
    pub(super) fn compile_without_settings(self, described: Described<'_>) -> JudgedGroup {
        let (bytes, settings) =
            (described.group.bytes, Node::new(described.group.span, Table::default()));
        JudgedGroup {
            bytes,
            ..self.compile(described, Generated { settings, ..Generated::default() })
        }
    }

    pub(super) fn compile(
        self,
        mut described: Described<'_>,
        user_data: Generated<'_>,
    ) -> JudgedGroup {
        let has_stand_ins = described.has_stand_ins();
        let Described { group, launch, registered, .. } = &mut described;
        let Generated { settings: mut node, text, is_verbatim, gzip } = user_data;
        group.system = System::Bottlerocket;
        group.text = text.map(|text| text.whole());

        let mut found = check_published(group);
        found.absorb(launch.check(&group.image, group.target));
        if let Some(own) = node.tables().next() {
            found.faults.extend(launch.check_settings(self.sources, own));
        }
        group.is_merged_by_eks = matches!(launch.cluster_details, ClusterDetails::MergedByEks(_));
        let is_max_pods = |value: &LaunchValue| value.keys().eq(["kubernetes", "max-pods"]);
        let surroundings = node.surroundings_mut();
        surroundings.instance_types.clone_from(&launch.instance_types);
        surroundings.launcher_sets_max_pods =
            group.is_merged_by_eks || group.launch_values.iter().any(is_max_pods);
        surroundings.region.clone_from(&launch.region);
        surroundings.has_known_maker = !matches!(launch.cluster_details, ClusterDetails::Unknown);

        let verbatim = is_verbatim.then(|| text.map_or("", |text| text.text()));
        let delivery = match (self.printed, gzip, launch.cluster_details) {
            (Some(gzip), ..) => touchpaper_core::Delivery { verbatim: None, gzip },
            // Where EKS merges the user data, compressing it is no remedy for its size.
            (None, Gzip::By(_), ClusterDetails::MergedByEks(_)) => {
                touchpaper_core::Delivery { verbatim, gzip: Gzip::NotBy("EKS") }
            }
            (None, gzip, _) => touchpaper_core::Delivery { verbatim, gzip },
        };
        let mut compiled = node.compile(self.registry, self.sources, group.target, delivery);
        found.faults.append(&mut compiled.faults);
        found.faults.extend(placeholders::check(self.sources, &compiled.settings));
        if !has_stand_ins {
            found.unknowns.append(&mut compiled.unchecked);
        }

        if let Some(settings) = registered.take_if(|settings| !settings.is_empty()) {
            let node = Node::new(group.span, settings);
            let compiled =
                node.compile(self.registry, self.sources, group.target, Default::default());
            found.faults.extend(compiled.faults);
            found.unknowns.extend(compiled.unchecked);
            *registered = Some(compiled.settings);
        }
        group.diagnostics.absorb(found);

        if self.keeps_settings
            && self.budget.spend(Budget::weight_of_table(&compiled.settings) / 4, group.span)
        {
            let written = text.map(|text| Digest::of_source(self.sources, text));
            let printed = (!is_verbatim).then(|| {
                Digest::of(&compiled.toml).and(Digest::of_table(self.sources, &compiled.settings))
            });
            let bytes = Digest::of_all(written.into_iter().chain(printed));
            group.bytes = Some(if gzip == Gzip::Applied { bytes.under("gzip") } else { bytes });
            group.settings = compiled.settings.owned();
            group.registered = registered.as_ref().map(Table::owned);
            group.toml = compiled.toml;
        }
        described.finish()
    }
}

/// Says so if the group's target was never published. That is a fault only if its input pins the release.
fn check_published(group: &JudgedGroup) -> Diagnostics {
    let mut diagnostics = Diagnostics::default();
    if let Some(missing) = group.target.missing_image() {
        if group.image.target.stated_release() == Some(group.target.release()) {
            let fault =
                Fault::new(&NO_SUCH_IMAGE, group.image.span.or(group.span), missing.to_string());
            // An input that delivers nothing only says what to check against, and pins no launch.
            let is_launched = group.delivery.by.is_some();
            let severity = if is_launched { Severity::Error } else { Severity::Warning };
            diagnostics.report(fault.help(missing.help()).severity(severity));
        } else {
            diagnostics.note(missing.to_string());
        }
    }
    diagnostics
}
