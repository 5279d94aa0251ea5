//! Merges values as Helm does: the user's layers, then each chart's defaults, down through the subcharts.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Span, Unknown, Value as Input};

use crate::{
    chart::{Family, Member},
    decode::Decoder,
    value::{ANY_MAP, Entries, Entry, Map, Value, derived, field_of},
    work::GivenUp,
};

/// Whether a subchart is installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Enabled {
    Yes,
    No,
    Unknown(Unknown),
}

/// What a `null` does to the value below it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nulls {
    Stay,
    Delete,
}

pub(crate) struct Merger<'m> {
    pub(crate) decoder: Decoder<'m>,
    pub(crate) family: &'m Family<'m>,
    pub(crate) at: Span,
}

/// For each member of a family, its values and whether it is installed.
pub(crate) type Merged = Vec<(Rc<Map>, Enabled)>;

impl Merger<'_> {
    pub(crate) fn merge(&self, layers: &[Input<'_>]) -> Result<Merged, GivenUp> {
        // Conditions see the defaults of every subchart, and templates only of those that are installed.
        let mut enabled = vec![Enabled::Yes; self.family.members.len()];
        let mut values = self.merge_for(layers, &enabled)?;
        for (index, member) in self.family.members.iter().enumerate() {
            if let Some(parent) = member.parent {
                enabled[index] =
                    match (enabled[parent], is_enabled(member, &values[parent], &values[0])) {
                        (Enabled::No, _) | (_, Enabled::No) => Enabled::No,
                        (Enabled::Unknown(above), Enabled::Unknown(own)) => {
                            Enabled::Unknown(derived(own, above.fingerprint()))
                        }
                        (Enabled::Yes, only) | (only, Enabled::Yes) => only,
                    };
            }
        }
        if enabled.contains(&Enabled::No) {
            values = self.merge_for(layers, &enabled)?;
        }
        Ok(values.into_iter().zip(enabled).collect())
    }

    /// Values of which nothing is known, for every member.
    pub(crate) fn unknown_values(&self, unknown: Unknown) -> Merged {
        let open =
            |member: &Member<'_>| (self.open_map(field_of(unknown, &member.path)), Enabled::Yes);
        self.family.members.iter().map(open).collect()
    }

    fn merge_for(
        &self,
        layers: &[Input<'_>],
        enabled: &[Enabled],
    ) -> Result<Vec<Rc<Map>>, GivenUp> {
        let mut all: Vec<Rc<Map>> = Vec::new();
        for (member, enabled) in self.family.members.iter().zip(enabled) {
            let values = match member.parent {
                _ if *enabled == Enabled::No => self.empty_map(),
                Some(parent) => self.hand_down(&all[parent], &member.name)?,
                None => self.stack(layers)?,
            };
            if *enabled != Enabled::No {
                self.add_defaults(member, &values)?;
            }
            all.push(values);
        }
        Ok(all)
    }

    /// One map of all `layers`, of which the last wins.
    fn stack(&self, layers: &[Input<'_>]) -> Result<Rc<Map>, GivenUp> {
        let mut below = self.empty_map();
        for layer in layers {
            let Some(layer) = self.as_map(&self.decoder.decode(layer, true)?) else { continue };
            self.fill(&layer, &below, Nulls::Stay)?;
            below = layer;
        }
        Ok(below)
    }

    fn add_defaults(&self, member: &Member<'_>, values: &Map) -> Result<(), GivenUp> {
        let defaults = self.stack(&member.folder.defaults)?;
        let for_children = self.empty_map();
        for child in member.children.iter().map(|index| &self.family.members[*index]) {
            // A parent's nulls reach a subchart only if the user sets something for that too.
            if values.get(&child.name).is_some_and(|own| own.as_map().is_some()) {
                for_children
                    .entries
                    .borrow_mut()
                    .extend(defaults.entries.borrow_mut().remove_entry(&child.name));
            }
            if let Some(imports) =
                child.dependency.as_ref().and_then(|entry| entry.get("import-values"))
            {
                let reason = "the values that a chart imports from a subchart are not followed";
                defaults.open_to(Unknown::new(imports.span(), reason));
            }
        }
        self.fill(values, &for_children, Nulls::Stay)?;
        self.fill(values, &defaults, Nulls::Delete)
    }

    /// The part of a parent's values that is a subchart's, with the parent's globals over its own.
    fn hand_down(&self, parent: &Map, name: &str) -> Result<Rc<Map>, GivenUp> {
        let map_in = |map: &Map, key| map.get(key).and_then(|value| self.as_map(&value));
        let values = map_in(parent, name).unwrap_or_else(|| self.empty_map());
        parent.insert(name, Value::Map(values.clone()));
        let inherited = parent.get("global").unwrap_or_default();
        self.decoder.work.spend_on_value(&inherited, self.at)?;
        let globals = self
            .as_map(&self.decoder.work.heap.deep_copy(&inherited))
            .unwrap_or_else(|| self.empty_map());
        if let Some(own) = map_in(&values, "global") {
            self.fill(&globals, &own, Nulls::Stay)?;
        }
        values.insert("global", Value::Map(globals));
        Ok(values)
    }

    /// Adds to `upper` whatever it lacks of `lower`, at any depth.
    fn fill(&self, upper: &Map, lower: &Map, nulls: Nulls) -> Result<(), GivenUp> {
        let mut below = lower.snapshot();
        self.decoder.work.spend(1 + below.len() / 4, self.at)?;
        if let Some(rest) = lower.rest.get() {
            for (key, _) in
                upper.entries.borrow().iter().filter(|(_, entry)| entry.value.as_map().is_some())
            {
                below.entry(key.clone()).or_insert_with(|| Value::from(field_of(rest, key)).into());
            }
        }
        for (key, below) in below {
            let own = upper.entries.borrow_mut().remove(&key);
            let entry = match (own, upper.rest.get()) {
                (Some(Entry { value: Value::Nil, .. }), _) if nulls == Nulls::Delete => continue,
                (Some(own), _) => {
                    Entry { value: self.over(own.value, &below.value, nulls)?, ..own }
                }
                (None, _) if nulls == Nulls::Delete && matches!(below.value, Value::Nil) => {
                    continue;
                }
                (None, Some(rest)) => Entry {
                    value: self.veiled(field_of(rest, &key), &below.value, nulls)?,
                    ..below
                },
                (None, None) if nulls == Nulls::Delete && below.value.as_map().is_some() => Entry {
                    value: self.over(Value::Map(self.empty_map()), &below.value, nulls)?,
                    ..below
                },
                (None, None) => below,
            };
            upper.entries.borrow_mut().insert(key, entry);
        }
        lower.rest.get().into_iter().for_each(|rest| upper.open_to(rest));
        Ok(())
    }

    /// Maps merge, and anything else replaces what is below it. An unknown may be a map.
    fn over(&self, upper: Value, lower: &Value, nulls: Nulls) -> Result<Value, GivenUp> {
        let is_either_a_map = upper.as_map().or(lower.as_map()).is_some();
        match (self.as_map(&upper), self.as_map(lower), &upper, lower) {
            (Some(upper), Some(lower), ..) if is_either_a_map => {
                self.fill(&upper, &lower, nulls)?;
                Ok(Value::Map(upper))
            }
            (_, _, Value::Unknown(upper, _), Value::Unknown(lower, _)) => {
                Ok(derived(*upper, lower.fingerprint()).into())
            }
            _ => Ok(upper),
        }
    }

    /// What becomes of `lower` under a layer that may or may not replace it with `unknown`.
    fn veiled(&self, unknown: Unknown, lower: &Value, nulls: Nulls) -> Result<Value, GivenUp> {
        if lower.as_map().is_some() {
            return self.over(unknown.into(), lower, nulls);
        }
        Ok(derived(
            unknown,
            self.decoder.work.trace(std::slice::from_ref(lower), self.at)?.fingerprint,
        )
        .into())
    }

    fn as_map(&self, value: &Value) -> Option<Rc<Map>> {
        match value {
            Value::Map(map) => Some(map.clone()),
            Value::Unknown(unknown, _) => Some(self.open_map(*unknown)),
            _ => None,
        }
    }

    fn empty_map(&self) -> Rc<Map> {
        self.decoder.work.heap.map(Entries::new(), ANY_MAP)
    }

    fn open_map(&self, rest: Unknown) -> Rc<Map> {
        let map = self.empty_map();
        map.open_to(rest);
        map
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
