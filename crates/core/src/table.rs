//! Tables, which are always sorted, so that the order of the input cannot reach the output.

use std::{borrow::Cow, cmp::Ordering, fmt};

use crate::{Data, Span, Text, Value};

/// A key and its value.
#[derive(Clone)]
pub struct Entry<'a> {
    pub(crate) key: Text<'a>,
    pub(crate) value: Value<'a>,
    /// The model refused the key.
    pub(crate) refused: bool,
}

impl<'a> Entry<'a> {
    /// An entry. A value that has no place of its own is reported at the key, and the reverse.
    pub fn new(key: impl Into<Text<'a>>, value: impl Into<Value<'a>>) -> Self {
        let (mut key, mut value) = (key.into(), value.into());
        value.span = value.span.or(key.span);
        key.span = key.span.or(value.span);
        Self { key, value, refused: false }
    }

    /// The key, refused or not.
    pub fn key(&self) -> &Text<'a> {
        &self.key
    }

    /// The key, unless the model refused it or part of it is unknown.
    pub fn name(&self) -> Option<&str> {
        self.key.known().filter(|_| !self.refused)
    }

    /// The value.
    pub fn value(&self) -> &Value<'a> {
        &self.value
    }

    /// The value, to change.
    pub fn value_mut(&mut self) -> &mut Value<'a> {
        &mut self.value
    }

    /// The key and the value.
    pub fn into_parts(self) -> (Text<'a>, Value<'a>) {
        (self.key, self.value)
    }

    /// Merges `layers` into its table. `path` is that of the table that the entry is in.
    fn merge_all<L: Copy>(
        &mut self,
        path: &[&str],
        layers: Vec<(L, Table<'a>)>,
        replaced: &mut impl FnMut(L, &[&str], &Self, &Self),
    ) {
        if let Some(table) = self.value.as_table_mut().filter(|_| !layers.is_empty()) {
            table.merge_all(&[path, &[self.key.as_str()]].concat(), layers, replaced);
        }
    }
}

/// Entries with distinct keys, sorted bytewise.
#[derive(Clone, Default)]
pub struct Table<'a> {
    pub(crate) entries: Vec<Entry<'a>>,
}

impl<'a> Table<'a> {
    /// A table of `entries`. Where a key repeats, `repeated` gets the entry that is kept, which
    /// came first, and the one that is dropped.
    pub fn from_entries(
        mut entries: Vec<Entry<'a>>,
        mut repeated: impl FnMut(&mut Entry<'a>, &mut Entry<'a>),
    ) -> Self {
        entries.sort_by(|left, right| order(left.key.as_str(), right.key.as_str()));
        entries.dedup_by(|later, kept| {
            let same = later.key.text == kept.key.text;
            if same {
                repeated(kept, later);
            }
            same
        });
        Self { entries }
    }

    /// A table of the fields that have a value, each reported at `span` unless it has a place.
    pub fn of<const N: usize>(span: Span, fields: [(&'static str, Option<Value<'a>>); N]) -> Self {
        let mut entries = Vec::with_capacity(N);
        for (key, value) in fields {
            if let Some(value) = value {
                entries.push(Entry::new(Text::new(key, value.span.or(span)), value));
            }
        }
        Self::from_entries(entries, |_, _| ())
    }

