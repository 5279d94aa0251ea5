//! The functions with regular expressions.

use regex_lite::{Captures, Regex, RegexBuilder};
use touchpaper_core::Span;

use super::words::{is_word, text};
use crate::{
    evaluate::Evaluator,
    value::{Object, Shape, Term},
};

/// The most memory for one compiled pattern, which also bounds the work for each byte of text.
const LARGEST_PATTERN: usize = 1 << 16;

impl<'s> Evaluator<'_, 's> {
    pub(super) fn pattern(&mut self, written: &str) -> Option<Regex> {
        if let Some(known) = self.patterns.get(written) {
            return known.clone();
        }
        let build = || RegexBuilder::new(written).size_limit(LARGEST_PATTERN).build().ok();
        let pattern = self.afford(LARGEST_PATTERN / 16).then(build).flatten();
        self.patterns.insert(written.to_owned(), pattern.clone());
        pattern
    }

    pub(super) fn pattern_function(
        &mut self,
        name: &str,
        arguments: &[&str],
        span: Span,
    ) -> Option<Term<'s>> {
        let (written, word) = match (name, arguments) {
            ("regex" | "regexall", [pattern, word]) => (*pattern, *word),
            ("replace", [word, pattern, _]) => {
                (pattern.strip_prefix('/')?.strip_suffix('/')?, *word)
            }
            _ => return None,
        };
        if !arguments.iter().all(|own| is_word(own)) || !self.afford(written.len() * word.len()) {
            return None;
        }
        let pattern = self.pattern(written)?;
        let shape = match (name, arguments) {
            ("replace", [.., new]) => text(&pattern.replace_all(word, *new), span),
            ("regexall", _) => {
                let matches =
                    pattern.captures_iter(word).map(|found| captured(&pattern, &found, span));
                Shape::List(matches.map(|shape| self.make(shape, span, Vec::new())).collect())
            }
            _ => pattern
                .captures(word)
                .map_or(Shape::Absent, |found| captured(&pattern, &found, span)),
        };
        self.scope.has_failed |= matches!(shape, Shape::Absent);
        Some(self.make(shape, span, Vec::new()))
    }
}

/// The whole match, or its groups as a list, or as an object if they have names.
fn captured<'s>(pattern: &Regex, found: &Captures<'_>, span: Span) -> Shape<'s> {
    let group = |position: usize| match found.get(position) {
        Some(group) => Term::word(group.as_str(), span),
        None => Term::leaf(Shape::Null, span),
    };
    let mut named = Object::default();
    for (position, name) in pattern.capture_names().enumerate() {
        name.into_iter().for_each(|name| named.set(name, group(position)));
    }
    match pattern.captures_len() {
        1 => text(&found[0], span),
        _ if !named.fields.is_empty() => Shape::Object(named),
        groups => Shape::List((1..groups).map(group).collect()),
    }
}
