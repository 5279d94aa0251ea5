//! Lays maps of values over each other. Any part of either may be unknown.

use std::rc::Rc;

use touchpaper_core::{Span, Unknown, Value as Input};

use super::decode::Decoder;
use crate::{
    value::{ANY_MAP, Entries, Entry, Map, Value, derived, field_of},
    work::GivenUp,
};

/// What a `null` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nulls {
    Stay,
    /// One above deletes the value below it, and one below is dropped.
    Delete,
}

pub(crate) struct Layers<'l> {
    pub(crate) decoder: Decoder<'l>,
    pub(crate) at: Span,
}

impl Layers<'_> {
    /// One map of all `layers`, of which the last wins.
    pub(super) fn stack(&self, layers: &[Input<'_>]) -> Result<Rc<Map>, GivenUp> {
        let mut below = self.empty_map();
        for layer in layers {
            let Some(layer) = self.as_map(&self.decoder.decode(layer, true)?) else { continue };
            self.fill(&layer, &below, Nulls::Stay)?;
            below = layer;
        }
        Ok(below)
    }

    /// A copy of `value` at every depth, if it may be a map.
    pub(super) fn copy(&self, value: &Value) -> Result<Option<Rc<Map>>, GivenUp> {
        self.decoder.work.spend_on_value(value, self.at)?;
        Ok(self.as_map(&self.decoder.work.heap.deep_copy(value)))
    }

    pub(super) fn shallow_copy(&self, map: &Map) -> Result<Rc<Map>, GivenUp> {
        self.decoder.work.spend(1 + map.entries.borrow().len(), self.at)?;
        let copy = self.decoder.work.heap.map(map.snapshot(), ANY_MAP);
        copy.rest.set(map.rest.get());
        Ok(copy)
    }

    /// Adds to `upper` whatever it lacks of `lower`, at any depth.
    pub(super) fn fill(&self, upper: &Map, lower: &Map, nulls: Nulls) -> Result<(), GivenUp> {
        let mut below = lower.snapshot();
        self.decoder.work.spend(1 + below.len() / 4, self.at)?;
        if let Some(rest) = lower.rest.get() {
            for (key, _) in
                upper.entries.borrow().iter().filter(|(_, entry)| entry.value.as_map().is_some())
            {
                below.entry(key.clone()).or_insert_with(|| Value::from(field_of(rest, key)).into());
            }
        }
        for (key, below) in below {
            let own = upper.entries.borrow_mut().remove(&key);
            let entry = match (own, upper.rest.get()) {
                (Some(Entry { value: Value::Nil, .. }), _)
                    if nulls == Nulls::Delete && !matches!(below.value, Value::Nil) =>
                {
                    continue;
                }
                (Some(own), _) => {
                    Entry { value: self.over(own.value, &below.value, nulls)?, ..own }
                }
                (None, _) if nulls == Nulls::Delete && matches!(below.value, Value::Nil) => {
                    continue;
                }
                (None, Some(rest)) => Entry {
                    value: self.veiled(field_of(rest, &key), &below.value, nulls)?,
                    ..below
                },
                (None, None) if nulls == Nulls::Delete && below.value.as_map().is_some() => Entry {
                    value: self.over(Value::Map(self.empty_map()), &below.value, nulls)?,
                    ..below
                },
                (None, None) => below,
            };
            upper.entries.borrow_mut().insert(key, entry);
        }
        lower.rest.get().into_iter().for_each(|rest| upper.open_to(rest));
        Ok(())
    }

    /// Maps merge, and anything else replaces what is below it. An unknown may be a map.
    fn over(&self, upper: Value, lower: &Value, nulls: Nulls) -> Result<Value, GivenUp> {
        let is_either_a_map = upper.as_map().or(lower.as_map()).is_some();
        match (self.as_map(&upper), self.as_map(lower), &upper, lower) {
            (Some(upper), Some(lower), ..) if is_either_a_map => {
                self.fill(&upper, &lower, nulls)?;
                Ok(Value::Map(upper))
            }
            (_, _, Value::Unknown(upper, _), Value::Unknown(lower, _)) => {
                Ok(derived(*upper, lower.fingerprint()).into())
            }
            _ => Ok(upper),
        }
    }

    /// What becomes of `lower` under a layer that may or may not replace it with `unknown`.
    fn veiled(&self, unknown: Unknown, lower: &Value, nulls: Nulls) -> Result<Value, GivenUp> {
        if lower.as_map().is_some() {
            return self.over(unknown.into(), lower, nulls);
        }
        Ok(derived(
            unknown,
            self.decoder.work.trace(std::slice::from_ref(lower), self.at)?.fingerprint,
        )
        .into())
    }

    pub(super) fn as_map(&self, value: &Value) -> Option<Rc<Map>> {
        match value {
            Value::Map(map) => Some(map.clone()),
            Value::Unknown(unknown, _) => Some(self.open_map(*unknown)),
            _ => None,
        }
    }

    pub(super) fn empty_map(&self) -> Rc<Map> {
        self.decoder.work.heap.map(Entries::new(), ANY_MAP)
    }

    pub(super) fn open_map(&self, rest: Unknown) -> Rc<Map> {
        let map = self.empty_map();
        map.open_to(rest);
        map
    }
}
