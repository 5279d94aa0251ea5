//! What the defaults of parameters say of a launch, while they are only placeholders.

use std::collections::HashMap;

use touchpaper_core::Value;
use touchpaper_fleet::{Image, NodeGroup, System, UserData, user_data::Written};
use touchpaper_syntax::template::Part;

pub(crate) fn has_any(template: &Value<'_>) -> bool {
    let mut parameters = template.get("Parameters").map(Value::entries).unwrap_or_default();
    parameters.any(|parameter| parameter.value().get("Default").is_some())
}

/// Tells each of `groups` what it is `by_default`, unless conditions make that one of several things.
pub(crate) fn consult<'d>(groups: &mut [NodeGroup<'d>], by_default: Vec<NodeGroup<'d>>) {
    let plain = by_default.into_iter().filter(|group| group.branches.is_none());
    let by_name: HashMap<String, NodeGroup<'d>> =
        plain.map(|group| (group.name.clone(), group)).collect();
    for group in groups.iter_mut().filter(|group| group.branches.is_none()) {
        let Some(default) = by_name.get(&group.name) else { continue };
        // A condition in the text may well ask whether the default was replaced.
        let has_conditions = matches!(&group.user_data, UserData::Written(written)
            if written.parts.iter().any(|part| matches!(part, Part::If(..))));
        let systems = (group.image.system, default.image.system);
        if systems == (System::Unknown, System::Bottlerocket) && !has_conditions {
            // Whoever gives another instance type gives another image too.
            group.image = Image { architecture: None, ..default.image };
        }
        if let (UserData::Written(written), UserData::Written(Written { parts, .. })) =
            (&mut group.user_data, &default.user_data)
        {
            written.with_defaults = Some(parts.clone());
        }
    }
}
