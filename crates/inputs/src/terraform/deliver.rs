//! Hands text to the checks of user data.

use touchpaper_core::HOLE;
use touchpaper_syntax::template::{self, Part};

use super::{evaluate::Evaluator, image::Os, parts, term::Term};
use crate::{raw::Carrier, rules::NOT_TOML};

/// The first line that is not blank, a comment or only placeholders.
pub(super) fn first_statement(outline: &str) -> &str {
    let mut lines = outline.lines().map(|line| line.trim_matches([' ', '\t', '\u{feff}', HOLE]));
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default()
}

/// The key that `line` sets, if it could be a line of TOML.
fn assigned_key(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim();
    let is_spaced = key.contains([' ', ':']) && !key.contains(['"', '\'', '.']);
    (!key.starts_with('-') && !is_spaced).then_some(key)
}

impl<'s> Evaluator<'_, 's> {
    /// Whether text is Bottlerocket's by its looks alone. With `may_lead`, it may start with the
    /// keys that follow `[settings.kubernetes]`.
    pub(super) fn looks_like_settings(&self, parts: &[Part<'_>], may_lead: bool) -> bool {
        let outline = template::outline(parts);
        let first = first_statement(&outline);
        let key = assigned_key(first);
        let leads = key.and_then(|key| key.split('.').next()).is_some_and(|key| {
            self.run.registry.knows(&["kubernetes", key.trim_matches(['"', '\''])])
        });
        // A script or a YAML file may have settings inside it, and is not TOML for all that.
        (first.starts_with('[') && !first.starts_with("[ ") || key.is_some())
            && !crate::recognise::is_for_another_os(&outline)
            && (may_lead && leads || self.run.is_user_data(&outline))
    }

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
            || os == Os::Unknown && !self.looks_like_settings(parts, may_lead)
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
