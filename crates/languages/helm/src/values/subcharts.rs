//! Merges values as Helm does: the user's layers, then each chart's defaults, down through the subcharts.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Unknown, Value as Input};

use super::layers::{Layers, Nulls};
use crate::{
    Release,
    chart::{Family, Member},
    value::{Map, Value, derived, field_of},
    work::GivenUp,
};

/// Whether a subchart is installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Enabled {
    Yes,
    No,
    Unknown(Unknown),
}

/// For each member of a family, its values and whether it is installed.
pub(crate) type Merged = Vec<(Rc<Map>, Enabled)>;

/// Values of which nothing is known, for every member.
pub(crate) fn unknown_values(layers: &Layers<'_>, family: &Family<'_>, unknown: Unknown) -> Merged {
    let open =
        |member: &Member<'_>| (layers.open_map(field_of(unknown, &member.path)), Enabled::Yes);
    family.members.iter().map(open).collect()
}

/// The values of each member, with those of `release` over the defaults.
pub(crate) fn merge(
    layers: &Layers<'_>,
    family: &Family<'_>,
    release: &Release<'_>,
) -> Result<Merged, GivenUp> {
    let (members, given) = (&family.members[..], &release.values);
    let defaults_of = |(index, member): (usize, &Member<'_>)| match index {
        0 if release.replaces_defaults => Ok(layers.empty_map()),
        _ => layers.stack(&member.folder.defaults),
    };
    let defaults: Result<_, _> = members.iter().enumerate().map(defaults_of).collect();
    let merged = members.iter().map(|_| (layers.empty_map(), Enabled::Yes)).collect();
    let mut merger = Merger { layers, members, defaults: defaults?, merged };
    // Conditions see the defaults of every subchart, and templates only of those that are installed.
    merger.add_defaults(0, layers.stack(given)?, Nulls::Delete)?;
    if members.len() > 1 {
        merger.decide_conditions();
        (0..members.len()).rev().try_for_each(|index| merger.import_defaults(index))?;
        merger.add_defaults(0, layers.stack(given)?, Nulls::Delete)?;
    }
    Ok(merger.merged)
}

struct Merger<'m> {
    layers: &'m Layers<'m>,
    members: &'m [Member<'m>],
    defaults: Vec<Rc<Map>>,
    merged: Merged,
}

