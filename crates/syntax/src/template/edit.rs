//! Edits to text that is partly unknown. Each piece keeps the place where it was written.

use std::{borrow::Cow, ops::Range};

use touchpaper_core::Span;

use super::Part;

/// What a part counts for in a size, beside its text.
pub const OVERHEAD: usize = 8;
/// What a condition counts for.
pub const CONDITION: usize = 64;

/// Text that the user did not write, reported at `span`.
pub fn supplied<'s>(text: &str, span: Span) -> Part<'s> {
    Part::Text(text.to_owned().into(), span, None)
}

/// A measure of the work that `parts` make: their bytes, and a little for each.
pub fn size(parts: &[Part<'_>]) -> usize {
    let size = |part: &Part<'_>| match part {
        Part::Text(text, ..) => text.len(),
        Part::Hole(_) => 0,
        Part::If(_, then, otherwise) => CONDITION + size(then) + size(otherwise),
        Part::Repeat(body) => size(body),
    };
    parts.iter().map(|part| OVERHEAD + size(part)).sum()
}

/// The text, if all of it is known.
pub fn constant(parts: &[Part<'_>]) -> Option<String> {
    parts
        .iter()
        .map(|part| if let Part::Text(text, ..) = part { Some(&**text) } else { None })
        .collect()
}

/// Puts what `change` returns in the place of each piece of known text.
pub fn rewrite<'s>(
    parts: &[Part<'s>],
    change: &mut dyn FnMut(&str, Span, &Part<'s>) -> Vec<Part<'s>>,
) -> Vec<Part<'s>> {
    let part = |part: &Part<'s>| match part {
        Part::Text(text, span, _) => change(text, *span, part),
        Part::Hole(_) => vec![part.clone()],
        Part::If(test, then, otherwise) => {
            vec![Part::If(test.clone(), rewrite(then, change), rewrite(otherwise, change))]
        }
        Part::Repeat(body) => vec![Part::Repeat(rewrite(body, change))],
    };
    parts.iter().flat_map(part).collect()
}

/// The same text, all reported at `span`.
pub fn moved<'s>(parts: &[Part<'s>], span: Span) -> Vec<Part<'s>> {
    rewrite(parts, &mut |text, _, _| vec![supplied(text, span)])
}

/// Some bytes of a piece of text, unless that leaves none.
pub fn slice<'s>(part: &Part<'s>, range: Range<usize>) -> Option<Part<'s>> {
    let Part::Text(text, span, escape) = part else { return None };
    let start = span.range().start;
    let is_copied = span.range().len() == text.len();
    let span =
        if is_copied { span.with_range(start + range.start..start + range.end) } else { *span };
    let text: Cow<'s, str> = match text {
        Cow::Borrowed(text) => text.get(range)?.into(),
        Cow::Owned(text) => text.get(range)?.to_owned().into(),
    };
    (!text.is_empty()).then_some(Part::Text(text, span, *escape))
}

/// Bytes to take out, and what to put there.
pub type Splice<'s> = (Range<usize>, Vec<Part<'s>>);

/// Makes each change that `next` finds. It is given the text that remains of a piece.
pub fn splice<'s>(
    parts: &[Part<'s>],
    mut next: impl FnMut(&str) -> Option<Splice<'s>>,
) -> Vec<Part<'s>> {
    rewrite(parts, &mut |text, _, part| {
        let (mut spliced, mut done) = (Vec::new(), 0);
        while let Some((range, new)) = text.get(done..).and_then(&mut next) {
            spliced.extend(slice(part, done..done + range.start).into_iter().chain(new));
            done += range.end;
        }
        spliced.extend(slice(part, done..text.len()));
        spliced
    })
}

/// Puts `width` spaces after each line break.
pub fn indent<'s>(parts: &[Part<'s>], width: usize, span: Span) -> Vec<Part<'s>> {
    let spaces = " ".repeat(width);
    splice(parts, |text| text.find('\n').map(|at| (at + 1..at + 1, vec![supplied(&spaces, span)])))
}

/// One end of a text.
#[derive(Clone, Copy)]
pub enum End {
    /// Before the first character.
    Start,
    /// After the last.
    Finish,
}

/// Takes the characters that are `unwanted` off one end.
pub fn trim(parts: &mut Vec<Part<'_>>, end: End, unwanted: fn(char) -> bool) {
    let is_kept = |part: &mut Part<'_>| match part {
        Part::Text(text, ..) => {
            let kept = match end {
                End::Start => text.len() - text.trim_start_matches(unwanted).len()..text.len(),
                End::Finish => 0..text.trim_end_matches(unwanted).len(),
            };
            slice(part, kept).map(|rest| *part = rest).is_some()
        }
        Part::If(_, then, otherwise) => {
            trim(then, end, unwanted);
            trim(otherwise, end, unwanted);
            !then.is_empty() || !otherwise.is_empty()
        }
        Part::Hole(_) | Part::Repeat(_) => true,
    };
    let (count, mut each) = (parts.len(), parts.iter_mut());
    let gone = match end {
        End::Start => 0..each.position(is_kept).unwrap_or(count),
        End::Finish => each.rposition(is_kept).map_or(0, |last| last + 1)..count,
    };
    parts.drain(gone);
}
