//! TOML 1.1, which Karpenter reads and writes out again as 1.0.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};
use touchpaper_core::{Data, Entry, Table, Value};

use super::{Error, Place};

pub(super) fn read<'s>(place: Place<'s>, text: &str) -> Result<Table<'s>, Error> {
    let document =
        DeTable::parse(text).map_err(|error| place.error(error.span(), error.message()))?;
    table(place, document.get_ref(), 1)
}

fn table<'s>(place: Place<'s>, table: &DeTable<'_>, depth: usize) -> Result<Table<'s>, Error> {
    let mut entries = Vec::with_capacity(table.len());
    for (key, inner) in table {
        entries
            .push(Entry::new(place.text(key.span(), key.get_ref()), value(place, inner, depth)?));
    }
    Ok(Table::from_entries(entries, |_, _| ()))
}

fn value<'s>(
    place: Place<'s>,
    value: &Spanned<DeValue<'_>>,
    depth: usize,
) -> Result<Value<'s>, Error> {
    let range = value.span();
    place.check_depth(depth, &range)?;
    let out_of_range = || place.error(Some(value.span()), "the number is out of range");
    let data = match value.get_ref() {
        DeValue::String(string) => return Ok(place.text(range, string).into()),
        DeValue::Float(float) => {
            return Ok(place.float(range, float.as_str().parse().map_err(|_| out_of_range())?));
        }
        DeValue::Datetime(_) => return Ok(place.datetime(range)),
        DeValue::Integer(integer) => Data::Integer(
            i64::from_str_radix(integer.as_str(), integer.radix()).map_err(|_| out_of_range())?,
        ),
        DeValue::Boolean(boolean) => Data::Boolean(*boolean),
        DeValue::Table(inner) => Data::Table(table(place, inner, depth + 1)?),
        DeValue::Array(items) => Data::List(
            items
                .iter()
                .map(|item| self::value(place, item, depth + 1))
                .collect::<Result<_, _>>()?,
        ),
    };
    Ok(Value::new(data, place.span(range)))
}
