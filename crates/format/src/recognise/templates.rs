//! Knows a template by its content.

use touchpaper_core::{Fingerprint, Source, Sources, Unknown};
use touchpaper_fleet::signs::contains;
use touchpaper_syntax::template::{self, Actions, Part};

use super::names::is_in_templates_folder;

/// Text with blanks in it.
pub struct Template<'s> {
    /// Its text, blanks and branches.
    pub parts: Vec<Part<'s>>,
    /// Whether what fills it in may supply structure as well as values, so that a syntax error in
    /// a rendering proves nothing.
    pub may_be_reshaped: bool,
}

impl<'s> Template<'s> {
    /// `source` as a template, if it has Go's or Jinja's actions, `${x}`, `$X` or `<name>`.
    pub fn of(sources: &Sources, source: Source<'s>) -> Option<Self> {
        let text = source.text();
        let whole = || vec![Part::verbatim(source, 0..text.len())];
        // Helm has had its turn at what it prints, so any braces that are left stay.
        let is_printed_by_helm =
            || text.starts_with("# Source: ") || contains(text, "\n# Source: ");
        if !["{{", "{%", "#}"].iter().any(|mark| contains(text, mark)) || is_printed_by_helm() {
            let has_blanks = template::blanks(text).next().is_some();
            return has_blanks.then(|| Self::with_placeholders(sources, whole(), false));
        }
        let actions = Actions::of(source);
        // Actions that stand within lines, as in cloud-init's or Prometheus's strings, are values.
        if !actions.may_be_structure() && !is_in_templates_folder(source.name()) {
            return Some(Self::with_placeholders(sources, actions.as_blanks(), false));
        }
        Some(Self::with_placeholders(
            sources,
            actions.as_branches().unwrap_or_else(|| actions.as_blanks()),
            true,
        ))
    }

    /// `parts`, with each `${x}`, `$X` and `<name>` in their text made a blank too.
    pub fn with_placeholders(
        sources: &Sources,
        parts: Vec<Part<'s>>,
        may_be_reshaped: bool,
    ) -> Self {
        let mut parts = template::split_at_blanks(parts);
        track_by_spelling(sources, &mut parts);
        Self { parts, may_be_reshaped }
    }
}

/// Whatever fills a placeholder in lies outside the project, so one that is spelled the same on
/// both sides of a change stands for the same value.
fn track_by_spelling(sources: &Sources, parts: &mut [Part<'_>]) {
    for part in parts {
        match part {
            Part::Hole(span) if sources.unknowns_in(*span).is_empty() => {
                let spelling = Fingerprint::of(sources.text_at(*span));
                *span = sources.unknown(Unknown::placeholder(*span).computed_from(spelling));
            }
            Part::If(_, then, otherwise) => {
                track_by_spelling(sources, then);
                track_by_spelling(sources, otherwise);
            }
            Part::Repeat(body) => track_by_spelling(sources, body),
            Part::Text(..) | Part::Hole(_) => {}
        }
    }
}

/// Whether `text` has a `%{ if }` or `%{ for }`. Log formats have `%{` too.
pub fn has_terraform_directive(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "%{").any(|at| {
        let directive = text[at + 2..].trim_start_matches(['~', ' ']);
        directive.starts_with("if ") || directive.starts_with("for ")
    })
}
