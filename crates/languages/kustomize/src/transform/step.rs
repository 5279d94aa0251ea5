//! What every step that alters objects works on.

use touchpaper_core::Value;

use crate::{
    accumulation::Accumulation,
    context::{Context, Outcome},
};

pub(crate) struct Transform<'t, 's> {
    pub(crate) cx: &'t Context<'s>,
    pub(crate) all: &'t mut Accumulation<'s>,
    /// The kustomization's folder, from which its paths start.
    pub(crate) folder: &'t str,
}

impl<'s> Transform<'_, 's> {
    pub(super) fn note(&mut self, config: &Value<'s>, outcome: Outcome) {
        self.all.note_alteration(self.cx, config, outcome);
    }

    /// Takes `step` for each of `configs`. One that fails does not keep the next from being judged.
    pub(super) fn each<'c>(
        &mut self,
        configs: impl IntoIterator<Item = &'c Value<'s>>,
        step: impl Fn(&mut Self, &Value<'s>) -> Outcome,
    ) where
        's: 'c,
    {
        for config in configs {
            let outcome = self.cx.spend(1, config.span()).and_then(|()| step(self, config));
            self.note(config, outcome);
        }
    }
}
