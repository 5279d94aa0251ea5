//! Values that were read from YAML or handed over by another program, as a template sees them.

use touchpaper_core::{
    Data, Fingerprint, HOLE, Sources, Span, Table, Text as Written, Value as Input,
};
use touchpaper_syntax::yaml;

use crate::{
    chart::Shared,
    text::{Copied, Origin, Text, unknown_at},
    value::{ANY_LIST, ANY_MAP, Entries, Entry, Value},
    work::{GivenUp, NOT_EVALUATED, TOO_DEEP, Work},
};

pub(crate) struct Decoder<'d> {
    pub(crate) sources: &'d Sources,
    pub(crate) work: &'d Work<'d>,
    pub(crate) shared: &'d Shared,
}

impl Decoder<'_> {
    /// An unquoted number is a float, as in a values file. An integer is one, as from `--set`.
    pub(crate) fn decode(&self, input: &Input<'_>, is_editable: bool) -> Result<Value, GivenUp> {
        self.value(input, is_editable, 0)
    }

    fn value(&self, input: &Input<'_>, is_editable: bool, depth: usize) -> Result<Value, GivenUp> {
        if depth > touchpaper_core::limits::DEPTH {
            return Err(GivenUp::new(input.span(), TOO_DEEP));
        }
        let length = input.as_text().map_or(0, |text| text.as_str().len());
        self.work.spend_on_bytes(length, input.span())?;
        let written = || self.first_written(input.span());
        Ok(match input.data() {
            Data::Null => Value::Nil,
            Data::Boolean(truth) => Value::Bool(*truth, written()),
            Data::Integer(integer) => Value::Int64(*integer, written()),
            Data::Float(float) => Value::Float(*float, written()),
            Data::Plain(text) => match yaml::typed_1_1(text) {
                Some(Data::Boolean(truth)) => Value::Bool(truth, written()),
                Some(Data::Integer(integer)) => Value::Float(integer as f64, written()),
                Some(Data::Float(float)) => Value::Float(float, written()),
                _ => self.text(&Written::new(&**text, input.span()), is_editable).into(),
            },
            Data::String(text) | Data::Datetime(text) => {
                self.text(&Written::new(&**text, input.span()), is_editable).into()
            }
            Data::Partial(text) => {
                self.text(&Written::with_holes(&**text, input.span()), is_editable).into()
            }
            Data::List(items) => {
                let items: Result<_, _> =
                    items.iter().map(|item| self.value(item, is_editable, depth + 1)).collect();
                Value::List(self.work.heap.list(items?, ANY_LIST))
            }
            Data::Table(table) => self.map(table, is_editable, depth)?,
            _ => unknown_at(self.sources, input.span()).into(),
        })
    }

    fn map(&self, table: &Table<'_>, is_editable: bool, depth: usize) -> Result<Value, GivenUp> {
        let map = self.work.heap.map(Entries::new(), ANY_MAP);
        for entry in table.iter() {
            let key = entry.key();
            self.work.spend(key.as_str().len() / 128, key.span())?;
            let value = self.value(
                entry.value(),
                is_editable && !self.shared.has_key(key.as_str()),
                depth + 1,
            )?;
            if key.known().is_none() {
                let pair = [self.text(key, false).into(), value];
                map.open_to(self.work.unknown_from("entry", &pair, key.span(), NOT_EVALUATED)?);
                continue;
            }
            let name = yaml::typed_key_1_1(key).unwrap_or_else(|| key.as_str().to_owned());
            map.entries
                .borrow_mut()
                .insert(name, Entry { key_span: self.first_written(key.span()), value });
        }
        Ok(Value::Map(map))
    }

    /// A value may have been passed into the text that it is read from.
    fn first_written(&self, span: Span) -> Span {
        match self.sources.passages_in(span)[..] {
            [only] => only.written,
            _ => span,
        }
    }

    fn text(&self, written: &Written<'_>, is_editable: bool) -> Text {
        let (string, span) = (written.as_str(), written.span());
        if written.known().is_some()
            && !string.contains('\n')
            && self.sources.passages_in(span).len() < 2
        {
            return Text::new(string, Origin::Scalar(self.first_written(span)));
        }
        let source = yaml::embed(self.sources, written);
        let holes = if written.known().is_some() { 0 } else { string.matches(HOLE).count() };
        let text = Text::copied(
            self.sources,
            source,
            Copied { from: source.whole(), value: Some(span), is_editable },
        );
        if self.sources.unknowns_in(source.whole()).len() == holes {
            return text;
        }
        // The text is not spelt as it is written, so its holes cannot be told apart.
        let all = unknown_at(self.sources, span);
        text.with_unknowns(&|index| {
            all.computed_from(all.fingerprint().and(Fingerprint::of(index)))
        })
    }
}
