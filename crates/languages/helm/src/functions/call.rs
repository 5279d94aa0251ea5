//! One call of a function, and its arguments by their types.

use std::{ops::RangeInclusive, rc::Rc};

use touchpaper_core::Span;

use crate::{
    encode::go,
    failure::{NEEDS_INTEGER, WRONG_COUNT},
    text::Text,
    value::{ANY_LIST, ANY_MAP, List, Map, STRING_LIST, Value},
    work::{GivenUp, Work},
};

/// Why a function has no value.
pub(crate) enum NoValue {
    /// Helm stops here, for this reason.
    Fails(&'static str),
    /// It is an unknown, computed from the arguments.
    NotKnown,
    GivenUp(GivenUp),
}

impl From<GivenUp> for NoValue {
    fn from(given_up: GivenUp) -> Self {
        Self::GivenUp(given_up)
    }
}

pub(crate) type Outcome<T = Value> = Result<T, NoValue>;

/// A function's name, how many arguments it takes, and what it does.
pub(super) type Function = (&'static str, RangeInclusive<usize>, fn(&Call<'_>) -> Outcome);

pub(super) const MANY: usize = usize::MAX;

pub(crate) struct Call<'c> {
    pub(crate) arguments: &'c [Value],
    /// The action.
    pub(crate) at: Span,
    pub(crate) work: &'c Work<'c>,
}

/// For an argument that is not of the type that is needed.
pub(super) fn mismatch(value: &Value, reason: &'static str) -> NoValue {
    match value {
        Value::Unknown(..) | Value::Files(_) => NoValue::NotKnown,
        Value::Nil => NoValue::Fails("this function is given a value that is not set"),
        _ => NoValue::Fails(reason),
    }
}

/// Each getter pays for one pass over what it gives.
impl Call<'_> {
    pub(crate) fn any(&self, index: usize) -> Outcome<&Value> {
        self.arguments.get(index).ok_or(NoValue::Fails(WRONG_COUNT))
    }

    /// A value that may be walked to any depth.
    pub(super) fn deep(&self, index: usize) -> Outcome<&Value> {
        let value = self.any(index)?;
        self.work.spend_on_value(value, self.at)?;
        Ok(value)
    }

    /// A value with nothing unknown in it.
    pub(super) fn known(&self, index: usize) -> Outcome<&Value> {
        let value = self.any(index)?;
        let trace = self.work.trace(std::slice::from_ref(value), self.at)?;
        if trace.first.is_none() && trace.fingerprint.is_tracked() {
            Ok(value)
        } else {
            Err(NoValue::NotKnown)
        }
    }

    /// A string, of which any part may be unknown.
    pub(crate) fn text(&self, index: usize) -> Outcome<Rc<Text>> {
        match self.deep_if_string(index)? {
            Value::String(text) => Ok(text.clone()),
            Value::Unknown(unknown, _) => Ok(Text::unknown(unknown.or_at(self.at)).into()),
            other => Err(mismatch(other, NEEDS_STRING)),
        }
    }

    pub(crate) fn string(&self, index: usize) -> Outcome<&str> {
        match self.deep_if_string(index)? {
            Value::String(text) => text.known().ok_or(NoValue::NotKnown),
            other => Err(mismatch(other, NEEDS_STRING)),
        }
    }

    fn deep_if_string(&self, index: usize) -> Outcome<&Value> {
        if matches!(self.any(index)?, Value::String(_)) {
            self.deep(index)
        } else {
            self.any(index)
        }
    }

    /// Any value, as `%v` prints it.
    pub(super) fn printed(&self, index: usize) -> Outcome<Text> {
        go::plain(self.deep(index)?, self.at).ok_or(NoValue::NotKnown)
    }

    pub(super) fn integer(&self, index: usize) -> Outcome<i64> {
        let value = self.any(index)?;
        let reason = if matches!(value, Value::Float(..)) {
            NEEDS_INTEGER
        } else {
            "this function needs an integer"
        };
        value.as_integer().ok_or_else(|| mismatch(value, reason))
    }

    pub(super) fn list(&self, index: usize) -> Outcome<&List> {
        match self.any(index)? {
            Value::List(list) => {
                Ok(self.work.spend(list.items.len() / 4, self.at).map(|()| &**list)?)
            }
            other => Err(mismatch(other, "this function needs a list")),
        }
    }

    /// A map, whose entries are not paid for. Go passes a value that is not set as an empty one.
    pub(super) fn map(&self, index: usize) -> Outcome<Rc<Map>> {
        match self.any(index)? {
            Value::Map(map) => Ok(map.clone()),
            Value::Nil => Ok(self.work.heap.map([].into(), ANY_MAP)),
            other => Err(mismatch(other, "this function needs a map")),
        }
    }

    pub(super) fn new_string(&self, string: &str) -> Value {
        Text::made(string, self.at).into()
    }

    pub(super) fn new_list(&self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(self.work.heap.list(items.into_iter().collect(), ANY_LIST))
    }

    pub(crate) fn new_strings(&self, items: impl IntoIterator<Item = Text>) -> Outcome {
        let mut strings = Vec::new();
        for item in items {
            self.work.spend(1, self.at)?;
            strings.push(item.into());
        }
        Ok(Value::List(self.work.heap.list(strings, STRING_LIST)))
    }
}

const NEEDS_STRING: &str =
    "this function needs a string; pass the value through `toString` or `toYaml`";