    pub(crate) fn position(&self, key: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| order(entry.key.as_str(), key))
    }

    /// The entry for `key`.
    #[inline]
    pub fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        // Most tables are small, and equality is cheaper than order: lengths differ.
        if self.entries.len() <= 32 {
            return self.entries.iter().find(|entry| entry.key.as_str() == key);
        }
        self.position(key).ok().map(|index| &self.entries[index])
    }

    /// The entry that `keys` lead to.
    pub(crate) fn entry_at(&self, keys: &[&str]) -> Option<&Entry<'a>> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.entry(first)?, |outer, key| outer.value.as_table()?.entry(key))
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.entry(key).map(Entry::value)
    }

    /// The value under `key`, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value<'a>> {
        self.position(key).ok().map(|index| &mut self.entries[index].value)
    }

    /// The entry at a dotted path.
    pub fn find_entry(&self, path: &str) -> Option<&Entry<'a>> {
        match split_path(path) {
            (first, Some(rest)) => self.get(first)?.as_table()?.find_entry(rest),
            (key, None) => self.entry(key),
        }
    }

    /// The value at a dotted path.
    pub fn find(&self, path: &str) -> Option<&Value<'a>> {
        self.find_entry(path).map(Entry::value)
    }

    /// Adds `entry`, and returns the one that it replaces.
    pub fn insert(&mut self, entry: Entry<'a>) -> Option<Entry<'a>> {
        match self.position(entry.key.as_str()) {
            Ok(index) => Some(std::mem::replace(&mut self.entries[index], entry)),
            Err(index) => {
                self.entries.insert(index, entry);
                None
            }
        }
    }

    /// Takes out the entry for `key`.
    pub fn remove(&mut self, key: &str) -> Option<Entry<'a>> {
        self.position(key).ok().map(|index| self.entries.remove(index))
    }

    /// Keeps the entries for which `keep` is true.
    pub fn retain(&mut self, keep: impl FnMut(&mut Entry<'a>) -> bool) {
        self.entries.retain_mut(keep);
    }

    /// The entries in order.
    pub fn iter(&self) -> std::slice::Iter<'_, Entry<'a>> {
        self.entries.iter()
    }

    /// The entries in order, with values that can change.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Entry<'a>> {
        self.entries.iter_mut()
    }

    /// The entries in order, by value.
    pub fn into_entries(self) -> Vec<Entry<'a>> {
        self.entries
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Lays `later` over this table as a node merges its sources: tables merge and anything else
    /// is replaced. `replaced` gets the path of the enclosing table, the old entry and the new.
    pub fn merge(
        &mut self,
        later: Self,
        replaced: &mut impl FnMut(&[&str], &Entry<'a>, &Entry<'a>),
    ) {
        self.merge_below(&[], later, replaced);
    }

    pub(crate) fn merge_below(
        &mut self,
        path: &[&str],
        later: Self,
        replaced: &mut impl FnMut(&[&str], &Entry<'a>, &Entry<'a>),
    ) {
        self.merge_all(path, vec![((), later)], &mut |(), path, old, new| replaced(path, old, new));
    }

    /// Merges each of `layers` in turn, at the cost of one sort. `replaced` also gets the label of
    /// the layer that the new entry came in.
    pub(crate) fn merge_all<L: Copy>(
        &mut self,
        path: &[&str],
        mut layers: Vec<(L, Self)>,
        replaced: &mut impl FnMut(L, &[&str], &Entry<'a>, &Entry<'a>),
    ) {
        let Some(&(first_label, _)) = layers.first() else { return };
        if self.is_empty() && layers.len() == 1 {
            *self = layers.remove(0).1;
            return;
        }
        let mut entries = Vec::new();
        // This table's own entries replace nothing, so their label is never used.
        for (label, table) in [(first_label, std::mem::take(self))].into_iter().chain(layers) {
            entries.extend(table.entries.into_iter().map(|entry| (label, entry)));
        }
        entries.sort_by(|(_, left), (_, right)| order(left.key.as_str(), right.key.as_str()));

        self.entries.reserve_exact(entries.len());
        let mut entries = entries.into_iter().peekable();
        while let Some((_, mut kept)) = entries.next() {
            let mut tables = Vec::new();
            while let Some((label, mut later)) =
                entries.next_if(|(_, next)| next.key.text == kept.key.text)
            {
                if let (Data::Table(_), Data::Table(more)) =
                    (&kept.value.data, &mut later.value.data)
                {
                    tables.push((label, std::mem::take(more)));
                } else {
                    kept.merge_all(path, std::mem::take(&mut tables), replaced);
                    replaced(label, path, &kept, &later);
                    kept = later;
                }
            }
            kept.merge_all(path, tables, replaced);
            self.entries.push(kept);
        }
    }

    /// The table under `key`, made if need be. `Err` holds whatever else is there.
    pub(crate) fn descend(&mut self, key: &'a str, span: Span) -> Result<&mut Self, Span> {
        let index = self.position(key).unwrap_or_else(|index| {
            let table = Value::new(Data::Table(Self::default()), span);
            self.entries.insert(index, Entry::new(key, table));
            index
        });
        let value = &mut self.entries[index].value;
        let span = value.span;
        value.as_table_mut().ok_or(span)
    }

    /// Numbers every value below this table, so that a fault in one can be [named](crate::name_faults).
    #[doc(hidden)]
    pub fn number_values(&mut self) {
        self.number(&mut 0);
    }

    /// Numbers every value below this table, going on from `last`.
    pub(crate) fn number(&mut self, last: &mut u32) {
        self.entries.iter_mut().for_each(|entry| entry.value.number(last));
    }

    /// A copy that borrows its strings from this table.
    pub fn borrowed(&self) -> Table<'_> {
        self.copy(&Cow::Borrowed)
    }

    /// A copy that borrows nothing.
    pub fn owned(&self) -> Table<'static> {
        self.copy(&|text| Cow::Owned(text.to_owned()))
    }

    pub(crate) fn copy<'s, 'b>(&'s self, text: &impl Fn(&'s str) -> Cow<'b, str>) -> Table<'b> {
        let copy = |Entry { key, value, refused }: &'s Entry<'a>| Entry {
            key: Text { text: text(&key.text), span: key.span, partial: key.partial },
            value: value.copy(text),
            refused: *refused,
        };
        Table { entries: self.entries.iter().map(copy).collect() }
    }
}

/// Bytewise order. The first byte mostly decides it, which saves a call.
#[inline]
fn order(left: &str, right: &str) -> Ordering {
    left.as_bytes().first().cmp(&right.as_bytes().first()).then_with(|| left.cmp(right))
}

/// The first key of a dotted path, and the rest.
pub(crate) fn split_path(path: &str) -> (&str, Option<&str>) {
    match path.bytes().position(|byte| byte == b'.') {
        Some(dot) => (&path[..dot], Some(&path[dot + 1..])),
        None => (path, None),
    }
}

impl<'t, 'a> IntoIterator for &'t Table<'a> {
    type Item = &'t Entry<'a>;
    type IntoIter = std::slice::Iter<'t, Entry<'a>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Table<'_> {
    fn eq(&self, other: &Self) -> bool {
        let same = |(left, right): (&Entry<'_>, &Entry<'_>)| {
            left.key.text == right.key.text && left.value == right.value
        };
        self.entries.len() == other.entries.len() && self.iter().zip(other).all(same)
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {:?}", self.key, self.value)
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.entries).finish()
    }
}
