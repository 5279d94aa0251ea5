//! What changes for a node between two settings trees.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use crate::{
    Data, Format, Inline, Kind, Registry, Release, Setting, Table, Value, Variants, limits,
    one_line, report::Concealed, shown_path,
};

/// Values are cut only where no user data for EC2 could hold them, since they may differ anywhere.
const VALUE_BYTES: usize = limits::EC2_BYTES;

/// How a setting differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// Only the new side has it.
    Added,
    /// Only the old side has it.
    Removed,
    /// The two sides give it different values.
    Changed,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One setting that differs. It holds no secret value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    key: Concealed,
    kind: ChangeKind,
    old: Option<Concealed>,
    new: Option<Concealed>,
    secret: bool,
    cost: Option<String>,
}

impl Change {
    /// The full dotted setting.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// How it differs.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The old value on one line, unless there is none or it is secret.
    pub fn old_value(&self) -> Option<&str> {
        self.old.as_deref()
    }

    /// The new value on one line, unless there is none or it is secret.
    pub fn new_value(&self) -> Option<&str> {
        self.new.as_deref()
    }

    /// Whether the values are withheld.
    pub fn is_secret(&self) -> bool {
        self.secret
    }

    /// The same change without its values.
    #[must_use]
    pub fn withheld(self) -> Self {
        Self { old: None, new: None, secret: true, ..self }
    }

    /// What applying it to a running node costs, where that is known.
    pub fn cost(&self) -> Option<&str> {
        self.cost.as_deref()
    }
}

/// The changes from `old` to `new`, sorted by key. Both have been through the model.
///
/// A [`Data::Partial`] value is one that is decided later; its text says how.
pub fn compare(
    registry: &Registry,
    variants: Variants,
    old: &Table<'_>,
    new: &Table<'_>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    pair_up([Some(old), Some(new)], &mut Vec::new(), &mut |keys, values| {
        changes.extend(change(registry, variants, keys, values));
    });
    changes
}

/// Gives `leaf` the old and the new value of each key that holds no table on one side at least.
fn pair_up<'t>(
    tables: [Option<&'t Table<'t>>; 2],
    keys: &mut Vec<&'t str>,
    leaf: &mut impl FnMut(&[&str], [Option<&Value<'_>>; 2]),
) {
    let entries = tables.into_iter().flatten().flatten();
    let names: BTreeSet<&str> = entries.map(|entry| entry.key.as_str()).collect();
    for name in names {
        let values = tables.map(|table| table?.get(name));
        let inner = values.map(|value| match &value?.data {
            Data::Table(table) => Some(table),
            _ => None,
        });
        let leaves = [0, 1].map(|side| values[side].filter(|_| inner[side].is_none()));
        keys.push(name);
        if leaves.iter().any(Option::is_some) {
            leaf(keys, leaves);
        }
        pair_up(inner, keys, leaf);
        keys.pop();
    }
}

fn change(
    registry: &Registry,
    variants: Variants,
    keys: &[&str],
    [old, new]: [Option<&Value<'_>>; 2],
) -> Option<Change> {
    let setting = registry.setting(keys);
    let meaning = |value: &Value<'_>| {
        let respelled = format(setting, value).and_then(|format| format.meaning?(value.as_str()?));
        let mut value = respelled.map_or_else(|| value.owned(), Value::from);
        setting.and_then(|setting| setting.meaning).inspect(|meaning| meaning(&mut value));
        value
    };
    let is_late = |value: &Value<'_>| matches!(value.data, Data::Partial(_));
    let kind = match (old, new) {
        (Some(old), Some(new)) if meaning(old) == meaning(new) => return None,
        (Some(_), Some(_)) => ChangeKind::Changed,
        (Some(_), None) => ChangeKind::Removed,
        (None, _) => ChangeKind::Added,
    };
    let key = shown_path(["settings"].iter().chain(keys).copied());
    let secret = [old, new].into_iter().flatten().any(|value| registry.is_secret(keys, value));
    let show = |value: Option<&Value<'_>>| {
        let value = value.filter(|_| !secret)?;
        let text = match value.as_text() {
            Some(text) if is_late(value) => format!("({})", text.as_str()),
            _ => summary(setting, value).unwrap_or_else(|| Inline(value).to_string()),
        };
        Some(Concealed::new(&one_line(&text), &[], VALUE_BYTES))
    };
    let cost = setting.and_then(|setting| setting.cost(variants));
    Some(Change {
        key: Concealed::new(&one_line(&key), &[], limits::TEXT_BYTES),
        kind,
        old: show(old),
        new: show(new),
        secret,
        cost,
    })
}

fn summary(setting: Option<&Setting>, value: &Value<'_>) -> Option<String> {
    format(setting, value)?.summarise?(value.as_str()?)
}

fn format(setting: Option<&Setting>, value: &Value<'_>) -> Option<&'static Format> {
    match setting?.kind.form(Release::LATEST, &mut |form| form.has_type_of(&value.data))? {
        Kind::Text(format) => Some(format),
        _ => None,
    }
}
