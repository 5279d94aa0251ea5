//! Sprig's arithmetic, which takes any value for a number.

use touchpaper_core::Span;

use super::call::{Call, Function, MANY, NoValue, Outcome};
use crate::{text::Text, value::Value};

pub(super) const ALL: &[Function] = &[
    ("int", 1..=1, |call| Ok(Value::Int(integer(call, 0)?, place(call, 0)))),
    ("int64", 1..=1, |call| Ok(Value::Int64(integer(call, 0)?, place(call, 0)))),
    ("atoi", 1..=1, atoi),
    ("float64", 1..=1, |call| Ok(Value::Float(float(call, 0)?, place(call, 0)))),
    ("floor", 1..=1, |call| Ok(Value::Float(float(call, 0)?.floor(), Span::NONE))),
    ("ceil", 1..=1, |call| Ok(Value::Float(float(call, 0)?.ceil(), Span::NONE))),
    ("add1", 1..=1, |call| Ok(Value::Int64(integer(call, 0)?.wrapping_add(1), Span::NONE))),
    ("add", 1..=MANY, |call| fold(call, |left, right| Some(left.wrapping_add(right)))),
    ("sub", 2..=2, |call| fold(call, |left, right| Some(left.wrapping_sub(right)))),
    ("mul", 1..=MANY, |call| fold(call, |left, right| Some(left.wrapping_mul(right)))),
    ("div", 2..=2, |call| fold(call, |left, right| (right != 0).then(|| left.wrapping_div(right)))),
    ("mod", 2..=2, |call| fold(call, |left, right| (right != 0).then(|| left.wrapping_rem(right)))),
    ("max", 1..=MANY, |call| fold(call, |left, right| Some(left.max(right)))),
    ("min", 1..=MANY, |call| fold(call, |left, right| Some(left.min(right)))),
    ("until", 1..=1, |call| {
        steps(call, 0, call.integer(0)?, if call.integer(0)? < 0 { -1 } else { 1 })
    }),
    ("untilStep", 3..=3, |call| steps(call, call.integer(0)?, call.integer(1)?, call.integer(2)?)),
];

/// Where an argument is written, so that a conversion keeps the place.
fn place(call: &Call<'_>, index: usize) -> Span {
    match call.arguments.get(index) {
        Some(Value::Int(_, written) | Value::Int64(_, written) | Value::Float(_, written)) => {
            *written
        }
        Some(Value::String(text)) => Text::scalar_place(text),
        _ => Span::NONE,
    }
}

/// Whether no release of Sprig reads `text` as a number of any kind.
fn is_no_number(text: &str) -> bool {
    !text.starts_with(|first: char| first.is_ascii_digit() || "+-.iInN".contains(first))
        || text.contains(|letter: char| {
            !letter.is_ascii_hexdigit() && !"+-._xXoOpPiInNtTyY".contains(letter)
        })
        || text.starts_with(|first: char| matches!(first, '1'..='9')) && text.ends_with('i')
}

pub(super) fn integer(call: &Call<'_>, index: usize) -> Outcome<i64> {
    match call.any(index)? {
        Value::Int(integer, _) | Value::Int64(integer, _) => Ok(*integer),
        Value::Float(float, _) if float.abs() < 9e18 => Ok(*float as i64),
        Value::Bool(truth, _) => Ok(i64::from(*truth)),
        Value::Nil | Value::List(_) | Value::Map(_) => Ok(0),
        Value::String(_) => match call.string(index)? {
            text if is_no_number(text) => Ok(0),
            text => text
                .parse()
                .ok()
                .filter(|integer: &i64| integer.to_string() == text)
                .ok_or(NoValue::NotKnown),
        },
        _ => Err(NoValue::NotKnown),
    }
}

fn float(call: &Call<'_>, index: usize) -> Outcome<f64> {
    match call.any(index)? {
        Value::Float(float, _) => Ok(*float),
        Value::String(_) if !is_no_number(call.string(index)?) => call
            .string(index)?
            .parse()
            .ok()
            .filter(|float: &f64| float.is_finite())
            .ok_or(NoValue::NotKnown),
        _ => Ok(integer(call, index)? as f64),
    }
}

fn atoi(call: &Call<'_>) -> Outcome {
    let text = call.string(0)?;
    // Go gives the nearest integer for one that is too large.
    let integer = text.parse().ok().or((text.len() < 19).then_some(0)).ok_or(NoValue::NotKnown)?;
    Ok(Value::Int(integer, place(call, 0)))
}

fn fold(call: &Call<'_>, join: fn(i64, i64) -> Option<i64>) -> Outcome {
    let mut result = integer(call, 0)?;
    for index in 1..call.arguments.len() {
        result =
            join(result, integer(call, index)?).ok_or(NoValue::Fails("this divides by zero"))?;
    }
    Ok(Value::Int64(result, Span::NONE))
}

fn steps(call: &Call<'_>, start: i64, stop: i64, step: i64) -> Outcome {
    let (mut items, mut next) = (Vec::new(), start);
    while step > 0 && next < stop || step < 0 && next > stop {
        call.work.spend(1, call.at)?;
        items.push(Value::Int(next, Span::NONE));
        next = next.checked_add(step).ok_or(NoValue::NotKnown)?;
    }
    Ok(Value::List(call.work.heap.list(items, "[]int")))
}
