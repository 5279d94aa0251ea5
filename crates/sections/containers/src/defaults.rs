//! The containers that an image brings along.

use touchpaper_core::{
    ImageDefault, Variants,
    defaults::{Bool, found_at_boot, preset},
};

const ADMIN: &[&str] = &["admin"];
const CONTROL: &[&str] = &["control"];
const BOTH: &[&str] = &["admin", "control"];
const WITH_CONTAINERS: Variants = Variants::AWS.and(Variants::KUBERNETES);

const OWN_IMAGE: ImageDefault = found_at_boot("Bottlerocket's image for the release and region");

pub(crate) const HOST_SOURCE: &[ImageDefault] = &[OWN_IMAGE.named(BOTH).on(WITH_CONTAINERS)];

pub(crate) const BOOTSTRAP_SOURCE: &[ImageDefault] =
    &[OWN_IMAGE.on(Variants::AWS.and(Variants::VMWARE_K8S)).since(1, 33, 0)];

pub(crate) const ENABLED: &[ImageDefault] = &[
    preset(Bool(false)).named(CONTROL).on(Variants::MANTLE).since(1, 66, 0),
    preset(Bool(true)).named(CONTROL).on(Variants::AWS),
    preset(Bool(false)).named(BOTH).on(WITH_CONTAINERS),
];

pub(crate) const SUPERPOWERED: &[ImageDefault] = &[
    preset(Bool(true)).named(ADMIN).on(WITH_CONTAINERS),
    preset(Bool(false)).named(CONTROL).on(WITH_CONTAINERS),
];

pub(crate) const USER_DATA: &[ImageDefault] =
    &[found_at_boot("the instance's public SSH keys").named(ADMIN).on(Variants::AWS)];
