//! `Fn::Sub` and `Fn::Join`, which put values into a text.

use std::collections::HashMap;

use touchpaper_core::{Passage, Span, Value};
use touchpaper_syntax::{
    template::{Part, edit},
    yaml,
};

use super::{Stack, too_large};
use crate::{
    lookups,
    term::{Shape, Term},
};

impl<'a, 's> Stack<'a, 's> {
    pub(super) fn substitute(
        &self,
        text: &'a Value<'s>,
        variables: Option<&'a Value<'s>>,
        span: Span,
    ) -> Option<Term<'s>> {
        let scalar = text.as_text()?;
        if !self.budget.spend_on_text(scalar.as_str().len(), span) {
            return Some(too_large(span));
        }
        let source = yaml::embed(self.sources, &scalar);
        let (text, mut values) = (source.text(), HashMap::new());
        let (mut parts, mut done) = (Vec::new(), 0);
        while let Some(start) = text[done..].find("${").map(|at| done + at)
            && let Some(end) = text[start..].find('}').map(|at| start + at + 1)
        {
            parts.extend(lookups::parts_of(source, done..start));
            done = end;
            let (name, used) = (text[start + 2..end - 1].trim(), source.span(start..end));
            if name.starts_with('!') {
                parts.push(edit::supplied(&text[start..end].replacen('!', "", 1), used));
                continue;
            }
            let referred;
            let value = match variables.and_then(|all| all.get(name)) {
                Some(written) => &*values.entry(name).or_insert_with(|| self.variable(written)),
                None => {
                    let (resource, attribute) = name.split_once('.').unzip();
                    referred = self.reference(resource.unwrap_or(name), attribute, used);
                    &referred
                }
            };
            if end - start == text.len() && matches!(value.shape, Shape::Reference { .. }) {
                return Some(value.clone());
            }
            let before = text[..start].trim_end_matches([' ', '\t']);
            let starts_a_line = before.is_empty() || before.ends_with('\n');
            let inserted = self.insert(value, used, starts_a_line);
            if !self.afford(&inserted, span) {
                return Some(too_large(span));
            }
            parts.extend(inserted);
        }
        parts.extend(lookups::parts_of(source, done..text.len()));
        Some(Term::new(Shape::Text(parts), span))
    }

    fn variable(&self, written: &'a Value<'s>) -> Term<'s> {
        // It may be used twice, and a fix would have to suit both.
        self.sources.pin(written.span());
        self.evaluate(written)
    }

    /// The text of `value` for the marker at `used`.
    fn insert(&self, value: &Term<'s>, used: Span, starts_a_line: bool) -> Vec<Part<'s>> {
        let parts = value.written_parts(self.sources);
        if starts_a_line {
            self.sources.pass_lines(Passage { written: value.span, used, via: String::new() });
            return parts;
        }
        edit::rewrite(&parts, &mut |text, span, _| {
            let written = self.sources.passage_at(span).map_or(span, |earlier| earlier.written);
            let passage = Passage { written, used, via: String::new() };
            vec![edit::supplied(text, self.sources.pass(text, passage))]
        })
    }

    fn afford(&self, parts: &[Part<'_>], span: Span) -> bool {
        self.budget.spend(parts.len(), span) && self.budget.spend_on_text(edit::size(parts), span)
    }

    pub(super) fn join(
        &self,
        separator: &Term<'s>,
        list: &Term<'s>,
        span: Span,
    ) -> Option<Term<'s>> {
        let items = match &list.shape {
            Shape::List(items) => items,
            Shape::If(condition, sides) => {
                let [then, otherwise] =
                    sides.each_ref().map(|side| self.join(separator, side, span));
                return Some(Term::new(
                    Shape::If(condition.clone(), [then?, otherwise?].into()),
                    span,
                ));
            }
            _ => return None,
        };
        let separator = separator.written_parts(self.sources);
        // Each separator goes with the item that is further from one which is always there.
        let anchor = items.iter().position(|item| !may_be_absent(item));
        let anchor = anchor.unwrap_or(items.len().saturating_sub(1));
        let mut parts = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let before = if index > anchor { &separator[..] } else { &[] };
            let after = if index < anchor { &separator[..] } else { &[] };
            let starts_a_line =
                ends_a_line(&parts) || ends_a_line(&separator) && !separator.is_empty();
            let Some(written) = self.item(item, [before, after], starts_a_line) else {
                return Some(too_large(span));
            };
            parts.extend(written);
        }
        Some(Term::new(Shape::Text(parts), span))
    }

    /// One item between its separators. An item that is left out takes them with it.
    fn item(
        &self,
        item: &Term<'s>,
        around: [&[Part<'s>]; 2],
        starts_a_line: bool,
    ) -> Option<Vec<Part<'s>>> {
        let text = match &item.shape {
            Shape::Absent => return Some(Vec::new()),
            Shape::If(condition, sides) => {
                let [then, otherwise] =
                    sides.each_ref().map(|side| self.item(side, around, starts_a_line));
                return Some(vec![Part::If(condition.clone(), then?, otherwise?)]);
            }
            // What is more than a value keeps its own place, so that a fault in it is pointed at exactly.
            _ if starts_a_line || item.outline().contains(['\n', '"']) => {
                item.written_parts(self.sources)
            }
            _ => self.insert(item, item.span, false),
        };
        let parts = [around[0], &text, around[1]].concat();
        self.afford(&parts, item.span).then_some(parts)
    }
}

fn may_be_absent(term: &Term<'_>) -> bool {
    match &term.shape {
        Shape::If(_, sides) => sides.iter().any(may_be_absent),
        _ => term.is_absent(),
    }
}

/// Whether what follows `parts` may be at the start of a line.
fn ends_a_line(parts: &[Part<'_>]) -> bool {
    match parts.last() {
        None => true,
        Some(Part::Text(text, ..)) => text.ends_with('\n'),
        Some(Part::If(_, then, otherwise)) => ends_a_line(then) || ends_a_line(otherwise),
        Some(_) => false,
    }
}