impl Merger<'_> {
    fn installed_children(&self, index: usize) -> Vec<usize> {
        let children = self.members[index].children.iter().copied();
        children.filter(|child| self.merged[*child].1 != Enabled::No).collect()
    }

    fn decide_conditions(&mut self) {
        for (index, member) in self.members.iter().enumerate() {
            let Some((values, above)) = member.parent.map(|parent| &self.merged[parent]) else {
                continue;
            };
            self.merged[index].1 = match (*above, is_enabled(member, values, &self.merged[0].0)) {
                (Enabled::No, _) | (_, Enabled::No) => Enabled::No,
                (Enabled::Unknown(above), Enabled::Unknown(own)) => {
                    Enabled::Unknown(derived(own, above.fingerprint()))
                }
                (Enabled::Yes, only) | (only, Enabled::Yes) => only,
            };
        }
    }

    /// The defaults of a chart that lists its subcharts take in theirs, and what it imports from them.
    fn import_defaults(&mut self, index: usize) -> Result<(), GivenUp> {
        let children = self.installed_children(index).into_iter().map(|child| &self.members[child]);
        let listed: Vec<_> =
            children.filter_map(|child| Some((&child.name, child.dependency.as_ref()?))).collect();
        if listed.is_empty() {
            return Ok(());
        }
        let defaults = self.layers.empty_map();
        self.add_defaults(index, defaults.clone(), Nulls::Stay)?;
        for (name, dependency) in listed {
            for import in
                dependency.get("import-values").and_then(Input::as_list).unwrap_or_default()
            {
                let field = |key| import.get(key).and_then(Input::as_str).unwrap_or_default();
                let from = import
                    .as_str()
                    .map_or(field("child").to_owned(), |key| format!("exports.{key}"));
                let found = find(&defaults, [name.as_str()].into_iter().chain(from.split('.')));
                let Some(mut imported) = self.layers.copy(&found)? else { continue };
                for key in field("parent").rsplit('.').filter(|key| !key.is_empty()) {
                    let inner = std::mem::replace(&mut imported, self.layers.empty_map());
                    imported.insert(key, Value::Map(inner));
                }
                self.layers.copy(&Value::Map(imported))?.map_or(Ok(()), |imported| {
                    self.layers.fill(&defaults, &imported, Nulls::Stay)
                })?;
            }
        }
        self.defaults[index] = defaults;
        Ok(())
    }

    /// Lays `values` over the defaults of a member, and hands each subchart its part.
    fn add_defaults(&mut self, index: usize, values: Rc<Map>, nulls: Nulls) -> Result<(), GivenUp> {
        let (layers, children) = (self.layers, self.installed_children(index));
        let defaults = layers
            .copy(&Value::Map(self.defaults[index].clone()))?
            .unwrap_or_else(|| layers.empty_map());
        let for_children = layers.empty_map();
        for name in children.iter().map(|child| &self.members[*child].name) {
            // A parent's nulls reach a subchart only if the user sets something for that too.
            if values.get(name).is_some_and(|own| own.as_map().is_some()) {
                for_children
                    .entries
                    .borrow_mut()
                    .extend(defaults.entries.borrow_mut().remove_entry(name));
            }
        }
        layers.fill(&values, &for_children, Nulls::Stay)?;
        if nulls == Nulls::Delete {
            // Only at the top does a null delete a null.
            let is_deleted = |key: &str, value: &Value| {
                matches!(value, Value::Nil) && defaults.entries.borrow_mut().remove(key).is_some()
            };
            values.entries.borrow_mut().retain(|key, entry| !is_deleted(key, &entry.value));
        }
        layers.fill(&values, &defaults, nulls)?;
        for child in children {
            self.add_defaults(child, self.hand_down(&values, &self.members[child].name)?, nulls)?;
        }
        self.merged[index].0 = values;
        Ok(())
    }

    /// The part of a parent's values that is a subchart's, with the parent's globals over its own.
    fn hand_down(&self, parent: &Map, name: &str) -> Result<Rc<Map>, GivenUp> {
        let layers = self.layers;
        let map_in = |map: &Map, key| map.get(key).and_then(|value| layers.as_map(&value));
        let values = map_in(parent, name).unwrap_or_else(|| layers.empty_map());
        parent.insert(name, Value::Map(values.clone()));
        // Helm copies two levels, so what a subchart adds further down shows in its parent too.
        let globals =
            layers.shallow_copy(&map_in(parent, "global").unwrap_or_else(|| layers.empty_map()))?;
        for entry in globals.entries.borrow_mut().values_mut() {
            if let Value::Map(inner) = &entry.value {
                entry.value = Value::Map(layers.shallow_copy(inner)?);
            }
        }
        if let Some(own) = map_in(&values, "global") {
            // Where only one of the two is a map, the subchart's own stays.
            let may_merge = |own: &Value, inherited: &Value| {
                [own, inherited].iter().any(|value| matches!(value, Value::Unknown(..)))
                    || own.as_map().is_some() == inherited.as_map().is_some()
            };
            globals
                .entries
                .borrow_mut()
                .retain(|key, entry| own.get(key).is_none_or(|own| may_merge(&own, &entry.value)));
            layers.fill(&globals, &own, Nulls::Stay)?;
        }
        values.insert("global", Value::Map(globals));
        Ok(values)
    }
}

/// The first condition that is a boolean decides. Without one, any tag that is true does.
fn is_enabled(member: &Member<'_>, parent: &Rc<Map>, top: &Rc<Map>) -> Enabled {
    let field = |key| member.dependency.as_ref().and_then(|dependency| dependency.get(key));
    let conditions =
        field("condition").and_then(Input::as_str).unwrap_or_default().trim().split(',');
    let conditions: Vec<Value> = conditions.map(|path| find(parent, path.split('.'))).collect();
    let tags =
        field("tags").and_then(Input::as_list).unwrap_or_default().iter().filter_map(Input::as_str);
    let mut tags: Vec<Value> = tags.map(|tag| find(top, ["tags", tag])).collect();
    tags.sort_by_key(|tag| tag.truth().map_or(1, |is_true| if is_true { 0 } else { 2 }));
    let mut deciding = conditions
        .iter()
        .chain(&tags)
        .filter(|value| matches!(value, Value::Bool(..) | Value::Unknown(..)));
    match deciding.next() {
        Some(Value::Bool(false, _)) => Enabled::No,
        Some(Value::Unknown(first, _)) => {
            Enabled::Unknown(deciding.fold(*first, |all, next| match next {
                Value::Unknown(next, _) => derived(all, next.fingerprint()),
                _ => derived(all, Fingerprint::of(next.truth())),
            }))
        }
        _ => Enabled::Yes,
    }
}

fn find<'k>(map: &Rc<Map>, keys: impl IntoIterator<Item = &'k str>) -> Value {
    keys.into_iter().fold(Value::Map(map.clone()), |value, key| match value {
        Value::Map(map) if !key.is_empty() => map.get(key).unwrap_or_default(),
        Value::Unknown(unknown, _) => field_of(unknown, key).into(),
        _ => Value::Nil,
    })
}
