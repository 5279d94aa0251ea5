//! From a module's arguments to the resources that it makes. An argument that no table names is
//! never taken to be harmless.

use std::collections::BTreeSet;

use touchpaper_core::Sources;
use touchpaper_fleet::{Consequence, Digest, Impact, NodeGroup};
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Field, Object, Shape, Term};

use super::source::Call;
use crate::{
    launch::{self, Declared, Uses},
    search::Search,
    terms::{self, Arguments},
};

pub(super) const HARMLESS: Consequence =
    Consequence::new(Impact::None, "that does nothing to running nodes");
pub(super) const UNUSED: Consequence =
    Consequence::new(Impact::None, "the module does not use it for this group");
const OTHER_VERSION: Consequence = Consequence::new(
    Impact::Unknown,
    "another version may give the group other values, which only a plan shows",
);

/// Lists whose order means nothing, and which become only a part of a resource's argument.
const SETS: [&str; 3] =
    ["associated_security_group_ids", "tag_specifications", "vpc_security_group_ids"];

/// An argument of the resource, and the module's arguments that it is made of.
pub(super) type Row = (&'static str, &'static [&'static str]);

/// Where the arguments of a module go in one resource.
pub(super) struct Table {
    /// Those that keep their names.
    pub(super) same: &'static [&'static str],
    pub(super) renamed: &'static [Row],
}

#[derive(Clone, Copy)]
pub(super) enum To {
    /// The managed or autoscaling group.
    Group,
    Template,
}

#[derive(Clone)]
pub(super) struct Translation<'s> {
    sources: &'s Sources,
    /// The module's arguments, without those that say no more than their defaults.
    pub(super) given: Arguments<'s>,
    /// Those that have been accounted for.
    taken: BTreeSet<String>,
    pub(super) group: Declared<'s>,
    pub(super) template: Declared<'s>,
    watched: Vec<(String, Digest, Consequence)>,
}

/// Whether `name` is `pattern`, which may end in `*`.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

impl<'s> Translation<'s> {
    /// `defaults` are the module's, where they are words, numbers or booleans.
    pub(super) fn new(
        search: &mut Search<'_, 's>,
        call: &Call<'_, 's>,
        kind: Kind,
        mut given: Arguments<'s>,
        defaults: &[(&str, &str)],
    ) -> Self {
        given.0.fields.retain(|name, field| {
            let is_default = |(own, default): &(&str, &str)| {
                own == name && field.value.constant().is_some_and(|value| value == *default)
            };
            !launch::is_hollow(&field.value) && !defaults.iter().any(is_default)
        });
        for name in SETS {
            if let Some(field) = given.0.fields.get_mut(name)
                && let Some(mut items) = field.value.as_list().map(<[_]>::to_vec)
            {
                items.sort_by_cached_key(|item| terms::digest(search.cx.sources, item));
                field.value = Term::leaf(Shape::List(items), field.value.span);
            }
        }
        let group = Declared::new(search, kind, call.instance);
        let template = Declared { kind: Kind::LaunchTemplate, ..group.clone() };
        let pin = Digest::of((&call.instance.type_name, &call.instance.version));
        let watched = vec![("the module's version".to_owned(), pin, OTHER_VERSION)];
        let taken = ["create", "region"].map(str::to_owned).into();
        Self { sources: search.cx.sources, given, taken, group, template, watched }
    }

    /// An argument, for which the caller then accounts.
    pub(super) fn take(&mut self, name: &str) -> Option<Field<'s>> {
        self.taken.insert(name.to_owned());
        self.given.field(name).cloned()
    }

    /// Whether a switch is on. If that is not known, a change to it is undeclared.
    pub(super) fn switch(&mut self, name: &str, default: bool) -> Option<bool> {
        let is_on = self.given.flag(name, default)?;
        self.take(name);
        Some(is_on)
    }

    pub(super) fn set(&mut self, to: To, name: &str, field: Field<'s>) {
        let resource = match to {
            To::Group => &mut self.group,
            To::Template => &mut self.template,
        };
        resource.arguments.0.fields.insert(name.to_owned(), field);
    }

    /// Makes an argument of the resource from the module's, unless none of those is given.
    pub(super) fn pass(&mut self, to: To, (name, made_of): (&str, &[&str])) {
        let mut parts = Object::default();
        for part in made_of {
            parts.fields.extend(self.take(part).map(|field| ((*part).to_owned(), field)));
        }
        let Some(mut field) = parts.fields.values().next().cloned() else { return };
        if made_of.len() > 1 {
            field.value = Term::leaf(Shape::Object(parts), field.key);
        }
        self.set(to, name, field);
    }

    pub(super) fn pass_all(&mut self, to: To, table: &Table) {
        table.same.iter().for_each(|name| self.pass(to, (name, &[name])));
        table.renamed.iter().for_each(|row| self.pass(to, *row));
    }

    /// Passes a row on only if the module `does`. Where that is not known, the row is undeclared.
    pub(super) fn pass_if(&mut self, does: Option<bool>, to: To, row: Row) {
        match does {
            Some(true) => self.pass(to, row),
            Some(false) => self.declare(row.1, UNUSED),
            None => {}
        }
    }

    /// Says what follows from the remaining arguments with these names, which may end in `*`.
    pub(super) fn declare(&mut self, patterns: &[&str], consequence: Consequence) {
        for (name, field) in self.given.iter() {
            if patterns.iter().any(|pattern| matches(pattern, name))
                && self.taken.insert(name.to_owned())
            {
                let digest = terms::digest(self.sources, &field.value);
                self.watched.push((format!("`{name}`"), digest, consequence));
            }
        }
    }

    /// Watches something that is no argument of the group's.
    pub(super) fn watch(&mut self, name: String, value: &Term<'s>, consequence: Consequence) {
        self.watched.push((name, terms::digest(self.sources, value), consequence));
    }

    /// The group's use of the template that the module makes.
    pub(super) fn own_template(&self, version: Version) -> Uses<'s> {
        Uses {
            template: Some(self.template.clone()),
            identity: Digest::of("the module's"),
            version,
        }
    }

    /// Has `group` watch all that did not go into a resource.
    pub(super) fn finish(mut self, group: &mut NodeGroup<'s>) {
        self.declare(&["*"], Consequence::UNDECLARED);
        for (name, digest, consequence) in self.watched {
            group.delivery.watch(name, Some(digest), consequence);
        }
        let unseen = self.given.0.rest.map(Digest::unknown);
        group.delivery.watch("what else the group is given", unseen, Consequence::UNDECLARED);
    }
}
