//! The values that a template computes with.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use touchpaper_core::{Fingerprint, Span, Unknown};

use crate::text::{Test, Text};

/// A Go value. A boolean or number carries the place of the value that it was read from, if any.
#[derive(Clone, Default)]
pub(crate) enum Value {
    #[default]
    Nil,
    Bool(bool, Span),
    Int(i64, Span),
    /// What arithmetic and `--set` give. Go tells it from an `int`.
    Int64(i64, Span),
    Float(f64, Span),
    String(Rc<Text>),
    List(Rc<List>),
    Map(Rc<Map>),
    Files(Rc<FileSet>),
    Unknown(Unknown, Hint),
}

/// The little that is known of an unknown.
#[derive(Clone, Default)]
pub(crate) enum Hint {
    #[default]
    None,
    /// It counts as true, or as false.
    Truth(bool),
    /// It counts as true when this holds.
    TrueWhen(Rc<Test>),
    /// It is this list in some order.
    Shuffled(Rc<List>),
    /// It is the bytes of this text.
    Bytes(Rc<Text>),
}

pub(crate) struct List {
    pub(crate) items: Vec<Value>,
    /// Go's name for its type.
    pub(crate) type_name: &'static str,
}

pub(crate) const ANY_LIST: &str = "[]interface {}";
/// The type of an empty list that JSON and YAML write as `null`.
pub(crate) const NIL_LIST: &str = "[]interface {}(nil)";
pub(crate) const STRING_LIST: &str = "[]string";
pub(crate) const ANY_MAP: &str = "map[string]interface {}";
pub(crate) const STRING_MAP: &str = "map[string]string";
/// The type of `.Chart` and `.Capabilities`.
pub(crate) const STRUCT: &str = "struct";

#[derive(Clone)]
pub(crate) struct Entry {
    /// Where its key is written, if in a value.
    pub(crate) key_span: Span,
    pub(crate) value: Value,
}

impl From<Value> for Entry {
    fn from(value: Value) -> Self {
        Self { key_span: Span::NONE, value }
    }
}

pub(crate) type Entries = BTreeMap<String, Entry>;

/// A map. Templates change maps in place, and all who hold one see the change.
pub(crate) struct Map {
    pub(crate) entries: RefCell<Entries>,
    /// If it may have other keys too, the unknown that holds them.
    pub(crate) rest: Cell<Option<Unknown>>,
    /// Go's name for its type.
    pub(crate) type_name: &'static str,
    /// How many maps and lists were made before it.
    pub(crate) age: usize,
}

/// `.Files`, or some of them.
pub(crate) struct FileSet {
    /// The number of their chart.
    pub(crate) chart: usize,
    /// Their paths within the chart, unless they are all of its files.
    pub(crate) paths: Option<Vec<String>>,
}

impl Map {
    /// The value under `key`, or `None` if there certainly is none.
    pub(crate) fn get(&self, key: &str) -> Option<Value> {
        let own = self.entries.borrow().get(key).map(|entry| entry.value.clone());
        own.or_else(|| Some(field_of(self.rest.get()?, key).into()))
    }

    pub(crate) fn insert(&self, key: &str, value: Value) {
        self.entries.borrow_mut().insert(key.to_owned(), value.into());
    }

    /// Says that `unknown` may add keys to it.
    pub(crate) fn open_to(&self, unknown: Unknown) {
        self.rest.set(Some(
            self.rest.get().map_or(unknown, |rest| derived(rest, unknown.fingerprint())),
        ));
    }

    /// A copy of its entries, during which it may change.
    pub(crate) fn snapshot(&self) -> Entries {
        self.entries.borrow().clone()
    }
}

/// What `unknown` has under `key`.
pub(crate) fn field_of(unknown: Unknown, key: &str) -> Unknown {
    derived(unknown, Fingerprint::of(("field", key)))
}

/// Something that is computed from `unknown` and from `more`.
pub(crate) fn derived(unknown: Unknown, more: Fingerprint) -> Unknown {
    unknown.computed_from(unknown.fingerprint().and(more))
}

