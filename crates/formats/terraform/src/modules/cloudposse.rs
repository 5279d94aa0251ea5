//! cloudposse/eks-node-group, which makes a managed group and its launch template.

use touchpaper_core::{Fault, Severity};
use touchpaper_fleet::{NodeGroup, System, UserData};
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Field, Shape, Term};

use super::{
    source::Call,
    translation::{HARMLESS, Table, To, Translation},
};
use crate::{
    launch::{self, Templates, Uses, cases},
    rules::DROPS,
    search::{Existence, Search},
    terms::{Arguments, has_content, looks_like_settings},
};

const DOCUMENT: &str = "userdata_override_base64";
const SCRIPT: &str = "before_cluster_joining_userdata";
const RELEASE: &str = "ami_release_version";

/// The module takes each of these as a list of one.
const IN_LISTS: [&str; 8] = [
    "ami_image_id",
    "ec2_ssh_key_name",
    "kubernetes_version",
    "launch_template_id",
    "launch_template_version",
    "node_role_arn",
    DOCUMENT,
    RELEASE,
];

#[rustfmt::skip]
const DEFAULTS: [(&str, &str); 6] = [
    ("associate_cluster_security_group", "true"), ("detailed_monitoring_enabled", "false"),
    ("ebs_optimized", "true"), ("metadata_http_endpoint_enabled", "true"),
    ("metadata_http_put_response_hop_limit", "2"), ("metadata_http_tokens_required", "true"),
];

#[rustfmt::skip]
const GROUP: Table = Table {
    same: &[
        "capacity_type", "cluster_name", "force_update_version", "instance_types", "node_role_arn",
        "subnet_ids", "update_config",
    ],
    renamed: &[("labels", &["kubernetes_labels"]), ("taint", &["kubernetes_taints"])],
};

#[rustfmt::skip]
const TEMPLATE: Table = Table {
    same: &["block_device_mappings", "cpu_options", "ebs_optimized", "placement"],
    renamed: &[
        ("image_id", &["ami_image_id"]),
        ("key_name", &["ec2_ssh_key_name"]),
        ("metadata_options", &[
            "metadata_http_endpoint_enabled", "metadata_http_put_response_hop_limit",
            "metadata_http_tokens_required",
        ]),
        ("monitoring", &["detailed_monitoring_enabled"]),
        ("user_data", &[DOCUMENT]),
        ("vpc_security_group_ids", &["associate_cluster_security_group", "associated_security_group_ids"]),
    ],
};

#[rustfmt::skip]
const NO_EFFECT: [&str; 10] = [
    "desired_size", "enabled", "max_size", "min_size", "module_depends_on", "node_group_terraform_timeouts",
    "node_repair_enabled", "node_role_cni_policy_enabled", "node_role_permissions_boundary", "node_role_policy_arns",
];

pub(super) fn add<'s>(search: &mut Search<'_, 's>, call: &Call<'_, 's>, templates: &mut Templates) {
    let existence = Existence::of(call.instance).and_if(search.cx.sources, &call.given, "enabled");
    let Some(existence) = existence else { return };
    let mut given = call.given.clone();
    for name in IN_LISTS {
        let Some(field) = given.0.fields.get_mut(name) else { continue };
        field.value =
            search.evaluator.map(&field.value, field.value.span, &mut |evaluator, list| {
                if list.as_list().is_some() { evaluator.one(list, list.span) } else { list.clone() }
            });
    }
    let (translation, uses) = translate(search, call, given.clone(), templates);
    let choices = translation.group.choices(Some(&uses));
    cases::add_each(search, &existence, &choices, &mut |search, case| {
        let mut group =
            launch::describe(search, &translation.group.in_case(case), Some(&uses.in_case(case)));
        translation.clone().finish(&mut group);
        name_own_arguments(&mut group);
        let fault = check_script(search, &case.narrow_all(&given), group.image.system);
        group.diagnostics.faults.extend(fault);
        group
    });
}

fn translate<'s>(
    search: &mut Search<'_, 's>,
    call: &Call<'_, 's>,
    given: Arguments<'s>,
    templates: &mut Templates,
) -> (Translation<'s>, Uses<'s>) {
    let mut translation = Translation::new(search, call, Kind::ManagedGroup, given, &DEFAULTS);
    translation.pass_all(To::Group, &GROUP);
    translation.declare(&NO_EFFECT, HARMLESS);
    // With an image of its own these reach no node, but they still say what that image is.
    let has_stock_image = translation.given.lacks("ami_image_id").then_some(true);
    translation.pass(To::Group, ("ami_type", &["ami_type"]));
    translation.pass_if(has_stock_image, To::Group, ("version", &["kubernetes_version"]));
    translation.pass_if(has_stock_image, To::Group, ("release_version", &[RELEASE]));

    let version = translation.take("launch_template_version").map(|field| field.value);
    if let Some(id) = translation.take("launch_template_id") {
        let mut uses = templates.used_by(search, call.instance, &id.value, version.as_ref());
        if version.is_none() {
            // The module looks the latest up, which it may do before a new one is made.
            uses.version = Version::Floating;
        }
        return (translation, uses);
    }
    translation.pass_all(To::Template, &TEMPLATE);
    if let Some(map) = translation.take("block_device_map") {
        let mappings = Field { value: named_devices(search, &map.value), ..map };
        translation.set(To::Template, "block_device_mappings", mappings);
    }
    let pinned = version.map(|own| launch::version_of(search.cx.sources, Some(&own), None));
    let uses = translation.own_template(pinned.unwrap_or(Version::Newest));
    (translation, uses)
}

/// The mappings of a map whose keys are the devices.
fn named_devices<'s>(search: &mut Search<'_, 's>, map: &Term<'s>) -> Term<'s> {
    let Some(mut devices) = map.as_object().cloned() else { return map.clone() };
    for (name, field) in &mut devices.fields {
        let mut mapping = search.evaluator.merge(std::slice::from_ref(&field.value), field.key);
        mapping.set("device_name", Term::word(name, field.key));
        field.value = search.evaluator.make(Shape::Object(mapping), field.key, Vec::new());
    }
    let devices = search.evaluator.make(Shape::Object(devices), map.span, Vec::new());
    search.members(&devices)
}

fn name_own_arguments(group: &mut NodeGroup<'_>) {
    if let Some(release) = &mut group.launch.release_version {
        release.field = RELEASE;
    }
    if let UserData::Written(written) = &mut group.user_data
        && let Some(field) = &mut written.base64_field
    {
        field.name = DOCUMENT;
    }
}

fn check_script(search: &Search<'_, '_>, given: &Arguments<'_>, system: System) -> Option<Fault> {
    // A whole document takes the script's place.
    let script = given.field(SCRIPT).filter(|_| given.lacks(DOCUMENT))?;
    let is_unreadable = system == System::Bottlerocket && has_content(&script.value)
        || looks_like_settings(search.cx.registry, &script.value, false);
    if !is_unreadable {
        return None;
    }
    let message =
        format!("the module wraps `{SCRIPT}` in MIME and a script, which Bottlerocket cannot read");
    let fault = Fault::new(&DROPS, script.key, message).severity(Severity::Error).key(SCRIPT);
    Some(fault.help(format!("give a whole TOML document in `{DOCUMENT}` instead")))
}
