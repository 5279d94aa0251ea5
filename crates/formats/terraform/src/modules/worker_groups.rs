//! terraform-aws-modules/eks 17 and older, where a group names a template for its whole user data.

use touchpaper_core::{Fingerprint, Gzip};
use touchpaper_fleet::{Digest, UserData};
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Field, Instance, Shape, Term};

use super::{
    source::Call,
    translation::{HARMLESS, Table, To, Translation},
};
use crate::{
    launch::{self, cases},
    search::{Existence, Search},
    terms::Arguments,
};

const LISTS: [&str; 2] = ["worker_groups", "worker_groups_launch_template"];
const DEFAULTS: &str = "workers_group_defaults";
const PATH: &str = "userdata_template_file";
const TEMPLATE: Table = Table { same: &["instance_type"], renamed: &[("image_id", &["ami_id"])] };

/// Only those versions have these arguments, so they and their forks are known by them.
pub(super) fn are_in(search: &mut Search<'_, '_>, call: &Instance) -> bool {
    let mut lists = LISTS.iter().filter_map(|name| search.evaluator.argument(call, name));
    lists.any(|list| !list.value.is_null())
}

pub(super) fn add<'s>(search: &mut Search<'_, 's>, call: &Call<'_, 's>) {
    for name in LISTS {
        for list in call.given.get(name).into_iter().flat_map(Term::alternatives) {
            for (index, item) in list.term.shape.children().enumerate() {
                let mut existence = Existence::of(call.instance);
                existence.conditions.extend(list.conditions.iter().cloned());
                let own = if let Shape::Many(any) = &item.shape {
                    existence.doubts.push(item.fingerprint(search.cx.sources));
                    any
                } else {
                    item
                };
                let layers: Vec<_> =
                    call.given.get(DEFAULTS).into_iter().chain([own]).cloned().collect();
                let given = Arguments(search.evaluator.merge(&layers, own.span));
                let address = format!("{}.{name}[{index}]", call.instance.address());
                add_group(search, call, given, address, &existence);
            }
        }
    }
}

fn add_group<'s>(
    search: &mut Search<'_, 's>,
    call: &Call<'_, 's>,
    given: Arguments<'s>,
    address: String,
    existence: &Existence,
) {
    let Some(path) = given.field(PATH).cloned() else { return };
    let extra = Vec::from_iter(given.get("userdata_template_extra_args").cloned());
    // The module adds the cluster's details, and some of the group's own arguments.
    let mut variables = Arguments(search.evaluator.merge(&extra, path.key));
    if let Some(lines) = given.get("additional_userdata") {
        variables.fill("additional_userdata", lines.clone());
    }
    variables.0.rest = Some(variables.0.rest.unwrap_or(Fingerprint::of(&address)));
    let variables = search.evaluator.make(Shape::Object(variables.0), path.key, Vec::new());
    let document = search.evaluator.template_file(&path.value, &variables, path.key);
    document.claim();
    given.0.values().for_each(Term::claim);

    let mut translation = Translation::new(search, call, Kind::AutoScalingGroup, given, &[]);
    (translation.group.address, translation.group.span) = (address, path.key);
    translation.pass_all(To::Template, &TEMPLATE);
    translation.set(To::Template, "user_data", Field { value: document, ..path });
    translation.take(PATH);
    translation.declare(&["asg_desired_capacity", "asg_max_size", "asg_min_size"], HARMLESS);
    for (name, field) in
        call.given.iter().filter(|(name, _)| !LISTS.contains(name) && *name != DEFAULTS)
    {
        translation.watch(
            format!("the module's `{name}`"),
            &field.value,
            super::eks::on_cluster(name),
        );
    }
    let uses = translation.own_template(Version::Unknown(Digest::of(())));
    cases::add_each(
        search,
        existence,
        &translation.group.choices(Some(&uses)),
        &mut |search, case| {
            let mut group = launch::describe(search, &translation.group, Some(&uses.in_case(case)));
            translation.clone().finish(&mut group);
            if let UserData::Written(written) = &mut group.user_data {
                (written.base64_field, written.gzip) = (None, Gzip::NotBy("the EKS module"));
            }
            group
        },
    );
}
