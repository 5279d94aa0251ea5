//! The container runtime and device plugins: a section of Touchpaper.
//!
//! ```
//! use touchpaper_core::Registry;
//!
//! let registry = Registry::new([touchpaper_runtime::SECTION]).unwrap();
//! let snapshotter = registry.setting(&["container-runtime", "snapshotter"]).unwrap();
//! assert_eq!(snapshotter.cost(snapshotter.variants()).unwrap(), "needs a reboot");
//! ```

mod containerd;
mod defaults;
mod network_driver;
mod nvidia;
mod oci;
mod size;
mod switches;
mod verifiers;

use touchpaper_core::{Group, Review, Rule, Section};

/// This section.
pub static SECTION: &dyn Section = &RuntimeSection;

touchpaper_core::register!(RuntimeSection);

static RULES: &[&Rule] = &[&oci::SOFT_ABOVE_HARD, &nvidia::MPS_WITH_MIG, &switches::FEATURE_OFF];

struct RuntimeSection;

impl Section for RuntimeSection {
    fn name(&self) -> &'static str {
        "runtime"
    }

    fn settings(&self) -> &'static [Group] {
        const {
            &[
                containerd::RUNTIME,
                containerd::SOCI,
                verifiers::SETTINGS,
                network_driver::SETTINGS,
                nvidia::SETTINGS,
                oci::DEFAULTS,
                oci::HOOKS,
            ]
        }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        oci::check(review);
        nvidia::check(review);
        switches::check(review);
    }
}
