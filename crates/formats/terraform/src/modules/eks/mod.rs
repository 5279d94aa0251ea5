//! terraform-aws-modules/eks and its submodules, from version 18 on.
//!
//! `cluster` gives each group of the module what the module would hand to its submodule. `resources`
//! makes of that what the submodule makes, and `user_data` and `dropped` add what goes wrong on the way.

mod cluster;
mod dropped;
mod group;
mod outputs;
mod resources;
mod selection;
mod tables;
mod user_data;

use touchpaper_fleet::{Delivery, NodeGroup, launch::ClusterDetails};

use super::{
    source::{Call, EksPart},
    translation::UNUSED,
};
use crate::{
    launch::{
        self, Templates,
        cases::{self, Choices},
    },
    search::{Existence, Search},
};
pub(super) use cluster::on_cluster;
pub(crate) use group::FRAGMENT;
use group::{Group, TEMPLATE};
pub(crate) use outputs::output;

pub(super) fn add<'s>(
    search: &mut Search<'_, 's>,
    call: &Call<'_, 's>,
    part: EksPart,
    templates: &mut Templates,
) {
    let existence = Existence::of(call.instance).and_if(search.cx.sources, &call.given, "create");
    let Some(existence) = existence else { return };
    if part != EksPart::Cluster {
        return add_group(search, &Group::alone(call, part), &existence, templates);
    }
    for (group, existence) in cluster::groups(search, call, &existence) {
        add_group(search, &group, &existence, templates);
    }
}

fn add_group<'s>(
    search: &mut Search<'_, 's>,
    group: &Group<'_, 's>,
    existence: &Existence,
    templates: &mut Templates,
) {
    let given = |names: &[&str]| names.iter().filter_map(|name| group.given.get(name)).collect();
    let choices = Choices {
        user_data: group.own_template().map(|path| &path.value).or(group.given.get(FRAGMENT)),
        image: given(&["ami_type", "ami_id", "platform", TEMPLATE]),
        registered: given(&["labels", "taints"]),
        disks: group.given.get("block_device_mappings"),
        size: group.given.size().saturating_add(group.size_of_cluster()),
    };
    cases::add_each(search, existence, &choices, &mut |search, case| {
        describe(
            search,
            &Group { given: case.narrow_all(&group.given), ..group.clone() },
            templates,
        )
    });
}

fn describe<'s>(
    search: &mut Search<'_, 's>,
    group: &Group<'_, 's>,
    templates: &mut Templates,
) -> NodeGroup<'s> {
    let selection = group.select(search.cx.registry);
    let document = group.document(search, &selection);
    let (translation, uses) = group.translate(search, &selection, document.as_ref(), templates);
    let mut described = launch::describe(search, &translation.group, uses.as_ref());
    translation.finish(&mut described);

    if group.lacks_launch_template().is_none() {
        described.image = selection.image;
        described.launch.cluster_details = group.cluster_details(&selection);
        described.launch.made_for = group.made_for(&selection);
    } else if uses.is_none() {
        described.image = selection.image;
    }
    if group.has_own_image() == Some(true) {
        // The cluster's version then says what the image should be, and does not change it.
        described.delivery.on_image = UNUSED;
    }
    if let Some(release) = &mut described.launch.release_version {
        release.field = group::RELEASE;
    }
    if let Some(document) = &document {
        group.describe_way(search, document, &mut described);
    }
    described.diagnostics.faults.extend(group.check(search.cx.registry, &selection));
    if group.part == EksPart::UserData {
        // Nothing says what becomes of its output.
        (described.launcher, described.delivery) = ("user-data", Delivery::default());
        described.launch.cluster_details = ClusterDetails::Unknown;
    }
    described
}
