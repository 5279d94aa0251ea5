//! Time, names, kernel modules, updates and metrics: a section of Touchpaper.
//!
//! These settings have no typed value, since they need no conversion:
//!
//! ```
//! use touchpaper_core::Registry;
//!
//! let registry = Registry::new([touchpaper_system::SECTION]).unwrap();
//! assert!(registry.setting(&["ntp", "time-servers"]).is_some());
//! ```

mod host;
mod huge_pages;
mod kernel;
mod updates;

use touchpaper_core::{Group, Review, Rule, Section};

/// This section.
pub static SECTION: &dyn Section = &SystemSection;

touchpaper_core::register!(SystemSection);

static RULES: &[&Rule] =
    &[&kernel::MODULE_BLOCKED, &kernel::LOCKDOWN_ON_NVIDIA, &huge_pages::UNAVAILABLE];

struct SystemSection;

impl Section for SystemSection {
    fn name(&self) -> &'static str {
        "system"
    }

    fn settings(&self) -> &'static [Group] {
        const {
            &[
                host::NAMES_AND_TIME,
                kernel::LOCKDOWN,
                kernel::MODULES,
                kernel::DRIVERS,
                kernel::ZRAM,
                huge_pages::SETTINGS,
                updates::UPDATES,
                updates::METRICS,
            ]
        }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        kernel::check(review);
        huge_pages::check(review);
    }
}
