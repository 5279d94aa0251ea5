//! The node group, and the one engine that judges it.
//!
//! A format describes each [`NodeGroup`] as far as it knows it. The [`Engine`] decodes the user data,
//! takes each branch, applies the rules of a launch and compiles, which gives a [`JudgedGroup`].
//! [`rollout`] compares two of those. This crate knows no particular format.
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.

mod decode;
mod diagnostics;
pub mod engine;
mod group;
mod image;
pub mod launch;
mod launch_value;
pub mod rollout;
pub mod rules;
pub mod signs;
pub mod user_data;

pub use decode::{Decoded, Undecodable, decode, unwrap_base64};
pub use diagnostics::{Diagnostics, EnvironmentName};
pub use engine::{Engine, JudgedGroup, Judgement};
pub use group::{NodeGroup, Visibility};
pub use image::{Image, System};
pub use launch_value::{Fact, LaunchValue};
pub use rollout::{Consequence, Delivery, Digest, Impact};
pub use touchpaper_core::Architecture;
pub use user_data::UserData;
