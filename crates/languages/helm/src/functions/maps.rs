//! Functions of maps.

use std::{collections::HashSet, rc::Rc};

use touchpaper_core::{Fingerprint, Unknown, limits};

use super::call::{Call, Function, MANY, NoValue, Outcome};
use crate::{
    encode::go,
    text::Text,
    value::{ANY_LIST, ANY_MAP, Entries, Entry, Hint, Map, STRING_LIST, Value, derived, field_of},
    work::{GivenUp, NOT_EVALUATED, TOO_DEEP},
};

pub(super) const ALL: &[Function] = &[
    ("dict", 0..=MANY, dict),
    ("get", 2..=2, |call| {
        Ok(call.map(0)?.get(call.string(1)?).unwrap_or_else(|| Text::default().into()))
    }),
    ("hasKey", 2..=2, has_key),
    ("dig", 3..=MANY, dig),
    ("pluck", 1..=MANY, pluck),
    ("keys", 1..=MANY, keys),
    ("values", 1..=1, values),
    ("pick", 1..=MANY, pick),
    ("omit", 1..=MANY, omit),
    ("deepCopy", 1..=1, |call| Ok(call.work.heap.deep_copy(call.deep(0)?))),
    ("set", 3..=3, |call| changing(call, set)),
    ("unset", 2..=2, |call| changing(call, unset)),
    ("merge", 1..=MANY, |call| changing(call, |call| merge_all(call, false))),
    ("mergeOverwrite", 1..=MANY, |call| changing(call, |call| merge_all(call, true))),
];

fn dict(call: &Call<'_>) -> Outcome {
    let mut entries = Entries::new();
    for index in (0..call.arguments.len()).step_by(2) {
        let key = call.printed(index)?;
        let value =
            call.arguments.get(index + 1).cloned().unwrap_or_else(|| Text::default().into());
        let entry = Entry { key_span: key.scalar_place(), value };
        entries.insert(key.known().ok_or(NoValue::NotKnown)?.to_owned(), entry);
    }
    Ok(Value::Map(call.work.heap.map(entries, ANY_MAP)))
}

/// The value under `key`, if it is known whether there is one.
fn lookup(map: &Map, key: &str) -> Outcome<Option<Entry>> {
    let entry = map.entries.borrow().get(key).cloned();
    if entry.is_none() && map.rest.get().is_some() { Err(NoValue::NotKnown) } else { Ok(entry) }
}

fn has_key(call: &Call<'_>) -> Outcome {
    let (map, key) = (call.map(0)?, call.string(1)?);
    Ok(match map.rest.get() {
        _ if map.entries.borrow().contains_key(key) => true.into(),
        Some(rest) => derived(field_of(rest, key), Fingerprint::of("hasKey")).into(),
        None => false.into(),
    })
}

fn dig(call: &Call<'_>) -> Outcome {
    let count = call.arguments.len();
    let mut value = call.any(count - 1)?.clone();
    for index in 0..count - 2 {
        let map = value.as_map().ok_or(NoValue::NotKnown)?;
        match lookup(map, call.string(index)?)? {
            Some(entry) => value = entry.value,
            None => return call.any(count - 2).cloned(),
        }
    }
    Ok(value)
}

fn pluck(call: &Call<'_>) -> Outcome {
    let mut found = Vec::new();
    for index in 1..call.arguments.len() {
        found.extend(lookup(&*call.map(index)?, call.string(0)?)?.map(|entry| entry.value));
    }
    Ok(call.new_list(found))
}

fn entries(call: &Call<'_>, map: &Map) -> Outcome<Entries> {
    let bytes = map.entries.borrow().keys().map(|key| key.len() + 64).sum();
    call.work.spend_on_bytes(bytes, call.at)?;
    Ok(map.snapshot())
}

fn all_entries(call: &Call<'_>, index: usize) -> Outcome<Entries> {
    let map = call.map(index)?;
    if map.rest.get().is_some() { Err(NoValue::NotKnown) } else { entries(call, &map) }
}

/// Go walks a map in another order each time.
fn shuffled(call: &Call<'_>, items: Vec<Value>, type_name: &'static str) -> Value {
    let list = call.work.heap.list(items, type_name);
    if list.items.len() < 2 {
        return Value::List(list);
    }
    let reason = "this list has another order each time; pass it through `sortAlpha`";
    Value::Unknown(Unknown::new(call.at, reason), Hint::Shuffled(list))
}

fn keys(call: &Call<'_>) -> Outcome {
    let mut keys = Vec::new();
    for index in 0..call.arguments.len() {
        let entries = all_entries(call, index)?;
        keys.extend(
            entries.iter().map(|(key, entry)| go::scalar(key, entry.key_span, call.at).into()),
        );
    }
    Ok(shuffled(call, keys, STRING_LIST))
}

fn values(call: &Call<'_>) -> Outcome {
    Ok(shuffled(
        call,
        all_entries(call, 0)?.into_values().map(|entry| entry.value).collect(),
        ANY_LIST,
    ))
}

