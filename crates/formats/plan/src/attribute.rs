//! A value of a plan, with what the plan's masks say of it.

use std::collections::BTreeSet;

use serde_json::{Value as Json, value::Index};

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'p> {
    pub(crate) value: &'p Json,
    /// This and the next are masks: `true` stands where the value is so, or above it.
    pub(crate) unknown: &'p Json,
    pub(crate) sensitive: &'p Json,
}

impl<'p> Attribute<'p> {
    /// A field or an item. One that is not there is null.
    pub(crate) fn get(self, index: impl Index + Copy) -> Self {
        let below = |mask: &'p Json| if *mask == true { mask } else { &mask[index] };
        Self {
            value: &self.value[index],
            unknown: below(self.unknown),
            sensitive: below(self.sensitive),
        }
    }

    /// The only nested block of this name.
    pub(crate) fn block(self, name: &str) -> Self {
        self.get(name).get(0)
    }

    /// The names of its fields. One that is not yet known is only in the mask.
    pub(crate) fn names(self) -> BTreeSet<&'p str> {
        let tables = [self.value, self.unknown].into_iter().filter_map(Json::as_object);
        tables.flat_map(|table| table.keys().map(String::as_str)).collect()
    }

    pub(crate) fn text(self) -> Option<&'p str> {
        self.value.as_str().filter(|text| !text.is_empty())
    }

    /// The provider writes what is unset as null or as an empty value.
    pub(crate) fn is_set(self) -> bool {
        match self.value {
            Json::Null => self.is_unknown(),
            Json::String(text) => !text.is_empty(),
            Json::Array(items) => !items.is_empty(),
            Json::Object(fields) => !fields.is_empty() || self.is_partly_unknown(),
            _ => true,
        }
    }

    pub(crate) fn is_unknown(self) -> bool {
        *self.unknown == true
    }

    pub(crate) fn is_partly_unknown(self) -> bool {
        marks_any(self.unknown)
    }

    pub(crate) fn is_partly_sensitive(self) -> bool {
        marks_any(self.sensitive)
    }
}

fn marks_any(mask: &Json) -> bool {
    match mask {
        Json::Array(items) => items.iter().any(marks_any),
        Json::Object(fields) => fields.values().any(marks_any),
        other => *other == true,
    }
}
