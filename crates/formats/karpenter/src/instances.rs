//! What a pool's requirements say of its instances, and so of its image.

use std::collections::HashSet;

use touchpaper_core::{Architecture, Fault, InstanceType, Target, Text, Value, Variant, Variants};
use touchpaper_fleet::NodeGroup;
use touchpaper_format::manifest::Object;

use crate::rules::REFUSES;

const ARCHITECTURE: &str = "kubernetes.io/arch";
const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
type ValueTest = fn(&str) -> bool;
/// The labels whose values can rule out all but NVIDIA's GPUs, each with the test of such a value.
const GPU_LABELS: [(&str, ValueTest); 4] = [
    ("karpenter.k8s.aws/instance-gpu-manufacturer", |maker| maker == "nvidia"),
    ("karpenter.k8s.aws/instance-category", |category| ["p", "gr"].contains(&category)),
    ("karpenter.k8s.aws/instance-family", InstanceType::is_nvidia),
    (INSTANCE_TYPE, InstanceType::is_nvidia),
];

/// With `is_alias`, Karpenter picks the image that suits each instance type.
pub(crate) fn narrow(group: &mut NodeGroup<'_>, pool: Object<'_>, is_alias: bool) {
    if is_alias && takes_only_nvidia(pool) {
        let nvidia = Target::from(Variant::among(Variants::AWS_K8S_NVIDIA, None));
        group.image.target = nvidia.or(group.image.target);
    }
    if let [required] = &allowed(pool, ARCHITECTURE)[..] {
        require_architecture(group, required, is_alias);
    }

    let mut types = allowed(pool, INSTANCE_TYPE);
    let fits = |name: &Text<'_>| {
        let own = Architecture::of_instance_type(name.as_str());
        own.zip(group.image.architecture).is_none_or(|(own, wanted)| own == wanted)
    };
    // Karpenter passes over a type that has no image, as long as another has.
    if types.iter().any(fits) {
        types.retain(fits);
    }
    group.launch.instance_types = types.into_iter().map(Text::into_owned).collect();
}

fn takes_only_nvidia(pool: Object<'_>) -> bool {
    GPU_LABELS.iter().any(|(key, is_nvidia)| {
        let values = allowed(pool, key);
        !values.is_empty() && values.iter().all(|value| is_nvidia(value.as_str()))
    })
}

fn require_architecture(group: &mut NodeGroup<'_>, required: &Text<'_>, is_alias: bool) {
    let architecture = match required.as_str() {
        "amd64" => Architecture::X86_64,
        "arm64" => Architecture::Arm64,
        _ => return,
    };
    match group.image.architecture {
        None if is_alias => group.image.architecture = Some(architecture),
        Some(own) if own != architecture => {
            let message = format!(
                "this pool takes only `{}`, and its class's image is for {own}, so nothing launches",
                required.as_str()
            );
            let fault = Fault::new(&REFUSES, required.span(), message)
                .key("spec.template.spec.requirements")
                .related(group.image.span, "the image is chosen")
                .help("add a term for an image of this architecture, or use an `alias`");
            group.diagnostics.report(fault.if_complete());
        }
        _ => {}
    }
}

/// The values that the requirements on `key` leave. There are none if they are not all known.
fn allowed<'d>(pool: Object<'d>, key: &str) -> Vec<Text<'d>> {
    let requirements = pool.value.find("spec.template.spec.requirements").map(Value::items);
    let lists = |operator: &'static str| {
        let says = |item: &Value<'_>, field, wanted| {
            item.get(field).and_then(Value::as_str) == Some(wanted)
        };
        let own = requirements.unwrap_or_default().iter();
        let own =
            own.filter(move |item| says(item, "key", key) && says(item, "operator", operator));
        own.filter_map(|item| item.get("values")?.as_list())
    };
    let names = |list: &'d [Value<'d>]| list.iter().filter_map(Value::as_str);
    let mut known = lists("In").filter(|list| names(list).count() == list.len());
    let mut values: Vec<_> =
        known.next().unwrap_or_default().iter().filter_map(Value::as_text).collect();
    for further in known {
        let further: HashSet<_> = names(further).collect();
        values.retain(|value| further.contains(value.as_str()));
    }
    let excluded: HashSet<_> = lists("NotIn").flat_map(names).collect();
    values.retain(|value| !excluded.contains(value.as_str()));
    values
}
