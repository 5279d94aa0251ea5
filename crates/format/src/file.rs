//! A file that has been made text.

use touchpaper_core::Source;

/// A file that is text.
#[derive(Clone, Copy)]
pub struct File<'s> {
    /// Its name and text.
    pub source: Source<'s>,
    /// Whether it came compressed.
    pub was_gzipped: bool,
    /// Whether it came compressed or as base64, as only finished user data does.
    pub was_encoded: bool,
    /// Whether another file is known to fill it in.
    pub(crate) is_filled_in: bool,
}

impl<'s> File<'s> {
    /// A file that was read as text.
    pub fn new(source: Source<'s>) -> Self {
        Self { source, was_gzipped: false, was_encoded: false, is_filled_in: false }
    }

    /// Its name.
    pub fn name(&self) -> &'s str {
        self.source.name()
    }
}
