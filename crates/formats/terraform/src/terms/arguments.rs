//! Questions about the arguments of a block or of a module's node group.

use touchpaper_lang_terraform::{Field, Object, Term};

/// Arguments, of which one that is null counts as left out.
#[derive(Clone, Default)]
pub(crate) struct Arguments<'s>(pub(crate) Object<'s>);

impl<'s> Arguments<'s> {
    pub(crate) fn field(&self, name: &str) -> Option<&Field<'s>> {
        self.0.fields.get(name).filter(|field| !field.value.is_null())
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Term<'s>> {
        self.field(name).map(|field| &field.value)
    }

    pub(crate) fn constant(&self, name: &str) -> Option<String> {
        self.get(name)?.constant()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Field<'s>)> {
        let given = self.0.fields.iter().filter(|(_, field)| !field.value.is_null());
        given.map(|(name, field)| (name.as_str(), field))
    }

    /// Whether `name` may be set by something that cannot be seen.
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        self.0.is_open() && self.0.get(name).is_none()
    }

    /// Whether `name` is certainly unset or empty.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        !self.may_hide(name) && self.get(name).is_none_or(Term::is_empty)
    }

    /// Whether a switch is on, if that is known.
    pub(crate) fn flag(&self, name: &str, default: bool) -> Option<bool> {
        match self.get(name) {
            Some(value) => value.constant()?.parse().ok(),
            None if self.may_hide(name) => None,
            None => Some(default),
        }
    }

    /// Sets `name`, unless it is set already or may be.
    pub(crate) fn fill(&mut self, name: &str, value: Term<'s>) {
        if self.get(name).is_none() && !self.may_hide(name) {
            self.0.set(name, value);
        }
    }

    /// About how much work a walk over all of them is.
    pub(crate) fn size(&self) -> usize {
        self.0.values().fold(1, |sum, value| sum.saturating_add(value.size))
    }
}
