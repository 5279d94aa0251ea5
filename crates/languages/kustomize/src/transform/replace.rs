//! `replacements`, which copy a field of one object into others.

use std::mem::discriminant;

use touchpaper_core::{Data, Fingerprint, Span, Unknown, Value};

use super::step::Transform;
use crate::{
    context::{Context, Outcome, Stop, fails},
    field_path::{FieldPath, Write},
    fields::{field, flag, is_null, is_scalar, is_unknown, list, text, text_of},
    object::Object,
    scalar,
    selector::{Pattern, Selector, is_named_by},
    splice::Splice,
};

const DEFAULT_PATH: &str = "metadata.name";

impl<'s> Transform<'_, 's> {
    /// An entry of `replacements`: one of them, or the path of a file with some.
    pub(super) fn replacement(&mut self, entry: &Value<'s>) -> Outcome {
        let Some(named) = field(entry, "path") else { return self.replace(entry) };
        let stream = self.cx.parse_file(self.cx.read(self.folder, named)?);
        self.all.faults.extend_from_slice(&stream.faults);
        for replacement in stream.documents.first().map(Value::items).unwrap_or_default() {
            let outcome = self.replace(replacement);
            self.note(replacement, outcome);
        }
        Ok(())
    }

    fn replace(&mut self, config: &Value<'s>) -> Outcome {
        let value = match (field(config, "source"), field(config, "sourceValue")) {
            (Some(source), None) => self.source_value(source)?,
            (None, Some(given)) => given.clone(),
            _ => {
                let cause = "this replacement does not have exactly one source";
                return fails(config.span(), cause, "give it a `source`");
            }
        };
        // A fix of the value would reach both the source and its copies.
        self.cx.sources.pin(value.span());
        for target in list(config, "targets") {
            let step = self.cx.fingerprint(&value).and(self.cx.fingerprint(target));
            self.write_to(target, &value, step).map_err(|stop| match stop {
                Stop::Unknown(unknown) => Stop::Unknown(unknown.computed_from(step)),
                other => other,
            })?;
        }
        Ok(())
    }

    fn source_value(&self, source: &Value<'s>) -> Outcome<Value<'s>> {
        let (cx, span) = (self.cx, source.span());
        self.all.pay_to_search(cx, 4, span)?;
        let is_named = |object: &&Object<'_>| object.ids().any(|id| is_named_by(id, source));
        let mut named = self.all.objects.iter().filter(is_named);
        let object = match (named.next(), named.next(), self.all.unseen()) {
            (Some(object), None, _) => object,
            (None, _, Some(unseen)) => {
                let unknown = Unknown::new(span, "this value comes from a part that is not known");
                return Ok(
                    cx.unknown_value(unknown.computed_from(unseen.and(cx.fingerprint(source))))
                );
            }
            (None, ..) => {
                return fails(span, "this source matches no object", "correct its kind and name");
            }
            _ => {
                return fails(
                    span,
                    "this source matches several objects",
                    "give its kind and name",
                );
            }
        };
        let path = field(source, "fieldPath");
        let span = path.map_or(span, Value::span);
        let found =
            FieldPath::parse(path.map_or(DEFAULT_PATH, text_of), span)?.read(object.value());
        let Some(found) = found.filter(|found| !is_empty(found)) else {
            return fails(
                span,
                "the source of this replacement has no such field",
                "correct the path",
            );
        };
        let mut value = cx.copy(found, 0)?;
        match Cut::of(source) {
            _ if is_unknown(&value) => cx.alter_unknown(&mut value, cx.fingerprint(source)),
            Some(cut) => value = cut.part_of(cx, value)?,
            None => {}
        }
        Ok(value)
    }

    fn write_to(&mut self, target: &Value<'s>, value: &Value<'s>, step: Fingerprint) -> Outcome {
        let (cx, span) = (self.cx, target.span());
        let Some(select) = field(target, "select") else {
            return fails(span, "this target selects nothing", "give it a `select`");
        };
        let select = Selector::parse(cx, select)?;
        let rejects = list(target, "reject").iter().map(|reject| Selector::parse(cx, reject));
        let rejects = rejects.collect::<Outcome<Vec<_>>>()?;
        self.all.pay_to_search(
            cx,
            rejects.iter().chain([&select]).map(Selector::weight).sum(),
            span,
        )?;
        let paths = match list(target, "fieldPaths") {
            [] => vec![FieldPath::parse(DEFAULT_PATH, span)?],
            paths => {
                let paths = paths.iter().map(|path| FieldPath::parse(text_of(path), path.span()));
                paths.collect::<Outcome<_>>()?
            }
        };
        let creates = field(target, "options").is_some_and(|options| flag(options, "create"));
        let mut selects_any = false;
        for object in &mut self.all.objects {
            if !select.selects(object) || rejects.iter().any(|reject| reject.rejects(object)) {
                continue;
            }
            selects_any = true;
            let mut untyped = Vec::new();
            for path in &paths {
                let change = &mut |field: &mut Value<'s>, is_new| {
                    let new = match Cut::of(target) {
                        Some(cut) => cut.put_into(cx, field, value, step)?,
                        None => cx.copy(value, path.depth())?,
                    };
                    overwrite(cx, field, new, is_new);
                    if is_new
                        && matches!(field.data(), Data::Plain(text) if scalar::typed(text).is_some())
                    {
                        // A place of its own tells it from its source.
                        *field = cx.slice(cx.source_of(field), 0..text_of(field).len());
                        scalar::unquote(field);
                        untyped.push(field.span());
                    }
                    Ok(())
                };
                path.write(cx, object.edit(cx)?, &mut Write { creates, step, change })?;
            }
            untyped.into_iter().for_each(|created| object.quirks.note_untyped(created));
        }
        if cx.interest.kinds.iter().any(|kind| select.kind.matches(kind)) {
            let names_a_kind = !matches!(select.kind, Pattern::Any);
            self.all.reach_unknown_parts(step, names_a_kind && !selects_any);
        }
        Ok(())
    }
}

