//! Looks into objects and lists.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::hcl::Expression;

use super::evaluator::Evaluator;
use crate::{
    code::word,
    value::{Node, Note, Object, Reference, Shape, Term, parts::OVERHEAD},
};

/// A map of up to this many values, indexed by an unknown, gives each as a branch.
const MOST_CHOICES: usize = 16;

impl<'s> Evaluator<'_, 's> {
    pub(super) fn access(
        &mut self,
        base: Term<'s>,
        keys: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        let mut found = base;
        for key in keys {
            found = match word(key) {
                Some(name) if self.afford(OVERHEAD + name.len()) => self.field(&found, name, span),
                _ => {
                    let key = self.evaluate(key);
                    self.index(&found, &key, span)
                }
            };
            self.scope.may_have_failed |= found.may_be_missing();
        }
        self.scope.has_failed |= found.is_absent();
        found
    }

    /// `list[*]`, and then `keys` of each item.
    pub(super) fn splat(
        &mut self,
        list: &Expression<'s>,
        keys: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        let list = self.evaluate(list);
        let key_terms: Vec<_> = keys.iter().map(|key| self.evaluate(key)).collect();
        let inputs = self.inputs("splat", [&list].into_iter().chain(&key_terms));
        self.operate(inputs, |this| {
            this.map(&list, span, &mut |this, list| {
                let items = match &list.shape {
                    Shape::List(items) => items.as_slice(),
                    Shape::Null => &[],
                    Shape::Absent => return list.clone(),
                    // Anything but a list counts as a list of itself.
                    Shape::Unknown if !is_whole_instance(list) => return this.unknown(span),
                    _ => std::slice::from_ref(list),
                };
                let taken = items.iter().map(|item| this.take(item, &key_terms, span)).collect();
                this.list(taken, span)
            })
        })
    }

    fn take(&mut self, item: &Term<'s>, keys: &[Term<'s>], span: Span) -> Term<'s> {
        if let (Shape::Many(any), Some(count)) = (&item.shape, item.unseen) {
            let any = self.perhaps(|this| this.take(any, keys, span));
            return self.many(any, count);
        }
        let found = keys.iter().fold(item.clone(), |base, key| self.index(&base, key, span));
        self.scope.has_failed |= found.is_absent();
        found
    }

    pub(crate) fn index(&mut self, base: &Term<'s>, key: &Term<'s>, span: Span) -> Term<'s> {
        if let Some(name) = self.constant(key) {
            return self.field(base, &name, span);
        }
        self.note_workspace_keys(base, key);
        let inputs = self.inputs("index", [base, key]);
        self.operate(inputs, |this| match key.shape {
            Shape::Either(..) => this.map(key, span, &mut |this, key| this.index(base, key, span)),
            _ => this.map(base, span, &mut |this, base| this.any_value(base, key, span)),
        })
    }

    /// The field or item `name` of `base`, as an expression at `span` would take it.
    pub fn field(&mut self, base: &Term<'s>, name: &str, span: Span) -> Term<'s> {
        let absent = || Term::leaf(Shape::Absent, span);
        let inputs = |this: &Self| this.inputs(("field", name), [base]);
        match &base.shape {
            Shape::Object(object) => match (object.get(name), object.rest) {
                (Some(found), _) => found.clone(),
                (None, Some(rest)) => Term::unknown(span, rest.and(Fingerprint::of(name))),
                (None, None) => absent(),
            },
            Shape::Either(..) | Shape::Default(_) => self.operate(inputs(self), |this| {
                this.map(base, span, &mut |this, base| this.field(base, name, span))
            }),
            Shape::List(_) => match name.parse() {
                Ok(position) => self.operate(inputs(self), |this| this.item(base, position, span)),
                Err(_) => absent(),
            },
            Shape::Unknown | Shape::Many(_) => self.unknown_field(base, name, span),
            _ => absent(),
        }
    }

    fn unknown_field(&mut self, base: &Term<'s>, name: &str, span: Span) -> Term<'s> {
        let inputs = self.inputs(("field", name), [base]);
        let node = Node::new(Shape::Unknown, span, Vec::new()).computed_from(inputs);
        let Some(Reference { instance, path }) = base.reference() else {
            return node.because(base.reason).shared();
        };
        if !path.is_empty() {
            let path = [&path[..], &[name.to_owned()]].concat();
            let is_paid = self.afford(path.len());
            let reference = Reference { instance: instance.clone(), path };
            let note = if is_paid { Note::Reference(Rc::new(reference)) } else { Note::None };
            return node.noting(note).shared();
        }
        let attribute = self.attribute(instance, name, span);
        match self.sites[instance.id].doubt {
            // It matters which of the instances `base` is.
            Some(_) => self.guessed(attribute, inputs, span),
            None => attribute,
        }
    }

    /// The item at `position` of a list.
    pub(crate) fn item(&mut self, list: &Term<'s>, position: usize, span: Span) -> Term<'s> {
        let list = self.settled(list);
        self.map(&list, span, &mut |this, list| {
            let Some(items) = list.as_list() else { return this.unknown(span) };
            let leading = &items[..items.len().min(position.saturating_add(1))];
            if this.afford(leading.len()) && leading.iter().all(Term::is_there_once) {
                return items.get(position).cloned().unwrap_or(Term::leaf(Shape::Absent, span));
            }
            this.any_item(items, span)
        })
    }

    /// One of `items`, which is known in part if they are all alike.
    fn any_item(&mut self, items: &[Term<'s>], span: Span) -> Term<'s> {
        let inputs = self.derived();
        match items {
            [only] if let Shape::Many(item) = &only.shape => {
                self.guessed(item.clone(), inputs, span)
            }
            _ => Term::unknown(span, inputs),
        }
    }

    /// What an unknown `key` may select.
    fn any_value(&mut self, base: &Term<'s>, key: &Term<'s>, span: Span) -> Term<'s> {
        match (&base.shape, &key.shape) {
            (Shape::List(items), _) => self.any_item(items, span),
            (Shape::Object(object), _) if !object.is_open() => self.each_value(object, key, span),
            (Shape::Object(object), _) if object.fields.is_empty() && object.unnamed.len() == 1 => {
                let inputs = self.derived();
                self.guessed(object.unnamed[0].clone(), inputs, span)
            }
            (Shape::Object(_), Shape::Default(_)) => {
                self.map(key, span, &mut |this, key| this.index(base, key, span))
            }
            _ => self.unknown(span),
        }
    }

    fn each_value(&mut self, object: &Object<'s>, key: &Term<'s>, span: Span) -> Term<'s> {
        // Without a fallback, a key that is not there would have stopped Terraform.
        let mut chosen = self.scope.has_fallback.then(|| Term::leaf(Shape::Absent, span));
        if object.fields.len() > MOST_CHOICES {
            return self.unknown(span);
        }
        for (name, field) in &object.fields {
            chosen = Some(match chosen {
                Some(rest) => {
                    self.either(self.equals(key, name), [field.value.clone(), rest], span)
                }
                None => field.value.clone(),
            });
        }
        chosen.unwrap_or_else(|| self.unknown(span))
    }
}

fn is_whole_instance(term: &Term<'_>) -> bool {
    term.reference().is_some_and(|reference| reference.path.is_empty())
}
