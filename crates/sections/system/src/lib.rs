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
mod kernel;
mod updates;

use touchpaper_core::{Group, Review, Rule, Section};

/// This section.
pub static SECTION: &dyn Section = &SystemSection;

touchpaper_core::register!(SystemSection);

struct SystemSection;

impl Section for SystemSection {
    fn name(&self) -> &'static str {
        "system"
    }

    fn settings(&self) -> &'static [Group] {
        const {
            &[
                host::NAMES_AND_TIME,
                host::MEASUREMENT,
                kernel::LOCKDOWN,
                kernel::MODULES,
                kernel::HUGE_PAGES,
                updates::UPDATES,
                updates::METRICS,
            ]
        }
    }

    fn rules(&self) -> &'static [&'static Rule] {
        kernel::RULES
    }

    fn check(&self, review: &mut Review<'_>) {
        kernel::check(review);
    }
}
