//! What changes for a node between two settings trees.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{
    Data, Format, Inline, Kind, Registry, Release, Secrecy, Setting, Table, Value, Variants,
    dotted, mentions_secret, one_line, report::without_userinfo,
};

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
    key: String,
    kind: ChangeKind,
    old: Option<String>,
    new: Option<String>,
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
    let mut sides = BTreeMap::new();
    for (side, table) in [old, new].into_iter().enumerate() {
        flatten(table, &mut Vec::new(), &mut |keys, value| {
            sides.entry(keys.to_vec()).or_insert([None, None])[side] = Some(value);
        });
    }
    sides
        .into_iter()
        .filter_map(|(keys, values)| change(registry.setting(&keys), variants, &keys, values))
        .collect()
}

fn flatten<'t>(
    table: &'t Table<'t>,
    keys: &mut Vec<&'t str>,
    leaf: &mut impl FnMut(&[&'t str], &'t Value<'t>),
) {
    for entry in table {
        keys.push(entry.key.as_str());
        match &entry.value.data {
            Data::Table(inner) => flatten(inner, keys, leaf),
            _ => leaf(keys, &entry.value),
        }
        keys.pop();
    }
}

fn change(
    setting: Option<&Setting>,
    variants: Variants,
    keys: &[&str],
    [old, new]: [Option<&Value<'_>>; 2],
) -> Option<Change> {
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
    let key = dotted(["settings"].iter().chain(keys).copied());
    let texts = || [old, new].into_iter().flatten().map(|value| Inline(value).to_string());
    let secret = match setting.map(Setting::secrecy) {
        Some(Secrecy::Public) => false,
        Some(Secrecy::IfCredentials) => texts().any(|text| text.contains('@')),
        Some(Secrecy::Secret) => true,
        None => mentions_secret(&key) || texts().any(|text| mentions_secret(&text)),
    };
    let show = |value: Option<&Value<'_>>| {
        let value = value.filter(|_| !secret)?;
        let text = match value.as_text() {
            Some(text) if is_late(value) => format!("({})", text.as_str()),
            _ => summary(setting, value).unwrap_or_else(|| Inline(value).to_string()),
        };
        Some(one_line(&without_userinfo(&text)).into_owned())
    };
    let cost = setting.and_then(|setting| setting.cost(variants));
    Some(Change {
        key: one_line(&key).into_owned(),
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
