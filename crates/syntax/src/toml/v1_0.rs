//! TOML 1.0, through the same parser as a node's.

use std::ops::Range;

use toml_edit::{ImDocument, Item, TableLike};
use touchpaper_core::{Data, Entry, Table, Value};

use super::{Error, Place};

pub(super) fn read<'s>(place: Place<'s>, text: &str) -> Result<Table<'s>, Error> {
    let document =
        ImDocument::parse(text).map_err(|error| place.error(error.span(), error.message()))?;
    table(place, document.as_table(), 1)
}

fn table<'s>(place: Place<'s>, table: &dyn TableLike, depth: usize) -> Result<Table<'s>, Error> {
    let mut entries = Vec::with_capacity(table.len());
    for (name, item) in table.iter() {
        let range = table.key(name).and_then(toml_edit::Key::span).unwrap_or_default();
        place.check_depth(depth, &range)?;
        let value = match item {
            Item::Value(inner) => value(place, inner, &range, depth)?,
            Item::Table(inner) => section(place, inner, range.clone(), depth)?,
            Item::ArrayOfTables(tables) => {
                let header = |inner: &toml_edit::Table| {
                    inner.span().map_or(range.clone(), |all| all.start..all.start + 2)
                };
                let items =
                    tables.iter().map(|inner| section(place, inner, header(inner), depth + 1));
                Value::new(Data::List(items.collect::<Result<_, _>>()?), place.span(range.clone()))
            }
            Item::None => continue,
        };
        entries.push(Entry::new(place.text(range, name), value));
    }
    Ok(Table::from_entries(entries, |_, _| ()))
}

fn section<'s>(
    place: Place<'s>,
    inner: &dyn TableLike,
    range: Range<usize>,
    depth: usize,
) -> Result<Value<'s>, Error> {
    Ok(Value::new(Data::Table(table(place, inner, depth + 1)?), place.span(range)))
}

fn value<'s>(
    place: Place<'s>,
    value: &toml_edit::Value,
    key: &Range<usize>,
    depth: usize,
) -> Result<Value<'s>, Error> {
    let range = value.span().unwrap_or(key.clone());
    place.check_depth(depth, &range)?;
    let data = match value {
        toml_edit::Value::String(string) => return Ok(place.text(range, string.value()).into()),
        toml_edit::Value::Float(float) => return Ok(place.float(range, *float.value())),
        toml_edit::Value::Datetime(_) => return Ok(place.datetime(range)),
        toml_edit::Value::InlineTable(inner) => return section(place, inner, range, depth),
        toml_edit::Value::Integer(integer) => Data::Integer(*integer.value()),
        toml_edit::Value::Boolean(boolean) => Data::Boolean(*boolean.value()),
        toml_edit::Value::Array(items) => Data::List(
            items
                .iter()
                .map(|item| self::value(place, item, key, depth + 1))
                .collect::<Result<_, _>>()?,
        ),
    };
    Ok(Value::new(data, place.span(range)))
}
