//! The last steps of a build, in which objects learn each other's final names and values.

use std::{collections::HashMap, rc::Rc};

use touchpaper_core::{Data, Fingerprint, Span, Unknown, Value};

use crate::{
    accumulation::Accumulation,
    context::{Context, Outcome},
    field_path::FieldPath,
    field_spec::{FieldSpec, Kinds, Visit},
    fields::{change_scalars, field, is_scalar, text, text_of},
    object::{Object, set},
    scalar,
    selector::is_named_by,
    splice::Splice,
};

/// An object that may have been renamed, as those that refer to it see it.
struct Renamed<'s> {
    name: Value<'s>,
    namespace: Option<Value<'s>>,
    affixes: Affixes,
}

type Affixes = [Vec<Rc<str>>; 2];

fn affixes_of(object: &Object<'_>) -> Affixes {
    [object.prefixes.clone(), object.suffixes.clone()]
}

/// Follows each `nameReference` of the `configurations`.
pub(crate) fn mend_names<'s>(cx: &Context<'s>, all: &mut Accumulation<'s>) -> Outcome {
    let references = std::mem::take(&mut all.configuration.references);
    let step = Fingerprint::of(&references);
    all.reach_unknown_parts(step, false);
    for (kinds, spec) in &references {
        all.pay_to_search(cx, 4, Span::NONE)?;
        let renamed = by_former_name(&all.objects, kinds);
        for object in all.objects.iter_mut().filter(|object| spec.kinds.include(object.id())) {
            let (affixes, namespace) = (affixes_of(object), object.id().namespace.to_owned());
            let follow = |reference: &mut Value<'s>| {
                let name = text_of(reference.get("name").unwrap_or(reference));
                let Some(candidates) = renamed.get(&(namespace.clone(), name.to_owned())) else {
                    return Ok(());
                };
                cx.spend(candidates.len() / 16, reference.span())?;
                match choose(candidates, &affixes) {
                    Some(chosen) if is_scalar(reference) => rename(reference, &chosen.name),
                    Some(chosen) => {
                        set(reference, "name", chosen.name.clone());
                        chosen
                            .namespace
                            .iter()
                            .for_each(|own| set(reference, "namespace", own.clone()));
                    }
                    None => {}
                }
                Ok(())
            };
            let change = &mut |field: &mut Value<'s>| match field.data_mut() {
                Data::List(items) => items.iter_mut().try_for_each(follow),
                _ => follow(field),
            };
            let cause = object.name_span();
            spec.visit(cx, object, &mut Visit { blank: None, cause, step, change })?;
        }
    }
    Ok(())
}

/// A name that is known stays at the place of the reference.
fn rename<'s>(reference: &mut Value<'s>, name: &Value<'s>) {
    let span = if name.as_str().is_some() { reference.span() } else { name.span() };
    *reference = name.clone().at(span);
}

/// The objects of some `kinds`, by their namespace and each name that they have had.
fn by_former_name<'s>(
    objects: &[Object<'s>],
    kinds: &Kinds,
) -> HashMap<(String, String), Vec<Rc<Renamed<'s>>>> {
    let mut renamed: HashMap<_, Vec<_>> = HashMap::new();
    for object in objects.iter().filter(|object| object.former_ids().any(|id| kinds.include(id))) {
        let Some(name) = object.value().find("metadata.name").cloned() else { continue };
        let namespace = object.value().find("metadata.namespace").cloned();
        let entry = Rc::new(Renamed { name, namespace, affixes: affixes_of(object) });
        for id in object.former_ids() {
            let key = (object.id().namespace.to_owned(), id.name.to_owned());
            let known = renamed.entry(key).or_default();
            if known.last().is_none_or(|last| !Rc::ptr_eq(last, &entry)) {
                known.push(Rc::clone(&entry));
            }
        }
    }
    renamed
}

