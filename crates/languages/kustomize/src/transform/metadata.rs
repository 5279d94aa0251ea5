//! Namespaces, prefixes and suffixes, labels and annotations, images and replicas.

use std::{cell::Cell, collections::BTreeSet};

use touchpaper_core::{Data, Fingerprint, Table, Value};

use super::step::Transform;
use crate::{
    context::{Outcome, fails},
    field_spec::{FieldSpec, Visit},
    fields::{is_null, is_scalar, is_unknown, text, text_of},
    object::Object,
    scalar,
    splice::Splice,
};

pub(super) type Specs = BTreeSet<FieldSpec>;

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Affix {
    Prefix,
    Suffix,
}

impl<'s> Transform<'_, 's> {
    /// Pays for a step that may touch every object, and gives what it depends on.
    fn begin(
        &mut self,
        name: impl std::hash::Hash,
        given: &Value<'s>,
        specs: &Specs,
    ) -> Outcome<Fingerprint> {
        self.all.pay_to_search(self.cx, specs.len(), given.span())?;
        let step = Fingerprint::of((name, specs)).and(self.cx.fingerprint(given));
        self.all.reach_unknown_parts(step, false);
        Ok(step)
    }

    pub(super) fn namespace(
        &mut self,
        given: &Value<'s>,
        specs: &Specs,
        only_unset: bool,
    ) -> Outcome {
        if text_of(given).is_empty() {
            return Ok(());
        }
        let (cx, cause) = (self.cx, given.span());
        let step = self.begin(("namespace", only_unset), given, specs)?;
        let mut namespace = given.clone();
        scalar::make_string(&mut namespace);
        let change = &mut |field: &mut Value<'s>| {
            if is_scalar(field) && (!only_unset || text_of(field).is_empty()) {
                *field = namespace.clone();
            }
            Ok(())
        };
        let mut visit = Visit { blank: Some(Data::Null), cause, step, change };
        let [own, name] =
            ["metadata/namespace", "metadata/name"].map(|path| FieldSpec::new(path, true));
        for object in &mut self.all.objects {
            object.remember_id();
            let first = if object.kind() == "Namespace" { &name } else { &own };
            for spec in specs.iter().chain([first]) {
                spec.visit(cx, object, &mut visit)?;
            }
        }
        Ok(())
    }

    pub(super) fn affix(&mut self, affix: Affix, given: &Value<'s>, specs: &Specs) -> Outcome {
        if text_of(given).is_empty() {
            return Ok(());
        }
        let (cx, cause) = (self.cx, given.span());
        let step = self.begin(affix, given, specs)?;
        let added = cx.source_of(given);
        let change = &mut |field: &mut Value<'s>| {
            if is_scalar(field) {
                let old = cx.source_of(field);
                let mut joined = Splice::new(cx);
                for part in if affix == Affix::Prefix { [added, old] } else { [old, added] } {
                    joined.keep(part, 0..part.text().len());
                }
                // An object is reported where its own name is written.
                let joined = joined.finish(cause);
                *field = if joined.as_str().is_some() { joined.at(field.span()) } else { joined };
                scalar::make_string(field);
            }
            Ok(())
        };
        let mut visit = Visit { blank: Some(Data::String("".into())), cause, step, change };
        for object in self.all.objects.iter_mut().filter(|object| takes_affixes(object)) {
            for spec in specs {
                if spec.path == "metadata/name" && spec.kinds.include(object.id()) {
                    object.remember_id();
                    match affix {
                        Affix::Prefix => object.prefixes.push(text_of(given).into()),
                        Affix::Suffix => object.suffixes.push(text_of(given).into()),
                    }
                }
                spec.visit(cx, object, &mut visit)?;
            }
        }
        Ok(())
    }

    /// Adds labels or annotations.
    pub(super) fn pairs(&mut self, given: &Value<'s>, specs: &Specs) -> Outcome {
        if given.entries().len() == 0 {
            return Ok(());
        }
        let (cx, cause) = (self.cx, given.span());
        let step = self.begin("pairs", given, specs)?;
        let places = Cell::new(0);
        let change = &mut |field: &mut Value<'s>| {
            places.set(places.get() + 1);
            if is_unknown(field) {
                cx.alter_unknown(field, step);
            } else if field.as_table().is_none() && !is_null(field) {
                return fails(
                    cause,
                    "these would go into a field that is no mapping",
                    "correct the path of the field spec",
                );
            }
            if let (Some(table), Data::Table(mut pairs)) =
                (field.as_table_mut(), cx.copy(given, 0)?.into_data())
            {
                for value in pairs.iter_mut().map(|entry| entry.value_mut()) {
                    if !is_scalar(value) || is_null(value) {
                        *value.data_mut() = Data::String("".into());
                    }
                    scalar::make_string(value);
                }
                table.merge(pairs, &mut |_, _, _| ());
            }
            Ok(())
        };
        let mut visit = Visit { blank: Some(Data::Table(Table::default())), cause, step, change };
        for object in &mut self.all.objects {
            specs.iter().try_for_each(|spec| spec.visit(cx, object, &mut visit))?;
            let places = places.take();
            for label in given.entries().filter(|_| places > 1) {
                object.quirks.note_shared(label.value().span(), places);
            }
        }
        Ok(())
    }

    /// An image that the entry may rewrite becomes unknown.
    pub(super) fn image(&mut self, given: &Value<'s>, specs: &Specs) -> Outcome {
        let (cx, cause) = (self.cx, given.span());
        self.all.pay_to_search(cx, specs.len(), cause)?;
        let step = cx.fingerprint(given);
        let change = &mut |field: &mut Value<'s>| {
            if is_unknown(field) || text_of(field).starts_with(text(given, "name")) {
                cx.obscure(field, step, "`images` rewrites this value, which is not followed");
            }
            Ok(())
        };
        let mut visit = Visit { blank: None, cause, step, change };
        let is_workload = |object: &Object<'_>| object.id().has_own_rules();
        let workloads = FieldSpec::new("spec/containers[]/image", false);
        for object in &mut self.all.objects {
            for spec in specs.iter().chain(is_workload(object).then_some(&workloads)) {
                spec.visit(cx, object, &mut visit)?;
            }
        }
        Ok(())
    }

    pub(super) fn replicas(&mut self, given: &Value<'s>, specs: &Specs) -> Outcome {
        let (cx, cause) = (self.cx, given.span());
        self.all.pay_to_search(cx, specs.len() + 1, cause)?;
        let count =
            given.get("count").cloned().unwrap_or(Value::new(Data::Plain("0".into()), cause));
        let change = &mut |field: &mut Value<'s>| cx.copy(&count, 0).map(|count| *field = count);
        let mut visit =
            Visit { blank: Some(Data::Null), cause, step: cx.fingerprint(given), change };
        let workloads = FieldSpec::new("spec/replicas", false);
        for object in &mut self.all.objects {
            if object.ids().any(|id| id.name == text(given, "name")) {
                for spec in specs.iter().chain(object.id().has_own_rules().then_some(&workloads)) {
                    spec.visit(cx, object, &mut visit)?;
                }
            }
        }
        Ok(())
    }
}

fn takes_affixes(object: &Object<'_>) -> bool {
    !["CustomResourceDefinition", "APIService", "Namespace"].contains(&object.kind())
}
