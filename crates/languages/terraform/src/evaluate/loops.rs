//! Goes through collections, and builds others from them.

use std::collections::BTreeMap;

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::{
    hcl::{Expression, For, Loop},
    template::Condition,
};

use super::{conditions::Truth, evaluator::Evaluator};
use crate::value::{Field, Node, Object, Shape, Term, parts::OVERHEAD};

#[derive(Clone)]
pub(crate) struct Item<'s> {
    pub(crate) key: Term<'s>,
    pub(crate) value: Term<'s>,
    /// It is there only where these hold.
    pub(crate) conditions: Vec<Condition>,
    /// If it stands for any number of items, what decides that number.
    pub(crate) doubt: Option<Fingerprint>,
}

/// Which items of a collection are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Those that can stand together, as the lines of one text do.
    Together,
    /// Those of a default too, for results that are each checked alone.
    Possible,
}

impl<'s> Item<'s> {
    /// Any item of the collection with this fingerprint.
    pub(super) fn unknown(collection: Fingerprint, span: Span) -> Self {
        let part = |name| Term::unknown(span, collection.and(Fingerprint::of(("item", name))));
        let (key, value) = (part("key"), part("value"));
        Self { key, value, conditions: Vec::new(), doubt: Some(collection) }
    }

    pub(crate) fn is_certain(&self) -> bool {
        self.conditions.is_empty() && self.doubt.is_none()
    }

