//! Flux's post-build variables, such as `${region}` and `${size:=10}`.

use std::{collections::BTreeMap, ops::Range};

use touchpaper_core::{Data, Entry, Fingerprint, Source, Table, Text, Unknown, Value, limits};

use crate::{
    context::Context,
    fields::{is_unknown, text_of},
    object::Object,
    scalar,
    splice::Splice,
};

const EXEMPTION: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// The variables of one Flux Kustomization.
#[derive(Default)]
pub struct Variables<'s> {
    values: BTreeMap<String, Value<'s>>,
    /// What the sources that we cannot see are computed from. They may give any other variable.
    unseen: Option<Fingerprint>,
}

impl<'s> Variables<'s> {
    /// Gives a variable its value, in the place of any earlier one.
    pub fn set(&mut self, name: &str, value: Value<'s>) {
        self.values.insert(name.to_owned(), value);
    }

    /// Notes a source whose variables are not known. One that has no value is then unknown, not empty.
    pub fn add_unseen(&mut self, source: Fingerprint) {
        self.unseen = Some(self.unseen.map_or(source, |earlier| earlier.and(source)));
    }

    /// Whether there are none, in which case Flux leaves all text as it is.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.unseen.is_none()
    }

    /// What all of them are computed from.
    pub(crate) fn fingerprint_of_all(&self, cx: &Context<'s>) -> Fingerprint {
        let names: Vec<_> = self.values.keys().map(String::as_str).collect();
        self.fingerprint(cx, &names.join(" "))
    }

    /// What the variables that `text` names are computed from.
    fn fingerprint(&self, cx: &Context<'s>, text: &str) -> Fingerprint {
        let names = text.split(|letter| !is_in_name(letter));
        let values =
            names.filter_map(|name| self.values.get(name)).map(|value| cx.fingerprint(value));
        values.chain(self.unseen).fold(Fingerprint::of(text), Fingerprint::and)
    }

    pub(crate) fn substitute(&self, cx: &Context<'s>, object: &mut Object<'s>) {
        let is_exempt = |section| object.metadata(section, EXEMPTION) == Some("disabled");
        if self.is_empty() || is_exempt("labels") || is_exempt("annotations") {
            return;
        }
        object.is_substituted = true;
        if let Ok(value) = object.edit(cx) {
            Substitution { cx, variables: self }.value(value);
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

struct Substitution<'c, 's> {
    cx: &'c Context<'s>,
    variables: &'c Variables<'s>,
}

impl<'s> Substitution<'_, 's> {
    fn value(&self, value: &mut Value<'s>) {
        match value.data_mut() {
            Data::List(items) => items.iter_mut().for_each(|item| self.value(item)),
            Data::Table(table) => {
                let entries = std::mem::take(table).into_entries().into_iter().map(|entry| {
                    let (key, mut value) = entry.into_parts();
                    self.value(&mut value);
                    Entry::new(self.key(key), value)
                });
                *table = Table::from_entries(entries.collect(), std::mem::swap);
            }
            _ => self.scalar(value),
        }
    }

    fn key(&self, key: Text<'s>) -> Text<'s> {
        match self.filled(&key.clone().into()).as_ref().and_then(Value::as_text) {
            Some(filled) => filled.into_owned(),
            None => key,
        }
    }

    /// Flux fills in the object's YAML and reads that again, so text that was printed without quotes
    /// takes the type of what it now spells.
    fn scalar(&self, value: &mut Value<'s>) {
        let Some(mut filled) = self.filled(value) else { return };
        if scalar::is_printed_plain(text_of(value)) {
            match filled.data() {
                Data::Partial(text) if text.chars().count() == 1 => {
                    *filled.data_mut() = Data::Unknown
                }
                Data::String(text) if scalar::has_no_syntax(text) => scalar::unquote(&mut filled),
                Data::String(_) => filled = self.read_again(filled),
                _ => {}
            }
        }
        *value = filled;
    }

    fn read_again(&self, mut text: Value<'s>) -> Value<'s> {
        let stream = self.cx.parse_once(text.span(), || self.cx.source_of(&text));
        match &stream.documents[..] {
            [] if stream.faults.is_empty() => Value::new(Data::Null, text.span()),
            [document] if stream.faults.is_empty() => document.clone(),
            _ => {
                let reason = "with its variables filled in this is no YAML, which Flux may refuse";
                self.cx.obscure(&mut text, Fingerprint::of(()), reason);
                text
            }
        }
    }

    /// The text of a scalar with its variables filled in, if it has any.
    fn filled(&self, scalar: &Value<'s>) -> Option<Value<'s>> {
        let text = text_of(scalar);
        if !text.contains("${") && !text.contains("$$") {
            return None;
        }
        let mut filled = Splice::new(self.cx);
        self.fill(&mut filled, self.cx.source_of(scalar), 0..text.len(), 0);
        Some(filled.finish(scalar.span()))
    }

    fn fill(
        &self,
        out: &mut Splice<'_, 's>,
        source: Source<'s>,
        range: Range<usize>,
        depth: usize,
    ) {
        let text = &source.text()[..range.end];
        let (mut done, mut next) = (range.start, range.start);
        while let Some(start) = text[next..].find('$').map(|offset| next + offset) {
            next = start + 1;
            if text[next..].starts_with('$') {
                out.keep(source, done..next);
                (done, next) = (next + 1, next + 1);
            } else if text[next..].starts_with('{') {
                let end = closing_brace(text, next).map_or(text.len(), |brace| brace + 1);
                out.keep(source, done..start);
                self.expand(out, source, start..end, depth);
                (done, next) = (end, end);
            }
        }
        out.keep(source, done..range.end);
    }

    /// Writes what the `${…}` at `marker` stands for.
    fn expand(
        &self,
        out: &mut Splice<'_, 's>,
        source: Source<'s>,
        marker: Range<usize>,
        depth: usize,
    ) {
        let (text, used) = (&source.text()[marker.clone()], source.span(marker.clone()));
        let rest = text[2..].trim_start_matches(is_in_name);
        let name = &text[2..text.len() - rest.len()];
        let default = [":=", ":-", "="].iter().find_map(|operator| rest.strip_prefix(operator));
        let default = default.filter(|default| default.ends_with('}') && depth < limits::DEPTH);
        let is_understood = !name.is_empty() && (rest == "}" || default.is_some());

        let reason = match self.variables.values.get(name) {
            _ if !is_understood => "this form of a Flux variable is not evaluated",
            Some(value) if is_unknown(value) && default.is_some() => {
                "this variable's value is not known"
            }
            Some(value) if !text_of(value).is_empty() => return self.insert(out, value, used),
            None if self.variables.unseen.is_some() => {
                "this variable may come from a ConfigMap or Secret that is not in the project"
            }
            _ => {
                let default = default.map(|default| marker.end - default.len()..marker.end - 1);
                return default
                    .into_iter()
                    .for_each(|range| self.fill(out, source, range, depth + 1));
            }
        };
        let unknown =
            Unknown::new(used, reason).computed_from(self.variables.fingerprint(self.cx, text));
        out.insert(&self.cx.unknown_value(unknown), used);
    }

    /// Flux takes the line breaks out of a value.
    fn insert(&self, out: &mut Splice<'_, 's>, value: &Value<'s>, used: touchpaper_core::Span) {
        match value.as_str().filter(|text| text.contains('\n')) {
            Some(text) => out.insert(&Value::from(text.replace('\n', "")).at(value.span()), used),
            None => out.insert(value, used),
        }
    }
}

/// The brace that closes the one at `open`. Only `${` opens another.
fn closing_brace(text: &str, open: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    (open..bytes.len()).find(|&at| {
        depth += usize::from(bytes[at] == b'{' && bytes[at - 1] == b'$');
        depth -= usize::from(bytes[at] == b'}');
        depth == 0
    })
}
