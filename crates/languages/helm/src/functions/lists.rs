//! Functions of lists.

use super::{
    call::{Call, Function, MANY, NoValue, Outcome, mismatch},
    logic::{are_deeply_equal, truth},
    numbers,
};
use crate::{
    encode::go,
    text::Text,
    value::{ANY_LIST, Hint, NIL_LIST, STRING_MAP, STRUCT, Value},
};

pub(super) const ALL: &[Function] = &[
    ("list", 0..=MANY, |call| Ok(call.new_list(call.arguments.to_vec()))),
    ("tuple", 0..=MANY, |call| Ok(call.new_list(call.arguments.to_vec()))),
    ("len", 1..=1, length),
    ("index", 1..=MANY, index),
    ("first", 1..=1, |call| Ok(call.list(0)?.items.first().cloned().unwrap_or_default())),
    ("last", 1..=1, |call| Ok(call.list(0)?.items.last().cloned().unwrap_or_default())),
    ("rest", 1..=1, |call| remainder(call, call.list(0)?.items.split_first())),
    ("initial", 1..=1, |call| remainder(call, call.list(0)?.items.split_last())),
    ("append", 2..=2, |call| {
        Ok(call.new_list([&call.list(0)?.items, &call.arguments[1..]].concat()))
    }),
    ("prepend", 2..=2, |call| {
        Ok(call.new_list([&call.arguments[1..], &call.list(0)?.items].concat()))
    }),
    ("concat", 1..=MANY, concat),
    ("reverse", 1..=1, |call| Ok(call.new_list(call.list(0)?.items.iter().rev().cloned()))),
    ("slice", 1..=3, slice),
    ("compact", 1..=1, compact),
    ("uniq", 1..=1, unique),
    ("without", 1..=MANY, without),
    ("has", 2..=2, has),
    ("join", 2..=2, join),
    ("toStrings", 1..=1, |call| call.new_strings(strings(call, call.any(0)?)?)),
    ("sortAlpha", 1..=1, sort),
];

/// `value`, for a function to which the order of a list does not matter.
fn in_any_order(value: &Value) -> Value {
    match value {
        Value::Unknown(_, Hint::Shuffled(list)) => Value::List(list.clone()),
        _ => value.clone(),
    }
}

fn length(call: &Call<'_>) -> Outcome {
    match in_any_order(call.any(0)?) {
        Value::String(text) => Ok(text.known().ok_or(NoValue::NotKnown)?.len().into()),
        Value::List(list) => Ok(list.items.len().into()),
        Value::Map(map) if map.rest.get().is_some() => Err(NoValue::NotKnown),
        Value::Map(map) => Ok(map.entries.borrow().len().into()),
        other => Err(mismatch(&other, "`len` needs a string, a list or a map")),
    }
}

fn index(call: &Call<'_>) -> Outcome {
    let mut value = call.any(0)?.clone();
    for index in 1..call.arguments.len() {
        value = match &value {
            Value::Map(map) if map.type_name == STRING_MAP => {
                map.get(call.string(index)?).unwrap_or_else(|| Text::default().into())
            }
            Value::Map(map) if map.type_name != STRUCT => {
                map.get(call.string(index)?).unwrap_or_default()
            }
            Value::List(list) => {
                let item =
                    usize::try_from(call.integer(index)?).ok().and_then(|at| list.items.get(at));
                item.ok_or(NoValue::Fails("the list has no item with this index"))?.clone()
            }
            Value::String(_) => return Err(NoValue::NotKnown),
            other => return Err(mismatch(other, "`index` needs a list or a map")),
        };
    }
    Ok(value)
}

fn remainder(call: &Call<'_>, split: Option<(&Value, &[Value])>) -> Outcome {
    Ok(match split {
        Some((_, rest)) => call.new_list(rest.to_vec()),
        None => Value::List(call.work.heap.list(Vec::new(), NIL_LIST)),
    })
}

