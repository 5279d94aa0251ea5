//! `configMapGenerator` and `secretGenerator`.

use std::ops::Range;

use touchpaper_core::{
    Data, Entry, Fingerprint, Source, Table, Text, Unknown, Value, without_byte_order_mark,
};
use touchpaper_files::path;

use crate::{
    accumulation::Accumulation,
    context::{Context, Outcome, Stop, fails},
    fields::{field, flag, is_unknown, list, text, text_of},
    object::{Id, Object, set, table_at},
    scalar,
    splice::Splice,
};

pub(crate) struct Generator<'g, 's> {
    /// `ConfigMap` or `Secret`.
    pub(crate) kind: &'static str,
    pub(crate) config: &'g Value<'s>,
    /// The kustomization's `generatorOptions`.
    pub(crate) shared_options: Option<&'g Value<'s>>,
    pub(crate) folder: &'g str,
}

impl<'s> Generator<'_, 's> {
    pub(crate) fn run(&self, cx: &Context<'s>, all: &mut Accumulation<'s>) -> Outcome {
        let span = self.config.span();
        let mut value = self.object(cx)?;
        all.pay_to_search(cx, 1, span)?;
        let id = Id::of(&value);
        let earlier = all.objects.iter().position(|object| object.ids().any(|own| own == id));
        let needs_hash = !self.options().any(|options| flag(options, "disableNameSuffixHash"));
        match (text(self.config, "behavior"), earlier) {
            (behavior @ ("merge" | "replace"), Some(index)) => {
                let object = &mut all.objects[index];
                object.needs_hash &= needs_hash;
                lay_over(cx, object.edit(cx)?, value, behavior == "merge");
                return Ok(());
            }
            ("merge" | "replace", None) => match all.unseen() {
                // Which other keys it has is not known.
                Some(unseen) => {
                    let reason = "this adds to an object of a part that is not known";
                    let data = table_at(&mut value, "data", span);
                    data.into_iter().for_each(|data| cx.obscure(data, unseen, reason));
                }
                None => {
                    let help = "correct its name and namespace, or remove `behavior`";
                    return fails(span, "this generator has no object to merge or replace", help);
                }
            },
            (_, Some(_)) => {
                let cause = "the build already has the object that this generates";
                return fails(span, cause, "add `behavior: merge` or `behavior: replace`");
            }
            (_, None) => {}
        }
        let mut object = Object::new(value);
        object.needs_hash = needs_hash;
        all.objects.push(object);
        Ok(())
    }

    fn options(&self) -> impl Iterator<Item = &Value<'s>> {
        self.shared_options.into_iter().chain(field(self.config, "options"))
    }

    fn object(&self, cx: &Context<'s>) -> Outcome<Value<'s>> {
        let span = self.config.span();
        let names = field(self.config, "metadata").unwrap_or(self.config);
        let named = |key| field(self.config, key).or(field(names, key)).cloned();
        let metadata =
            Table::of(span, [("name", named("name")), ("namespace", named("namespace"))]);
        let mut metadata = Value::new(Data::Table(metadata), span);
        for (options, section) in
            self.options().flat_map(|all| [(all, "labels"), (all, "annotations")])
        {
            for entry in field(options, section).into_iter().flat_map(Value::entries) {
                if let Some(table) = table_at(&mut metadata, section, span) {
                    set(table, entry.key().as_str(), cx.copy(entry.value(), 3)?);
                }
            }
        }
        let secret_type = field(self.config, "type").cloned().unwrap_or_else(|| "Opaque".into());
        let fields = [
            ("apiVersion", Some("v1".into())),
            ("kind", Some(self.kind.into())),
            ("metadata", Some(metadata)),
            ("data", self.data(cx)?),
            ("type", (self.kind == "Secret").then_some(secret_type)),
            ("immutable", self.immutable().cloned()),
        ];
        Ok(Value::new(Data::Table(Table::of(span, fields)), span))
    }

    fn immutable(&self) -> Option<&Value<'s>> {
        field(self.options().find(|options| flag(options, "immutable"))?, "immutable")
    }

    fn data(&self, cx: &Context<'s>) -> Outcome<Option<Value<'s>>> {
        let mut entries = Vec::new();
        for named in list(self.config, "envs").iter().chain(field(self.config, "env")) {
            match self.read(cx, named, text_of(named)) {
                Ok(file) => entries.extend(lines_of(file).filter_map(|line| pair(cx, file, line))),
                // Any key may be in it.
                Err(unknown) => {
                    let inputs = unknown.fingerprint().and(cx.fingerprint(self.config));
                    return Ok(Some(cx.unknown_value(unknown.computed_from(inputs))));
                }
            }
        }
        for literal in list(self.config, "literals") {
            let source = cx.source_of(literal);
            entries.extend(pair(cx, source, 0..source.text().len()).map(|pair| unquoted(cx, pair)));
        }
        for named in list(self.config, "files") {
            let written = text_of(named);
            let (key, name) =
                written.split_once('=').unwrap_or((path::base_name(written), written));
            let value = match self.read(cx, named, name) {
                Ok(file) => cx.slice(file, 0..file.text().len()),
                Err(unknown) => cx.unknown_value(unknown),
            };
            entries.push(Entry::new(Text::new(key.to_owned(), named.span()), value));
        }
        cx.spend(entries.len(), self.config.span())?;
        for value in entries.iter_mut().map(Entry::value_mut) {
            if self.kind == "Secret" {
                cx.sources.conceal(value.span());
                cx.obscure(
                    value,
                    Fingerprint::of(()),
                    "this is part of a Secret, so it is not read",
                );
            }
            scalar::make_string(value);
        }
        let mut repeated = None;
        let table = Table::from_entries(entries, |_, later| repeated = Some(later.key().span()));
        match repeated {
            Some(span) => fails(span, "this generator has the key twice", "keep one of the two"),
            None => {
                Ok((!table.is_empty()).then(|| Value::new(Data::Table(table), self.config.span())))
            }
        }
    }

    /// Such a file is often kept out of the repository, so one that is missing is no failure.
    fn read(&self, cx: &Context<'s>, named: &Value<'_>, name: &str) -> Result<Source<'s>, Unknown> {
        match cx.read(self.folder, &Value::from(name).at(named.span())) {
            Ok(file) => {
                cx.sources.quote_values_only(file);
                Ok(file)
            }
            Err(Stop::Unknown(unknown)) => Err(unknown),
            Err(_) => {
                let reason = touchpaper_files::Unreadable::Missing.reason();
                Err(Unknown::new(named.span(), reason).computed_from(Fingerprint::of(name)))
            }
        }
    }
}

