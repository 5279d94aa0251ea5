//! Where updates come from, and what the node reports.

use touchpaper_core::{
    Format, Group, ImageDefault, Kind, Release, Setting, Variants,
    defaults::{Bool, List, Str, found_at_boot, preset},
};
use touchpaper_strings::url::URL;

const VERSION: Format =
    Format::new("\"latest\", or a version of three numbers such as \"v1.50.0\"", |text| {
        text == "latest" || semver::Version::parse(text.strip_prefix('v').unwrap_or(text)).is_ok()
    })
    .pattern(r"^(latest|v?[0-9]+\.[0-9]+\.[0-9]+([+-].+)?)$");

const VARIANTS: Variants = Variants::ALL.except(Variants::MANTLE);

pub(crate) const UPDATES: Group = Group::new(
    "updates",
    &[
        Setting::new(
            "metadata-base-url",
            Kind::Text(&URL),
            r#""https://updates.example.com/metadata/""#,
            "Where the update repository's metadata is.",
        )
        .defaults(&[found_at_boot(
            "the repository for the variant, the architecture and the region",
        )]),
        Setting::new(
            "targets-base-url",
            Kind::Text(&URL),
            r#""https://updates.example.com/targets/""#,
            "Where the update repository's images are.",
        )
        .defaults(&[
            found_at_boot("the repository for the region").on(Variants::AWS),
            preset(Str("https://updates.bottlerocket.aws/targets/")),
        ]),
        Setting::new(
            "seed",
            Kind::U32,
            "1024",
            "The node's place in an update's waves, from 0 to 2047. It is random if unset.",
        )
        .defaults(&[found_at_boot("a random number")]),
        Setting::new(
            "version-lock",
            Kind::Text(&VERSION),
            r#""v1.50.0""#,
            "The release that the node updates to.",
        )
        .defaults(&[preset(Str("latest"))]),
        Setting::new(
            "ignore-waves",
            Kind::Boolean,
            "true",
            "Takes an update without waiting for the node's wave.",
        )
        .defaults(&[preset(Bool(false))]),
    ],
)
.on(VARIANTS)
.removed_on(Variants::DEV, Release::new(1, 60, 0))
.restarts(&[]);

/// The services of every variant, and those of `$variants`.
macro_rules! checks {
    ($variants:expr, $($service:literal),+) => {
        preset(List(&["apiserver", "chronyd", "containerd", "host-containerd", $($service),+]))
            .on($variants)
    };
}

const CHECKED_SERVICES: &[ImageDefault] = &[
    checks!(Variants::VMWARE_K8S, "kubelet", "vmtoolsd"),
    checks!(Variants::KUBERNETES.except(Variants::VMWARE_K8S), "kubelet"),
    checks!(Variants::ECS, "docker", "ecs"),
    checks!(Variants::VMWARE_DEV, "docker", "vmtoolsd"),
    checks!(Variants::DEV.except(Variants::VMWARE_DEV), "docker"),
];

pub(crate) const METRICS: Group = Group::new(
    "metrics",
    &[
        Setting::new(
            "metrics-url",
            Kind::Text(&URL),
            r#""https://metrics.example.com/v1/metrics""#,
            "Where health reports are sent.",
        )
        .defaults(&[preset(Str("https://metrics.bottlerocket.aws/v1/metrics"))]),
        Setting::new("send-metrics", Kind::Boolean, "false", "Whether health reports are sent.")
            .defaults(&[
                preset(Bool(false)).on(Variants::DEV),
                found_at_boot("true in the commercial and GovCloud partitions").on(Variants::AWS),
                preset(Bool(true)),
            ]),
        Setting::new(
            "service-checks",
            Kind::List(&Kind::STRING),
            r#"["apiserver", "containerd"]"#,
            "The services whose health is reported.",
        )
        .defaults(CHECKED_SERVICES),
    ],
)
.on(VARIANTS)
.since(1, 0, 6)
.removed_on(Variants::AWS_DEV, Release::new(1, 65, 0))
.restarts(&[]);
