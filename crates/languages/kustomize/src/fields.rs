//! The fields of kustomize's own configuration. It reads them as Go reads JSON, in any case.

use touchpaper_core::{Data, Value};

/// The value of a field, unless it is absent or null.
pub(crate) fn field<'v, 's>(config: &'v Value<'s>, name: &str) -> Option<&'v Value<'s>> {
    let entry = config.entries().find(|entry| entry.key().as_str().eq_ignore_ascii_case(name))?;
    Some(entry.value()).filter(|value| !is_null(value))
}

pub(crate) fn list<'v, 's>(config: &'v Value<'s>, name: &str) -> &'v [Value<'s>] {
    field(config, name).map(Value::items).unwrap_or_default()
}

/// The text of a field, which is empty if it has none.
pub(crate) fn text<'v>(config: &'v Value<'_>, name: &str) -> &'v str {
    field(config, name).map(text_of).unwrap_or_default()
}

pub(crate) fn flag(config: &Value<'_>, name: &str) -> bool {
    matches!(touchpaper_syntax::yaml::typed_1_1(text(config, name)), Some(Data::Boolean(true)))
}

/// The text of a scalar, with any holes. Other values have none.
pub(crate) fn text_of<'v>(value: &'v Value<'_>) -> &'v str {
    match value.data() {
        Data::String(text) | Data::Plain(text) | Data::Partial(text) => text,
        Data::Unknown => "\u{FDD0}",
        _ => "",
    }
}

pub(crate) fn is_null(value: &Value<'_>) -> bool {
    matches!(value.data(), Data::Null)
}

pub(crate) fn is_unknown(value: &Value<'_>) -> bool {
    matches!(value.data(), Data::Unknown)
}

pub(crate) fn is_scalar(value: &Value<'_>) -> bool {
    !matches!(value.data(), Data::List(_) | Data::Table(_))
}

/// How many levels of tables and lists it has.
pub(crate) fn depth_of(value: &Value<'_>) -> usize {
    match value.data() {
        Data::List(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Data::Table(table) => {
            1 + table.iter().map(|entry| depth_of(entry.value())).max().unwrap_or(0)
        }
        _ => 0,
    }
}

/// Calls `visit` for each scalar at any depth.
pub(crate) fn each_scalar<'s>(value: &Value<'s>, visit: &mut impl FnMut(&Value<'s>)) {
    match value.data() {
        Data::List(items) => items.iter().for_each(|item| each_scalar(item, visit)),
        Data::Table(table) => table.iter().for_each(|entry| each_scalar(entry.value(), visit)),
        _ => visit(value),
    }
}

/// Calls `change` for each scalar at any depth.
pub(crate) fn change_scalars<'s>(value: &mut Value<'s>, change: &mut impl FnMut(&mut Value<'s>)) {
    match value.data_mut() {
        Data::List(items) => items.iter_mut().for_each(|item| change_scalars(item, change)),
        Data::Table(table) => {
            table.iter_mut().for_each(|entry| change_scalars(entry.value_mut(), change));
        }
        _ => change(value),
    }
}
