//! Where a value was written, if that is outside the module that uses it.
//!
//! A value that is put into a text stands at its marker. One that was passed in stands in a
//! [source of its own](touchpaper_core::Sources::pass), which knows both ends of its way.

use touchpaper_core::{Passage, Span};
use touchpaper_syntax::template::Part;

use super::{evaluator::Evaluator, state::Home};
use crate::value::{Term, parts};

/// No more calls of a value's way are looked at.
const MOST_NAMED: usize = 32;

impl<'s> Evaluator<'_, 's> {
    fn home(&self, place: Span) -> Option<Home> {
        self.origins.homes.get(&place.with_range(0..0)).copied()
    }

    fn is_at_home(&self, home: Option<Home>, call: usize) -> bool {
        let module = self.calls[call].module;
        matches!(home, Some(Home::Module(first)) if std::ptr::eq(self.calls[first].module, module))
    }

    fn is_default(&self, place: Span) -> bool {
        let last_around = place.with_range(place.range().start..usize::MAX);
        let nearest = self.origins.defaults.range(..=last_around).next_back();
        nearest.is_some_and(|default| default.contains(place))
    }

    fn is_passed_in(&self, place: Span) -> bool {
        let home = self.home(place);
        home.is_some() && !self.is_at_home(home, self.current) || self.is_default(place)
    }

    /// The calls between the module that `written` lies in and `call`.
    fn way_from(&self, written: Span, call: usize) -> String {
        let home = match self.home(written) {
            Some(Home::Module(first)) => Some(&self.calls[first]),
            _ => None,
        };
        let around: Vec<_> = self.outwards(call).take(MOST_NAMED).collect();
        let above = home
            .and_then(|home| around.iter().position(|own| std::ptr::eq(own.module, home.module)));
        let calls = match (above, home) {
            (Some(0), _) if self.is_default(written) => &around[..1],
            (Some(position), _) => &around[..position],
            // It is an output of a module beside or below.
            (None, Some(home)) if around.len() < MOST_NAMED => &[home],
            (None, _) => &around[..],
        };
        let names = calls.iter().rev().filter_map(|call| call.caller.as_ref());
        names.map(|caller| format!("module.{}", caller.name)).collect::<Vec<_>>().join(".")
    }

    /// The same text, all standing at `marker`, where no fix can edit it.
    pub(super) fn moved(&mut self, text: &[Part<'s>], marker: Span) -> Vec<Part<'s>> {
        parts::rewrite(text, &mut |text, span, part| {
            let written = match self.sources.passage_at(span) {
                Some(passage) if passage.used == marker => return vec![part.clone()],
                Some(passage) => passage.written,
                None if self.is_passed_in(span) => span,
                None if text.is_empty() => return Vec::new(),
                None => return vec![parts::supplied(text, marker)],
            };
            let passage =
                Passage { written, used: marker, via: self.way_from(written, self.current) };
            vec![parts::supplied(text, self.sources.pass(text, passage))]
        })
    }

    /// Notes the whole lines in `value` that were passed to the variable which is `used` here.
    pub(super) fn note_passed_lines(&mut self, value: &Term<'s>, used: Span) {
        for child in value.shape.children() {
            self.note_passed_lines(child, used);
        }
        let Some(text) = value.as_parts() else { return };
        if !self.is_passed_in(value.span) || !parts::has_statements(text) {
            return;
        }
        for written in parts::places(text) {
            if self.origins.lines.get(&written).is_none_or(|(call, _)| *call < self.current) {
                self.origins.lines.insert(written, (self.current, used));
            }
        }
    }

    pub(super) fn announce_passed_lines(&mut self) {
        for (lines, (call, used)) in std::mem::take(&mut self.origins.lines) {
            let (written, via) = (self.sources.resolve(lines), self.way_from(lines, call));
            self.sources.pass_lines(Passage { written, used, via });
        }
    }

    /// The text of `term`, with a placeholder for all that another module has put in it.
    pub fn own_text(&self, term: &Term<'s>) -> Vec<Part<'s>> {
        let own_home = self.home(term.span);
        parts::rewrite(term.as_parts().unwrap_or_default(), &mut |text, span, part| {
            let is_foreign = self.home(span).is_some_and(|home| Some(home) != own_home);
            if is_foreign || self.sources.passage_at(span).is_some() {
                vec![self.hole(&Term::word(text, span), self.sources.resolve(span))]
            } else {
                vec![part.clone()]
            }
        })
    }
}