    pub(super) fn bound_by(&self, over: &Loop<'s>) -> Object<'s> {
        let mut names = Object::default();
        if let Some(key) = over.key {
            names.set(key, self.key.clone());
        }
        names.set(over.value, self.value.clone());
        names
    }
}

impl<'s> Evaluator<'_, 's> {
    /// Whatever is not known of a collection is one unknown item.
    pub(crate) fn items(&mut self, collection: &Term<'s>, reach: Reach) -> Vec<Item<'s>> {
        let span = collection.span;
        if !self.afford(OVERHEAD * collection.shape.own_size()) {
            return vec![Item::unknown(Fingerprint::UNTRACKED, span)];
        }
        match &collection.shape {
            Shape::List(values) => self.items_of_list(collection, values),
            Shape::Object(object) => items_of_object(object, span),
            Shape::Either(test, then, otherwise) => {
                let mut all = Vec::new();
                for (holds, side) in [(test.clone(), then), (test.clone().negate(), otherwise)] {
                    // Terraform stops at a null, so something else must rule that branch out.
                    let items = if side.is_null() { Vec::new() } else { self.items(side, reach) };
                    for mut item in items {
                        if item.conditions.iter().all(|own| holds.decides(own) != Some(false)) {
                            item.conditions.insert(0, holds.clone());
                            all.push(item);
                        }
                    }
                }
                all
            }
            Shape::Default(inner) if reach == Reach::Possible => {
                let whole = self.fingerprint(collection);
                let items = self.items(inner, reach);
                if items.is_empty() {
                    return vec![Item::unknown(whole, span)];
                }
                items.into_iter().map(|item| self.guessed_item(item, whole)).collect()
            }
            _ => vec![Item::unknown(self.fingerprint(collection), span)],
        }
    }

    fn items_of_list(&mut self, list: &Term<'s>, values: &[Term<'s>]) -> Vec<Item<'s>> {
        let (mut items, mut are_positions_known) = (Vec::new(), true);
        for (position, slot) in values.iter().enumerate() {
            for (conditions, value) in slot.where_present() {
                let (value, doubt) = match &value.shape {
                    Shape::Many(any) => (any.clone(), value.unseen),
                    _ => (value, None),
                };
                let key = if list.is_set() {
                    value.clone()
                } else if are_positions_known && doubt.is_none() {
                    Term::leaf(Shape::Number(position.to_string()), value.span)
                } else {
                    Term::unknown(list.span, self.inputs(("position", position), [list]))
                };
                items.push(Item { key, value, conditions, doubt });
            }
            are_positions_known &= slot.is_there_once();
        }
        items
    }

    /// An item of a default, which stands for any item of the collection that may replace it.
    fn guessed_item(&mut self, item: Item<'s>, collection: Fingerprint) -> Item<'s> {
        let any = collection.and(self.inputs("guess", [&item.key]));
        let [key, value] = [("key", item.key), ("value", item.value)].map(|(name, term)| {
            let span = term.span;
            self.guessed(term, any.and(Fingerprint::of(name)), span)
        });
        Item { key, value, conditions: item.conditions, doubt: Some(collection) }
    }

    /// Does `work` for each item.
    pub(super) fn for_items(
        &mut self,
        collection: &Term<'s>,
        reach: Reach,
        mut work: impl FnMut(&mut Self, Item<'s>),
    ) {
        let mut items = self.items(collection, reach);
        let outer_loops = self.scope.loops.len();
        if items.iter().any(|item| item.doubt.is_some()) {
            let whole = self.fingerprint(collection);
            // Two loops through one collection are not at the same item.
            let level = self.scope.loops.iter().filter(|outer| outer.is_same_as(whole)).count();
            if level > 0 {
                items = vec![Item::unknown(whole.and(Fingerprint::of(level)), collection.span)];
            }
            self.scope.loops.push(whole);
        }
        for item in items {
            if item.is_certain() {
                work(self, item);
            } else {
                self.perhaps(|this| work(this, item));
            }
        }
        self.scope.loops.truncate(outer_loops);
    }

    /// `value` as an item of a list, there as often as `item` is.
    pub(super) fn as_often_as(&mut self, item: &Item<'s>, value: Term<'s>) -> Term<'s> {
        let absent = Term::leaf(Shape::Absent, value.span);
        match item.doubt {
            Some(count) => self.many(value, count.and(Fingerprint::of(&item.conditions))),
            None => self.only_if(&item.conditions, value, &absent),
        }
    }

    pub(super) fn object(
        &mut self,
        entries: &[(Expression<'s>, Expression<'s>)],
        span: Span,
    ) -> Term<'s> {
        let mut object = Object::default();
        for (key, value) in entries {
            let (key, value) = (self.evaluate(key), self.evaluate(value));
            if self.constant(&key).is_none() {
                self.may_replace(&mut object, &key, &value);
            }
            self.put(&mut object, Item { key, value, conditions: Vec::new(), doubt: None });
        }
        self.whole(Node::new(Shape::Object(object), span, Vec::new()))
    }

    /// A `key` that is not known may repeat an earlier one, and then its `value` wins.
    fn may_replace(&mut self, object: &mut Object<'s>, key: &Term<'s>, value: &Term<'s>) {
        if !self.afford(object.fields.len() * OVERHEAD) {
            return object.fields.clear();
        }
        for (name, field) in &mut object.fields {
            let is_repeated = self.equality(key, &Term::word(name, field.key), key.span);
            if !matches!(is_repeated.shape, Shape::Boolean(false)) || key.as_parts().is_none() {
                let inputs = self.inputs(("replaced", name), [key, value, &field.value]);
                field.value = self.guessed(field.value.clone(), inputs, field.value.span);
            }
        }
    }

    pub(crate) fn put(&mut self, object: &mut Object<'s>, item: Item<'s>) {
        let Item { key, value, conditions, doubt } = item;
        let Some(name) = self.constant(&key).filter(|_| doubt.is_none()) else {
            object.open_with(self.inputs((&conditions, "key"), [&key, &value]));
            doubt.into_iter().for_each(|count| object.open_with(count));
            return object.unnamed.push(value);
        };
        let below = object.get(&name).cloned().unwrap_or(Term::leaf(Shape::Absent, key.span));
        let value = self.only_if(&conditions, value, &below);
        object.fields.insert(name, Field { key: key.span, value });
    }

    /// A `for` expression.
    pub(super) fn build(&mut self, builder: &For<'s>, span: Span) -> Term<'s> {
        let collection = self.evaluate(&builder.over.collection);
        let reach = if builder.key.is_some() { Reach::Possible } else { Reach::Together };
        let mut built = Vec::new();
        self.for_items(&collection, reach, |this, item| built.extend(this.turn(builder, item)));
        if builder.key.is_none() {
            let items = built.iter().map(|item| self.as_often_as(item, item.value.clone()));
            let items = items.collect();
            return self.list(items, span);
        }
        if builder.is_grouped {
            return self.group(built, span);
        }
        let mut object = Object::default();
        built.into_iter().for_each(|item| self.put(&mut object, item));
        self.make(Shape::Object(object), span, Vec::new())
    }

    /// What a `for` expression makes of one item, unless its filter leaves that out.
    fn turn(&mut self, builder: &For<'s>, mut item: Item<'s>) -> Option<Item<'s>> {
        if let Some(filter) = &builder.filter {
            match self.with_names(item.bound_by(&builder.over), |this| this.truth(filter)) {
                Truth::Known(true) => {}
                Truth::Known(false) => return None,
                // The filter may be there to keep out just this value.
                Truth::Depends(holds) => {
                    let (own, span) = (self.fingerprint(&item.value), item.value.span);
                    item.value = self.guessed(item.value, own, span);
                    item.conditions.push(holds);
                }
            }
        }
        let had_failed = self.scope.has_failed;
        self.with_names(item.bound_by(&builder.over), |this| {
            item.value = this.evaluate(&builder.value);
            if let Some(key) = &builder.key {
                item.key = this.evaluate(key);
            }
        });
        self.scope.has_failed = had_failed || self.scope.has_failed && item.is_certain();
        Some(item)
    }

    /// The values of each key, as a list. One item in doubt may belong in any of them.
    fn group(&mut self, items: Vec<Item<'s>>, span: Span) -> Term<'s> {
        let mut groups = BTreeMap::<String, (Span, Vec<Term<'s>>)>::new();
        for item in &items {
            let Some(name) = self.constant(&item.key).filter(|_| item.is_certain()) else {
                let mut inputs = Fingerprint::of("groups");
                for Item { key, value, conditions, doubt } in &items {
                    value.mark_used();
                    inputs = inputs.and(self.inputs(conditions, [key, value]));
                    inputs = doubt.map_or(inputs, |count| inputs.and(count));
                }
                return Term::unknown(span, inputs);
            };
            groups.entry(name).or_insert((item.key.span, Vec::new())).1.push(item.value.clone());
        }
        let mut object = Object::default();
        for (name, (key, values)) in groups {
            object.fields.insert(name, Field { key, value: self.list(values, span) });
        }
        self.make(Shape::Object(object), span, Vec::new())
    }
}

fn items_of_object<'s>(object: &Object<'s>, span: Span) -> Vec<Item<'s>> {
    let mut items = Vec::new();
    for (name, field) in &object.fields {
        for (conditions, value) in field.value.where_present() {
            items.push(Item { key: Term::word(name, field.key), value, conditions, doubt: None });
        }
    }
    let Some(rest) = object.rest else { return items };
    for (position, value) in object.unnamed.iter().enumerate() {
        let any = Item::unknown(rest.and(Fingerprint::of(position)), span);
        items.push(Item { value: value.clone(), ..any });
    }
    if object.unnamed.is_empty() {
        items.push(Item::unknown(rest, span));
    }
    items
}
