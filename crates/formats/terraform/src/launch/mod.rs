//! Launch templates, groups and instances, whether they are written as resources or a module makes them.

pub(crate) mod ami_type;
pub(crate) mod cases;
mod declared;

pub(crate) mod resources;
mod taints;
mod templates;

pub(crate) use declared::{Declared, Uses, describe, is_hollow};

pub(crate) use templates::{Templates, default_version, version_of};
