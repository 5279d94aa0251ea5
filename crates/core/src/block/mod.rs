//! Typed values in the shape that people think in, and their expansion into settings.

mod read;
mod types;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

pub use read::Resolve;
pub use types::Pairs;

use crate::{Entry, Fault, Overlap, Span, Table, Text, Value, table::split_path};

/// A typed value that expands to settings. Input formats and library callers share these, so each
/// conversion exists once.
pub trait Block<'a> {
    /// Writes the settings that this value stands for.
    fn expand(self, settings: &mut Settings<'a>);
}

/// A settings tree being built. Setting a key twice is a fault, never a silent overwrite.
///
/// Paths are dotted and leave out `settings.`.
#[derive(Debug, Default)]
pub struct Settings<'a> {
    table: Table<'a>,
    faults: Vec<Fault>,
    /// Where values that have no place of their own are reported.
    origin: Span,
}

impl<'a> Settings<'a> {
    /// Sets the value at `path`. A table merges with one that is there.
    pub fn set(&mut self, path: &'a str, value: impl Into<Value<'a>>) {
        let mut value = value.into();
        value.span = value.span.or(self.origin);
        let (mut table, mut rest) = (&mut self.table, path);
        while let (key, Some(deeper)) = split_path(rest) {
            table = match table.descend(key, value.span) {
                Ok(inner) => inner,
                Err(span) => {
                    let keys: Vec<&str> =
                        path[..path.len() - rest.len()].split_terminator('.').collect();
                    let (old, new) =
                        (Entry::new(key, Value::from(true).at(span)), Entry::new(key, value));
                    return self.faults.extend(Overlap::Refuse.fault(&keys, &old, &new));
                }
            };
            rest = deeper;
        }
        let entry = Entry::new(rest, value);
        if let Err(index) = table.position(rest) {
            return table.entries.insert(index, entry);
        }
        let keys: Vec<&str> = path[..path.len() - rest.len()].split_terminator('.').collect();
        table.merge_below(&keys, Table { entries: vec![entry] }, &mut |path, old, new| {
            self.faults.extend(Overlap::Refuse.fault(path, old, new));
        });
    }

    /// Sets the value at `path`, if there is one.
    pub fn set_some(&mut self, path: &'a str, value: Option<impl Into<Value<'a>>>) {
        if let Some(value) = value {
            self.set(path, value);
        }
    }

    /// Sets keys that the user chose in the table at `path`. Each stays one key, dots and all.
    pub fn set_each(
        &mut self,
        path: &'a str,
        entries: impl IntoIterator<Item = (Text<'a>, impl Into<Value<'a>>)>,
    ) {
        let entries = entries.into_iter().map(|(key, value)| Entry::new(key, value)).collect();
        let table = Table::from_entries(entries, |first, second| {
            let keys: Vec<&str> = path.split('.').collect();
            self.faults.extend(Overlap::Refuse.fault(&keys, first, second));
        });
        if !table.is_empty() {
            self.set(path, table);
        }
    }

    /// Expands `block`.
    pub fn add(&mut self, block: impl Block<'a>) {
        block.expand(self);
    }

    /// Has values that come with no place reported at `span` from now on.
    pub fn report_at(&mut self, span: Span) {
        self.origin = span;
    }

    /// Where values that come with no place are reported.
    pub fn origin(&self) -> Span {
        self.origin
    }

    /// The tree, and the keys that were set twice.
    pub fn finish(self) -> (Table<'a>, Vec<Fault>) {
        (self.table, self.faults)
    }
}

type Expand = for<'a> fn(&Entry<'_>, Resolve<'_>, &mut Settings<'a>);

/// A [`Block`] that a NodeSpec can hold under a name of its own.
#[derive(Clone, Copy, Debug)]
pub struct BlockType {
    name: &'static str,
    expand: Expand,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

impl BlockType {
    /// The block `name`, read with serde as a `B` and described by its JSON schema.
    pub const fn of<B: Block<'static> + DeserializeOwned + JsonSchema>(name: &'static str) -> Self {
        Self { name, expand: expand::<B>, schema: B::json_schema }
    }

    /// Its key in a NodeSpec.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Reads `entry` as this block and expands it. Every fault in it ends up in `settings`.
    #[doc(hidden)]
    pub fn expand(&self, entry: &Entry<'_>, resolve: Resolve<'_>, settings: &mut Settings<'_>) {
        (self.expand)(entry, resolve, settings);
    }

    pub(crate) fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        (self.schema)(generator)
    }
}

fn expand<B: Block<'static> + DeserializeOwned>(
    entry: &Entry<'_>,
    resolve: Resolve<'_>,
    settings: &mut Settings<'_>,
) {
    let (block, faults) = read::read::<B>(entry, resolve);
    let mut own = Settings { faults, origin: entry.key.span, ..Settings::default() };
    if let Some(block) = block {
        own.add(block);
    }
    settings.faults.append(&mut own.faults);
    settings.table.merge(own.table, &mut |path, old, new| {
        settings.faults.extend(Overlap::Refuse.fault(path, old, new));
    });
}
