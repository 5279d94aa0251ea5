//! The ECS agent: a section of Touchpaper.
//!
//! ```
//! use touchpaper_core::{Registry, Variants};
//!
//! let registry = Registry::new([touchpaper_ecs::SECTION]).unwrap();
//! assert_eq!(registry.setting(&["ecs", "cluster"]).unwrap().variants(), Variants::ECS);
//! ```

use touchpaper_core::{
    Format, Group, Kind, NoEffect, Section, Setting, Variants,
    defaults::{Bool, Int, List, Str, preset},
};
use touchpaper_strings::{SINGLE_LINE, duration::go_duration, is_duration, is_made_of};

/// This section.
pub static SECTION: &dyn Section = &EcsSection;

touchpaper_core::register!(EcsSection);

const ATTRIBUTE_KEY: Format = Format::new("1 to 128 letters, digits and `. _ / -`", |key| {
    (1..=128).contains(&key.len()) && is_made_of(key, b"._/-")
})
.pattern("^[A-Za-z0-9._/-]{1,128}$");

const ATTRIBUTE_VALUE: Format = Format::new(
    "1 to 128 letters, digits and `. @ : _ / \\ -`, with spaces only inside",
    |value| {
        (1..=128).contains(&value.len()) && is_made_of(value, b".@:_/\\- ") && value.trim() == value
    },
)
.pattern(r"^[A-Za-z0-9.@:_/\\ -]{1,128}$");

const DURATION: Kind = Kind::Text(
    &Format::new("a duration in the order h, m, s, ms, us, ns, such as \"1h30m\"", |text| {
        is_duration(&text.replace('µ', "u"), &["h", "m", "s", "ms", "us", "ns"])
    })
    .pattern("^([0-9.]+(h|m|s|ms|us|µs|ns))+$")
    .compared_as(go_duration),
);

const WRONG_VARIABLE: NoEffect = NoEffect::on(
    |image| image.since(1, 20, 0) && image.before(1, 45, 0),
    "as `false` from Bottlerocket 1.20.0 to 1.44.0, so tasks can still run privileged containers",
    "use release 1.45.0 or later",
)
.for_values(|value| value.as_bool() == Some(false));

const SETTINGS: &[Group] = &[Group::new("ecs", &[
    Setting::new("cluster", Kind::STRING, r#""demo""#, "The name or ARN of the cluster that the node joins."),
    Setting::new("instance-attributes.<name>", Kind::Text(&ATTRIBUTE_VALUE), r#""ml""#, "An attribute that task placement can select on."),
    Setting::new("allow-privileged-containers", Kind::Boolean, "true", "Whether tasks may run privileged containers.").defaults(&[preset(Bool(false))]).no_effect(&WRONG_VARIABLE),
    Setting::new("logging-drivers", Kind::List(&Kind::Text(&SINGLE_LINE)), r#"["json-file", "awslogs"]"#, "The logging drivers that tasks may use.").defaults(&[preset(List(&["json-file", "awslogs", "none"]))]),
    Setting::new("loglevel", Kind::Choice(&["debug", "info", "warn", "error", "crit"]), r#""warn""#, "How much the agent logs.").defaults(&[preset(Str("info"))]),
    Setting::new("enable-spot-instance-draining", Kind::Boolean, "true", "Drains the node when its Spot instance is about to be taken back. In 1.26.1 the value does not reach the agent.").defaults(&[preset(Bool(false))]).since(1, 0, 2),
    Setting::new("image-pull-behavior", Kind::Choice(&["default", "always", "once", "prefer-cached"]), r#""once""#, "When an image is pulled rather than taken from the cache.").defaults(&[preset(Str("default"))]).since(1, 8, 0),
    Setting::new("container-stop-timeout", DURATION, r#""30s""#, "How long a container gets to stop before it is killed.").defaults(&[preset(Str("30s"))]).since(1, 11, 0),
    Setting::new("task-cleanup-wait", DURATION, r#""1h""#, "How long a stopped task's containers are kept.").defaults(&[preset(Str("3h"))]).since(1, 11, 0),
    Setting::new("metadata-service-rps", Kind::I64, "40", "The steady rate of requests for task metadata, per second.").defaults(&[preset(Int(40))]).since(1, 11, 0),
    Setting::new("metadata-service-burst", Kind::I64, "60", "The most requests for task metadata in a burst.").defaults(&[preset(Int(60))]).since(1, 11, 0),
    Setting::new("reserved-memory", Kind::Integer(0, 65_535), "256", "Memory kept back from tasks, in MiB.").defaults(&[preset(Int(0))]).since(1, 11, 0),
    Setting::new("image-cleanup-enabled", Kind::Boolean, "true", "Whether unused images are deleted.").defaults(&[preset(Bool(true))]).since(1, 14, 2),
    Setting::new("image-cleanup-wait", DURATION, r#""30m""#, "The time between two rounds of deleting images.").defaults(&[preset(Str("30m"))]).since(1, 14, 2),
    Setting::new("image-cleanup-age", DURATION, r#""1h""#, "How long after its pull an image is kept at least.").defaults(&[preset(Str("1h"))]).since(1, 14, 2),
    Setting::new("image-cleanup-delete-per-cycle", Kind::I64, "5", "The most images deleted in one round.").defaults(&[preset(Int(5))]).since(1, 14, 2),
    Setting::new("backend-host", Kind::STRING, r#""ecs.example.com""#, "An ECS endpoint in place of the region's own.").since(1, 19, 0),
    Setting::new("awsvpc-block-imds", Kind::Boolean, "true", "Keeps tasks in `awsvpc` mode from the instance metadata service.").defaults(&[preset(Bool(false))]).since(1, 19, 0),
    Setting::new("enable-container-metadata", Kind::Boolean, "true", "Gives each container a file that describes it.").defaults(&[preset(Bool(false))]).since(1, 19, 2),
]).on(Variants::ECS).keys(&[&ATTRIBUTE_KEY], &["team"]).restarts(&["ecs"])];

struct EcsSection;

impl Section for EcsSection {
    fn name(&self) -> &'static str {
        "ecs"
    }

    fn settings(&self) -> &'static [Group] {
        SETTINGS
    }
}