fn is_empty(value: &Value<'_>) -> bool {
    is_null(value)
        || !is_scalar(value)
            && value.entries().len() == 0
            && value.as_list().is_none_or(<[_]>::is_empty)
}

/// What unquoted `text` is, unless it is a string.
fn type_of(text: &str) -> Option<Data<'static>> {
    scalar::typed(text).or_else(|| scalar::is_date(text).then(|| Data::Datetime("".into())))
}

/// A scalar keeps its type and takes only the new text. A new one has the type that the text spells.
fn overwrite<'s>(cx: &Context<'s>, field: &mut Value<'s>, mut new: Value<'s>, is_new: bool) {
    let kept_type = match field.data() {
        Data::Plain(text) => type_of(text),
        Data::Null => Some(Data::Null),
        _ => None,
    };
    let is_followed = match kept_type {
        _ if is_unknown(&new) => true,
        // Which type it keeps is not known.
        _ if is_unknown(field) => is_scalar(&new) && type_of(text_of(&new)).is_none(),
        _ if !is_scalar(&new) => is_new || !is_scalar(field),
        _ if !is_scalar(field) => false,
        _ if is_new => {
            // Whether an empty one is a string or null depends on the style of what holds it.
            let is_empty = text_of(&new).is_empty();
            if !text_of(&new).contains('\n') {
                scalar::unquote(&mut new);
            }
            !is_empty
        }
        Some(kept_type) => {
            let new_type = type_of(text_of(&new));
            scalar::unquote(&mut new);
            matches!((&kept_type, &new_type), (Data::Float(_), Some(Data::Integer(_))))
                || new_type
                    .is_some_and(|new_type| discriminant(&new_type) == discriminant(&kept_type))
        }
        None if matches!(field.data(), Data::Plain(_)) => {
            scalar::make_string(&mut new);
            true
        }
        None => {
            scalar::quote(&mut new);
            true
        }
    };
    if !is_followed {
        let reason = "this replacement changes the type of a field, and what kustomize makes of that is not followed";
        cx.obscure(&mut new, cx.fingerprint(field), reason);
    }
    *field = new;
}

/// The `delimiter` and `index` of a source or a target.
struct Cut<'c> {
    delimiter: &'c str,
    index: isize,
    span: Span,
}

impl<'c> Cut<'c> {
    fn of(config: &'c Value<'_>) -> Option<Self> {
        let options = field(config, "options")?;
        let delimiter = Some(text(options, "delimiter")).filter(|text| !text.is_empty())?;
        Some(Self {
            delimiter,
            index: text(options, "index").parse().unwrap_or(0),
            span: options.span(),
        })
    }

    /// Where the part at the index lies in `text`, if it has that many.
    fn range_in(&self, text: &str) -> Option<std::ops::Range<usize>> {
        let mut parts = text.split(self.delimiter);
        let before = parts.by_ref().take(usize::try_from(self.index).ok()?);
        let start: usize = before.map(|part| part.len() + self.delimiter.len()).sum();
        Some(start..start + parts.next()?.len())
    }

    fn part_of<'s>(&self, cx: &Context<'s>, mut value: Value<'s>) -> Outcome<Value<'s>> {
        if is_scalar(&value) && value.as_str().is_none() {
            cx.alter_unknown(&mut value, Fingerprint::of((self.delimiter, self.index)));
            return Ok(value);
        }
        match self.range_in(text_of(&value)).filter(|_| is_scalar(&value)) {
            Some(range) => Ok(cx.slice(cx.source_of(&value), range)),
            None => fails(self.span, "the source has no part with this index", "correct the index"),
        }
    }

    fn put_into<'s>(
        &self,
        cx: &Context<'s>,
        field: &Value<'s>,
        value: &Value<'s>,
        step: Fingerprint,
    ) -> Outcome<Value<'s>> {
        if !is_scalar(field) {
            return fails(
                self.span,
                "a delimiter is given for a field that is no text",
                "remove it",
            );
        }
        if is_unknown(field) {
            let mut altered = field.clone();
            cx.alter_unknown(&mut altered, step);
            return Ok(altered);
        }
        let old = cx.source_of(field);
        let end = old.text().len();
        let mut new = Splice::new(cx);
        match self.range_in(old.text()) {
            Some(range) => {
                new.keep(old, 0..range.start);
                new.insert(value, old.span(range.clone()));
                new.keep(old, range.end..end);
            }
            None if self.index < 0 => {
                new.insert(value, self.span);
                new.add(self.delimiter, self.span);
                new.keep(old, 0..end);
            }
            None => {
                new.keep(old, 0..end);
                new.add(self.delimiter, self.span);
                new.insert(value, self.span);
            }
        }
        Ok(new.finish(field.span()))
    }
}
