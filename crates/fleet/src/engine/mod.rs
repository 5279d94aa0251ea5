//! Judges node groups. It alone compiles, and decides between an error and "not checked".

mod branches;
mod compile;
mod judged;
mod passed;
mod placeholders;
mod sensitive;
mod unfilled;
mod written;

use touchpaper_core::{Budget, Gzip, Registry, Sources, Span, Target, limits};

use crate::{
    Digest, EnvironmentName, NodeGroup, System, UserData, Visibility, user_data::TomlReader,
};
pub use branches::each_rendering;
use judged::Described;
pub use judged::{JudgedGroup, Judgement};
pub use passed::{Blanking, name_uses_of_lines, trace_passed_values};
pub use unfilled::explain_unfilled;

/// The release and variant for a group at a place and in an environment, given what its input says.
pub type ChooseTarget<'s> = &'s (dyn Fn(Span, Option<&EnvironmentName>, Target) -> Target + Sync);

/// What stays the same for all the groups that are judged together.
#[derive(Clone, Copy)]
pub struct Engine<'s> {
    /// The settings that there are.
    pub registry: &'s Registry,
    /// Every text that has been read.
    pub sources: &'s Sources,
    /// How much work may yet be done.
    pub budget: &'s Budget,
    /// Joins what an input says of its target with the caller's choices.
    pub choose_target: ChooseTarget<'s>,
    /// How the caller's users have a layer of base64 taken off an input, unless they have.
    pub how_to_decode: Option<&'static str>,
    /// If nodes get the printed settings and not the user's own text: whether those are compressed.
    pub printed: Option<Gzip>,
    /// Whether a judged group keeps its settings. A mere check has no use for them.
    pub keeps_settings: bool,
}

impl<'s> Engine<'s> {
    /// Judges each of `groups`.
    pub fn judge_all(self, groups: Vec<NodeGroup<'_>>) -> Judgement {
        let mut judgement = Judgement::default();
        for group in groups {
            if judgement.is_overwhelmed() {
                judgement.diagnostics.report(limits::too_many_findings(group.span));
                break;
            }
            judgement.absorb(self.judge(group));
        }
        judgement
    }

    /// Judges one group, which gives an alternative for each way that its user data can turn out.
    pub fn judge(self, group: NodeGroup<'_>) -> Judgement {
        let is_sensitive = group.visibility == Visibility::Sensitive;
        let mut judgement = self.judge_user_data(group);
        if is_sensitive {
            judgement.withhold_values();
        }
        judgement
    }

    fn judge_user_data(self, mut group: NodeGroup<'_>) -> Judgement {
        let user_data = std::mem::take(&mut group.user_data);
        let mut described = self.describe(group);
        match user_data {
            UserData::Written(written) => self.judge_written(described, written),
            UserData::Generated(generated) if described.group.image.system != System::Other => {
                self.compile(described, generated).into()
            }
            UserData::None if described.group.image.system == System::Bottlerocket => {
                self.compile_without_settings(described).into()
            }
            UserData::Unknown(unknown) => {
                described.group.bytes = Some(Digest::unknown(unknown.fingerprint()));
                described.group.visibility = Visibility::Unseen;
                if described.group.image.system != System::Bottlerocket {
                    return self.pass_over(described).into();
                }
                described.group.diagnostics.unknowns.push(unknown);
                described.has_gaps = true;
                self.compile_without_settings(described).into()
            }
            UserData::None | UserData::Generated(_) => self.pass_over(described).into(),
        }
    }

    fn describe<'a>(self, group: NodeGroup<'a>) -> Described<'a> {
        let target =
            (self.choose_target)(group.span, group.environment.as_ref(), group.image.target);
        let mut diagnostics = group.diagnostics;
        diagnostics
            .faults
            .extend(group.launch.made_for.as_ref().and_then(|made| made.check(&group.image)));
        let judged = JudgedGroup {
            name: group.name,
            environment: group.environment,
            span: group.span,
            launcher: group.launcher,
            system: group.image.system,
            image: group.image,
            target,
            instance_types: group.launch.instance_types.clone(),
            condition: group.condition,
            branches: group.branches,
            delivery: group.delivery,
            is_stray: group.is_stray,
            visibility: group.visibility,
            launch_values: group.launch_values,
            missing_facts: group.missing_facts,
            not_rendered: group.not_rendered,
            diagnostics,
            ..JudgedGroup::default()
        };
        Described {
            group: judged,
            launch: group.launch,
            registered: group.registered,
            has_gaps: group.has_gaps,
            waived: group.waived,
        }
    }

    fn toml_reader(self, target: Target) -> TomlReader<'s> {
        TomlReader {
            registry: self.registry,
            sources: self.sources,
            target,
            how_to_decode: self.how_to_decode,
        }
    }
}
