//! Launch templates, managed and autoscaling groups and instances, however they are written.
//!
//! Terraform's source, its plans and CloudFormation each translate their own spelling into a
//! [`Resource`]. [`describe`] makes a node group of that, so a fault or a verdict in one holds in all.

mod changes;
mod consequences;
mod delivery;
mod disks;
mod encoding;
mod fields;
mod group;
mod registration;
mod resource;

pub use encoding::{CLOUDFORMATION_ENCODING, TERRAFORM_ENCODING};
pub use fields::{field, find};
pub use group::describe;
pub use registration::{EFFECTS, registered};
pub use resource::{Kind, Resource, TemplateUse, Tool, Version};
