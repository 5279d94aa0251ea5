//! One side of a plan, and the places and values that are made of it.

use serde_json::Value as Json;
use touchpaper_core::{Data, Entry, Source, Span, Table, Text, Unknown, Value};
use touchpaper_format::Context;

use crate::{
    attribute::Attribute,
    model::{Plan, Planned, When},
};

const UNTIL_APPLIED: &str = "this is not known until the plan is applied";

#[derive(Clone, Copy)]
pub(crate) struct Side<'p, 's> {
    pub(crate) cx: Context<'s>,
    pub(crate) plan: &'p Plan,
    pub(crate) file: &'p str,
    pub(crate) when: When,
    /// Whether each module's manifests are for a cluster of their own.
    pub(crate) has_several_clusters: bool,
}

impl<'p, 's> Side<'p, 's> {
    /// The resources that exist on this side.
    pub(crate) fn resources(self) -> impl Iterator<Item = &'p Planned> {
        self.plan.resources.iter().filter(move |planned| planned.exists(self.when))
    }

    /// The place for what is said of a resource as a whole.
    pub(crate) fn place_of(self, planned: &Planned) -> Span {
        self.add_text(planned, "", false).whole()
    }

    /// `text` as a source of its own. If it `is_sensitive`, no line of it is ever shown.
    pub(crate) fn add_text(self, planned: &Planned, text: &str, is_sensitive: bool) -> Source<'s> {
        let source = self.cx.sources.add_part(self.file, &planned.address, text);
        self.cx.sources.pin(source.whole());
        if is_sensitive {
            self.cx.sources.conceal(source.whole());
        }
        source
    }

    /// `attribute` as a value, with all of it at `place`.
    pub(crate) fn value(self, attribute: Attribute<'_>, place: Span) -> Value<'static> {
        let data = match attribute.value {
            _ if attribute.is_unknown() => {
                let unknown = self.cx.sources.unknown(Unknown::new(place, UNTIL_APPLIED));
                return Value::new(Data::Unknown, unknown);
            }
            Json::Null => Data::Null,
            Json::Bool(boolean) => Data::Boolean(*boolean),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Data::Integer(integer),
                None => Data::Float(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => Data::String(text.clone().into()),
            Json::Array(items) => Data::List(
                (0..items.len()).map(|index| self.value(attribute.get(index), place)).collect(),
            ),
            Json::Object(_) => {
                let entries = attribute.names().into_iter().map(|name| {
                    Entry::new(
                        Text::new(name.to_owned(), place),
                        self.value(attribute.get(name), place),
                    )
                });
                Data::Table(Table::from_entries(entries.collect(), |_, _| {}))
            }
        };
        Value::new(data, place)
    }
}
