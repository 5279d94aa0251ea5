//! Works out a node group's values, and says no more of each than is certain.

use std::collections::{BTreeMap, HashMap, HashSet};

use touchpaper_core::{
    Effective, EffectiveValue, Inline, InstanceType, Registry, Span, Stage, Table, conceal,
    defaults::{FILLED_IN_LATER, Outcome, Provenance},
};
use touchpaper_fleet::{JudgedGroup, Visibility};

use super::{
    capacity::{Allocatable, Capacity},
    setting::{Content, Origin, ShownSetting},
    summary::alternatives,
};
use crate::{Node, instance_types};

pub(super) struct Values {
    pub(super) settings: Vec<ShownSetting>,
    pub(super) allocatable: Option<Allocatable>,
    pub(super) capacities: Vec<Capacity>,
}

/// The values of `node` on `instance_type`, or else on its own types.
pub(super) fn of(registry: &Registry, node: &Node, instance_type: Option<InstanceType>) -> Values {
    let types = instance_type.map_or_else(|| instance_types::of(node.group()), |one| vec![one]);
    let of_one = |group| of_alternative(registry, node, group, &types);
    let mut values = of_one(node.group());
    for other in alternatives(node).skip(1) {
        values = common(values, of_one(other), &types);
    }
    // A format puts a placeholder in the place of a field that is missing or that it cannot read.
    if node.findings().any(|finding| finding.is_error() && finding.stage() == Stage::Input) {
        for setting in &mut values.settings {
            if matches!(&setting.content, Content::Unknown(why) if why == FILLED_IN_LATER) {
                setting.content =
                    Content::Unknown("an error hides it, or it is filled in later".into());
            }
        }
    }
    values
}

fn of_alternative(
    registry: &Registry,
    node: &Node,
    group: &JudgedGroup,
    types: &[InstanceType],
) -> Values {
    let (settings, presenter) = (group.all_settings(), Presenter::new(node, group));
    let node =
        Effective::new(registry, &settings, group.target).on_instance(instance_types::only(types));
    let mut values = Values {
        settings: node.all().into_iter().map(|value| presenter.show(value)).collect(),
        allocatable: Allocatable::of(&node),
        capacities: types.iter().filter_map(|one| Capacity::of(&node, *one)).collect(),
    };
    if group.has_gaps || group.visibility != Visibility::Plain {
        values.forget_capacity(types);
    }
    values
}

impl Values {
    fn forget_capacity(&mut self, types: &[InstanceType]) {
        if self.allocatable.is_some() {
            self.allocatable = Some(Allocatable::default());
            self.capacities = types.iter().copied().map(Capacity::unknown).collect();
        }
    }
}

/// What holds whichever of two alternatives does.
fn common(mut one: Values, other: Values, types: &[InstanceType]) -> Values {
    if (one.allocatable, &one.capacities) != (other.allocatable, &other.capacities) {
        one.forget_capacity(types);
    }
    let by_key = |settings: Vec<ShownSetting>| -> BTreeMap<_, _> {
        settings.into_iter().map(|setting| (setting.key.clone(), setting)).collect()
    };
    let doubtful = |setting| ShownSetting {
        content: Content::Unknown("it depends on a condition that is not known".into()),
        ..setting
    };
    let (mut others, mut merged) = (by_key(other.settings), Vec::new());
    for own in one.settings {
        merged.push(match others.remove(&own.key) {
            Some(twin) if twin.content == own.content => own,
            // The place of a written value says more than a default does.
            Some(twin) if twin.origin < own.origin => doubtful(twin),
            _ => doubtful(own),
        });
    }
    merged.extend(others.into_values().map(doubtful));
    Values { settings: by_key(merged).into_values().collect(), ..one }
}

/// Says where each value of one group comes from, and what may be shown of it.
struct Presenter<'g> {
    node: &'g Node,
    group: &'g JudgedGroup,
    /// For each key that is decided only at launch, what decides it.
    left_to_launcher: HashMap<String, String>,
    /// The keys of the settings that reach the node outside its user data.
    registered: HashSet<Span>,
}

impl<'g> Presenter<'g> {
    fn new(node: &'g Node, group: &'g JudgedGroup) -> Self {
        let left = group.left_to_launcher().into_iter();
        let left_to_launcher = left.map(|one| (one.key(), conceal(&one.reason))).collect();
        let mut registered = HashSet::new();
        group.registered.iter().for_each(|table| add_key_spans(table, &mut registered));
        Self { node, group, left_to_launcher, registered }
    }

    fn show(&self, value: EffectiveValue<'_>) -> ShownSetting {
        let (origin, detail) = match value.provenance {
            Provenance::Written if self.is_in_user_data(&value) => (Origin::UserData, None),
            Provenance::Written => (Origin::Launcher, None),
            Provenance::Default(owner) => (Origin::Default, Some(owner)),
            Provenance::Computed(formula) => (Origin::Computed, Some(formula)),
        };
        let is_written = value.provenance == Provenance::Written;
        ShownSetting {
            content: self.content(&value, origin),
            origin,
            detail,
            is_assumed: !is_written && self.group.target.release().has_assumed_defaults(),
            span: value.span,
            place: None,
            key: value.key,
        }
    }

    fn content(&self, value: &EffectiveValue<'_>, origin: Origin) -> Content {
        let is_sensitive =
            self.group.visibility == Visibility::Sensitive && origin != Origin::Default;
        let may_be_supplied = self.group.has_gaps && value.provenance != Provenance::Written;
        match &value.outcome {
            Outcome::Unknown(why) => {
                let at_launch = self.left_to_launcher.get(&value.key);
                Content::Unknown(at_launch.cloned().unwrap_or_else(|| (*why).into()))
            }
            Outcome::Described(words) => Content::Unknown((*words).into()),
            Outcome::Known(known)
                if value.is_secret || is_sensitive || self.node.has_secret_in(known) =>
            {
                Content::Secret
            }
            Outcome::Known(default) if may_be_supplied => {
                Content::Unknown(format!("{}, unless what is not seen sets it", Inline(default)))
            }
            Outcome::Known(known) => Content::Known(known.owned()),
            Outcome::Unset => Content::Dropped,
        }
    }

    fn is_in_user_data(&self, value: &EffectiveValue<'_>) -> bool {
        if value.span == Span::NONE || self.registered.contains(&value.span) {
            return false;
        }
        if let Some(text) = self.group.text.and_then(|text| self.node.sources().of(text)) {
            return self.node.sources().resolve_into(value.span, text).is_some();
        }
        // Without TOML, the user's own settings are those whose keys the manifest spells out.
        let written =
            self.node.sources().text_at(value.span).unwrap_or_default().trim_matches(['"', '\'']);
        let before = value.key.trim_end_matches('"').strip_suffix(written);
        let has_no_launcher = self.group.delivery.by.is_none();
        has_no_launcher || before.is_some_and(|table| table.ends_with(['.', '"']))
    }
}

fn add_key_spans(table: &Table<'_>, spans: &mut HashSet<Span>) {
    for entry in table {
        spans.insert(entry.key().span());
        entry.value().as_table().into_iter().for_each(|inner| add_key_spans(inner, spans));
    }
}
