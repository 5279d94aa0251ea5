//! The escapes of a template's text, in both directions.

use std::{borrow::Cow, ops::Range};

use touchpaper_core::{Escape, Source};

use super::Segment;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Quoted,
    /// A heredoc or a template file, where a backslash is only a backslash.
    Lines,
    /// A heredoc opened with `<<-`.
    IndentedLines,
}

impl Style {
    /// The text written at `range`. Each escape is a segment of its own.
    pub(super) fn segments(self, source: Source<'_>, range: Range<usize>) -> Vec<Segment<'_>> {
        let escape: Escape = if self == Self::Quoted { escape_quoted } else { escape_line };
        let segment = |(text, range)| Segment::Text(text, source.span(range), escape);
        // Nearly all text is one segment, and a list would make room for four.
        let mut segments = Vec::with_capacity(1);
        segments.extend(self.decode(source, range).map(segment));
        segments
    }

    /// `range` without the white space at its ends, or `None` if that is all it has.
    pub(super) fn without_space(
        self,
        source: Source<'_>,
        range: Range<usize>,
    ) -> Option<Range<usize>> {
        let filled = self.decode(source, range).filter(|(text, _)| !text.trim().is_empty());
        let trimmed = filled.map(|(text, range)| {
            let lost = |rest: &str| text.len() - rest.len();
            range.start + lost(text.trim_start())..range.end - lost(text.trim_end())
        });
        trimmed.reduce(|first, last| first.start..last.end)
    }

    fn decode(
        self,
        source: Source<'_>,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Cow<'_, str>, Range<usize>)> {
        let mut rest = source.text().get(range.clone()).unwrap_or_default();
        std::iter::from_fn(move || {
            let mut starts = memchr::memchr3_iter(b'$', b'%', b'\\', rest.as_bytes());
            let (text, length) = match starts.find_map(|at| Some((at, self.escape(&rest[at..])?))) {
                Some((0, escape)) => escape,
                Some((at, _)) => (rest[..at].into(), at),
                None => (rest.into(), rest.len()),
            };
            let start = range.end - rest.len();
            rest = &rest[length..];
            (length > 0).then_some((text, start..start + length))
        })
    }

    /// What the escape at the start of `text` stands for, and its length.
    pub(super) fn escape(self, text: &str) -> Option<(Cow<'static, str>, usize)> {
        let unicode = |length: usize| {
            let code = u32::from_str_radix(text.get(2..length)?, 16).ok()?;
            Some((char::from_u32(code)?.to_string().into(), length))
        };
        match text.as_bytes() {
            [b'$', b'$', b'{', ..] => Some(("${".into(), 3)),
            [b'%', b'%', b'{', ..] => Some(("%{".into(), 3)),
            [b'\\', letter, ..] if self == Self::Quoted => match letter {
                b'n' => Some(("\n".into(), 2)),
                b'r' => Some(("\r".into(), 2)),
                b't' => Some(("\t".into(), 2)),
                b'"' => Some(("\"".into(), 2)),
                b'\\' => Some(("\\".into(), 2)),
                b'u' => unicode(6),
                b'U' => unicode(10),
                _ => None,
            },
            _ => None,
        }
    }
}

/// A new line would need the heredoc's indentation, and a last `$` could join a marker after it.
fn escape_line(text: &str) -> Option<String> {
    let is_safe = !text.contains(['\n', '\r']) && !text.ends_with(['$', '%']);
    is_safe.then(|| text.replace("${", "$${").replace("%{", "%%{"))
}

fn escape_quoted(text: &str) -> Option<String> {
    let escapes = [('\\', "\\\\"), ('"', "\\\""), ('\n', "\\n"), ('\r', "\\r"), ('\t', "\\t")];
    escape_line(&escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to)))
}
