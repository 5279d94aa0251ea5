//! The cluster and kubelet's settings: a section of Touchpaper.

pub mod allocatable;
mod check;
mod cluster;
mod formats;
mod quantity;
mod settings;

pub use cluster::Cluster;
pub use quantity::Quantity;
use touchpaper_core::{BlockType, Group, Review, Rule, Section};

/// This section.
pub static SECTION: &dyn Section = &KubernetesSection;

touchpaper_core::register!(KubernetesSection);

struct KubernetesSection;

impl Section for KubernetesSection {
    fn name(&self) -> &'static str {
        "kubernetes"
    }

    fn settings(&self) -> &'static [Group] {
        settings::ALL
    }

    fn blocks(&self) -> &'static [BlockType] {
        const { &[BlockType::of::<Cluster<'_>>("cluster")] }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        check::RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        check::check(review);
    }
}
