//! Moves branches into collections, and out of them.

use std::collections::BTreeMap;

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::template::Condition;

use super::evaluator::Evaluator;
use crate::value::{Field, Object, Shape, Term};

/// How many conditions on the members of a collection are moved out of it. Each doubles the work.
const MOST_SETTLED: usize = 3;

impl<'s> Evaluator<'_, 's> {
    /// One object as `merge` makes it, with any branches moved down into its fields.
    pub fn merge(&mut self, layers: &[Term<'s>], span: Span) -> Object<'s> {
        let mut merged = Object::default();
        for layer in layers {
            let (mut keys, mut unnamed, mut is_open) = (BTreeMap::new(), Vec::new(), false);
            for alternative in layer.alternatives() {
                let is_paid = self.afford(alternative.term.shape.own_size());
                is_open |= alternative.is_default;
                let Some(object) = alternative.term.as_object().filter(|_| is_paid) else {
                    is_open |= !alternative.term.is_null();
                    continue;
                };
                is_open |= object.is_open();
                unnamed.extend(object.unnamed.iter().cloned());
                keys.extend(object.fields.iter().map(|(name, field)| (name.clone(), field.key)));
            }
            if is_open && self.afford(merged.fields.len()) {
                for (name, field) in &merged.fields {
                    keys.entry(name.clone()).or_insert(field.key);
                }
            }
            for (name, key) in keys {
                let below = match (merged.get(&name), merged.rest) {
                    (Some(below), _) => below.clone(),
                    (None, Some(rest)) => Term::unknown(span, rest.and(Fingerprint::of(&name))),
                    (None, None) => Term::leaf(Shape::Absent, span),
                };
                let value = self.overlay(layer, &name, &below);
                merged.fields.insert(name, Field { key, value });
            }
            merged.unnamed.extend(unnamed);
            if is_open {
                let rest = layer.as_object().and_then(|object| object.rest);
                merged.open_with(rest.unwrap_or_else(|| self.fingerprint(layer)));
            }
        }
        merged
    }

    /// The field `name` once `layer` lies over an object in which it is `below`.
    fn overlay(&mut self, layer: &Term<'s>, name: &str, below: &Term<'s>) -> Term<'s> {
        let (guess, unseen) = match &layer.shape {
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.overlay(side, name, below));
                return self.either(test.clone(), sides, layer.span);
            }
            Shape::Object(object) => match (object.get(name), object.rest) {
                (Some(own), _) => return self.or_else(own, below),
                (None, Some(rest)) => (below.clone(), rest),
                (None, None) => return below.clone(),
            },
            Shape::Null | Shape::Absent => return below.clone(),
            Shape::Default(inner) => (self.overlay(inner, name, below), self.fingerprint(layer)),
            _ => (below.clone(), self.fingerprint(layer)),
        };
        let (inputs, span) = (unseen.and(self.inputs(("overlay", name), [below])), guess.span);
        self.guessed(guess, inputs, span)
    }

    /// `own`, or `other` wherever that is absent.
    fn or_else(&mut self, own: &Term<'s>, other: &Term<'s>) -> Term<'s> {
        match &own.shape {
            Shape::Absent => other.clone(),
            Shape::Either(test, then, otherwise) if !own.is_there_once() => {
                let sides = [then, otherwise].map(|side| self.or_else(side, other));
                self.either(test.clone(), sides, own.span)
            }
            _ => own.clone(),
        }
    }

    /// The items of several lists in a row. `is_deep` opens lists among those items too.
    pub(crate) fn concatenate(&mut self, lists: &[Term<'s>], is_deep: bool) -> Vec<Term<'s>> {
        let mut all = Vec::new();
        for list in lists {
            let absent = Term::leaf(Shape::Absent, list.span);
            match &list.shape {
                _ if !self.afford(list.shape.own_size()) => {
                    let rest = Term::unknown(list.span, Fingerprint::UNTRACKED);
                    all.push(self.many(rest, Fingerprint::UNTRACKED));
                    return all;
                }
                Shape::List(items) if is_deep => all.extend(self.concatenate(items, true)),
                Shape::List(items) => all.extend(items.iter().cloned()),
                Shape::Either(test, then, otherwise) => {
                    for (test, side) in [(test.clone(), then), (test.clone().negate(), otherwise)] {
                        for item in self.concatenate(std::slice::from_ref(side), is_deep) {
                            all.push(self.either(test.clone(), [item, absent.clone()], list.span));
                        }
                    }
                }
                Shape::Absent => {}
                Shape::Many(any) if !is_scalar_or_object(any) => all.push(self.any_items(list)),
                Shape::Unknown | Shape::Default(_) => all.push(self.any_items(list)),
                _ => all.push(list.clone()),
            }
        }
        all
    }

    /// Stands in a list for all the items of `list`, which are not known.
    fn any_items(&mut self, list: &Term<'s>) -> Term<'s> {
        let whole = self.fingerprint(list);
        self.many(Term::unknown(list.span, whole.and(Fingerprint::of("any item"))), whole)
    }

    /// A collection of which a few members may be absent, as a choice of collections that are fixed.
    pub(crate) fn settled(&mut self, collection: &Term<'s>) -> Term<'s> {
        self.settle(collection, MOST_SETTLED)
    }

    fn settle(&mut self, collection: &Term<'s>, conditions_left: usize) -> Term<'s> {
        let is_collection = matches!(collection.shape, Shape::List(_) | Shape::Object(_));
        if !is_collection || conditions_left == 0 || !self.afford(collection.shape.own_size()) {
            return collection.clone();
        }
        let test = collection.shape.children().find_map(|member| match &member.shape {
            Shape::Either(test, ..) if !member.is_there_once() => Some(test.clone()),
            _ => None,
        });
        let Some(test) = test else { return collection.clone() };
        let sides = [test.clone(), test.clone().negate()].map(|holds| {
            let narrowed = self.admit(collection.reshaped(members_if(collection, &holds), vec![]));
            self.settle(&narrowed, conditions_left - 1)
        });
        self.either(test, sides, collection.span)
    }
}

fn is_scalar_or_object(term: &Term<'_>) -> bool {
    !matches!(term.shape, Shape::List(_) | Shape::Either(..) | Shape::Default(_))
}

/// The members that a collection has where `holding` holds.
fn members_if<'s>(collection: &Term<'s>, holding: &Condition) -> Shape<'s> {
    let decided = |member: &Term<'s>| {
        let mut member = member;
        while let Shape::Either(test, then, otherwise) = &member.shape
            && let Some(holds) = holding.decides(test)
        {
            member = if holds { then } else { otherwise };
        }
        member.clone()
    };
    match &collection.shape {
        Shape::List(items) => {
            Shape::List(items.iter().map(decided).filter(|item| !item.is_absent()).collect())
        }
        Shape::Object(object) => {
            let mut object = object.clone();
            object.fields.values_mut().for_each(|field| field.value = decided(&field.value));
            object.fields.retain(|_, field| !field.value.is_absent());
            Shape::Object(object)
        }
        other => other.clone(),
    }
}
