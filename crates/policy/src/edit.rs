//! Changes a table at dotted paths.

use touchpaper_core::{Entry, Span, Table, Text, Value};

pub(crate) fn value_mut<'t, 's>(root: &'t mut Table<'s>, path: &str) -> Option<&'t mut Value<'s>> {
    match path.split_once('.') {
        Some((key, rest)) => value_mut(root.get_mut(key)?.as_table_mut()?, rest),
        None => root.get_mut(path),
    }
}

pub(crate) fn table_mut<'t, 's>(root: &'t mut Table<'s>, path: &str) -> Option<&'t mut Table<'s>> {
    value_mut(root, path)?.as_table_mut()
}

/// Removes the value at `path`. It keeps the place of its key, where a refusal is shown.
pub(crate) fn take<'s>(root: &mut Table<'s>, path: &str) -> Option<Value<'s>> {
    let entry = match path.rsplit_once('.') {
        Some((parent, key)) => table_mut(root, parent)?.remove(key),
        None => root.remove(path),
    };
    let (key, value) = entry?.into_parts();
    Some(value.at(key.span()))
}

/// Sets `path` unless it is set, making the tables on the way.
pub(crate) fn fill<'s>(root: &mut Table<'s>, path: &'static str, value: impl Into<Value<'s>>) {
    let value = value.into();
    match path.split_once('.') {
        Some((key, rest)) => {
            fill(root, key, Table::default());
            if let Some(table) = table_mut(root, key) {
                fill(table, rest, value);
            }
        }
        None if root.get(path).is_none() => {
            root.insert(Entry::new(Text::new(path, Span::NONE), value));
        }
        None => {}
    }
}

pub(crate) fn rename(root: &mut Table<'_>, from: &str, to: &'static str) {
    if let Some(value) = take(root, from) {
        fill(root, to, value);
    }
}
