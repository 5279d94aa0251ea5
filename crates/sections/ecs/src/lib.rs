//! A part of Touchpaper.
