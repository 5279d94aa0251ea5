//! Puts every field of an object into a [`Delivery`], as its schema declares it.

use touchpaper_core::{Data, Entry, Inline, Sources, Span, Unknown, Value, shown_key};
use touchpaper_fleet::{Consequence, Delivery, Digest};
use touchpaper_syntax::scalar::typed_1_1;

use super::schema::{Effect, Empty, Field};

/// What holds for a field that no schema names.
const STRANGER: Field = Field::new(&[]);

/// Watches the fields of one object.
pub struct Watcher<'w> {
    /// Every text that has been read.
    pub sources: &'w Sources,
    /// What it adds to.
    pub delivery: &'w mut Delivery,
    /// What a reason puts before a field's name, such as `the pool's `.
    pub owner: &'w str,
    /// What follows from the fields that [count](Field::counts).
    pub usual: Consequence,
}

/// How values compare, which a field passes on to those below it.
#[derive(Clone, Copy)]
struct Comparison<'s> {
    sources: &'s Sources,
    when_empty: Empty,
    is_unordered: bool,
    canonical: Option<fn(&str) -> Option<String>>,
}

impl Watcher<'_> {
    /// Watches each field of `value`. One that `schema` does not declare is never harmless.
    pub fn watch(mut self, value: &Value<'_>, schema: &Field) {
        self.visit("", value, schema, Comparison::new(self.sources));
    }

    fn visit(&mut self, path: &str, value: &Value<'_>, field: &Field, above: Comparison<'_>) {
        let consequence = match field.effect {
            Effect::Ignored => return,
            Effect::Usual => self.usual,
            Effect::Is(consequence) => consequence,
            Effect::Undeclared if field.has_inner() && has_only_known_keys(value) => {
                let dot = if path.is_empty() { "" } else { "." };
                for entry in value.entries() {
                    let path = format!("{path}{dot}{}", shown_key(entry.key().as_str()));
                    self.visit(&path, entry.value(), inner(field, entry), above.within(field));
                }
                return;
            }
            Effect::Undeclared => Consequence::UNDECLARED,
        };
        let name = match path {
            "" => format!("{}content", self.owner),
            path => format!("{}`{path}`", self.owner),
        };
        self.delivery.watch(name, above.digest(value, field), consequence);
    }
}

fn has_only_known_keys(value: &Value<'_>) -> bool {
    value.as_table().is_some() && value.entries().all(|entry| entry.name().is_some())
}

fn inner(field: &Field, entry: &Entry<'_>) -> &'static Field {
    entry.name().and_then(|name| field.get(name)).unwrap_or(&STRANGER)
}

impl<'s> Comparison<'s> {
    fn new(sources: &'s Sources) -> Self {
        Self { sources, when_empty: Empty::Counts, is_unordered: false, canonical: None }
    }

    fn within(self, field: &Field) -> Self {
        Self {
            when_empty: field.when_empty.unwrap_or(self.when_empty),
            is_unordered: self.is_unordered || field.is_unordered,
            canonical: field.canonical.or(self.canonical),
            ..self
        }
    }

    /// There is none for a value that means the same as its absence.
    fn digest(self, value: &Value<'_>, field: &Field) -> Option<Digest> {
        let own = self.within(field);
        let parts: Vec<Digest> = match value.data() {
            _ if matches!(field.effect, Effect::Ignored) => return None,
            Data::Null | Data::Unknown | Data::Partial(_) => {
                return Digest::of_value(self.sources, value);
            }
            Data::List(items) => {
                let of_item = |item| self.digest(item, field).unwrap_or(Digest::of(()));
                items.iter().map(of_item).collect()
            }
            Data::Table(table) => {
                let of_entry = |entry: &Entry<'_>| {
                    let value = own.digest(entry.value(), inner(field, entry))?;
                    Some(Digest::of_text(self.sources, entry.key()).and(value))
                };
                table.iter().filter_map(of_entry).collect()
            }
            _ => {
                let text = own.spell(&scalar_text(value));
                let is_default = field.default.is_some_and(|default| own.spell(default) == text);
                return (!is_default).then(|| Digest::of(text));
            }
        };
        if parts.is_empty() && own.when_empty == Empty::IsAbsent {
            None
        } else if own.is_unordered {
            Some(Digest::of_set(parts))
        } else {
            Some(Digest::of_all(parts))
        }
    }

    fn spell(self, text: &str) -> String {
        self.canonical.and_then(|canonical| canonical(text)).unwrap_or_else(|| text.to_owned())
    }
}

/// A scalar as it is after decoding, so that `yes` is `true`. A fraction keeps its digits: `1.30` is a version.
fn scalar_text(value: &Value<'_>) -> String {
    match value.data() {
        Data::String(text) => text.to_string(),
        Data::Plain(text) => match typed_1_1(text) {
            Some(Data::Boolean(boolean)) => boolean.to_string(),
            _ => text.to_string(),
        },
        _ => Inline(value).to_string(),
    }
}

/// Stands for `value` in comparisons, as `field` declares it.
pub fn digest(sources: &Sources, value: &Value<'_>, field: &Field) -> Option<Digest> {
    Comparison::new(sources).digest(value, field)
}

/// Something at `span` that is not known, and that a change leaves alone as long as it does `value`.
pub fn unknown_beside(
    sources: &Sources,
    value: &Value<'_>,
    span: Span,
    reason: &'static str,
) -> Unknown {
    let digest = Digest::of_value(sources, value).unwrap_or(Digest::of(()));
    Unknown::new(span, reason).computed_from(digest.fingerprint())
}
