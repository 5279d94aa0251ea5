//! One value of a node, fit to show.

use serde::{Serialize, Serializer, ser::SerializeMap};
use touchpaper_core::{Data, Inline, Location, Span, Value, conceal};

/// Where a node's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// The user's own settings.
    UserData,
    /// The program that launches the node, perhaps from another field of the user's.
    Launcher,
    /// The node works it out.
    Computed,
    /// The image, or a program in it.
    Default,
}

/// What may be said of a value.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    Known(Value<'static>),
    Secret,
    /// With the reason.
    Unknown(String),
    /// Other settings take its default away.
    Dropped,
}

/// One value of a node, with its source. It holds no secret value.
#[derive(Clone, Debug)]
pub struct ShownSetting {
    pub(super) key: String,
    pub(super) content: Content,
    pub(super) origin: Origin,
    pub(super) detail: Option<&'static str>,
    pub(super) is_assumed: bool,
    pub(super) span: Span,
    pub(super) place: Option<Location>,
}

impl ShownSetting {
    /// The full dotted setting, spelled as in findings.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The value as TOML on one line, unless it is secret, not known or dropped.
    pub fn value(&self) -> Option<String> {
        match &self.content {
            Content::Known(value) => Some(conceal(&Inline(value).to_string())),
            _ => None,
        }
    }

    /// Whether its value is withheld.
    pub fn is_secret(&self) -> bool {
        self.content == Content::Secret
    }

    /// Why its value is not known, if it is not.
    pub fn unknown(&self) -> Option<&str> {
        match &self.content {
            Content::Unknown(reason) => Some(reason),
            _ => None,
        }
    }

    /// Where it comes from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The formula of a computed value, or whose default it is.
    pub fn detail(&self) -> Option<&'static str> {
        self.detail
    }

    /// Whether it was not read from this release's sources, but carried over from another's.
    pub fn is_assumed(&self) -> bool {
        self.is_assumed
    }

    /// The file and line that set it, if any does.
    pub fn place(&self) -> Option<(&str, usize)> {
        self.place.as_ref().map(|place| (place.file(), place.line()))
    }
}

pub(super) fn serialize_by_key<S: Serializer>(
    settings: &[ShownSetting],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(settings.iter().map(|setting| (setting.key(), setting)))
}

impl Serialize for ShownSetting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        let value = match &self.content {
            Content::Known(value) => Some(Typed(value)),
            _ => None,
        };
        fields.serialize_entry("value", &value)?;
        fields.serialize_entry("from", &self.origin)?;
        if let Some((file, line)) = self.place() {
            fields.serialize_entry("file", file)?;
            fields.serialize_entry("line", &line)?;
        }
        if let Some(detail) = self.detail {
            fields.serialize_entry("detail", detail)?;
        }
        if let Some(reason) = self.unknown() {
            fields.serialize_entry("unknown", reason)?;
        }
        if self.is_secret() {
            fields.serialize_entry("secret", &true)?;
        }
        if self.is_assumed {
            fields.serialize_entry("assumed", &true)?;
        }
        fields.end()
    }
}

/// A value in its own type. [`Value`] itself does not serialise, since it may be a secret.
struct Typed<'v>(&'v Value<'v>);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.data() {
            Data::String(text) | Data::Plain(text) | Data::Datetime(text) => {
                serializer.serialize_str(text)
            }
            Data::Integer(integer) => serializer.serialize_i64(*integer),
            Data::Float(float) => serializer.serialize_f64(*float),
            Data::Boolean(boolean) => serializer.serialize_bool(*boolean),
            Data::List(items) => serializer.collect_seq(items.iter().map(Typed)),
            Data::Table(table) => serializer.collect_map(
                table.iter().map(|entry| (entry.key().as_str(), Typed(entry.value()))),
            ),
            _ => serializer.serialize_none(),
        }
    }
}
