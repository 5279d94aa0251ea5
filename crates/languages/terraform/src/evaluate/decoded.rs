//! Makes terms of JSON and YAML, with every place kept.

use touchpaper_core::{Data, Fingerprint, Span, Value};
use touchpaper_syntax::{
    template::{self, Part},
    yaml,
};

use super::{evaluator::Evaluator, state::Home};
use crate::value::{Field, Node, Note, Object, Shape, Term, number, parts};

impl<'s> Evaluator<'_, 's> {
    /// `yamldecode` and `jsondecode`. Text with placeholders or branches is not decoded.
    pub(crate) fn decode_data(&mut self, text: &Term<'s>, span: Span) -> Term<'s> {
        let value = match &text.shape {
            Shape::Encoded(_, value) => return value.clone(),
            Shape::Text(parts) if self.constant(text).is_some() => self.parse_data(parts, span),
            _ => None,
        };
        let node = match value {
            Some(value) => Node::new(value.shape.clone(), span, vec![text.clone(), value]),
            None => Node::new(Shape::Unknown, span, vec![text.clone()]),
        };
        let is_unknown = matches!(node.shape, Shape::Unknown);
        let node = if is_unknown { node.computed_from(self.derived()) } else { node };
        self.admit(node.noting(Note::Decoded))
    }

    fn parse_data(&mut self, text: &[Part<'s>], span: Span) -> Option<Term<'s>> {
        let sources = self.sources;
        let file = match text {
            [Part::Text(whole, place, _)] => sources.of(*place).filter(|own| own.text() == whole),
            _ => None,
        };
        if let Some(file) = file {
            sources.quote_values_only(file);
            self.origins.homes.insert(file.span(0..0), Home::Data);
        }
        let source =
            file.or_else(|| Some(template::render(sources, text, false).each.pop()?.source))?;
        let stream = yaml::parse(sources, source);
        if !stream.faults.is_empty() || !self.afford(stream.values * parts::OVERHEAD) {
            return None;
        }
        match stream.documents.as_slice() {
            [] => Some(Term::leaf(Shape::Null, span)),
            [only] => Some(self.decoded(only)),
            _ => None,
        }
    }

    pub(super) fn decoded(&mut self, value: &Value<'s>) -> Term<'s> {
        let span = value.span();
        let shape = match value.data() {
            Data::Null => Shape::Null,
            Data::List(items) => Shape::List(items.iter().map(|item| self.decoded(item)).collect()),
            Data::Table(table) => {
                let mut object = Object::default();
                for entry in table.iter() {
                    let field =
                        Field { key: entry.key().span(), value: self.decoded(entry.value()) };
                    object.fields.insert(entry.key().as_str().to_owned(), field);
                }
                Shape::Object(object)
            }
            Data::Plain(text) if let Some(typed) = typed(text) => typed,
            _ => match value.as_text() {
                Some(text) if text.as_str().is_empty() => Shape::Text(Vec::new()),
                Some(text) => {
                    let own = yaml::embed(self.sources, &text);
                    self.origins.homes.insert(own.span(0..0), Home::Data);
                    Shape::Text(vec![Part::verbatim(own, 0..own.text().len())])
                }
                None => Shape::Unknown,
            },
        };
        match shape {
            Shape::Unknown => {
                let written = value.as_str().map_or(Fingerprint::UNTRACKED, Fingerprint::of);
                Term::unknown(span, written)
            }
            Shape::Text(_) => self.whole(Node::new(shape, span, Vec::new())),
            _ => self.make(shape, span, Vec::new()),
        }
    }
}

/// What an unquoted scalar is, unless it is a string. Rare spellings of numbers are left unknown,
/// and so are dates, which Terraform spells anew.
fn typed<'s>(text: &str) -> Option<Shape<'s>> {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let is_decimal = digits.iter().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte))
        && !matches!(digits, [b'0', b'0'..=b'9', ..]);
    let is_date =
        matches!(text.as_bytes(), [b'0'..=b'9', _, _, b'0'..=b'9', b'-', b'0'..=b'9', ..]);
    match (yaml::typed_1_1(text), number::canonical(text)) {
        (Some(Data::Boolean(boolean)), _) => Some(Shape::Boolean(boolean)),
        (Some(_), Some(digits)) if is_decimal => Some(Shape::Number(digits)),
        (Some(_), _) => Some(Shape::Unknown),
        (None, _) => is_date.then_some(Shape::Unknown),
    }
}
