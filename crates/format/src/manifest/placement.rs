//! Finds the known fields that stand in the wrong mapping, which is what a slip of indentation does.

use std::collections::HashSet;

use touchpaper_core::{Fault, Span, Value, rules};

use super::{
    fields::{Fields, belongs_under, unknown_field},
    schema::Field,
};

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
            let is_home =
                |level: &&Self| level.field.get(name).is_some_and(|own| !own.is_only_tolerated);
            let homes: Vec<&str> = levels.iter().filter(is_home).map(|home| &*home.path).collect();
            match homes[..] {
                [] => None,
                [""] => Some("it belongs one level up: check its indentation".to_owned()),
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
                None if !self.reported.contains(&entry.key().span()) => {
                    let fault = |help| unknown_field(&rules::UNKNOWN_FIELD, entry).help(help);
                    self.faults.extend(level.advice(parent, name).map(fault));
                }
                _ => {}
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
