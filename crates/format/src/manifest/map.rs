//! Looks into the values of a manifest, without judging them.

use touchpaper_core::{Data, Entry, Fault, Span, Table, Value, rules};

/// A mapping that may be absent. Reading from an absent one gives nothing.
#[derive(Clone, Copy, Default)]
pub struct Map<'d>(pub Option<&'d Value<'d>>);

impl<'d> Map<'d> {
    /// Its entries.
    pub fn entries(self) -> std::slice::Iter<'d, Entry<'d>> {
        self.0.map(Value::entries).unwrap_or_default()
    }

    /// The entry for `key`, unless it is null.
    pub fn entry(self, key: &str) -> Option<&'d Entry<'d>> {
        self.0?.as_table()?.entry(key).filter(|entry| !matches!(entry.value().data(), Data::Null))
    }

    /// The value under `key`, unless it is null.
    pub fn get(self, key: &str) -> Option<&'d Value<'d>> {
        self.entry(key).map(Entry::value)
    }

    /// The entry for `key`, unless it is null, an empty list or an empty mapping.
    pub fn filled(self, key: &str) -> Option<&'d Entry<'d>> {
        self.entry(key)
            .filter(|entry| !entry.value().items().is_empty() && !entry.value().is_hollow())
    }

    /// Where it is.
    pub fn span(self) -> Span {
        self.0.map_or(Span::NONE, Value::span)
    }
}

/// A scalar and its place, as a value.
pub fn located<'a>((scalar, span): (impl Into<Value<'a>>, Span)) -> Value<'a> {
    scalar.into().at(span)
}

/// Calls `visit` with each string of `value` that is known.
pub fn each_string<'v>(value: &'v Value<'v>, visit: &mut impl FnMut(&'v Value<'v>, &'v str)) {
    match value.data() {
        Data::String(text) => visit(value, text),
        Data::List(items) => items.iter().for_each(|item| each_string(item, visit)),
        Data::Table(table) => table.iter().for_each(|entry| each_string(entry.value(), visit)),
        _ => {}
    }
}

/// Takes `key` out of the user's `settings.kubernetes`, because `winner` takes its place.
pub fn overridden(
    kubernetes: &mut Table<'_>,
    key: &str,
    by: Option<&Value<'_>>,
    winner: &str,
    help: &str,
) -> Option<Fault> {
    let entry = kubernetes
        .remove(key)
        .filter(|entry| Some(entry.value()) != by && !entry.value().is_hollow())?;
    let key = format!("settings.kubernetes.{key}");
    let fault = Fault::new(
        &rules::OVERRIDDEN,
        entry.key().span(),
        format!("`{key}` never reaches the node: {winner}"),
    );
    Some(fault.key(key).help(help))
}
