//! The functions on lists, sets and maps.

use std::{cmp::Ordering, collections::HashSet};

use touchpaper_core::{Fingerprint, Span};

use super::numbers;
use crate::{
    evaluate::Evaluator,
    value::{Field, Node, Note, Object, Shape, Term, parts::OVERHEAD},
};

/// The items of a list, if it is known which there are.
fn fixed_items<'t, 's>(list: &'t Term<'s>) -> Option<&'t [Term<'s>]> {
    list.as_list().filter(|items| items.iter().all(Term::is_there_once))
}

/// A map, if it is known which keys it has.
fn fixed_fields<'t, 's>(map: &'t Term<'s>) -> Option<&'t Object<'s>> {
    map.as_object().filter(|object| !object.is_open() && object.values().all(Term::is_there_once))
}

fn whole_number(term: &Term<'_>) -> Option<usize> {
    term.constant()?.parse().ok()
}

impl<'s> Evaluator<'_, 's> {
    /// The functions that work on a list of which only some is known.
    pub(super) fn list_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        Some(match (name, arguments) {
            ("concat" | "flatten", lists) => {
                let items = self.concatenate(lists, name == "flatten");
                self.list(items, span)
            }
            ("compact", [list]) => self.map(list, span, &mut |this, list| this.compact(list, span)),
            ("distinct", [list]) => {
                self.map(list, span, &mut |this, list| this.distinct(list, span))
            }
            ("toset", [list]) => self.map(list, span, &mut |this, list| this.set_of(list, span)),
            ("tolist" | "tomap", [same]) => {
                self.map(same, span, &mut |this, same| this.of_one_type(same))
            }
            ("one", [list]) => self.one(list, span),
            _ => return None,
        })
    }

    fn of_one_type(&mut self, collection: &Term<'s>) -> Term<'s> {
        let members = self.unify(collection.shape.children().cloned().collect());
        let shape = match &collection.shape {
            Shape::List(_) => Shape::List(members),
            Shape::Object(object) => {
                let mut object = object.clone();
                object.fields.values_mut().zip(members).for_each(|(field, own)| field.value = own);
                Shape::Object(object)
            }
            _ => return collection.clone(),
        };
        self.make(shape, collection.span, vec![collection.clone()])
    }

    fn compact(&mut self, list: &Term<'s>, span: Span) -> Term<'s> {
        let Some(items) = list.as_list() else { return self.unknown(span) };
        let mut kept = Vec::with_capacity(items.len());
        for item in items.iter().filter(|item| !item.is_empty()) {
            kept.push(self.unless_empty(item));
        }
        self.list(kept, span)
    }

    fn unless_empty(&mut self, item: &Term<'s>) -> Term<'s> {
        match &item.shape {
            _ if item.is_empty() => Term::leaf(Shape::Absent, item.span),
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.unless_empty(side));
                self.either(test.clone(), sides, item.span)
            }
            Shape::Many(any) => self.many(any.clone(), self.inputs("compact", [item])),
            Shape::Unknown | Shape::Default(_) => {
                self.many(item.clone(), Fingerprint::of("compact"))
            }
            _ => self.convert_scalar(item, "string"),
        }
    }

    /// An item that is not known may repeat another, so its number is in doubt.
    fn distinct(&mut self, list: &Term<'s>, span: Span) -> Term<'s> {
        let Some(items) = list.as_list().filter(|_| self.afford(list.size)) else {
            return Term::unknown(span, self.inputs("distinct", [list]));
        };
        let (mut seen, mut kept) = (HashSet::new(), Vec::new());
        for item in self.unify(items.to_vec()) {
            let own = self.fingerprint(&item);
            if own.is_tracked() && !seen.insert(own) {
                continue;
            }
            kept.push(match &item.shape {
                Shape::Unknown if items.len() > 1 => self.many(item, Fingerprint::of("distinct")),
                Shape::Many(any) => self.many(any.clone(), own.and(Fingerprint::of("distinct"))),
                _ => item,
            });
        }
        self.list(kept, span)
    }

    /// A set is a list in order, without repeats.
    pub(crate) fn set_of(&mut self, list: &Term<'s>, span: Span) -> Term<'s> {
        let distinct = self.distinct(list, span);
        let Some(items) = distinct.as_list() else { return distinct };
        let number = |item: &Term<'s>| match &item.shape {
            Shape::Number(digits) => digits.parse::<f64>().ok(),
            _ => None,
        };
        let mut items = items.to_vec();
        if items.iter().all(|item| number(item).is_some()) {
            items.sort_by(|one, other| {
                number(one).partial_cmp(&number(other)).unwrap_or(Ordering::Equal)
            });
        } else {
            items.sort_by_cached_key(Term::constant);
        }
        self.admit(Node::new(Shape::List(items), span, Vec::new()).noting(Note::Set))
    }

    /// What `one` gives: the only item of a list, or null if it has none.
    pub fn one(&mut self, list: &Term<'s>, span: Span) -> Term<'s> {
        let (inputs, list) = (self.inputs("one", [list]), self.settled(list));
        self.operate(inputs, |this| {
            this.map(&list, span, &mut |this, list| match list.as_list() {
                Some([]) => Term::leaf(Shape::Null, span),
                Some([_]) => this.item(list, 0, span),
                _ => this.unknown(span),
            })
        })
    }

    /// The functions that need to know which members a collection has.
    pub(super) fn fixed_list_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let (first, rest) = arguments.split_first()?;
        let members = arguments.iter().map(|own| own.shape.own_size()).sum::<usize>();
        self.afford(members).then_some(())?;
        if let Some(object) = fixed_fields(first) {
            let keys = object.fields.iter().map(|(name, field)| Term::word(name, field.key));
            let shape = match name {
                "length" => Shape::Number(object.fields.len().to_string()),
                "keys" => Shape::List(keys.collect()),
                "values" => Shape::List(object.values().cloned().collect()),
                _ => return None,
            };
            return Some(self.make(shape, span, Vec::new()));
        }
        let items = fixed_items(first)?;
        let shape = match (name, rest) {
            ("length", []) => Shape::Number(items.len().to_string()),
            ("element", [_]) if items.is_empty() => {
                self.scope.has_failed = true;
                Shape::Absent
            }
            ("element", [position]) => {
                return Some(items[whole_number(position)? % items.len()].clone());
            }
            ("slice", [start, end]) => {
                Shape::List(items.get(whole_number(start)?..whole_number(end)?)?.to_vec())
            }
            ("reverse", []) => Shape::List(items.iter().rev().cloned().collect()),
            ("alltrue" | "anytrue", []) => {
                return Some(self.connect(items, name == "anytrue", span));
            }
            ("contains", [wanted]) => {
                let matches: Vec<_> =
                    items.iter().map(|item| self.equality(wanted, item, span)).collect();
                return Some(self.connect(&matches, true, span));
            }
            ("zipmap", [values]) => {
                let values = fixed_items(values).filter(|values| values.len() == items.len())?;
                let mut object = Object::default();
                for (key, value) in items.iter().zip(values) {
                    object
                        .fields
                        .insert(self.constant(key)?, Field { key: key.span, value: value.clone() });
                }
                Shape::Object(object)
            }
            ("setproduct", _) => return self.product(arguments, span),
            _ => return self.known_list_function(name, items, rest, span),
        };
        Some(self.make(shape, span, Vec::new()))
    }

    fn product(&mut self, lists: &[Term<'s>], span: Span) -> Option<Term<'s>> {
        // The order of a set of lists is Terraform's own.
        if lists.iter().any(Term::is_set) {
            return None;
        }
        let mut rows = vec![Vec::new()];
        for list in lists {
            let items = self.unify(fixed_items(list)?.to_vec());
            let work =
                rows.len().saturating_mul(items.len()).saturating_mul(lists.len() * OVERHEAD);
            self.afford(work).then_some(())?;
            let longer = |row: &Vec<Term<'s>>| -> Vec<Vec<Term<'s>>> {
                items.iter().map(|item| [&row[..], std::slice::from_ref(item)].concat()).collect()
            };
            rows = rows.iter().flat_map(longer).collect();
        }
        let rows = rows.into_iter().map(|row| self.list(row, span)).collect();
        Some(self.list(rows, span))
    }

    /// The functions that need the value of every item.
    fn known_list_function(
        &mut self,
        name: &str,
        items: &[Term<'s>],
        rest: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let mut printed = |items: &[Term<'s>]| -> Option<Vec<String>> {
            items.iter().map(|item| self.constant(item)).collect()
        };
        let own = printed(items)?;
        let shape = match (name, rest) {
            ("sum", []) => {
                numbers::apply(name, &Vec::from_iter(own.iter().map(String::as_str)), span)?
            }
            ("index", [wanted]) => {
                let wanted = self.fingerprint(wanted);
                let position =
                    items.iter().position(|item| self.fingerprint(item).is_same_as(wanted))?;
                Shape::Number(position.to_string())
            }
            ("sort", []) => {
                let mut sorted: Vec<_> =
                    items.iter().map(|item| self.convert_scalar(item, "string")).collect();
                sorted.sort_by_cached_key(Term::constant);
                Shape::List(sorted)
            }
            ("setunion" | "setintersection" | "setsubtract", others) => {
                let mut kept: Vec<_> = items.iter().cloned().zip(own).collect();
                for other in others {
                    let other = fixed_items(other)?;
                    let names = printed(other)?;
                    if name == "setunion" {
                        kept.extend(other.iter().cloned().zip(names));
                    } else {
                        let names: HashSet<_> = names.into_iter().collect();
                        kept.retain(|(_, own)| names.contains(own) == (name == "setintersection"));
                    }
                }
                let list = self.list(kept.into_iter().map(|(item, _)| item).collect(), span);
                return Some(self.set_of(&list, span));
            }
            _ => return None,
        };
        Some(self.make(shape, span, Vec::new()))
    }
}
