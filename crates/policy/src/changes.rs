//! The paths that an update changes: the leaves of its RFC 7386 merge patch.

use touchpaper_core::{Table, Value};

/// Calls `changed` with each path. A list is one value, an added table yields its leaves and a
/// removed one only itself.
pub(crate) fn for_each(old: &Table<'_>, new: &Table<'_>, changed: &mut impl FnMut(&[&str])) {
    walk(&mut Vec::new(), Some(old), new, changed);
}

fn walk<'t>(
    path: &mut Vec<&'t str>,
    old: Option<&'t Table<'_>>,
    new: &'t Table<'_>,
    changed: &mut impl FnMut(&[&str]),
) {
    for entry in new {
        let key = entry.key().as_str();
        let before = old.and_then(|old| old.get(key));
        path.push(key);
        match entry.value().as_table() {
            // Its patch has no leaf, yet the value that it replaces is gone.
            Some(_) if before.is_some_and(is_leaf) && entry.value().is_hollow() => changed(path),
            Some(table) => walk(path, before.and_then(Value::as_table), table, changed),
            None if before != Some(entry.value()) => changed(path),
            None => {}
        }
        path.pop();
    }
    for key in old.into_iter().flatten().map(|entry| entry.key().as_str()) {
        if new.get(key).is_none() {
            path.push(key);
            changed(path);
            path.pop();
        }
    }
}

fn is_leaf(value: &Value<'_>) -> bool {
    value.as_table().is_none()
}