fn pick(call: &Call<'_>) -> Outcome {
    let (map, mut picked) = (call.map(0)?, Entries::new());
    for index in 1..call.arguments.len() {
        let key = call.string(index)?;
        picked.extend(lookup(&map, key)?.map(|entry| (key.to_owned(), entry)));
    }
    Ok(Value::Map(call.work.heap.map(picked, ANY_MAP)))
}

fn omit(call: &Call<'_>) -> Outcome {
    let omitted = (1..call.arguments.len())
        .map(|index| call.string(index))
        .collect::<Outcome<HashSet<_>>>()?;
    let mut kept = all_entries(call, 0)?;
    kept.retain(|key, _| !omitted.contains(key.as_str()));
    Ok(Value::Map(call.work.heap.map(kept, ANY_MAP)))
}

/// Runs a function that changes its first argument. If it cannot be followed, nothing of that is known.
fn changing(call: &Call<'_>, change: fn(&Call<'_>) -> Outcome<Rc<Map>>) -> Outcome {
    match change(call) {
        Ok(map) => return Ok(Value::Map(map)),
        Err(NoValue::NotKnown) => {}
        Err(other) => return Err(other),
    }
    let mut unknown = call.work.unknown_from("change", call.arguments, call.at, NOT_EVALUATED)?;
    if let Some(doubt) = call.work.doubt.get() {
        unknown = derived(unknown, doubt.condition.fingerprint());
        call.work.doubtful_changes.set(call.work.doubtful_changes.get() + 1);
    }
    let unseen = &call.work.unseen_changes;
    match call.any(0)? {
        Value::Map(map) => forget(map, unknown, &mut HashSet::new()),
        _ => unseen.set(unseen.get().and(unknown.fingerprint())),
    }
    call.any(0).cloned()
}

/// Leaves nothing known of `map`, nor of the maps in it, which others may hold too.
fn forget(map: &Map, unknown: Unknown, seen: &mut HashSet<usize>) {
    if !seen.insert(map.age) {
        return;
    }
    for (key, entry) in map.entries.take() {
        if let Value::Map(inner) = &entry.value {
            forget(inner, field_of(unknown, &key), seen);
        }
    }
    map.rest.set(Some(unknown));
}

fn set(call: &Call<'_>) -> Outcome<Rc<Map>> {
    if matches!(call.any(0)?, Value::Nil) {
        return Err(NoValue::Fails("`set` is given a map that is not set"));
    }
    let (map, key) = (call.map(0)?, call.string(1)?);
    let entry = Entry { key_span: call.text(1)?.scalar_place(), value: call.any(2)?.clone() };
    call.work.change(&map, key, Some(entry), call.at)?;
    Ok(map)
}

fn unset(call: &Call<'_>) -> Outcome<Rc<Map>> {
    let (map, key) = (call.map(0)?, call.string(1)?);
    call.work.change(&map, key, None, call.at)?;
    if let Some(rest) = map.rest.get() {
        map.rest.set(Some(derived(rest, Fingerprint::of(("unset", key)))));
    }
    Ok(map)
}

fn merge_all(call: &Call<'_>, overwrites: bool) -> Outcome<Rc<Map>> {
    let target = call.map(0)?;
    for index in 1..call.arguments.len() {
        merge(call, &target, &*call.map(index)?, overwrites, 0)?;
    }
    Ok(target)
}

/// Without `overwrites`, only a value that counts as empty is replaced, which `false` and `0` do.
fn merge(
    call: &Call<'_>,
    target: &Map,
    source: &Map,
    overwrites: bool,
    depth: usize,
) -> Outcome<()> {
    if depth > limits::DEPTH {
        return Err(GivenUp::new(call.at, TOO_DEEP).into());
    }
    if source.rest.get().is_some() {
        return Err(NoValue::NotKnown);
    }
    for (key, mut entry) in entries(call, source)? {
        let old = lookup(target, &key)?.map(|entry| entry.value).unwrap_or_default();
        match (&old, &entry.value) {
            (_, Value::Nil) if !overwrites => continue,
            (Value::Map(old), Value::Map(new)) => {
                merge(call, old, new, overwrites, depth + 1)?;
                if !old.entries.borrow().is_empty() {
                    continue;
                }
            }
            (Value::Map(_), Value::Unknown(..)) => return Err(NoValue::NotKnown),
            (Value::Unknown(..), Value::Map(_)) => {
                entry.value = call
                    .work
                    .unknown_from("merge", &[old, entry.value], call.at, NOT_EVALUATED)?
                    .into();
            }
            _ if overwrites || old.truth() == Some(false) => {}
            _ if old.truth() == Some(true) => continue,
            _ => {
                entry.value = call
                    .work
                    .unknown_from("merge", &[old, entry.value], call.at, NOT_EVALUATED)?
                    .into()
            }
        }
        call.work.change(target, &key, Some(entry), call.at)?;
    }
    Ok(())
}
