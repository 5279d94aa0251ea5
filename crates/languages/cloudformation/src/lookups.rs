//! Dynamic references, `{{resolve:…}}`. They are looked up last, so functions can put one together.
//!
//! Other double braces count too: they are Jinja's, which Sceptre and Ansible fill in.

use std::ops::Range;

use touchpaper_core::{Fingerprint, HOLE, Source, Sources, Span, Unknown};
use touchpaper_syntax::template::{Part, edit};

const OPENING: &str = "{{";
const CLOSING: &str = "}}";
const LOOKED_UP: &str = "this is looked up when the stack is deployed";

pub(crate) fn is_in(text: &str) -> bool {
    text.split_once(OPENING).is_some_and(|(_, rest)| rest.contains(CLOSING))
}

/// Some bytes of `source`. It has holes of its own if something else fills the template in.
pub(crate) fn parts_of(source: Source<'_>, range: Range<usize>) -> Vec<Part<'_>> {
    let (mut parts, mut done) = (Vec::new(), range.start);
    let holes = source.text()[range.clone()].match_indices(HOLE).filter(|_| source.is_template());
    for (at, hole) in holes.map(|(at, hole)| (range.start + at, hole)) {
        parts.push(Part::verbatim(source, done..at));
        done = at + hole.len();
        parts.push(Part::Hole(source.span(at..done)));
    }
    parts.extend((done < range.end).then(|| Part::verbatim(source, done..range.end)));
    parts
}

/// `parts` with one hole in place of each lookup.
pub(crate) fn as_holes<'s>(sources: &Sources, parts: Vec<Part<'s>>) -> Vec<Part<'s>> {
    let mut done = Vec::with_capacity(parts.len());
    // Where in `done` the lookup starts that is not yet closed.
    let mut opened: Option<(usize, Span)> = None;
    for part in parts.into_iter().flat_map(split_at_braces) {
        match part {
            Part::Text(ref text, span, _) if text == OPENING => {
                opened = Some((done.len(), span));
                done.push(part);
            }
            Part::Text(ref text, ..)
                if text == CLOSING
                    && let Some((at, span)) = opened.take() =>
            {
                let name = fingerprint(sources, &done.split_off(at));
                let unknown = Unknown::new(span, LOOKED_UP).computed_from(name);
                done.push(Part::Hole(sources.unknown(unknown)));
            }
            Part::If(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|side| as_holes(sources, side));
                done.push(Part::If(condition, then, otherwise));
            }
            other => done.push(other),
        }
    }
    done
}

/// `part`, with each pair of braces as a part of its own.
fn split_at_braces(part: Part<'_>) -> Vec<Part<'_>> {
    let Part::Text(text, ..) = &part else { return vec![part] };
    let mut marks: Vec<usize> =
        text.match_indices(OPENING).chain(text.match_indices(CLOSING)).map(|(at, _)| at).collect();
    marks.sort_unstable();
    let (mut pieces, mut done) = (Vec::new(), 0);
    for at in marks {
        pieces.extend(edit::slice(&part, done..at));
        done = at + OPENING.len();
        pieces.extend(edit::slice(&part, at..done));
    }
    pieces.extend(edit::slice(&part, done..text.len()));
    pieces
}

/// What a text is made of, however it is cut into parts.
pub(crate) fn fingerprint(sources: &Sources, parts: &[Part<'_>]) -> Fingerprint {
    let (mut all, mut known) = (Fingerprint::of("text"), String::new());
    for part in parts {
        let own = match part {
            Part::Text(text, ..) => {
                known.push_str(text);
                continue;
            }
            Part::Hole(span) => sources.fingerprint_of_holes(*span, 1),
            Part::If(condition, then, otherwise) => Fingerprint::of(condition)
                .and(fingerprint(sources, then))
                .and(fingerprint(sources, otherwise)),
            Part::Repeat(_) => Fingerprint::UNTRACKED,
        };
        all = all.and(Fingerprint::of(std::mem::take(&mut known))).and(own);
    }
    all.and(Fingerprint::of(known))
}
