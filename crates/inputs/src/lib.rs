//! Touchpaper's input formats. Each lowers its documents to settings
//! trees, and reports what that format's own program would refuse, drop or override.
//!
//! It is an internal part of the `touchpaper` crate and makes no promise of its own.

// The formats share helpers, and a build with only some formats leaves others unused.
#![cfg_attr(
    not(all(
        feature = "eksctl",
        feature = "kubeadm",
        feature = "nodespec",
        feature = "terraform"
    )),
    allow(dead_code, unused_imports, unused_variables, unused_mut)
)]

mod draft;
#[cfg(feature = "eksctl")]
mod eksctl;
mod facts;
#[cfg(any(feature = "eksctl", feature = "karpenter", feature = "kubeadm"))]
mod fields;
mod input;
#[cfg(feature = "karpenter")]
mod karpenter;
#[cfg(feature = "kubeadm")]
mod kubeadm;
#[cfg(feature = "manifests")]
mod manifests;
#[cfg(feature = "nodespec")]
mod nodespec;
mod options;
#[cfg(feature = "toml")]
mod raw;
mod recognise;
mod rules;
mod run;
mod templates;
#[cfg(feature = "terraform")]
mod terraform;

pub use draft::{Late, Outcome};
pub use facts::{Fact, Facts, Role, pem_text};
pub use input::Input;
pub use options::{Options, Purpose, Resolver};
pub use rules::all as rules;
pub use run::{Links, Results, run};
