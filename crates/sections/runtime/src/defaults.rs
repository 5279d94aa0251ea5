//! The longer defaults of this section.

use touchpaper_core::{
    Image, ImageDefault,
    defaults::{Bool, Int, Literal, Str, built_into, preset},
};

pub(crate) const UNPRIVILEGED: &[ImageDefault] = &[
    built_into("containerd", Bool(true))
        .only("with containerd 2", |node| Some(node.image().has_containerd_2())),
    built_into("containerd", Bool(false)),
];

pub(crate) fn has_containerd_2_1(image: Image) -> bool {
    image.has_kubernetes(34..) || image.has_containerd_2() && image.since(1, 51, 0)
}

const fn from_containerd_2_1(value: Literal) -> ImageDefault {
    preset(value).only("with containerd 2.1", |node| Some(has_containerd_2_1(node.image())))
}

pub(crate) const CHUNK_SIZE: &[ImageDefault] =
    &[from_containerd_2_1(Int(0)).since(1, 52, 0), from_containerd_2_1(Str("8mib"))];

const fn for_soci(value: Literal) -> ImageDefault {
    preset(value).only("once its table has any key", |node| {
        node.is_written("container-runtime-plugins.soci-snapshotter.parallel-pull-unpack")
    })
}

pub(crate) const SOCI_LIMITS: &[ImageDefault] = &[
    for_soci(Int(-1)).named(&["max-concurrent-downloads", "max-concurrent-unpacks"]),
    for_soci(Int(3)).named(&["max-concurrent-downloads-per-image"]),
    for_soci(Int(1)).named(&["max-concurrent-unpacks-per-image"]),
];

pub(crate) const SOCI_DISCARDS: &[ImageDefault] = &[for_soci(Bool(false))];

pub(crate) const CAPABILITIES: &[ImageDefault] = &[preset(Bool(true)).named(&[
    "audit-write",
    "chown",
    "dac-override",
    "fowner",
    "fsetid",
    "kill",
    "mknod",
    "net-bind-service",
    "net-raw",
    "setfcap",
    "setgid",
    "setpcap",
    "setuid",
    "sys-chroot",
])];
