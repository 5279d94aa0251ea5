//! The functions that rearrange text which may be partly unknown. Each piece keeps its place.

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::template::{self, Part};

use crate::{
    evaluate::Evaluator,
    value::{
        Node, Shape, Term, json,
        parts::{self, End},
    },
};

type Parts<'s> = Vec<Part<'s>>;

fn is_pattern(text: &str) -> bool {
    text.len() > 1 && text.starts_with('/') && text.ends_with('/')
}

impl<'s> Evaluator<'_, 's> {
    pub(super) fn text_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let is_line_break = |last| matches!(last, '\r' | '\n');
        Some(match (name, arguments) {
            ("trimspace", [text]) => {
                self.trim(text, &[End::Start, End::Finish], char::is_whitespace, span)
            }
            ("chomp", [text]) => self.trim(text, &[End::Finish], is_line_break, span),
            ("indent", [width, text]) => self.indent(width, text, span),
            ("join", [separator, lists @ ..]) => self.join(separator, lists, span),
            ("format", [text, values @ ..]) => self.format(text, values, span),
            ("formatlist", [text, values @ ..]) => self.format_list(text, values, span)?,
            ("replace", [text, old, new]) => match old.constant() {
                Some(old)
                    if is_pattern(&old)
                        && text.constant().is_some_and(|own| !own.contains('\n')) =>
                {
                    return None;
                }
                _ => self.replace(text, old, new, span),
            },
            _ => return None,
        })
    }

    /// Applies `edit` to each branch of `text`. Where it gives up, the text is not what a node
    /// gets, so it is left unchecked.
    fn edit(
        &mut self,
        text: &Term<'s>,
        span: Span,
        edit: impl Fn(&mut Self, &[Part<'s>], &mut Vec<Term<'s>>) -> Option<Parts<'s>>,
    ) -> Term<'s> {
        self.map(text, span, &mut |this, text| {
            let text = &this.convert_scalar(text, "string");
            let mut ingredients = vec![text.clone()];
            let parts = text.as_parts().filter(|_| this.afford(text.size));
            match parts.and_then(|parts| edit(this, parts, &mut ingredients)) {
                Some(parts) => this.whole(Node::new(Shape::Text(parts), span, ingredients)),
                None => {
                    this.lose(text);
                    this.unknown(span)
                }
            }
        })
    }

    /// `parts`, of which what is not known goes through the `function` too.
    fn through(
        &self,
        parts: &[Part<'s>],
        function: Fingerprint,
        ingredients: &mut Vec<Term<'s>>,
    ) -> Parts<'s> {
        if parts::constant(parts).is_none() {
            ingredients.push(trace_of(function));
        }
        parts::with_holes(parts, &|hole| match self.sources.unknowns_in(hole)[..] {
            [old] => self.sources.unknown(old.computed_from(old.fingerprint().and(function))),
            _ => hole,
        })
    }

    fn trim(
        &mut self,
        text: &Term<'s>,
        ends: &[End],
        unwanted: fn(char) -> bool,
        span: Span,
    ) -> Term<'s> {
        self.edit(text, span, |this, parts, ingredients| {
            let mut parts = parts.to_vec();
            ends.iter().for_each(|end| parts::trim(&mut parts, *end, unwanted));
            let is_known = |end: &End| {
                let outermost =
                    if matches!(end, End::Start) { parts.first() } else { parts.last() };
                matches!(outermost, Some(Part::Text(..)) | None)
            };
            if ends.iter().all(is_known) {
                return Some(parts);
            }
            Some(this.through(&parts, Fingerprint::of(("trim", ends.len())), ingredients))
        })
    }

    fn indent(&mut self, width: &Term<'s>, text: &Term<'s>, span: Span) -> Term<'s> {
        self.edit(text, span, |this, parts, ingredients| {
            let width: usize = this.constant(width)?.parse().ok()?;
            let lines = template::outline(parts).matches('\n').count() + 1;
            let parts = this.through(parts, Fingerprint::of(("indent", width)), ingredients);
            this.afford(width.saturating_mul(lines)).then(|| parts::indent(&parts, width, span))
        })
    }

    fn replace(&mut self, text: &Term<'s>, old: &Term<'s>, new: &Term<'s>, span: Span) -> Term<'s> {
        self.edit(text, span, |this, parts, ingredients| {
            let parts = this.through(parts, this.inputs("replace", [old, new]), ingredients);
            let old = this.constant(old).filter(|old| !old.is_empty() && !is_pattern(old))?;
            let mut missed = template::outline(&parts).matches(&old).count();
            let replaced = parts::splice(&parts, |rest| {
                let at = rest.find(&old)?;
                missed = missed.saturating_sub(1);
                Some((at..at + old.len(), this.insert_value(new, span, ingredients)))
            });
            (missed == 0).then_some(replaced)
        })
    }

    fn format(&mut self, text: &Term<'s>, values: &[Term<'s>], span: Span) -> Term<'s> {
        self.edit(text, span, |this, parts, ingredients| {
            // Verbs in branches would take values that are meant for later ones.
            if !parts::conditions(parts).is_empty() && !values.is_empty() {
                return None;
            }
            let parts = this.through(parts, Fingerprint::of("format"), ingredients);
            let (mut values, mut is_understood) = (values.iter(), true);
            let has_values = template::outline(&parts).contains('=');
            let filled = parts::splice(&parts, |rest| {
                let at = rest.find('%')?;
                let after = &rest[at + 1..];
                let verb = after
                    .find(|letter: char| !letter.is_ascii_digit())
                    .and_then(|end| after.get(..=end));
                let new = match verb {
                    Some("%") => Some(vec![parts::supplied("%", span)]),
                    Some(verb) => values
                        .next()
                        .and_then(|value| this.formatted(verb, value, span))
                        .map(|value| {
                            if has_values {
                                this.insert_value(&value, span, ingredients)
                            } else {
                                this.insert(&value, Some(span), ingredients)
                            }
                        }),
                    None => None,
                };
                is_understood &= new.is_some();
                Some((at..at + 1 + verb?.len(), new?))
            });
            (is_understood && values.next().is_none()).then_some(filled)
        })
    }

    /// What one verb, such as `s` or `02d`, makes of `value`.
    fn formatted(&mut self, verb: &str, value: &Term<'s>, span: Span) -> Option<Term<'s>> {
        let known = self.constant(value);
        match (verb, known) {
            // A large or small number gets an exponent.
            ("v", Some(digits)) if matches!(value.shape, Shape::Number(_)) && digits.len() > 5 => {
                None
            }
            ("s" | "v" | "t", _) | ("d", None) => Some(value.clone()),
            ("q", Some(text)) => Some(Term::word(&json::quoted(&text), value.span)),
            ("q", None) => {
                let (quote, inner) = (parts::supplied("\"", span), self.inputs("quoted", [value]));
                let hole = self.hole(&Term::unknown(span, inner), span);
                Some(Term::leaf(Shape::Text(vec![quote.clone(), hole, quote]), span))
            }
            (_, known) => {
                let written = verb.strip_suffix('d')?;
                let width =
                    if written.is_empty() { 0 } else { usize::from(written.parse::<u8>().ok()?) };
                let whole: i64 = known?.parse().ok()?;
                let text = if written.starts_with('0') {
                    format!("{whole:0width$}")
                } else {
                    format!("{whole:width$}")
                };
                Some(Term::word(&text, value.span))
            }
        }
    }

    fn format_list(
        &mut self,
        text: &Term<'s>,
        values: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let is_fixed = |value: &Term<'s>| match &value.shape {
            Shape::List(items) => items.iter().all(Term::is_there_once),
            shape => matches!(shape, Shape::Text(_) | Shape::Number(_) | Shape::Boolean(_)),
        };
        if !values.iter().all(is_fixed) {
            return None;
        }
        let length = values.iter().find_map(Term::as_list).map_or(1, <[_]>::len);
        let mut lines = Vec::new();
        for position in 0..length {
            let pick = |value: &Term<'s>| match value.as_list() {
                Some(items) => items.get(position).cloned(),
                None => Some(value.clone()),
            };
            let row: Vec<_> = values.iter().map(pick).collect::<Option<_>>()?;
            self.afford(row.len() * parts::OVERHEAD).then_some(())?;
            lines.push(self.format(text, &row, span));
        }
        Some(self.list(lines, span))
    }

    fn join(&mut self, separator: &Term<'s>, lists: &[Term<'s>], span: Span) -> Term<'s> {
        let Some(between) = self.constant(separator) else { return self.unknown(span) };
        let items = self.concatenate(lists, false);
        let is_fixed = items.iter().all(Term::is_there_once);
        // An item that may be absent would leave a separator behind. Only white space can be spared.
        if items.len() > 1 && !between.trim().is_empty() && !is_fixed {
            return self.unknown(span);
        }
        let (mut parts, mut ingredients) = (Vec::new(), Vec::new());
        if !is_fixed {
            let are_fixed: Vec<bool> = items.iter().map(Term::is_there_once).collect();
            ingredients.push(trace_of(Fingerprint::of(("join", &between, are_fixed))));
        }
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                parts.extend(self.insert(separator, Some(separator.span), &mut ingredients));
            }
            parts.extend(self.insert_item(item, Some(span), &mut ingredients));
        }
        self.whole(Node::new(Shape::Text(parts), span, ingredients))
    }
}

/// An ingredient which says that a text depends on more than its parts show.
fn trace_of<'s>(unseen: Fingerprint) -> Term<'s> {
    Node::new(Shape::Text(Vec::new()), Span::NONE, Vec::new()).computed_from(unseen).shared()
}