/// Of several that had the name, it is the one that went through the same overlays as the referrer.
fn choose<'c, 's>(candidates: &'c [Rc<Renamed<'s>>], own: &Affixes) -> Option<&'c Renamed<'s>> {
    let mut left: Vec<&Renamed<'s>> = candidates.iter().map(|candidate| &**candidate).collect();
    for allows_none in [true, false] {
        if left.len() > 1 {
            left.retain(|candidate| {
                candidate.affixes.iter().zip(own).all(|(its, own)| {
                    match its.is_empty() != own.is_empty() {
                        true => allows_none,
                        false => its.ends_with(own) || own.ends_with(its),
                    }
                })
            });
        }
    }
    left.first().copied().filter(|first| left.iter().all(|other| other.name == first.name))
}

/// Fills in each `$(NAME)` that `vars` declare, in the fields that `varReference` lists.
pub(crate) fn expand_vars<'s>(cx: &Context<'s>, all: &mut Accumulation<'s>) -> Outcome {
    let Some(cause) = all.vars.first().map(Value::span) else { return Ok(()) };
    let mut values = HashMap::new();
    let mut step = Fingerprint::of("vars");
    for var in &all.vars {
        all.pay_to_search(cx, 4, var.span())?;
        let value = value_of(cx, all, var)?;
        step = step.and(Fingerprint::of(text(var, "name"))).and(cx.fingerprint(&value));
        values.insert(text(var, "name").to_owned(), value);
    }
    let defaults =
        ["metadata/labels", "metadata/annotations"].map(|path| FieldSpec::new(path, false));
    let specs = all.configuration.specs("varReference", &defaults);
    all.pay_to_search(cx, specs.len(), cause)?;
    all.reach_unknown_parts(step.and(Fingerprint::of(&specs)), false);
    let change = &mut |field: &mut Value<'s>| {
        change_scalars(field, &mut |scalar| expand(cx, scalar, &values));
        Ok(())
    };
    let mut visit = Visit { blank: None, cause, step, change };
    for object in &mut all.objects {
        specs.iter().try_for_each(|spec| spec.visit(cx, object, &mut visit))?;
    }
    Ok(())
}

fn value_of<'s>(cx: &Context<'s>, all: &Accumulation<'s>, var: &Value<'s>) -> Outcome<Value<'s>> {
    let path = field(var, "fieldref").map(|reference| text(reference, "fieldPath"));
    let path = path.filter(|path| !path.is_empty()).unwrap_or("metadata.name").replace('[', ".[");
    let path = FieldPath::parse(&path, var.span())?;
    let object = field(var, "objref").and_then(|reference| {
        all.objects.iter().find(|object| object.ids().any(|id| is_named_by(id, reference)))
    });
    if let Some(found) = object.and_then(|object| path.read(object.value())) {
        return cx.copy(found, 0);
    }
    let inputs = cx.fingerprint(var).and(all.unseen().unwrap_or(Fingerprint::of(())));
    let unknown = Unknown::new(var.span(), "the field that this variable stands for is not known");
    Ok(cx.unknown_value(unknown.computed_from(inputs)))
}

fn expand<'s>(cx: &Context<'s>, scalar: &mut Value<'s>, values: &HashMap<String, Value<'s>>) {
    if !text_of(scalar).contains('$') {
        return;
    }
    let source = cx.source_of(scalar);
    let (text, mut done, mut next) = (source.text(), 0, 0);
    let mut expanded = Splice::new(cx);
    let mut is_typed = false;
    while let Some(start) = text[next..].find('$').map(|offset| next + offset) {
        next = start + 1;
        if text[next..].starts_with('$') {
            expanded.keep(source, done..next);
            (done, next) = (next + 1, next + 1);
        } else if text[next..].starts_with('(') {
            let Some(end) = text[next..].find(')').map(|offset| next + offset + 1) else { break };
            if let Some(value) = values.get(&text[start + 2..end - 1]) {
                expanded.keep(source, done..start);
                expanded.insert(value, source.span(start..end));
                let is_whole = start == 0 && end == text.len();
                is_typed = is_whole && matches!(value.data(), Data::Plain(_));
                done = end;
            }
            next = end;
        }
    }
    expanded.keep(source, done..text.len());
    *scalar = expanded.finish(scalar.span());
    if is_typed {
        scalar::unquote(scalar);
    }
}
