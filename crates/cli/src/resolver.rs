//! Supplies the variables that a NodeSpec refers to. Its files are among the project's own.

use touchpaper::Resolver;

pub(crate) struct Variables;

impl Resolver for Variables {
    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}
