//! How NVIDIA GPUs are given to containers.

use touchpaper_core::{
    Fault, Format, Group, ImageDefault, Kind, Reboot, Release, Review, Rule, Setting, Stage,
    Variants,
    defaults::{Bool, Int, Literal, Str, preset},
};
use touchpaper_strings::{as_list, is_number};

const LISTS: Release = Release::new(1, 40, 0);
const STRATEGY: Kind = Kind::Either(&[
    Kind::Choice(&["envvar", "volume-mounts"]),
    Kind::Since(LISTS, &Kind::Choice(&["cdi-cri"])),
]);

const GPU_MODEL: Format =
    Format::new("one letter, digits, a dot and the memory, such as `a100.40gb`", |name| {
        let Some((model, memory)) = name.split_once('.') else { return false };
        model.strip_prefix(|first: char| first.is_ascii_lowercase()).is_some_and(is_number)
            && memory.strip_suffix("gb").is_some_and(is_number)
    })
    .pattern("^[a-z0-9]+.[0-9]+gb$")
    .becomes(
        Release::new(1, 54, 0),
        &Format::new("a GPU's model and memory, such as `a100.40gb`", is_any_gpu_model),
    );

/// A model, one character of any kind, a number and `gb`.
fn is_any_gpu_model(name: &str) -> bool {
    let Some(rest) = name.strip_suffix("gb").map(str::as_bytes) else { return false };
    // The separator is the first byte that no model holds, or else the last that leaves a number.
    let separator = rest.iter().position(|byte| !matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    let separator = separator.unwrap_or(rest.len().saturating_sub(2));
    let number = rest.get(separator + 1..).unwrap_or_default();
    separator > 0 && !number.is_empty() && number.iter().all(u8::is_ascii_digit)
}

const MIG_PROFILE: Format =
    Format::new("1, 2, 3, 4 or 7 in quotes, or a profile such as \"2g.10gb\"", |profile| {
        let parts = profile.strip_suffix("gb").and_then(|rest| rest.split_once("g."));
        matches!(profile, "1" | "2" | "3" | "4" | "7")
            || parts.is_some_and(|(slices, memory)| {
                // The OS's pattern takes the digits of any script for the memory.
                matches!(slices.as_bytes(), [b'0'..=b'9'])
                    && !memory.is_empty()
                    && memory.chars().all(char::is_numeric)
            })
    })
    .pattern(r"^([12347]|[0-9]g\..+gb)$");

const fn plugin(setting: Setting) -> Setting {
    setting.restarts(&["nvidia-k8s-device-plugin"])
}

const fn time_sliced(value: Literal) -> ImageDefault {
    preset(value).only("under time slicing", |node| node.is_written_as(SHARING, "time-slicing"))
}

const fn with_mps(value: Literal) -> ImageDefault {
    preset(value).only("under MPS", |node| node.is_written_as(SHARING, "mps"))
}

pub(crate) const SHARING: &str = "kubelet-device-plugins.nvidia.device-sharing-strategy";
pub(crate) const PARTITIONING: &str = "kubelet-device-plugins.nvidia.device-partitioning-strategy";

pub(crate) const SETTINGS: Group = Group::new("", &[
    Setting::new("nvidia-container-runtime.visible-devices-as-volume-mounts", Kind::Boolean, "true", "Lets a container's GPUs be named by volume mounts.").defaults(&[preset(Bool(true))]).restarts(&[]),
    Setting::new("nvidia-container-runtime.visible-devices-envvar-when-unprivileged", Kind::Boolean, "false", "Lets an unprivileged container choose GPUs with `NVIDIA_VISIBLE_DEVICES`.").defaults(&[preset(Bool(false))]).restarts(&[]),
    Setting::new("kubelet-device-plugins.nvidia.enabled", Kind::Boolean, "true", "Whether the built-in device plugin runs.").since(1, 63, 0),
    plugin(Setting::new("kubelet-device-plugins.nvidia.pass-device-specs", Kind::Boolean, "true", "Tells kubelet the paths and permissions of the devices.").defaults(&[preset(Bool(true))])),
    plugin(Setting::new("kubelet-device-plugins.nvidia.device-id-strategy", Kind::Choice(&["uuid", "index"]), r#""uuid""#, "How GPUs are named to the runtime.").defaults(&[preset(Str("index"))])),
    plugin(Setting::new("kubelet-device-plugins.nvidia.device-list-strategy", Kind::Either(&[STRATEGY, Kind::Since(LISTS, &Kind::List(&STRATEGY))]), r#""volume-mounts""#, "How a container's GPUs are passed to the runtime. `cdi-cri` and lists arrived in 1.40.0.").defaults(&[preset(Str("cdi-cri")).kubernetes(34), preset(Str("volume-mounts"))])).compared_as(as_list),
    plugin(Setting::new(SHARING, Kind::Either(&[Kind::Choice(&["none", "time-slicing"]), Kind::Since(Release::new(1, 54, 0), &Kind::Choice(&["mps"]))]), r#""time-slicing""#, "How pods share one GPU. `mps` arrived in 1.54.0.").defaults(&[preset(Str("none"))])).since(1, 25, 0),
    plugin(Setting::new("kubelet-device-plugins.nvidia.time-slicing.replicas", Kind::Integer(2, i32::MAX as i64), "4", "How many shares of each GPU are offered by time slicing.").defaults(&[time_sliced(Int(2))])).since(1, 25, 0),
    plugin(Setting::new("kubelet-device-plugins.nvidia.time-slicing.rename-by-default", Kind::Boolean, "true", "Offers time slices as `nvidia.com/gpu.shared`.").defaults(&[time_sliced(Bool(true))])).since(1, 25, 0),
    plugin(Setting::new("kubelet-device-plugins.nvidia.time-slicing.fail-requests-greater-than-one", Kind::Boolean, "true", "Refuses a pod that asks for more than one time slice.").defaults(&[time_sliced(Bool(true))])).since(1, 25, 0),
    Setting::new("kubelet-device-plugins.nvidia.mps.replicas", Kind::Integer(2, 48), "4", "How many shares of each GPU are offered through MPS.").defaults(&[with_mps(Int(2))]).since(1, 54, 0),
    Setting::new("kubelet-device-plugins.nvidia.mps.rename-by-default", Kind::Boolean, "true", "Offers MPS shares as `nvidia.com/gpu.shared`.").defaults(&[with_mps(Bool(true))]).since(1, 54, 0),
    Setting::new(PARTITIONING, Kind::Choice(&["none", "mig"]), r#""mig""#, "Whether GPUs are split into MIG instances.").defaults(&[preset(Str("none"))]).since(1, 34, 0).reboot(Reboot::Yes),
    Setting::new("kubelet-device-plugins.nvidia.mig.profile.<name>", Kind::Text(&MIG_PROFILE), r#""2g.10gb""#, "How GPUs of this model are split.").since(1, 34, 0).reboot(Reboot::Yes),
    Setting::new("kubelet-dra-drivers.nvidia.enabled", Kind::Boolean, "true", "Whether NVIDIA's driver for dynamic resource allocation runs. It does so only while the device plugin is off.").defaults(&[preset(Bool(false))]).since(1, 66, 0).kubernetes(34),
]).on(Variants::AWS_K8S_NVIDIA).since(1, 23, 0).keys(&[&GPU_MODEL], &["a100.40gb"]);

pub(crate) static MPS_WITH_MIG: Rule = Rule::warning(
    "mps-with-mig",
    Stage::Node,
    "GPUs are both shared through MPS and split by MIG. The two exclude each other, which the OS does not check.",
)
.examples(
    "[settings.kubelet-device-plugins.nvidia]\ndevice-sharing-strategy = \"mps\"\ndevice-partitioning-strategy = \"mig\"\n",
    "[settings.kubelet-device-plugins.nvidia]\ndevice-partitioning-strategy = \"mig\"\n",
);

pub(crate) fn check(review: &mut Review<'_>) {
    let set_to = |path, wanted| review.get(path).filter(|value| value.as_str() == Some(wanted));
    if let Some((sharing, partitioning)) = set_to(SHARING, "mps").zip(set_to(PARTITIONING, "mig")) {
        let fault = Fault::at(&MPS_WITH_MIG, sharing, "MPS does not work on GPUs that MIG splits");
        review
            .report(fault.related(partitioning.span(), "that is set").help("keep one of the two"));
    }
}
