//! What an expression evaluates to.

use touchpaper_core::{
    Budget, Data, Entry, Fingerprint, HOLE, Sources, Span, Table, Text, Unknown, Value, base64,
};
use touchpaper_syntax::{
    template::{self, Condition, Part, edit},
    yaml,
};

use crate::lookups;

pub(crate) const AT_DEPLOYMENT: &str = "this is known only when the stack is deployed";

/// An evaluated expression, and where it is written.
#[derive(Clone)]
pub struct Term<'s> {
    /// What it is.
    pub shape: Shape<'s>,
    /// Where it is written.
    pub span: Span,
}

/// What a [`Term`] holds. CloudFormation has no numbers or booleans: every scalar is text.
#[derive(Clone)]
pub enum Shape<'s> {
    /// `AWS::NoValue`, or null.
    Absent,
    /// A scalar as it is written.
    Scalar(Text<'s>),
    /// Text that was put together.
    Text(Vec<Part<'s>>),
    /// The base64 of a text.
    Base64(Box<Term<'s>>),
    /// A list, without its absent items.
    List(Vec<Term<'s>>),
    /// A mapping in the order of its keys, without its absent values.
    Map(Vec<(Text<'s>, Term<'s>)>),
    /// The first term if the condition holds, else the second.
    If(Condition, Box<[Term<'s>; 2]>),
    /// `Ref` or `Fn::GetAtt` of a resource of this template.
    Reference {
        /// Its logical ID.
        resource: String,
        /// The attribute, which `Ref` does not have.
        attribute: Option<String>,
        /// The value.
        value: Unknown,
    },
    /// Anything else that is known only at deployment.
    Unknown(Unknown),
}

impl<'s> Term<'s> {
    pub(crate) fn new(shape: Shape<'s>, span: Span) -> Self {
        Self { shape, span }
    }

    pub(crate) fn unknown(span: Span, reason: &'static str, fingerprint: Fingerprint) -> Self {
        Self::new(Shape::Unknown(Unknown::new(span, reason).computed_from(fingerprint)), span)
    }

    /// Whether it is `AWS::NoValue` or null.
    pub fn is_absent(&self) -> bool {
        matches!(self.shape, Shape::Absent)
    }

    /// The key `name` and its value, if this is a mapping.
    pub fn entry(&self, name: &str) -> Option<&(Text<'s>, Self)> {
        let Shape::Map(entries) = &self.shape else { return None };
        let index = entries.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?;
        entries.get(index)
    }

    /// The value under `name`, if this is a mapping.
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entry(name).map(|(_, value)| value)
    }

    /// The text, if all of it is known.
    pub fn known_text(&self) -> Option<String> {
        let text = match &self.shape {
            Shape::Scalar(text) => text.known()?.to_owned(),
            Shape::Text(parts) => edit::constant(parts)?,
            Shape::Base64(plain) => base64(plain.known_text()?.as_bytes()),
            _ => return None,
        };
        (!lookups::is_in(&text)).then_some(text)
    }

    /// The text with its `{{resolve:…}}` as written, and a [`HOLE`] for each unknown.
    pub fn outline(&self) -> String {
        match &self.shape {
            Shape::Scalar(text) => text.as_str().to_owned(),
            Shape::Text(parts) => template::outline(parts),
            _ => HOLE.to_string(),
        }
    }

    /// The text, with a hole for each unknown and each `{{resolve:…}}`.
    pub fn to_parts(&self, sources: &'s Sources) -> Vec<Part<'s>> {
        lookups::as_holes(sources, self.written_parts(sources))
    }

    /// The text, in which a `{{resolve:…}}` may yet be completed by what it is joined to.
    pub(crate) fn written_parts(&self, sources: &'s Sources) -> Vec<Part<'s>> {
        match &self.shape {
            Shape::Absent => Vec::new(),
            Shape::Scalar(text) => {
                lookups::parts_of(yaml::embed(sources, text), 0..text.as_str().len())
            }
            Shape::Text(parts) => parts.clone(),
            Shape::If(condition, sides) => {
                let [then, otherwise] = sides.each_ref().map(|side| side.written_parts(sources));
                vec![Part::If(condition.clone(), then, otherwise)]
            }
            _ => match self.known_text() {
                Some(text) => vec![edit::supplied(&text, self.span)],
                None => vec![Part::Hole(self.as_hole(sources))],
            },
        }
    }

    fn as_hole(&self, sources: &Sources) -> Span {
        sources.unknown(match self.shape {
            Shape::Reference { value: unknown, .. } | Shape::Unknown(unknown) => unknown,
            _ => Unknown::new(self.span, AT_DEPLOYMENT).computed_from(self.fingerprint(sources)),
        })
    }

    /// The same as a value. What depends on a condition is unknown there, with both sides in its fingerprint.
    pub fn to_value(&self, sources: &'s Sources) -> Value<'s> {
        let unknown = || Value::new(Data::Unknown, self.as_hole(sources));
        match &self.shape {
            Shape::Absent => Value::new(Data::Null, self.span),
            Shape::List(items) => {
                Value::list(items.iter().map(|item| item.to_value(sources))).at(self.span)
            }
            Shape::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| Entry::new(key.clone(), value.to_value(sources)));
                Value::from(Table::from_entries(entries.collect(), |_, _| {})).at(self.span)
            }
            _ if let Some(text) = self.known_text() => Text::new(text, self.span).into(),
            Shape::Scalar(_) | Shape::Text(_) => {
                let parts = self.to_parts(sources);
                if parts.iter().any(|part| matches!(part, Part::If(..))) {
                    return unknown();
                }
                let rendered = template::render(sources, &parts, false).each.pop();
                rendered.map_or_else(unknown, |only| {
                    Text::with_holes(only.source.text(), only.source.whole()).into()
                })
            }
            _ => unknown(),
        }
    }

    /// What it is made of. Spelling, places and the way that its text was put together do not count.
    pub fn fingerprint(&self, sources: &Sources) -> Fingerprint {
        let of = |term: &Self| term.fingerprint(sources);
        match &self.shape {
            Shape::Absent => Fingerprint::of("absent"),
            Shape::Scalar(text) => text.known().map_or(Fingerprint::UNTRACKED, |known| {
                lookups::fingerprint(sources, &[Part::Text(known.into(), self.span, None)])
            }),
            Shape::Text(parts) => lookups::fingerprint(sources, parts),
            Shape::Base64(plain) => Fingerprint::of("base64").and(of(plain)),
            Shape::List(items) => {
                items.iter().map(of).fold(Fingerprint::of("list"), Fingerprint::and)
            }
            Shape::Map(entries) => entries
                .iter()
                .map(|(key, value)| Fingerprint::of(key.as_str()).and(of(value)))
                .fold(Fingerprint::of("map"), Fingerprint::and),
            Shape::If(condition, sides) => {
                sides.iter().map(of).fold(Fingerprint::of(condition), Fingerprint::and)
            }
            Shape::Reference { value: unknown, .. } | Shape::Unknown(unknown) => {
                unknown.fingerprint()
            }
        }
    }

    /// The condition that picks all of this term, or all that it encodes.
    pub fn own_condition(&self) -> Option<&Condition> {
        match &self.shape {
            Shape::If(condition, _) => Some(condition),
            Shape::Base64(plain) => plain.own_condition(),
            _ => None,
        }
    }

    /// How many values a copy of it counts for in the [`Budget`].
    pub fn weight(&self) -> usize {
        match &self.shape {
            Shape::Scalar(text) => Budget::weight_of_text(text.as_str().len()),
            Shape::Text(parts) => parts.len() + Budget::weight_of_text(edit::size(parts)),
            Shape::Base64(plain) => plain.weight(),
            Shape::List(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Shape::Map(entries) => {
                1 + entries.iter().map(|(_, value)| value.weight()).sum::<usize>()
            }
            Shape::If(_, sides) => sides.iter().map(Self::weight).sum(),
            _ => 1,
        }
    }

    /// The first condition that picks this term or a whole value within it. Those within a text do not count.
    pub fn first_condition(&self) -> Option<&Condition> {
        match &self.shape {
            Shape::If(condition, _) => Some(condition),
            Shape::Base64(plain) => plain.first_condition(),
            Shape::List(items) => items.iter().find_map(Self::first_condition),
            Shape::Map(entries) => entries.iter().find_map(|(_, value)| value.first_condition()),
            _ => None,
        }
    }

    /// What it is wherever `assumed` holds.
    #[must_use]
    pub fn assuming(&self, assumed: &Condition) -> Self {
        let shape = match &self.shape {
            Shape::If(condition, sides) => match assumed.decides(condition) {
                Some(holds) => return sides[usize::from(!holds)].assuming(assumed),
                None => {
                    let sides = sides.each_ref().map(|side| side.assuming(assumed));
                    Shape::If(condition.clone(), sides.into())
                }
            },
            Shape::Text(parts) => Shape::Text(parts_assuming(parts, assumed)),
            Shape::Base64(plain) => Shape::Base64(plain.assuming(assumed).into()),
            Shape::List(items) => Shape::list(items.iter().map(|item| item.assuming(assumed))),
            Shape::Map(entries) => Shape::map(
                entries.iter().map(|(key, value)| (key.clone(), value.assuming(assumed))),
            ),
            other => other.clone(),
        };
        Self::new(shape, self.span)
    }
}

impl<'s> Shape<'s> {
    pub(crate) fn list(items: impl Iterator<Item = Term<'s>>) -> Self {
        Self::List(items.filter(|item| !item.is_absent()).collect())
    }

    pub(crate) fn map(entries: impl Iterator<Item = (Text<'s>, Term<'s>)>) -> Self {
        let mut entries: Vec<_> = entries.filter(|(_, value)| !value.is_absent()).collect();
        entries.sort_by(|(left, _), (right, _)| left.as_str().cmp(right.as_str()));
        Self::Map(entries)
    }
}

fn parts_assuming<'s>(parts: &[Part<'s>], assumed: &Condition) -> Vec<Part<'s>> {
    let mut kept = Vec::with_capacity(parts.len());
    for part in parts {
        let Part::If(condition, then, otherwise) = part else {
            kept.push(part.clone());
            continue;
        };
        let [then, otherwise] = [then, otherwise].map(|side| parts_assuming(side, assumed));
        match assumed.decides(condition) {
            Some(true) => kept.extend(then),
            Some(false) => kept.extend(otherwise),
            None => kept.push(Part::If(condition.clone(), then, otherwise)),
        }
    }
    kept
}
