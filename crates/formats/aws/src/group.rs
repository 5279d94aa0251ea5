//! The node group that a resource launches.

use touchpaper_core::{Release, Sources, Span, Target, Text, Unknown, Value, Variant, Variants};
use touchpaper_fleet::{
    Image, NodeGroup, System, UserData,
    launch::{ClusterDetails, Launch, LeftToUser, ReleaseVersion, Writer},
};

use crate::{
    delivery, disks,
    fields::{self, field, find},
    registration::registered,
    resource::{Kind, Resource, TemplateUse, Tool, Version},
};

const NO_TEMPLATE: &str =
    "the input does not show which launch template this uses, or what is in it";

/// The node group of `owner`: a group or an instance with the template that it `uses`, or a template
/// that nothing uses. Its environment and conditions are left to the caller.
pub fn describe<'a>(
    sources: &Sources,
    owner: &Resource<'a>,
    uses: Option<TemplateUse<'_, 'a>>,
) -> NodeGroup<'a> {
    let template = uses.and_then(|uses| uses.template);
    // What the owner sets takes the place of the template's.
    let resources: Vec<_> = [owner].into_iter().chain(template).collect();
    let own_image = resources.iter().find_map(|resource| own_image(resource));
    let user_data = resources.iter().find_map(|resource| resource.own_user_data());
    let mut group = NodeGroup {
        image: own_image
            .map_or(Image::among(System::Unknown, Variants::AWS, owner.span), |(image, _)| image),
        user_data: user_data.or_else(|| unseen_user_data(owner, uses?)).unwrap_or_default(),
        launch: Launch {
            region: resources.iter().find_map(|own| own.text("region").or(own.region.clone())),
            disks: disks::of(&resources),
            instance_types: resources
                .iter()
                .find_map(|own| instance_types(own))
                .unwrap_or_default(),
            ..Launch::default()
        },
        delivery: delivery::describe(sources, owner, uses),
        ..NodeGroup::new(&owner.name, launcher(owner.kind), owner.span)
    };
    group.launch.region.take_if(|region| region.known().is_none());
    if owner.kind == Kind::ManagedGroup {
        let is_seen = uses.is_none() || template.is_some();
        add_eks(sources, &mut group, owner, own_image.map(|(_, key)| key));
        if !is_seen {
            group.launch.cluster_details = ClusterDetails::Unknown;
        }
    }
    group
}

fn launcher(kind: Kind) -> &'static str {
    match kind {
        Kind::LaunchTemplate => "launch-template",
        Kind::LaunchConfiguration => "launch-configuration",
        Kind::ManagedGroup => "eks-managed",
        Kind::AutoScalingGroup => "autoscaling-group",
        Kind::Instance => "instance",
    }
}

/// The image that `resource` itself names, and the place of the field that does.
fn own_image(resource: &Resource<'_>) -> Option<(Image, Span)> {
    let name = if resource.get("ami").is_some() { "ami" } else { "image_id" };
    let id = resource.text(name)?;
    let image = resource.image.unwrap_or_else(|| Image::named(id.as_str(), id.span()));
    Some((image, resource.field(name)?.name.span()))
}

fn unseen_user_data<'a>(owner: &Resource<'_>, uses: TemplateUse<'_, '_>) -> Option<UserData<'a>> {
    let inputs = match uses.version {
        _ if uses.template.is_some() => return None,
        Version::Newest | Version::Floating => uses.identity,
        Version::Fixed(number) | Version::Moved(number) | Version::Unknown(number) => {
            uses.identity.and(number)
        }
    };
    Some(UserData::Unknown(
        Unknown::new(owner.span, NO_TEMPLATE).computed_from(inputs.fingerprint()),
    ))
}

fn instance_types(resource: &Resource<'_>) -> Option<Vec<Text<'static>>> {
    let policy = resource.get("mixed_instances_policy");
    let overrides = ["launch_template.override", "LaunchTemplate.Overrides"]
        .into_iter()
        .find_map(|path| find(policy?, path).filter(|list| !list.items().is_empty()));
    let types: Vec<&Value<'_>> = match overrides {
        Some(overrides) => {
            // One with a template of its own may have another image.
            let has_template = |each: &Value<'_>| {
                field(each, "launch_template_specification")
                    .is_some_and(|own| !own.items().is_empty())
            };
            let plain = overrides.items().iter().filter(|each| !has_template(each));
            plain.filter_map(|each| field(each, "instance_type")).collect()
        }
        None => {
            let given = resource.get("instance_types").or(resource.get("instance_type"));
            given.map(Value::items).filter(|types| !types.is_empty())?.iter().collect()
        }
    };
    Some(types.into_iter().filter_map(fields::text).collect())
}

/// Adds what EKS does for a managed group. `image_id` is where its template names an image, if it does.
fn add_eks(
    sources: &Sources,
    group: &mut NodeGroup<'_>,
    owner: &Resource<'_>,
    image_id: Option<Span>,
) {
    let is_cloudformation = owner.tool == Tool::CloudFormation;
    let is_named_bottlerocket = group.image.system == System::Bottlerocket;
    if group.image.system == System::Unknown {
        group.image = image_of_eks(owner, image_id.is_some());
    }
    group.launch.cluster_details = match image_id {
        None => ClusterDetails::MergedByEks(Writer::User),
        Some(span) if is_named_bottlerocket => ClusterDetails::Missing(LeftToUser {
            span,
            field: if is_cloudformation { "ImageId" } else { "image_id" },
            because: "EKS adds nothing to a group whose template has an image of its own",
            help: if is_cloudformation {
                "add them to the user data, or choose the image with `AmiType` alone"
            } else {
                "add them to the user data; with the EKS module, set `enable_bootstrap_user_data = true`"
            },
        }),
        Some(_) => ClusterDetails::Unknown,
    };
    if image_id.is_none() {
        let field = if is_cloudformation { "ReleaseVersion" } else { "release_version" };
        group.launch.release_version = owner.text(field).map(|text| ReleaseVersion { field, text });
    }
    let taints = owner.get("taint").or(owner.get("Taints"));
    let (settings, faults) = registered(sources, owner.get("labels"), taints);
    group.registered = Some(settings);
    if group.image.system == System::Bottlerocket {
        group.diagnostics.faults.extend(faults);
    }
}

/// The image that a managed group's own fields tell of.
fn image_of_eks(owner: &Resource<'_>, has_own_image: bool) -> Image {
    let [ami_type, kubernetes, release] =
        ["ami_type", "version", "release_version"].map(|name| owner.text(name));
    let [kubernetes, release] = [&kubernetes, &release].map(|text| text.as_ref()?.known());
    let ami_type = ami_type.unwrap_or_default();
    let span = ami_type.span().or(owner.span);
    let release = release.filter(|_| !has_own_image);
    let image = Image::of_ami_type(ami_type.as_str(), kubernetes, release, span);
    match release.and_then(bottlerocket_release) {
        Some(release) if image.system == System::Unknown => {
            let variant = Variant::among(Variants::EKS, None);
            Image::bottlerocket(Target::new(Some(release), Some(variant)), span)
        }
        _ => image,
    }
}

/// Bottlerocket's releases end in a commit, and those of other systems in a date.
fn bottlerocket_release(name: &str) -> Option<Release> {
    let (_, ending) = name.split_once('-')?;
    let is_commit = ending.len() == 8
        && ending.bytes().all(|byte| byte.is_ascii_hexdigit())
        && ending.bytes().any(|byte| byte.is_ascii_alphabetic());
    name.parse().ok().filter(|_| is_commit)
}
