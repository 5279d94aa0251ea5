//! What every node group takes from the objects that describe it.

use touchpaper_core::{Budget, Span, Table};
use touchpaper_fleet::{Consequence, Delivery, Diagnostics, Digest, Impact, NodeGroup, UserData};

use super::object::Object;

/// How many values a fault and a group count for.
const FAULT_WEIGHT: usize = 4;
const GROUP_WEIGHT: usize = 8;

/// A group with the environment, conditions and gaps of `objects`, of which the first names it.
pub fn group_of<'a>(
    objects: &[Object<'_>],
    launcher: &'static str,
    span: Span,
    mut delivery: Delivery,
) -> NodeGroup<'a> {
    for object in objects {
        object.watch_unseen_lines(&mut delivery);
        let why = "the object may be deleted and created again, and its nodes with it";
        let name = format!("what applies the {}", object.kind);
        delivery.watch(name, object.applied_by, Consequence::new(Impact::Unknown, why));
    }
    let name = objects.first().map(Object::name).unwrap_or_default();
    NodeGroup {
        environment: objects.iter().find_map(|object| object.environment).cloned(),
        condition: objects.iter().filter_map(|object| object.condition).reduce(Digest::and),
        has_gaps: objects.iter().any(|object| object.has_gaps),
        delivery,
        ..NodeGroup::new(name, launcher, span)
    }
}

/// How many values a group counts for. Each has its own copy of what it shares with others.
pub fn weight_of_group<'t>(
    settings: impl IntoIterator<Item = &'t Table<'t>>,
    diagnostics: &Diagnostics,
) -> usize {
    let values: usize = settings.into_iter().map(Budget::weight_of_table).sum();
    GROUP_WEIGHT + values + FAULT_WEIGHT * diagnostics.faults.len()
}

/// Counts `group`, and passes it on if it is within the `budget`.
pub fn admit<'a>(budget: &Budget, group: NodeGroup<'a>) -> Option<NodeGroup<'a>> {
    let mut settings = Vec::from_iter(&group.registered);
    if let UserData::Generated(generated) = &group.user_data {
        settings.extend(generated.settings.tables());
    }
    budget.spend(weight_of_group(settings, &group.diagnostics), group.span).then_some(group)
}
