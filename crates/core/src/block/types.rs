//! serde and schemars for the types that blocks are made of.

use std::{borrow::Cow, fmt, marker::PhantomData};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

use crate::{Secret, Span, Text};

/// Asks our own deserializer for a string with its place. Any other sees a plain newtype.
pub(super) const SPANNED: &str = "$touchpaper::Text";

impl<'de> Deserialize<'de> for Text<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SPANNED, TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        String::deserialize(inner).map(Text::from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Self::Value, A::Error> {
        let short = || A::Error::custom("expected a string");
        let (source, start, end, partial) = parts.next_element()?.ok_or_else(short)?;
        let text: String = parts.next_element()?.ok_or_else(short)?;
        Ok(Text { text: text.into(), span: Span { source, start, end }, partial })
    }
}

impl JsonSchema for Text<'_> {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": ["string", "number", "boolean"] }, crate::schema::reference()] })
    }
}

impl<'de> Deserialize<'de> for Secret<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Text::deserialize(deserializer).map(Self::new)
    }
}

impl JsonSchema for Secret<'_> {
    fn schema_name() -> Cow<'static, str> {
        Text::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Text::json_schema(generator)
    }
}

/// A map whose keys the user chooses. A repeated key is kept, so that it can be reported.
#[derive(Clone, Debug)]
pub struct Pairs<'a, V>(Vec<(Text<'a>, V)>);

impl<'a, V> Pairs<'a, V> {
    /// Adds a pair.
    pub fn push(&mut self, key: impl Into<Text<'a>>, value: V) {
        self.0.push((key.into(), value));
    }

    /// The pairs, in the order given.
    pub fn as_slice(&self) -> &[(Text<'a>, V)] {
        &self.0
    }
}

impl<V> Default for Pairs<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, K: Into<Text<'a>>, I: Into<V>, V> FromIterator<(K, I)> for Pairs<'a, V> {
    fn from_iter<T: IntoIterator<Item = (K, I)>>(pairs: T) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl<'a, V> IntoIterator for Pairs<'a, V> {
    type Item = (Text<'a>, V);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Pairs<'_, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for PairsVisitor<V> {
    type Value = Pairs<'static, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
    }
}

impl<V: JsonSchema> JsonSchema for Pairs<'_, V> {
    fn schema_name() -> Cow<'static, str> {
        format!("MapOf{}", V::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<V>() })
    }
}

/// Gives a newtype around [`Pairs`] the conversions that callers expect of a map.
#[macro_export]
macro_rules! map_block {
    ($block:ident, $value:ty) => {
        impl<'a, K: Into<$crate::Text<'a>>, V: Into<$value>> FromIterator<(K, V)> for $block<'a> {
            fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
                Self(pairs.into_iter().collect())
            }
        }

        impl<'a, K: Into<$crate::Text<'a>>, V: Into<$value>, const N: usize> From<[(K, V); N]>
            for $block<'a>
        {
            fn from(pairs: [(K, V); N]) -> Self {
                pairs.into_iter().collect()
            }
        }
    };
}
