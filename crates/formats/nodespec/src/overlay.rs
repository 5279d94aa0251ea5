//! Lays a pool over the top level: maps merge, lists replace, and `null` removes.

use touchpaper_core::{Data, Entry, Fault, Registry, Table, shown_path};
use touchpaper_fleet::rules::NO_EFFECT;

use crate::reference::reference;

/// `path` leads to the two tables from the top of the spec.
pub(crate) fn overlay<'d>(
    registry: &Registry,
    path: &[&str],
    base: Table<'d>,
    pool: Table<'d>,
    faults: &mut Vec<Fault>,
) -> Table<'d> {
    let mut below = base.into_entries().into_iter().peekable();
    let mut entries = Vec::new();
    // Both are sorted, so one pass pairs them.
    for entry in pool.into_entries() {
        entries.extend(std::iter::from_fn(|| {
            below.next_if(|old| old.key().as_str() < entry.key().as_str())
        }));
        let old = below.next_if(|old| old.key().as_str() == entry.key().as_str());
        let (key, mut value) = entry.into_parts();
        let path = [path, &[key.as_str()]].concat();
        let is_reference = reference(&value).is_some() && !holds_chosen_keys(registry, &path);
        match value.data_mut() {
            Data::Null => {
                faults.extend(old.is_none().then(|| {
                    let fault = Fault::new(&NO_EFFECT, key.span(), "this `null` removes nothing: the top level has no such key in the same place");
                    fault.key(shown_path(path.iter().copied())).help("remove it, or spell it as the top level does: in a block, or under `settings`")
                }));
                continue;
            }
            Data::Table(table) if !is_reference => {
                let old =
                    old.and_then(|mut old| old.value_mut().as_table_mut().map(std::mem::take));
                *table = overlay(
                    registry,
                    &path,
                    old.unwrap_or_default(),
                    std::mem::take(table),
                    faults,
                );
            }
            _ => {}
        }
        entries.push(Entry::new(key, value));
    }
    entries.extend(below);
    Table::from_entries(entries, |_, _| ())
}

/// Where it does, `{env: prod}` is a map with the key `env`, and not a reference.
fn holds_chosen_keys(registry: &Registry, path: &[&str]) -> bool {
    match path {
        ["settings", below @ ..] => registry.is_table(below) || !registry.knows(below),
        block => block.len() == 1,
    }
}