impl Value {
    pub(crate) fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Int(integer, _) | Self::Int64(integer, _) => Some(*integer),
            _ => None,
        }
    }

    /// The string, if all of it is known.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => text.known(),
            _ => None,
        }
    }

    pub(crate) fn as_map(&self) -> Option<&Rc<Map>> {
        match self {
            Self::Map(map) => Some(map),
            _ => None,
        }
    }

    /// Whether `if` takes it as true, if that is known.
    pub(crate) fn truth(&self) -> Option<bool> {
        match self {
            Self::Nil => Some(false),
            Self::Bool(truth, _) | Self::Unknown(_, Hint::Truth(truth)) => Some(*truth),
            Self::Int(integer, _) | Self::Int64(integer, _) => Some(*integer != 0),
            Self::Float(float, _) => Some(*float != 0.0),
            Self::String(text) => text.truth(),
            Self::List(list) | Self::Unknown(_, Hint::Shuffled(list)) => {
                Some(!list.items.is_empty())
            }
            Self::Map(map) if map.type_name == STRUCT || !map.entries.borrow().is_empty() => {
                Some(true)
            }
            Self::Map(map) => map.rest.get().is_none().then_some(false),
            Self::Files(files) => files.paths.as_ref().map(|paths| !paths.is_empty()),
            Self::Unknown(..) => None,
        }
    }

    /// Says of an unknown when it counts as true.
    pub(crate) fn true_when(test: Test) -> Self {
        Self::Unknown(test.outcome(), Hint::TrueWhen(test.into()))
    }

    /// Whether it is certainly the very same value as `other`. It takes constant time.
    pub(crate) fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Bool(left, _), Self::Bool(right, _)) => left == right,
            (Self::Int(left, _), Self::Int(right, _))
            | (Self::Int64(left, _), Self::Int64(right, _)) => left == right,
            (Self::Float(left, _), Self::Float(right, _)) => left == right,
            (Self::String(left), Self::String(right)) => Rc::ptr_eq(left, right),
            (Self::List(left), Self::List(right)) => Rc::ptr_eq(left, right),
            (Self::Map(left), Self::Map(right)) => Rc::ptr_eq(left, right),
            (Self::Files(left), Self::Files(right)) => Rc::ptr_eq(left, right),
            (Self::Unknown(left, _), Self::Unknown(right, _)) => left == right,
            _ => false,
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth, Span::NONE)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX), Span::NONE)
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::String(text.into())
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown, Hint::None)
    }
}

/// Holds every map and list of one release. A template can make a map hold itself, or nest lists
/// without end, and so they are taken apart here and not by recursion.
#[derive(Default)]
pub(crate) struct Heap(RefCell<Vec<Value>>);

impl Heap {
    /// The [age](Map::age) of the next map.
    pub(crate) fn age(&self) -> usize {
        self.0.borrow().len()
    }

    pub(crate) fn map(&self, entries: Entries, type_name: &'static str) -> Rc<Map> {
        let map =
            Rc::new(Map { entries: entries.into(), rest: None.into(), type_name, age: self.age() });
        self.0.borrow_mut().push(Value::Map(map.clone()));
        map
    }

    pub(crate) fn list(&self, items: Vec<Value>, type_name: &'static str) -> Rc<List> {
        let list = Rc::new(List { items, type_name });
        self.0.borrow_mut().push(Value::List(list.clone()));
        list
    }

    /// A copy of a value that has been [paid for](crate::work::Work::spend_on_value).
    pub(crate) fn deep_copy(&self, value: &Value) -> Value {
        match value {
            Value::List(list) => Value::List(self.list(
                list.items.iter().map(|item| self.deep_copy(item)).collect(),
                list.type_name,
            )),
            Value::Map(map) => {
                let mut entries = map.snapshot();
                entries.values_mut().for_each(|entry| entry.value = self.deep_copy(&entry.value));
                let copy = self.map(entries, map.type_name);
                copy.rest.set(map.rest.get());
                Value::Map(copy)
            }
            _ => value.clone(),
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let all = self.0.get_mut();
        for map in all.iter().filter_map(Value::as_map) {
            map.entries.take();
        }
        // A list holds only older lists, so the newest goes first.
        while all.pop().is_some() {}
    }
}
