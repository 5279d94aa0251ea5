//! Finds the known fields that stand in the wrong mapping, which is what a slip of indentation does.

use std::collections::HashSet;

use touchpaper_core::{Data, Fault, Span, Value, rules};

use super::{
    fields::Fields,
    names::{belongs_under, unknown_field},
    schema::Field,
};

const ONE_LEVEL_UP: &str = "it belongs one level up: check its indentation";

/// A mapping of a schema, and its dotted path.
#[derive(Clone)]
struct Level {
    path: String,
    field: Field,
}

impl Level {
    fn below(&self, name: &str, field: &Field) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{}{dot}{name}", self.path), field: *field }
    }

    fn is_home_of(&self, name: &str) -> bool {
        self.field.get(name).is_some_and(|own| !own.is_only_tolerated)
    }

    fn children(&self) -> Vec<Self> {
        let mappings = self.field.inner().filter(|(_, field)| field.has_inner());
        mappings.map(|(name, field)| self.below(name, field)).collect()
    }

    /// How to mend a field `name` that this level does not have, if one nearby does.
    fn advice(&self, parent: Option<&Self>, name: &str) -> Option<String> {
        let children = self.children();
        let grandchildren = children.iter().flat_map(Self::children).collect();
        let siblings = parent.map(Self::children).unwrap_or_default();
        let nearest_first = [Vec::from_iter(parent.cloned()), children, siblings, grandchildren];
        nearest_first.iter().find_map(|levels| {
            let homes = levels.iter().filter(|level| level.is_home_of(name));
            let homes: Vec<&str> = homes.map(|home| &*home.path).collect();
            match homes[..] {
                [] => None,
                [""] => Some(ONE_LEVEL_UP.to_owned()),
                _ => Some(belongs_under(&homes.join("` or `"))),
            }
        })
    }
}

struct Search {
    /// The keys that have a finding already.
    reported: HashSet<Span>,
    faults: Vec<Fault>,
}

impl Search {
    fn visit(&mut self, value: &Value<'_>, level: &Level, parent: Option<&Level>) {
        for entry in value.items().iter().flat_map(Value::entries) {
            let Some(name) = entry.name() else { continue };
            match level.field.get(name) {
                Some(field) if field.has_inner() => {
                    self.visit(entry.value(), &level.below(name, field), Some(level));
                }
                Some(_) => self.look_inside(entry.value(), level),
                None if !self.reported.contains(&entry.key().span()) => {
                    let fault = |help| unknown_field(&rules::UNKNOWN_FIELD, entry).help(help);
                    self.faults.extend(level.advice(parent, name).map(fault));
                }
                None => {}
            }
        }
    }

    /// Any key may stand in a mapping whose fields are not declared, such as `tags`. But a block under
    /// the name of one of `level`'s own fields has slipped in from there.
    fn look_inside(&mut self, value: &Value<'_>, level: &Level) {
        for entry in value.items().iter().flat_map(Value::entries) {
            let is_block = match entry.value().data() {
                Data::List(_) | Data::Table(_) => true,
                Data::String(text) | Data::Partial(text) => text.contains('\n'),
                _ => false,
            };
            if is_block
                && level.is_home_of(entry.key().as_str())
                && self.reported.insert(entry.key().span())
            {
                self.faults.push(unknown_field(&rules::UNKNOWN_FIELD, entry).help(ONE_LEVEL_UP));
            }
        }
    }
}

impl Fields<'_> {
    /// Reports each field of `value` that belongs in a mapping near its own, and has no finding yet.
    pub fn check_placement(&mut self, value: &Value<'_>, schema: &Field) {
        let reported = self.diagnostics.faults.iter().map(Fault::span).collect();
        let mut search = Search { reported, faults: Vec::new() };
        search.visit(value, &Level { path: String::new(), field: *schema }, None);
        self.diagnostics.faults.append(&mut search.faults);
    }
}