/// The lines of an env file that set something, without the white space at their start.
fn lines_of(file: Source<'_>) -> impl Iterator<Item = Range<usize>> {
    let text = without_byte_order_mark(file.text());
    let mut end = file.text().len() - text.len();
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let start = end - line.trim_start().len();
        let line = line.trim_start().trim_end_matches(['\r', '\n']);
        (!line.is_empty() && !line.starts_with('#')).then_some(start..start + line.len())
    })
}

/// The `key=value` at `range`.
fn pair<'s>(cx: &Context<'s>, source: Source<'s>, range: Range<usize>) -> Option<Entry<'s>> {
    let text = source.text().get(range.clone())?;
    let key = text.split('=').next().filter(|key| !key.is_empty())?;
    let key_end = range.start + key.len();
    let value = cx.slice(source, range.end.min(key_end + 1)..range.end);
    Some(Entry::new(Text::new(key, source.span(range.start..key_end)), value))
}

/// A literal loses one pair of quotes around its value.
fn unquoted<'s>(cx: &Context<'s>, mut pair: Entry<'s>) -> Entry<'s> {
    let text = text_of(pair.value());
    let is_in = |quote| text.starts_with(quote) && text.ends_with(quote);
    if text.len() >= 2 && (is_in('"') || is_in('\'')) {
        *pair.value_mut() = cx.slice(cx.source_of(pair.value()), 1..text.len() - 1);
    }
    pair
}

/// Gives the `earlier` object what was generated. It keeps its name, labels and annotations.
fn lay_over<'s>(
    cx: &Context<'s>,
    earlier: &mut Value<'s>,
    mut generated: Value<'s>,
    keeps_data: bool,
) {
    if let Some(metadata) = generated.as_table_mut().and_then(|all| all.get_mut("metadata")) {
        let Some(metadata) = metadata.as_table_mut() else { return };
        metadata.retain(|entry| !["name", "namespace"].contains(&entry.key().as_str()));
    }
    let (Some(earlier), Data::Table(mut generated)) =
        (earlier.as_table_mut(), generated.into_data())
    else {
        return;
    };
    if let Some((old, new)) = earlier.get("data").zip(generated.get_mut("data"))
        && keeps_data
        && (is_unknown(old) || is_unknown(new))
    {
        cx.obscure(new, cx.fingerprint(old), "some of these keys are in a file that is not known");
    }
    earlier.retain(|entry| match entry.key().as_str() {
        "metadata" | "type" => true,
        "data" | "binaryData" => keeps_data,
        _ => false,
    });
    earlier.merge(generated, &mut |_, _, _| ());
}

/// Ends the name of each generated object with a placeholder for the hash of its content.
pub(crate) fn add_hashes<'s>(cx: &Context<'s>, all: &mut Accumulation<'s>) -> Outcome {
    for object in all.objects.iter_mut().filter(|object| object.needs_hash) {
        let Some(name) = object.value().find("metadata.name") else { continue };
        let content = object.value().get("data").map(|data| cx.fingerprint(data));
        let unknown = Unknown::new(name.span(), "kustomize adds a hash to this name");
        let hash = cx.unknown_value(unknown.computed_from(content.unwrap_or(Fingerprint::of(()))));
        let mut hashed = Splice::new(cx);
        hashed.keep(cx.source_of(name), 0..text_of(name).len());
        hashed.add("-", name.span());
        hashed.insert(&hash, name.span());
        let hashed = hashed.finish(name.span());
        object.remember_id();
        if let Some(metadata) = table_at(object.edit(cx)?, "metadata", hashed.span()) {
            set(metadata, "name", hashed);
        }
    }
    Ok(())
}
