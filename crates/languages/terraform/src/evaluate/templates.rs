//! Strings, heredocs and template files, with whatever is known put in.

use touchpaper_core::{Span, base64};
use touchpaper_syntax::{
    hcl::{Expression, Form, Loop, Segment},
    template::Part,
};

use super::{evaluator::Evaluator, loops::Reach};
use crate::value::{Node, Shape, Syntax, Term, parts};

fn is_comma(term: &Term<'_>) -> bool {
    term.as_parts().and_then(parts::constant).is_some_and(|text| text.trim() == ",")
}

impl<'s> Evaluator<'_, 's> {
    pub(super) fn template(&mut self, segments: &[Segment<'s>], span: Span) -> Term<'s> {
        if let [Segment::Insert(only, _)] = segments {
            return self.evaluate(only);
        }
        let node = self.join_segments(segments, span);
        self.whole(node)
    }

    pub(super) fn join_segments(&mut self, segments: &[Segment<'s>], span: Span) -> Node<'s> {
        let (mut parts, mut ingredients) = (Vec::new(), Vec::new());
        for segment in segments {
            let (term, marker) = match segment {
                Segment::Text(text, span, escape) => {
                    parts.push(Part::Text(text.clone(), *span, Some(*escape)));
                    continue;
                }
                Segment::Insert(value, marker) if parts::ends_in_value(&parts) => {
                    let value = self.placeholder(value);
                    parts.extend(self.insert_value(&value, *marker, &mut ingredients));
                    continue;
                }
                Segment::Insert(value, marker) => (self.placeholder(value), Some(*marker)),
                Segment::If(test, then, otherwise) => {
                    let branch = |this: &mut Self, body| this.stretch(body, test.span);
                    (self.choose(test, [&**then, otherwise], test.span, branch), None)
                }
                Segment::For(over, body) => (self.repeat(over, body), None),
            };
            parts.extend(self.insert(&term, marker, &mut ingredients));
        }
        Node::new(Shape::Text(parts), span, ingredients)
    }

    /// The inside of a directive.
    fn stretch(&mut self, segments: &[Segment<'s>], span: Span) -> Term<'s> {
        self.descend(span, |this| {
            let node = this.join_segments(segments, span);
            this.admit(node)
        })
    }

    fn placeholder(&mut self, value: &Expression<'s>) -> Term<'s> {
        let term = self.evaluate(value);
        let is_reference = matches!(value.form, Form::Variable(_) | Form::Access(..));
        let is_sure =
            !is_reference || self.afford(term.size) && !self.may_be_kept_out(value.span, &term);
        self.scope.withheld += usize::from(!is_sure && term.constant().is_some());
        if is_sure { term } else { self.hidden(&term, value.span) }
    }

    fn repeat(&mut self, over: &Loop<'s>, body: &[Segment<'s>]) -> Term<'s> {
        let (collection, withheld) = (self.evaluate(&over.collection), self.scope.withheld);
        let turns = self.turns(over, &collection, body);
        if self.scope.withheld == withheld {
            return turns;
        }
        // Which branch goes with which item is not known, so no item can be held to both.
        self.turns(over, &self.hidden(&collection, collection.span), body)
    }

    fn turns(&mut self, over: &Loop<'s>, collection: &Term<'s>, body: &[Segment<'s>]) -> Term<'s> {
        let span = over.collection.span;
        let (mut parts, mut ingredients) = (Vec::new(), Vec::new());
        self.for_items(collection, Reach::Together, |this, item| {
            let turn = this.with_names(item.bound_by(over), |this| this.stretch(body, span));
            let turn = this.as_often_as(&item, turn);
            parts.extend(this.insert_item(&turn, None, &mut ingredients));
        });
        self.make(Shape::Text(parts), span, ingredients)
    }

    /// Like [`insert`](Self::insert), for an item of a list, which gives nothing where it is absent.
    pub(crate) fn insert_item(
        &mut self,
        item: &Term<'s>,
        marker: Option<Span>,
        ingredients: &mut Vec<Term<'s>>,
    ) -> Vec<Part<'s>> {
        match &item.shape {
            Shape::Null | Shape::Absent => Vec::new(),
            Shape::Either(test, then, otherwise) if !item.is_there_once() => {
                let [then, otherwise] =
                    [then, otherwise].map(|side| self.insert_item(side, marker, ingredients));
                vec![Part::If(test.clone(), then, otherwise)]
            }
            _ => self.insert(item, marker, ingredients),
        }
    }

    /// `term` as a mere value, which is reported at its `marker`. Other things may use it too, so
    /// no fix may edit it, and its own line may show a secret.
    pub(crate) fn insert_value(
        &mut self,
        term: &Term<'s>,
        marker: Span,
        ingredients: &mut Vec<Term<'s>>,
    ) -> Vec<Part<'s>> {
        let text = self.insert(term, Some(marker), ingredients);
        self.moved(&text, marker)
    }

    /// `term` as part of a longer text. Given a `marker`, only statements keep their own place.
    pub(crate) fn insert(
        &mut self,
        term: &Term<'s>,
        marker: Option<Span>,
        ingredients: &mut Vec<Term<'s>>,
    ) -> Vec<Part<'s>> {
        let place = marker.unwrap_or(term.span);
        let is_paid = self.afford(term.shape.own_size());
        let parts = match &term.shape {
            _ if !is_paid => return vec![self.hole(term, place)],
            Shape::Text(text) if marker.is_none() || parts::has_statements(text) => text.clone(),
            Shape::Text(text) if !text.is_empty() => self.moved(text, place),
            Shape::Text(_) | Shape::Boolean(_) | Shape::Number(_) => {
                let printed = parts::supplied(&term.constant().unwrap_or_default(), term.span);
                self.moved(&[printed], place)
            }
            // An object may hold user data of its own, which is checked where it is written.
            Shape::Encoded(Syntax::Json, value)
                if value.depth <= 2
                    && value.as_object().is_none()
                    && let Some(json) = self.constant(term) =>
            {
                self.moved(&[parts::supplied(&json, value.span)], place)
            }
            // It is no ingredient: what is encoded may be user data, which is judged where it is written.
            Shape::Base64 { plain, gzipped: false } if let Some(text) = self.constant(plain) => {
                return vec![parts::supplied(&base64(text.as_bytes()), place)];
            }
            // Whether a comma belongs here depends on the turn of a loop, which is not known.
            Shape::Either(_, then, otherwise) if is_comma(then) || is_comma(otherwise) => {
                return vec![self.hole(term, place)];
            }
            Shape::Either(test, then, otherwise) => {
                let [then, otherwise] =
                    [then, otherwise].map(|side| self.insert(side, marker, ingredients));
                vec![Part::If(test.clone(), then, otherwise)]
            }
            Shape::Many(item) => vec![Part::Repeat(self.insert(item, marker, ingredients))],
            Shape::Default(default) if self.scope.is_path => {
                self.insert(default, marker, ingredients)
            }
            _ => return vec![self.hole(term, place)],
        };
        ingredients.push(term.clone());
        parts
    }
}