fn concat(call: &Call<'_>) -> Outcome {
    let mut items = Vec::new();
    for index in 0..call.arguments.len() {
        items.extend_from_slice(&call.list(index)?.items);
    }
    let type_name = if items.is_empty() { NIL_LIST } else { ANY_LIST };
    Ok(Value::List(call.work.heap.list(items, type_name)))
}

fn slice(call: &Call<'_>) -> Outcome {
    let Value::List(_) = call.any(0)? else { return Err(NoValue::NotKnown) };
    let list = call.list(0)?;
    let bound = |index: usize, otherwise: usize| match call.arguments.get(index) {
        Some(_) => usize::try_from(numbers::integer(call, index)?).map_err(|_| NoValue::NotKnown),
        None => Ok(otherwise),
    };
    let items = list
        .items
        .get(bound(1, 0)?..bound(2, list.items.len())?)
        .filter(|_| !list.items.is_empty());
    Ok(Value::List(call.work.heap.list(items.ok_or(NoValue::NotKnown)?.to_vec(), list.type_name)))
}

fn compact(call: &Call<'_>) -> Outcome {
    let mut kept = Vec::new();
    for item in &call.list(0)?.items {
        if truth(item)? {
            kept.push(item.clone());
        }
    }
    Ok(call.new_list(kept))
}

fn is_among(call: &Call<'_>, wanted: &Value, items: &[Value]) -> Outcome<bool> {
    for item in items {
        call.work.spend_on_value(wanted, call.at)?;
        if are_deeply_equal(wanted, item) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn unique(call: &Call<'_>) -> Outcome {
    call.known(0)?;
    let mut kept = Vec::new();
    for item in &call.list(0)?.items {
        if !is_among(call, item, &kept)? {
            kept.push(item.clone());
        }
    }
    Ok(call.new_list(kept))
}

fn without(call: &Call<'_>) -> Outcome {
    (0..call.arguments.len()).try_for_each(|index| call.known(index).map(drop))?;
    let mut kept = Vec::new();
    for item in &call.list(0)?.items {
        if !is_among(call, item, &call.arguments[1..])? {
            kept.push(item.clone());
        }
    }
    Ok(call.new_list(kept))
}

fn has(call: &Call<'_>) -> Outcome {
    let call = Call { arguments: &[call.any(0)?.clone(), in_any_order(call.any(1)?)], ..*call };
    if matches!(call.known(1)?, Value::Nil) {
        return Ok(false.into());
    }
    Ok(is_among(&call, call.known(0)?, &call.list(1)?.items)?.into())
}

/// The items of a list that are set, each as a string. Any other value is a list of itself.
fn strings(call: &Call<'_>, value: &Value) -> Outcome<Vec<Text>> {
    call.work.spend_on_value(value, call.at)?;
    let items = match value {
        Value::List(list) => &list.items[..],
        Value::Unknown(..) => return Err(NoValue::NotKnown),
        _ => std::slice::from_ref(value),
    };
    let set = items.iter().filter(|item| !matches!(item, Value::Nil));
    set.map(|item| go::plain(item, call.at).ok_or(NoValue::NotKnown)).collect()
}

fn join(call: &Call<'_>) -> Outcome {
    let (separator, items) = (call.string(0)?, strings(call, call.any(1)?)?);
    call.work.spend_on_bytes(separator.len().saturating_mul(items.len()), call.at)?;
    Ok(go::joined("", &items, separator, "", call.at).into())
}

fn sort(call: &Call<'_>) -> Outcome {
    let list @ Value::List(_) = in_any_order(call.any(0)?) else { return Err(NoValue::NotKnown) };
    let mut items = strings(call, &list)?;
    if items.iter().any(|item| item.known().is_none()) {
        return Err(NoValue::NotKnown);
    }
    items.sort_by(|left, right| left.as_str().cmp(right.as_str()));
    call.new_strings(items)
}
