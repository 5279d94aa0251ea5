//! containerd and its plugins.

use touchpaper_core::{Group, Image, Kind, NoEffect, Reboot, Release, Setting, Variants};

use crate::{
    defaults::{self, has_containerd_2_1},
    size::{self, SIZE},
};

const FALSE_NOT_WRITTEN: NoEffect = NoEffect::on(
    Image::has_containerd_2,
    "as `false` on containerd 2, which is never given that value and defaults to `true`",
    "restrict it with a sysctl in each pod's security context instead",
)
.for_values(|value| value.as_bool() == Some(false));

const DOWNLOADS_MISWRITTEN: NoEffect = NoEffect::on(
    |image| image.has_kubernetes(33..=33) && image.before(1, 45, 0),
    "on Kubernetes 1.33 before Bottlerocket 1.45.0, which writes it wrongly for containerd 2",
    "use release 1.45.0 or later",
);

const NEEDS_CONTAINERD_2_1: NoEffect = NoEffect::on(
    |image| !has_containerd_2_1(image),
    "before containerd 2.1",
    "use Kubernetes 1.34 or later, or 1.33 from Bottlerocket 1.51.0",
)
.for_values(|size| {
    size.as_integer().or_else(|| size::bytes(size.as_str()?)).is_some_and(|bytes| bytes > 0)
});

// When each variant of containerd 2 reached 2.2 is not known, so only containerd 1 is reported.
const NEEDS_CONTAINERD_2_2: NoEffect = NoEffect::on(
    |image| !image.has_containerd_2(),
    "before containerd 2.2",
    "use Kubernetes 1.36 or later, or 1.33 to 1.35 from Bottlerocket 1.64.0",
);

const RESTARTS: &[&str] = &["containerd"];

/// A setting that the NVIDIA variants got later than the others.
const fn early(setting: Setting) -> Setting {
    setting.later_on(Variants::AWS_K8S_NVIDIA, Release::new(1, 20, 0)).restarts(RESTARTS)
}

pub(crate) const RUNTIME: Group = Group::new("container-runtime", &[
    early(Setting::new("max-container-log-line-size", Kind::I32, "16384", "The length in bytes at which a line of a container's log is split, or -1 for never.")),
    early(Setting::new("max-concurrent-downloads", Kind::I32, "8", "The most layers of one image downloaded at once.").no_effect(&DOWNLOADS_MISWRITTEN)),
    early(Setting::new("enable-unprivileged-ports", Kind::Boolean, "true", "Lets containers bind ports below 1024 without a capability.").defaults(defaults::UNPRIVILEGED).no_effect(&FALSE_NOT_WRITTEN)),
    early(Setting::new("enable-unprivileged-icmp", Kind::Boolean, "true", "Lets containers ping without a capability.").defaults(defaults::UNPRIVILEGED).no_effect(&FALSE_NOT_WRITTEN)),
    Setting::new("snapshotter", Kind::Choice(&["overlayfs", "soci"]), r#""soci""#, "What unpacks and mounts images.").since(1, 44, 0).reboot(Reboot::Yes),
    Setting::new("concurrent-download-chunk-size", SIZE, r#""8mib""#, "The size of the parts in which one layer is downloaded in parallel. Zero turns that off.").defaults(defaults::CHUNK_SIZE).no_effect(&NEEDS_CONTAINERD_2_1).since(1, 47, 0).alias("concurrent-layer-fetch-buffer").restarts(RESTARTS),
    Setting::new("max-concurrent-unpacks", Kind::I32, "4", "The most layers unpacked at once.").no_effect(&NEEDS_CONTAINERD_2_2).since(1, 60, 0),
]).on(Variants::KUBERNETES).since(1, 10, 1);

pub(crate) const SOCI: Group = Group::new(
    "container-runtime-plugins.soci-snapshotter",
    &[
        Setting::new(
            "pull-mode",
            Kind::Choice(&["parallel-pull-unpack"]),
            r#""parallel-pull-unpack""#,
            "How the SOCI snapshotter fetches images.",
        ),
        Setting::new(
            "parallel-pull-unpack.{}",
            Kind::I64,
            "8",
            "The most {} at once, or -1 for no limit.",
        )
        .defaults(defaults::SOCI_LIMITS)
        .each(&[
            ("max-concurrent-downloads", "downloads in all"),
            ("max-concurrent-downloads-per-image", "downloads for one image"),
            ("max-concurrent-unpacks", "layers unpacked in all"),
            ("max-concurrent-unpacks-per-image", "layers unpacked for one image"),
        ]),
        Setting::new(
            "parallel-pull-unpack.concurrent-download-chunk-size",
            Kind::Either(&[Kind::Choice(&["unlimited"]), SIZE]),
            r#""16mb""#,
            "The size of the parts in which a layer is downloaded.",
        ),
        Setting::new(
            "parallel-pull-unpack.discard-unpacked-layers",
            Kind::Boolean,
            "true",
            "Deletes each packed layer once it is unpacked.",
        )
        .defaults(defaults::SOCI_DISCARDS),
    ],
)
.on(Variants::EKS.and(Variants::VMWARE_K8S))
.since(1, 44, 0)
.restarts(&["soci-snapshotter"]);
