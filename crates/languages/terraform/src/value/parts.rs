//! Questions and edits for text that is partly unknown.

use touchpaper_core::{Sources, Span};
pub use touchpaper_syntax::template::edit::*;
use touchpaper_syntax::template::{self, Condition, Part};

/// Whether it holds statements of TOML or YAML, and is not just a value.
pub fn has_statements(parts: &[Part<'_>]) -> bool {
    template::outline(parts).lines().map(str::trim).any(|line| {
        line.starts_with('[') || line.trim_end_matches('=').contains('=') || line.contains(": ")
    })
}

/// Whether what comes next stands after the `=` of a line.
pub(crate) fn ends_in_value(parts: &[Part<'_>]) -> bool {
    let last_mark = |part: &Part<'_>| match part {
        Part::Text(text, ..) => text.chars().rfind(|mark| matches!(mark, '=' | '\n')),
        _ => None,
    };
    // Looking no further keeps a long line from taking quadratic time.
    parts.iter().rev().take(32).find_map(last_mark) == Some('=')
}

/// The same text, with all that a fix could edit reported at `span` instead.
pub fn frozen<'s>(parts: &[Part<'s>], span: Span) -> Vec<Part<'s>> {
    rewrite(parts, &mut |text, _, part| match part {
        Part::Text(_, _, Some(_)) => vec![supplied(text, span)],
        _ => vec![part.clone()],
    })
}

/// Where each piece of known text stands.
pub(crate) fn places(parts: &[Part<'_>]) -> Vec<Span> {
    let of_part = |part: &Part<'_>| match part {
        Part::Text(_, span, _) => vec![*span],
        Part::Hole(_) => Vec::new(),
        Part::If(_, then, otherwise) => [places(then), places(otherwise)].concat(),
        Part::Repeat(body) => places(body),
    };
    parts.iter().flat_map(of_part).collect()
}

/// The conditions that it depends on.
pub fn conditions(parts: &[Part<'_>]) -> Vec<Condition> {
    let of_part = |part: &Part<'_>| match part {
        Part::If(test, then, otherwise) => {
            [vec![test.clone()], conditions(then), conditions(otherwise)].concat()
        }
        Part::Repeat(body) => conditions(body),
        Part::Text(..) | Part::Hole(_) => Vec::new(),
    };
    parts.iter().flat_map(of_part).collect()
}

/// The text wherever `holding` holds.
pub fn assuming<'s>(parts: &[Part<'s>], holding: &Condition) -> Vec<Part<'s>> {
    let narrowed = |parts| assuming(parts, holding);
    let mut kept = Vec::with_capacity(parts.len());
    for part in parts {
        match part {
            Part::If(test, then, otherwise) => match holding.decides(test) {
                Some(holds) => kept.extend(narrowed(if holds { then } else { otherwise })),
                None => kept.push(Part::If(test.clone(), narrowed(then), narrowed(otherwise))),
            },
            Part::Repeat(body) => kept.push(Part::Repeat(narrowed(body))),
            Part::Text(..) | Part::Hole(_) => kept.push(part.clone()),
        }
    }
    kept
}

/// Keeps fixes away from wherever `parts` were written.
pub(crate) fn pin(sources: &Sources, parts: &[Part<'_>]) {
    for part in parts {
        match part {
            Part::Text(_, span, Some(_)) => sources.pin(*span),
            Part::If(_, then, otherwise) => {
                [then, otherwise].iter().for_each(|side| pin(sources, side))
            }
            Part::Repeat(body) => pin(sources, body),
            Part::Text(..) | Part::Hole(_) => {}
        }
    }
}

/// The same text, with what `change` returns in the place of each placeholder.
pub(crate) fn with_holes<'s>(parts: &[Part<'s>], change: &dyn Fn(Span) -> Span) -> Vec<Part<'s>> {
    let of_part = |part: &Part<'s>| match part {
        Part::Text(..) => part.clone(),
        Part::Hole(span) => Part::Hole(change(*span)),
        Part::If(test, then, otherwise) => {
            Part::If(test.clone(), with_holes(then, change), with_holes(otherwise, change))
        }
        Part::Repeat(body) => Part::Repeat(with_holes(body, change)),
    };
    parts.iter().map(of_part).collect()
}
