//! What a group says of its launch, beside its user data.

use touchpaper_core::{InstanceType, Target, Text, Value, Variant, Variants};
use touchpaper_fleet::{
    Image,
    launch::{ClusterDetails, Disk, DiskSize, Disks, Launch, ReleaseVersion, Writer},
};
use touchpaper_format::manifest::Map;

/// The Kubernetes version of a cluster that names none.
const DEFAULT_MINOR: u16 = 34;
/// Where `volumeSize` goes, unless `volumeName` sends it elsewhere.
const DATA_VOLUME: &str = "/dev/xvdb";

/// `path` leads to `group` from the top of the file.
pub(crate) fn describe(group: Map<'_>, is_managed: bool, metadata: Map<'_>, path: &str) -> Launch {
    let text = |value: Option<&Value<'_>>| value.and_then(Value::as_text).map(Text::into_owned);
    let is_merged = is_managed && group.get("ami").is_none();
    let release = text(group.get("releaseVersion")).filter(|_| is_merged);
    Launch {
        region: text(metadata.get("region")),
        cluster_details: if is_merged {
            ClusterDetails::MergedByEks(Writer::Generator)
        } else {
            ClusterDetails::FromLauncher
        },
        disks: disks(group, path),
        instance_types: instance_types(group).into_iter().map(Text::into_owned).collect(),
        release_version: release.map(|text| ReleaseVersion { field: "releaseVersion", text }),
        ..Launch::default()
    }
}

fn instance_types(group: Map<'_>) -> Vec<Text<'_>> {
    let distribution = Map(group.get("instancesDistribution"));
    let lists =
        [group.get("instanceType"), group.get("instanceTypes"), distribution.get("instanceTypes")];
    let names = lists.into_iter().flatten().flat_map(Value::items).filter_map(Value::as_text);
    names.filter(|name| name.as_str() != "mixed").collect()
}

fn disks(group: Map<'_>, path: &str) -> Disks {
    let own = group.0.map(disk).map(|own| match group.get("volumeName") {
        Some(_) => own,
        None => Disk { device: Some(DATA_VOLUME.into()), ..own },
    });
    let further = group.get("additionalVolumes").map(Value::items).unwrap_or_default();
    let mappings = own.into_iter().chain(further.iter().map(disk)).collect();
    Disks { field: format!("{path}.volumeName"), mappings }
}

fn disk(volume: &Value<'_>) -> Disk {
    let (name, size) = (volume.get("volumeName"), volume.get("volumeSize"));
    let number = size.and_then(|size| size.as_integer().or_else(|| size.as_str()?.parse().ok()));
    let size =
        match (number.and_then(|number| number.try_into().ok()), size.and_then(Value::as_text)) {
            (Some(gibibytes), _) => DiskSize::Gibibytes(gibibytes),
            (None, Some(text)) if text.known().is_none() => DiskSize::Unknown(text.span()),
            _ => DiskSize::Unset,
        };
    let device = name.and_then(Value::as_str).map(str::to_owned);
    Disk { device, size, span: name.unwrap_or(volume).span() }
}

/// The image that eksctl picks for `group`. It does so once, so the image does not float.
pub(crate) fn image(group: Map<'_>, metadata: Map<'_>) -> Image {
    let version = metadata.get("version");
    let choice = group.get("releaseVersion").or(version).or(group.get("amiFamily"));
    Image::bottlerocket(target(group, version), choice.map_or(group.span(), Value::span))
}

/// The variant families that eksctl may pick for the group's instance types.
fn variants(group: Map<'_>) -> Variants {
    let types = instance_types(group);
    if group.get("ami").or(group.get("instanceSelector")).is_some()
        || types.iter().any(|name| name.known().is_none())
    {
        Variants::EKS
    } else if types.iter().any(|name| InstanceType::is_nvidia(name.as_str())) {
        Variants::AWS_K8S_NVIDIA
    } else {
        Variants::AWS_K8S
    }
}

/// `version` is that of Kubernetes.
fn target(group: Map<'_>, version: Option<&Value<'_>>) -> Target {
    let release = group.get("releaseVersion").and_then(|version| version.as_str()?.parse().ok());
    let family =
        group.get("amiFamily").and_then(Value::as_str).filter(|_| group.get("ami").is_none());
    let is_fips = family.map(|name| name.eq_ignore_ascii_case("BottlerocketFips"));
    let with_kubernetes = |minor| {
        let variant = Variant::among(variants(group), minor);
        Target::new(release, Some(is_fips.map_or(variant, |is_fips| variant.with_fips(is_fips))))
    };
    if let Some(version) = version {
        return with_kubernetes(
            version.as_str().and_then(|text| text.strip_prefix("1.")?.parse().ok()),
        );
    }
    // A release that lacks the default shows that the group is for a cluster of another version.
    let by_default = with_kubernetes(Some(DEFAULT_MINOR));
    if by_default.missing_image().is_none() { by_default } else { with_kubernetes(None) }
}
