//! Reads nested values by the AWS provider's names, however they are spelt.

use touchpaper_core::{Data, Text, Value};

/// Whether two names are the same but for capitals and underscores, as `ami_type` and `AmiType` are.
pub(crate) fn is_same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(left).eq(letters(right))
}

/// The field `name` of a table, unless it is null. A block of Terraform's is a list of one table.
pub fn field<'v, 'a>(block: &'v Value<'a>, name: &str) -> Option<&'v Value<'a>> {
    let mut entries = block.items().first()?.entries();
    let entry = entries.find(|entry| is_same_name(entry.key().as_str(), name))?;
    Some(entry.value()).filter(|value| !matches!(value.data(), Data::Null))
}

/// The [`field`] at the end of a dotted path.
pub fn find<'v, 'a>(block: &'v Value<'a>, path: &str) -> Option<&'v Value<'a>> {
    path.split('.').try_fold(block, field)
}

/// Whether a value, or the one block in it, is not known at all.
pub(crate) fn is_unknown(block: &Value<'_>) -> bool {
    block.items().first().is_some_and(|value| matches!(value.data(), Data::Unknown))
}

/// A scalar as text, which may have holes.
pub(crate) fn text(value: &Value<'_>) -> Option<Text<'static>> {
    match value.data() {
        Data::Integer(integer) => Some(Text::new(integer.to_string(), value.span())),
        Data::Boolean(boolean) => Some(Text::new(boolean.to_string(), value.span())),
        _ => value.as_text().map(Text::into_owned),
    }
}

/// Whether a switch is on, if that is known. One that is not given is off.
pub(crate) fn is_on(switch: Option<&Value<'_>>) -> Option<bool> {
    let Some(value) = switch else { return Some(false) };
    Some(text(value)?.known()?.eq_ignore_ascii_case("true"))
}
