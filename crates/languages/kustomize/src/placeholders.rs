//! Placeholders that something fills in after the build, such as `envsubst`.

use std::ops::Range;

use touchpaper_core::{Data, Entry, Fingerprint, Source, Table, Unknown, Value};
use touchpaper_syntax::template::{Actions, all_blanks};

use crate::{context::Context, fields::text_of, splice::Splice};

pub(crate) struct Placeholders<'c, 's> {
    pub(crate) cx: &'c Context<'s>,
    /// Whether `${x}` is one. Once Flux has had its turn, any that is left is meant as it stands.
    pub(crate) variables: bool,
    /// Whether `$X`, `{{ x }}` and `<name>` are.
    pub(crate) others: bool,
}

impl<'s> Placeholders<'_, 's> {
    /// Makes a hole of each placeholder in the keys and strings of `value`.
    pub(crate) fn open(&self, value: &mut Value<'s>) {
        match value.data_mut() {
            Data::List(items) => items.iter_mut().for_each(|item| self.open(item)),
            Data::Table(table) => {
                let entries = std::mem::take(table).into_entries().into_iter().map(|entry| {
                    let (key, mut value) = entry.into_parts();
                    self.open(&mut value);
                    let opened = self.opened(&key.clone().into());
                    let opened = opened.as_ref().and_then(Value::as_text);
                    Entry::new(opened.map_or(key, |opened| opened.into_owned()), value)
                });
                *table = Table::from_entries(entries.collect(), |_, _| ());
            }
            _ => {
                let Some(mut opened) = self.opened(value) else { return };
                if text_of(&opened).chars().count() == 1 {
                    *opened.data_mut() = Data::Unknown;
                }
                *value = opened;
            }
        }
    }

    fn opened(&self, scalar: &Value<'s>) -> Option<Value<'s>> {
        if !text_of(scalar).contains(['$', '<', '{', '%']) {
            return None;
        }
        let source = self.cx.source_of(scalar);
        let mut ranges = ranges_in(source);
        ranges.retain(|range| {
            if source.text()[range.clone()].starts_with("${") {
                self.variables
            } else {
                self.others
            }
        });
        if ranges.is_empty() {
            return None;
        }
        let (mut opened, mut done) = (Splice::new(self.cx), 0);
        for range in ranges {
            // Whatever fills it in lies outside the project, so one spelling stands for one value.
            let spelling = Fingerprint::of(&source.text()[range.clone()]);
            let span = source.span(range.clone());
            opened.keep(source, done..range.start);
            opened.insert(
                &self.cx.unknown_value(Unknown::placeholder(span).computed_from(spelling)),
                span,
            );
            done = range.end;
        }
        opened.keep(source, done..source.text().len());
        Some(opened.finish(scalar.span()))
    }
}

fn ranges_in(source: Source<'_>) -> Vec<Range<usize>> {
    let text = source.text();
    let is_one_name = text.starts_with('<') && text.ends_with('>') && !text.contains('\n');
    // With conditions in it, which of its lines are there is not known.
    if is_one_name || text.contains("{{") && Actions::of(source).may_be_structure() {
        return std::iter::once(0..text.len()).collect();
    }
    all_blanks(source)
}
