//! The trait that every provider of settings implements.

use crate::{BlockType, Group, Review, Rule};

/// One area of Bottlerocket's settings. A section declares, expands and checks, and never prints.
///
/// Register it with [`register!`](crate::register).
pub trait Section: Sync {
    /// A short name, unique among sections.
    fn name(&self) -> &'static str;

    /// The settings that it owns. This one declaration drives checking, the schemas, `explain`
    /// and `diff`.
    fn settings(&self) -> &'static [Group];

    /// The blocks that it adds to a NodeSpec.
    fn blocks(&self) -> &'static [BlockType] {
        &[]
    }

    /// The rules that [`check`](Self::check) reports.
    fn rules(&self) -> &'static [&'static Rule] {
        &[]
    }

    /// Checks what a declaration cannot say: rules across settings, and values that the OS accepts
    /// but kubelet or the boot does not.
    fn check(&self, _review: &mut Review<'_>) {}
}

/// A section's entry in the program-wide inventory. See [`register!`](crate::register).
pub struct Registration(&'static dyn Section);

impl Registration {
    /// The entry for `section`.
    pub const fn new(section: &'static dyn Section) -> Self {
        Self(section)
    }

    /// Every section registered in this program, in link order.
    pub fn all() -> impl Iterator<Item = &'static dyn Section> {
        inventory::iter::<Self>.into_iter().map(|registration| registration.0)
    }
}

inventory::collect!(Registration);

/// Adds a [`Section`] to the default registry of whichever program links it.
#[macro_export]
macro_rules! register {
    ($section:expr) => {
        $crate::inventory::submit! { $crate::Registration::new(&$section) }
    };
}
