//! A term as a value for rules to read, and as a digest for comparing.

use touchpaper_core::{Data, Entry, Fingerprint, Source, Sources, Table, Text, Unknown, Value};
use touchpaper_fleet::Digest;
use touchpaper_lang_terraform::{Object, Shape, Term, parts};
use touchpaper_syntax::template::{self, Part};

/// Stands for `term` in comparisons.
pub(crate) fn digest(sources: &Sources, term: &Term<'_>) -> Digest {
    let digest = term.digest(sources);
    if digest.unknowns == Fingerprint::of(()) {
        return Digest::of(digest.known);
    }
    let digest = Digest::around(digest.known, digest.unknowns);
    if has_known_member(term) { digest.certainly_there() } else { digest }
}

/// Whether a collection has a member, at any depth, that is known and under no condition.
fn has_known_member(term: &Term<'_>) -> bool {
    let is_known = |member: &Term<'_>| member.constant().is_some_and(|text| !text.is_empty());
    matches!(term.shape, Shape::List(_) | Shape::Object(_))
        && term.shape.children().any(|member| is_known(member) || has_known_member(member))
}

/// A string, number or boolean that nothing can replace.
pub(crate) fn known_text(term: &Term<'_>) -> Option<Text<'static>> {
    Some(Text::new(term.constant()?, term.span))
}

/// Whether a text has neither branches nor loops.
pub(crate) fn is_straight(parts: &[Part<'_>]) -> bool {
    parts.iter().all(|part| matches!(part, Part::Text(..) | Part::Hole(_)))
}

/// The text of `term` as a source of its own, unless it has branches or loops.
fn rendered<'s>(sources: &'s Sources, term: &Term<'_>) -> Option<Source<'s>> {
    let parts = term.as_parts().filter(|parts| is_straight(parts))?;
    Some(template::render(sources, parts, false).each.pop()?.source)
}

/// Whatever depends on a condition is unknown in it. It claims the texts that it carries over.
pub(crate) fn value(sources: &Sources, term: &Term<'_>) -> Value<'static> {
    let data = match &term.shape {
        Shape::Null | Shape::Absent => Data::Null,
        Shape::Boolean(boolean) => Data::Boolean(*boolean),
        Shape::Number(digits) => match (digits.parse(), digits.parse()) {
            (Ok(integer), _) => Data::Integer(integer),
            (_, Ok(float)) => Data::Float(float),
            _ => Data::String(digits.clone().into()),
        },
        Shape::Text(parts) => return text(sources, term, parts),
        Shape::List(items) => {
            let present = items.iter().filter(|item| !item.is_absent());
            Data::List(present.map(|item| value(sources, item)).collect())
        }
        Shape::Object(object) => Data::Table(table(sources, term, object)),
        _ => return unknown(sources, term.to_unknown(sources)),
    };
    Value::new(data, term.span)
}

fn unknown(sources: &Sources, unknown: Unknown) -> Value<'static> {
    Value::new(Data::Unknown, sources.unknown(unknown))
}

fn text(sources: &Sources, term: &Term<'_>, parts: &[Part<'_>]) -> Value<'static> {
    if let Some(word) = known_text(term).filter(|_| !parts::has_statements(parts)) {
        return word.into();
    }
    let Some(source) = rendered(sources, term) else {
        return unknown(sources, term.to_unknown(sources));
    };
    term.claim();
    let text = source.text().to_owned().into();
    let data = if source.is_template() { Data::Partial(text) } else { Data::String(text) };
    Value::new(data, source.whole())
}

fn table(sources: &Sources, term: &Term<'_>, object: &Object<'_>) -> Table<'static> {
    let mut entries = Vec::new();
    for (name, field) in object.fields.iter().filter(|(_, field)| !field.value.is_absent()) {
        entries.push(Entry::new(Text::new(name.clone(), field.key), value(sources, &field.value)));
    }
    if let Some(rest) = unseen_fields(sources, object) {
        let rest = unknown(sources, Unknown::placeholder(term.span).computed_from(rest));
        entries.push(Entry::new(Text::unknown(rest.span()), rest));
    }
    Table::from_entries(entries, |_, _| ())
}

/// What the fields of `object` whose names are not known are computed from, if it may have any.
pub(super) fn unseen_fields(sources: &Sources, object: &Object<'_>) -> Option<Fingerprint> {
    let unnamed = object.unnamed.iter().map(|value| value.fingerprint(sources));
    unnamed.chain(object.rest).reduce(Fingerprint::and)
}
