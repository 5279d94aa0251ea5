//! The names that a template takes from outside.

use touchpaper_core::Span;

use super::tree::{Expression, Form, Loop, Segment};

/// Each use of a name that no loop of the template binds, in any branch, in order.
pub fn free_variables<'s>(segments: &[Segment<'s>]) -> Vec<(&'s str, Span)> {
    let mut search = Search::default();
    search.segments(segments);
    search.free
}

#[derive(Default)]
struct Search<'s> {
    bound: Vec<&'s str>,
    free: Vec<(&'s str, Span)>,
}

impl<'s> Search<'s> {
    fn segments(&mut self, segments: &[Segment<'s>]) {
        for segment in segments {
            match segment {
                Segment::Text(..) => {}
                Segment::Insert(value, _) => self.expression(value),
                Segment::If(test, then, otherwise) => {
                    self.expression(test);
                    self.segments(then);
                    self.segments(otherwise);
                }
                Segment::For(over, body) => self.within(over, |this| this.segments(body)),
            }
        }
    }

    fn within(&mut self, over: &Loop<'s>, search: impl FnOnce(&mut Self)) {
        self.expression(&over.collection);
        let outer = self.bound.len();
        self.bound.extend(over.key.into_iter().chain([over.value]));
        search(self);
        self.bound.truncate(outer);
    }

    fn each<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression<'s>>)
    where
        's: 'e,
    {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expression<'s>) {
        match &expression.form {
            Form::Variable(name) if !self.bound.contains(name) => {
                self.free.push((name, expression.span));
            }
            Form::Null | Form::Boolean(_) | Form::Number(_) | Form::Variable(_) => {}
            Form::Template(segments) => self.segments(segments),
            Form::List(items) | Form::Call(_, items, _) => self.each(items),
            Form::Object(entries) => {
                self.each(entries.iter().flat_map(|(key, value)| [key, value]))
            }
            Form::Access(base, keys) | Form::Splat(base, keys) => {
                self.expression(base);
                self.each(keys);
            }
            Form::Conditional(operands) => self.each(&**operands),
            Form::Not(operand) => self.expression(operand),
            Form::Binary(_, operands) => self.each(&**operands),
            Form::For(builder) => self.within(&builder.over, |this| {
                this.each(builder.key.iter().chain([&builder.value]).chain(&builder.filter));
            }),
        }
    }
}
