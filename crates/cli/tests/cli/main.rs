//! The binary, as people and scripts use it.
#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod aws_fields;
mod aws_parity;
mod cases;
mod check;
mod check_update;
mod cloudformation;
mod comment;
mod console;
mod diff;
#[cfg(feature = "lsp")]
mod editor;
#[cfg(feature = "lsp")]
mod editor_equals_check;
mod eks_anywhere;
mod eks_module;
mod every_field;
mod fix;
mod fix_harness;
mod for_karpenter;
mod growth;
mod hardening;
mod helm;
mod karpenter;
mod kubelet_flags;
mod kustomize;
mod launch;
mod limits;
#[cfg(feature = "lsp")]
mod lsp;
mod manual;
mod modules;
mod monorepo;
mod nodespec;
mod places;
mod plans;
mod project;
#[cfg(feature = "lsp")]
mod quick_fixes;
mod reach;
mod recognition;
mod reference;
mod released;
mod releases;
mod render;
mod repository;
mod rollout;
mod safety;
mod sandbox;
mod secrets;
mod show;
mod terraform;
mod terraform_changes;
mod terraform_skipping;
