//! terraform-aws-modules/autoscaling, which makes an autoscaling group and its launch template.

use touchpaper_fleet::Digest;
use touchpaper_format_aws::{Kind, Version};

use super::{
    source::Call,
    translation::{HARMLESS, Table, To, Translation},
};
use crate::{
    launch::{self, Templates, Uses, cases},
    search::{Existence, Search},
};

#[rustfmt::skip]
const DEFAULTS: [(&str, &str); 4] = [
    ("create_iam_instance_profile", "false"), ("enable_monitoring", "true"),
    ("launch_template_use_name_prefix", "true"), ("use_name_prefix", "true"),
];

#[rustfmt::skip]
const GROUP: Table = Table {
    same: &[
        "availability_zones", "default_cooldown", "default_instance_warmup", "desired_capacity",
        "enabled_metrics", "force_delete", "health_check_grace_period", "instance_maintenance_policy",
        "instance_refresh", "load_balancers", "max_size", "metrics_granularity", "min_size", "placement_group",
        "protect_from_scale_in", "target_group_arns", "termination_policies", "timeouts", "vpc_zone_identifier",
        "wait_for_capacity_timeout",
    ],
    renamed: &[
        ("name", &["name", "use_name_prefix", "ignore_desired_capacity_changes"]),
        ("tag", &["tags", "autoscaling_group_tags", "instance_name"]),
    ],
};

#[rustfmt::skip]
const TEMPLATE: Table = Table {
    same: &[
        "block_device_mappings", "capacity_reservation_specification", "cpu_options", "credit_specification",
        "default_version", "disable_api_stop", "disable_api_termination", "ebs_optimized", "enclave_options",
        "hibernation_options", "image_id", "instance_initiated_shutdown_behavior", "instance_market_options",
        "instance_requirements", "instance_type", "key_name", "maintenance_options", "metadata_options",
        "network_interfaces", "placement", "private_dns_name_options", "update_default_version", "user_data",
    ],
    renamed: &[
        ("description", &["launch_template_description"]),
        ("iam_instance_profile", &[
            "create_iam_instance_profile", "iam_instance_profile_arn", "iam_instance_profile_name",
        ]),
        ("monitoring", &["enable_monitoring"]),
        ("name", &["launch_template_name", "launch_template_use_name_prefix"]),
        ("vpc_security_group_ids", &["security_groups"]),
    ],
};

#[rustfmt::skip]
const NO_EFFECT: [&str; 6] = [
    "iam_role_description", "iam_role_permissions_boundary", "iam_role_policies", "iam_role_tags",
    "scaling_policies", "schedules",
];

pub(super) fn add<'s>(search: &mut Search<'_, 's>, call: &Call<'_, 's>, templates: &mut Templates) {
    let existence = Existence::of(call.instance).and_if(search.cx.sources, &call.given, "create");
    let Some(existence) = existence else { return };
    let mut translation =
        Translation::new(search, call, Kind::AutoScalingGroup, call.given.clone(), &DEFAULTS);
    translation.pass_all(To::Group, &GROUP);
    translation.declare(&NO_EFFECT, HARMLESS);
    let is_mixed = translation.switch("use_mixed_instances_policy", false);
    translation.pass_if(
        is_mixed,
        To::Group,
        ("mixed_instances_policy", &["mixed_instances_policy"]),
    );
    let uses = template(search, call, &mut translation, templates);
    cases::add_each(
        search,
        &existence,
        &translation.group.choices(Some(&uses)),
        &mut |search, case| {
            let mut group = launch::describe(
                search,
                &translation.group.in_case(case),
                Some(&uses.in_case(case)),
            );
            translation.clone().finish(&mut group);
            group
        },
    );
}

fn template<'s>(
    search: &mut Search<'_, 's>,
    call: &Call<'_, 's>,
    translation: &mut Translation<'s>,
    templates: &mut Templates,
) -> Uses<'s> {
    let version = translation.take("launch_template_version").map(|field| field.value);
    if translation.switch("create_launch_template", true) == Some(false)
        && let Some(id) =
            translation.take("launch_template_id").or(translation.take("launch_template"))
    {
        return templates.used_by(search, call.instance, &id.value, version.as_ref());
    }
    translation.pass_all(To::Template, &TEMPLATE);
    if !translation.given.lacks("tag_specifications") {
        translation.pass(To::Template, ("tag_specifications", &["tag_specifications", "tags"]));
    }
    if call.version.is_some_and(|[major, ..]| major < 6) {
        // `user_data` was then for a launch configuration, which takes plain text too.
        if translation.given.lacks("user_data_base64") {
            translation.template.kind = Kind::LaunchConfiguration;
        }
        translation.pass(To::Template, ("user_data", &["user_data_base64"]));
        let version = version.map(|own| crate::terms::digest(search.cx.sources, &own));
        return translation.own_template(Version::Unknown(Digest::of_all(version)));
    }
    let arguments = Some(&translation.template.arguments);
    let pinned = version.map(|own| launch::version_of(search.cx.sources, Some(&own), arguments));
    translation.own_template(pinned.unwrap_or(Version::Newest))
}
