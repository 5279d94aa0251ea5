//! What kustomize's tree remembers of how a value got into an object, until a JSON patch rebuilds it.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Data, Fingerprint, Span, Value};

use crate::{context::Context, fields::is_scalar, scalar};

#[derive(Clone, Debug, Default)]
pub(crate) struct Quirks {
    /// The labels that one step put in several places, and in how many. They share one node.
    shared: HashMap<Span, usize>,
    /// The numbers and booleans that a replacement created. They have no type of their own yet.
    untyped: HashSet<Span>,
}

impl Quirks {
    pub(crate) fn weight(&self) -> usize {
        self.shared.len() + self.untyped.len()
    }

    pub(crate) fn note_shared(&mut self, label: Span, places: usize) {
        self.shared.insert(label, places);
    }

    pub(crate) fn note_untyped(&mut self, created: Span) {
        self.untyped.insert(created);
    }

    /// A strategic merge quotes each untyped scalar, and each string that YAML 1.1 would take for
    /// something else, whether or not the patch names it. It does not enter lists.
    pub(crate) fn after_merge(&self, value: &mut Value<'_>) {
        let is_untyped = self.untyped.contains(&value.span());
        match value.data_mut() {
            Data::Table(table) => {
                table.iter_mut().for_each(|entry| self.after_merge(entry.value_mut()))
            }
            Data::Plain(text) if is_untyped || scalar::is_ambiguous_string(text) => {
                scalar::quote(value)
            }
            _ => {}
        }
    }

    /// Writing to a shared label in one place may write to the others too, so they become unknown.
    pub(crate) fn settle<'s>(self, cx: &Context<'s>, object: &mut Value<'s>) {
        if self.shared.is_empty() {
            return;
        }
        let mut places: HashMap<Span, usize> = HashMap::new();
        let mut by_key: HashMap<String, Fingerprint> = HashMap::new();
        each_entry(object, &mut |key, value| {
            *places.entry(value.span()).or_default() += 1;
            let all = by_key.entry(key.to_owned()).or_insert(Fingerprint::of(()));
            *all = all.and(cx.fingerprint(value));
        });
        each_entry(object, &mut |key, value| {
            if self.shared.get(&value.span()).is_some_and(|shared| places[&value.span()] < *shared)
            {
                let reason =
                    "a later step sets this label elsewhere, and kustomize may change it here too";
                cx.obscure(value, by_key[key], reason);
            }
        });
    }
}

/// Calls `visit` for each key that has a scalar, at any depth.
fn each_entry<'s>(value: &mut Value<'s>, visit: &mut impl FnMut(&str, &mut Value<'s>)) {
    match value.data_mut() {
        Data::List(items) => items.iter_mut().for_each(|item| each_entry(item, visit)),
        Data::Table(table) => {
            for entry in table.iter_mut() {
                match is_scalar(entry.value()) {
                    true => visit(entry.key().clone().as_str(), entry.value_mut()),
                    false => each_entry(entry.value_mut(), visit),
                }
            }
        }
        _ => {}
    }
}
