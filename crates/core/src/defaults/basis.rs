//! What a default is worked out from, and what it comes to.

use crate::{Data, Image, InstanceType, Table, Value, table::split_path};

/// Why a value with a placeholder in it is not known.
pub const FILLED_IN_LATER: &str = "it is filled in later";

/// What is known of the value of one setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome<'a> {
    /// It has this value.
    Known(Value<'a>),
    /// It has none.
    Unset,
    /// It has one, of which only these words are known.
    Described(&'static str),
    /// Nothing is known, for this reason.
    Unknown(&'static str),
}

impl<'a> Outcome<'a> {
    /// For what follows from a value that is not known.
    pub const DEPENDS_ON_UNKNOWN: Self = Self::Unknown("it depends on a value that is not known");
    /// For what follows from an instance type, where none is given.
    pub const DEPENDS_ON_INSTANCE: Self = Self::Unknown("it depends on the instance type");

    /// The value, if it is known.
    pub fn known(&self) -> Option<&Value<'a>> {
        match self {
            Self::Known(value) => Some(value),
            _ => None,
        }
    }

    /// What `settings` say of the value at `keys`.
    pub(crate) fn written_at<'k>(
        settings: &'a Table<'a>,
        keys: impl IntoIterator<Item = &'k str>,
    ) -> Self {
        const HIDDEN: &str = "a placeholder or a faulty key may set it";
        let (mut table, mut found) = (Some(settings), None);
        for key in keys {
            let Some(outer) = table else { return Self::Unknown(HIDDEN) };
            match outer.get(key) {
                Some(value) => (table, found) = (value.as_table(), Some(value)),
                None if outer.iter().all(|entry| entry.name().is_some()) => return Self::Unset,
                None => return Self::Unknown(HIDDEN),
            }
        }
        found.filter(|value| !value.is_hollow()).map_or(Self::Unset, Self::of)
    }

    /// What is known of a value that the node is given.
    pub(crate) fn of(value: &'a Value<'a>) -> Self {
        if value.refused {
            Self::Unknown("the node refuses it")
        } else if has_placeholder(value) {
            Self::Unknown(FILLED_IN_LATER)
        } else {
            Self::Known(value.borrowed())
        }
    }
}

fn has_placeholder(value: &Value<'_>) -> bool {
    match value.data() {
        Data::Partial(_) | Data::Unknown => true,
        Data::List(items) => items.iter().any(has_placeholder),
        Data::Table(table) => {
            table.iter().any(|entry| entry.key.partial || has_placeholder(&entry.value))
        }
        _ => false,
    }
}

/// One node on one image: all that a default may depend on.
#[derive(Clone, Copy, Debug)]
pub struct Basis<'b> {
    pub(crate) image: Image,
    pub(crate) instance_type: Option<InstanceType>,
    pub(crate) settings: &'b Table<'b>,
}

impl<'b> Basis<'b> {
    /// The image that it boots.
    pub fn image(&self) -> Image {
        self.image
    }

    /// The instance type that it runs on, if that is known.
    pub fn instance_type(&self) -> Option<InstanceType> {
        self.instance_type
    }

    /// What its settings say at a dotted path, before any default.
    pub fn written(&self, path: &str) -> Outcome<'b> {
        let mut rest = Some(path);
        let keys = std::iter::from_fn(|| {
            let (key, deeper) = split_path(rest?);
            rest = deeper;
            Some(key)
        });
        Outcome::written_at(self.settings, keys)
    }

    /// Whether its settings hold anything at a dotted path, if that is known.
    pub fn is_written(&self, path: &str) -> Option<bool> {
        match self.written(path) {
            Outcome::Known(_) => Some(true),
            Outcome::Unset => Some(false),
            _ => None,
        }
    }

    /// Whether its settings hold `wanted` at a dotted path, if that is known.
    pub fn is_written_as(&self, path: &str, wanted: impl Into<Value<'b>>) -> Option<bool> {
        match self.written(path) {
            Outcome::Known(value) => Some(value == wanted.into()),
            Outcome::Unset => Some(false),
            _ => None,
        }
    }
}
