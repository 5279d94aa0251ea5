//! Comparisons, tests and defaults.

use std::cmp::Ordering;

use super::call::{Call, Function, MANY, NoValue, Outcome, mismatch};
use crate::{
    encode::go,
    failure::COMPARES_FLOAT,
    text::Test,
    value::{Hint, STRUCT, Value},
    work::NOT_EVALUATED,
};

pub(super) const ALL: &[Function] = &[
    ("not", 1..=1, |call| negated(call, call.any(0)?)),
    ("empty", 1..=1, |call| negated(call, call.any(0)?)),
    ("eq", 2..=MANY, equals),
    ("ne", 2..=2, |call| negated(call, &equals(call)?)),
    ("lt", 2..=2, |call| Ok(order(call)?.is_lt().into())),
    ("le", 2..=2, |call| Ok(order(call)?.is_le().into())),
    ("gt", 2..=2, |call| Ok(order(call)?.is_gt().into())),
    ("ge", 2..=2, |call| Ok(order(call)?.is_ge().into())),
    ("deepEqual", 2..=2, |call| Ok(are_deeply_equal(call.known(0)?, call.known(1)?).into())),
    ("default", 1..=MANY, default),
    ("coalesce", 0..=MANY, |call| Ok(first_that_is(true, call)?.unwrap_or_default())),
    ("any", 0..=MANY, |call| Ok(first_that_is(true, call)?.is_some().into())),
    ("all", 0..=MANY, |call| Ok(first_that_is(false, call)?.is_none().into())),
    ("ternary", 3..=3, ternary),
    ("required", 2..=2, required),
    ("fail", 1..=1, |_| Err(NoValue::Fails("the chart calls `fail` for these values"))),
    ("kindOf", 1..=1, |call| Ok(call.new_string(kind(call.any(0)?)?))),
    ("kindIs", 2..=2, |call| Ok((call.string(0)? == kind(call.any(1)?)?).into())),
    ("typeOf", 1..=1, |call| Ok(call.new_string(type_name(call.any(0)?)?))),
    ("typeIs", 2..=2, has_type),
];

pub(super) fn truth(value: &Value) -> Outcome<bool> {
    value.truth().ok_or(NoValue::NotKnown)
}

fn negated(call: &Call<'_>, value: &Value) -> Outcome {
    if let Some(truth) = value.truth() {
        return Ok((!truth).into());
    }
    let test = call.work.test_of(value, call.at)?;
    Ok(Value::true_when(Test { is_negated: !test.is_negated, ..test }))
}

fn equals(call: &Call<'_>) -> Outcome {
    if let [Value::Unknown(subject, _), constant] | [constant, Value::Unknown(subject, _)] =
        call.arguments
        && let Some(constant) = spelling(call, constant)?
    {
        let test =
            Test { subject: subject.or_at(call.at), constant: Some(constant), is_negated: false };
        return Ok(Value::true_when(test));
    }
    for index in 1..call.arguments.len() {
        let is_equal = match (call.known(0)?, call.known(index)?) {
            (Value::Nil, other) | (other, Value::Nil) => matches!(other, Value::Nil),
            (Value::Bool(left, _), Value::Bool(right, _)) => left == right,
            (left, right) => compare(left, right)?.is_eq(),
        };
        if is_equal {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// One spelling for each string, boolean and integer.
fn spelling(call: &Call<'_>, constant: &Value) -> Outcome<Option<String>> {
    if let Some(string) = constant.as_str() {
        call.work.spend_on_bytes(string.len(), call.at)?;
        return Ok(Some(format!("{string:?}")));
    }
    Ok(match constant {
        Value::Bool(truth, _) => Some(format!("is {truth}")),
        _ => constant.as_integer().map(|integer| integer.to_string()),
    })
}

fn order(call: &Call<'_>) -> Outcome<Ordering> {
    compare(call.known(0)?, call.known(1)?)
}

fn compare(left: &Value, right: &Value) -> Outcome<Ordering> {
    if let Some((left, right)) = left.as_integer().zip(right.as_integer()) {
        return Ok(left.cmp(&right));
    }
    match (left, right) {
        (Value::String(left), Value::String(right)) => Ok(left.as_str().cmp(right.as_str())),
        (Value::Float(left, _), Value::Float(right, _)) => {
            left.partial_cmp(right).ok_or(NoValue::NotKnown)
        }
        (Value::Float(..), other) | (other, Value::Float(..)) if other.as_integer().is_some() => {
            Err(NoValue::Fails(COMPARES_FLOAT))
        }
        _ => Err(NoValue::Fails("this compares values whose types cannot be compared")),
    }
}

/// Go's `reflect.DeepEqual`, for values that are all known.
pub(super) fn are_deeply_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(left), Value::String(right)) => left.as_str() == right.as_str(),
        (Value::List(left), Value::List(right)) => {
            (left.type_name, left.items.len()) == (right.type_name, right.items.len())
                && left
                    .items
                    .iter()
                    .zip(&right.items)
                    .all(|(left, right)| are_deeply_equal(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            let (own, other) = (left.entries.borrow(), right.entries.borrow());
            left.type_name == right.type_name
                && own.keys().eq(other.keys())
                && own
                    .values()
                    .zip(other.values())
                    .all(|(own, other)| are_deeply_equal(&own.value, &other.value))
        }
        _ => left.is_identical_to(right),
    }
}

fn default(call: &Call<'_>) -> Outcome {
    let (fallback, given) = (call.any(0)?, call.arguments.get(1).unwrap_or(&Value::Nil));
    match (given.truth(), fallback.truth()) {
        (Some(is_set), _) => Ok(if is_set { given } else { fallback }.clone()),
        (None, Some(true)) => {
            let unknown =
                call.work.unknown_from("default", call.arguments, call.at, NOT_EVALUATED)?;
            Ok(Value::Unknown(unknown, Hint::Truth(true)))
        }
        (None, _) => Err(NoValue::NotKnown),
    }
}

fn first_that_is(wanted: bool, call: &Call<'_>) -> Outcome<Option<Value>> {
    for value in call.arguments {
        if truth(value)? == wanted {
            return Ok(Some(value.clone()));
        }
    }
    Ok(None)
}

fn ternary(call: &Call<'_>) -> Outcome {
    match call.any(2)? {
        Value::Bool(truth, _) => call.any(usize::from(!truth)).cloned(),
        other => Err(mismatch(other, "`ternary` needs a boolean to choose by")),
    }
}

fn required(call: &Call<'_>) -> Outcome {
    let value = call.any(1)?;
    if matches!(value, Value::Nil) || value.as_str() == Some("") {
        return Err(NoValue::Fails("the chart requires this value, and it is not set"));
    }
    Ok(value.clone())
}

fn kind(value: &Value) -> Outcome<&'static str> {
    Ok(match value {
        Value::Nil => "invalid",
        Value::List(_) => "slice",
        Value::Map(map) if map.type_name != STRUCT => "map",
        _ => type_name(value)?,
    })
}

fn type_name(value: &Value) -> Outcome<&'static str> {
    go::type_name(value).ok_or(NoValue::NotKnown)
}

fn has_type(call: &Call<'_>) -> Outcome {
    let (wanted, value) = (call.string(0)?, call.any(1)?);
    let is_named_type = value.as_map().is_some() && go::type_name(value).is_none();
    // The name of such a type has its package and a dot in it.
    let has_type =
        if is_named_type && !wanted.contains('.') { false } else { wanted == type_name(value)? };
    Ok(has_type.into())
}
