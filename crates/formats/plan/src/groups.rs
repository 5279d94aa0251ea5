//! The node groups on one side of a plan: each group and instance, and each template that none uses.

use std::collections::{HashMap, HashSet};

use touchpaper_core::Unknown;
use touchpaper_fleet::{Digest, NodeGroup, System, UserData, Visibility};
use touchpaper_format::Description;
use touchpaper_format_aws::{self as aws, Resource, TemplateUse};

use crate::{
    model::{Planned, When},
    pin,
    resource::{has_sensitive_settings, translate},
    side::Side,
    templates::{Move, Reference, Templates},
};

pub(crate) fn describe<'s>(side: Side<'_, 's>) -> Description<'s> {
    let translated: Vec<(&Planned, Resource<'s>)> = (side.resources())
        .filter_map(|planned| Some((planned, translate(side, planned, planned.kind()?))))
        .collect();
    let by_address: HashMap<&str, &Resource<'s>> =
        translated.iter().map(|(planned, resource)| (&*planned.address, resource)).collect();
    let (templates, users): (Vec<_>, Vec<_>) =
        translated.iter().partition(|(_, resource)| resource.kind.is_template());

    let (index, mut used) = (Templates::new(side), HashSet::new());
    let mut description = Description::default();
    for (user, resource) in users {
        let reference = Reference::of(user.on(side.when));
        let template = reference.and_then(|reference| index.find(side.plan, user, reference));
        used.extend(template.map(|template| &template.address));
        let moves = Move::of(user, template);
        let uses = reference.map(|reference| TemplateUse {
            template: template.and_then(|template| by_address.get(&*template.address).copied()),
            identity: reference.identity(),
            version: moves.version(reference),
        });
        let mut group = aws::describe(side.cx.sources, resource, uses);
        if let Some(template) = template {
            add_template(side, &mut group, template, moves);
        }
        if side.when == When::After {
            pin::check(side.plan, user, &mut group);
            if user.is_recreated() {
                group.delivery.recreate();
            }
        }
        description.groups.push(finish(side, group, user));
    }
    for (template, resource) in
        templates.into_iter().filter(|(own, _)| !used.contains(&own.address))
    {
        let group = aws::describe(side.cx.sources, resource, None);
        description.groups.push(finish(side, group, template));
    }
    description
}

fn add_template(side: Side<'_, '_>, group: &mut NodeGroup<'_>, template: &Planned, moves: Move) {
    note_sensitivity(side, group, template);
    match moves {
        // The text that the plan shows is that of another version.
        Move::Unseen if side.when == When::Before => {
            let reason = "the plan does not show this version of the launch template";
            group.user_data = UserData::Unknown(Unknown::new(group.span, reason));
        }
        Move::WithDefault => {
            let number = Digest::of(template.on(side.when).get("default_version").value.as_u64());
            let consequence = group.delivery.on_user_data;
            group.delivery.watch_trigger(
                "the template's default version",
                Some(number),
                consequence,
            );
        }
        _ => {}
    }
}

fn note_sensitivity(side: Side<'_, '_>, group: &mut NodeGroup<'_>, planned: &Planned) {
    if has_sensitive_settings(planned.on(side.when)) {
        group.visibility = Visibility::Sensitive;
    }
}

fn finish<'s>(side: Side<'_, 's>, mut group: NodeGroup<'s>, owner: &Planned) -> NodeGroup<'s> {
    note_sensitivity(side, &mut group, owner);
    // One who names a plan expects Bottlerocket in it, so what may hide that is worth listing.
    if let UserData::Unknown(unknown) = group.user_data
        && group.image.system == System::Unknown
        && side.cx.is_named(side.file)
    {
        group.diagnostics.unknowns.push(unknown);
    }
    group
}
