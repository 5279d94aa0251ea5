//! Hands text to the checks of user data.

use touchpaper_syntax::template::{self, Part};

use super::{evaluate::Evaluator, image::Os, parts, term::Term};
use crate::{raw::Carrier, rules::NOT_TOML};

impl<'s> Evaluator<'_, 's> {
    /// Checks `text` after `header`, unless it is for another operating system.
    pub(super) fn deliver(&mut self, text: &Term<'s>, header: &[Part<'s>], os: Os, to: Carrier) {
        let Some(parts) = text.as_parts() else {
            return self
                .run
                .count_unchecked(usize::from(os == Os::Bottlerocket && !text.is_null()));
        };
        let may_lead = to.header.is_some() || to.may_follow_header;
        if parts.is_empty()
            || os == Os::Other
            || !self.afford(text.size + parts::size(header))
            || os == Os::Unknown
                && !self.run.looks_like_settings(&template::outline(parts), may_lead)
        {
            return;
        }
        let first = self.run.results.faults.len();
        self.run.toml_template(&[header, parts].concat(), to);
        if os == Os::Unknown {
            // A branch that is not TOML at all is there for another operating system.
            let faults = &mut self.run.results.faults;
            faults.extract_if(first.., |fault| fault.is(&NOT_TOML)).for_each(drop);
        }
    }

    /// Leaves text unchecked, and counts it if it would have mattered.
    pub(super) fn set_aside(&mut self, text: &Term<'s>) {
        let parts = text.as_parts().filter(|_| !text.is_claimed()).unwrap_or_default();
        let matters = self.run.is_user_data(&template::outline(parts));
        self.run.count_unchecked(usize::from(matters));
        text.claim();
    }
}
