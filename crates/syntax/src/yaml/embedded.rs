//! Lines a scalar's value up with its spelling, so that text inside it has exact places.

use touchpaper_core::{Escape, Piece, Source, Sources, Span, Text};

/// The value of a scalar as a source of its own. It works for every style of scalar.
pub fn embed<'s>(sources: &'s Sources, scalar: &Text<'_>) -> Source<'s> {
    let (value, span) = (scalar.as_str(), scalar.span());
    let written = sources.text_at(span).unwrap_or_default();
    // A language may have put the value together as a source already.
    if let Some(source) =
        sources.of(span).filter(|source| source.name().is_empty() && source.text() == value)
    {
        return source;
    }
    let style = Style::of(sources, span, written);
    if style == Style::Plain {
        // A quote at the start would make it another kind of scalar.
        sources.pin(span.with_range(span.range().start..span.range().start + 1));
    }
    let pieces = align(written, value, span, style).unwrap_or_else(|| {
        vec![Piece::new(0, span.with_range(span.range().start..span.range().start), None)]
    });
    sources.embed(value.to_owned(), pieces, scalar.known().is_none())
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Block,
    Quoted(u8),
}

impl Style {
    /// The style of the scalar that is `written` at `span`.
    fn of(sources: &Sources, span: Span, written: &str) -> Self {
        let text = sources.of(span).map(Source::text).unwrap_or_default();
        let before = text.get(..span.range().start).unwrap_or_default();
        match written.bytes().next() {
            // A block scalar's first character may be a quote too.
            _ if follows_block_header(before) => Self::Block,
            Some(quote @ (b'"' | b'\'')) => Self::Quoted(quote),
            _ => Self::Plain,
        }
    }

    fn escape(self) -> Escape {
        match self {
            Self::Quoted(b'"') => |text| Some(text.replace('\\', "\\\\").replace('"', "\\\"")),
            Self::Quoted(_) => |text| Some(text.replace('\'', "''")),
            Self::Block => |text| Some(text.to_owned()),
            // It has no escapes, and any of these may end it.
            Self::Plain => |text| {
                let ends_it = text.contains(['[', ']', '{', '}', ',', '#']) || text.contains(": ");
                (!ends_it).then(|| text.to_owned())
            },
        }
    }
}

/// Whether `before` ends with a line such as `key: |-`, and then only white space.
fn follows_block_header(before: &str) -> bool {
    let text = before.trim_end();
    if !before[text.len()..].contains(['\n', '\r']) {
        return false;
    }
    let line = text.rsplit(['\n', '\r']).next().unwrap_or(text);
    let words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
    words.last().is_some_and(|word| word.starts_with(['|', '>']))
}

/// Folding and indentation change only white space, so everything else can be matched in order.
fn align(written: &str, value: &str, span: Span, style: Style) -> Option<Vec<Piece>> {
    let escape = style.escape();
    let quote = if let Style::Quoted(quote) = style { Some(quote) } else { None };
    let special = quote.map(|quote| if quote == b'"' { b'\\' } else { quote });
    let (raw, base) = (written.as_bytes(), span.range().start);
    let (mut from, mut at) = (usize::from(quote.is_some()), 0);
    let mut pieces = Vec::with_capacity(value.len() / 24 + 1);
    while at < value.len() {
        let rest = raw.get(from..)?;
        let same = rest
            .iter()
            .zip(&value.as_bytes()[at..])
            .take_while(|(a, b)| a == b && Some(**a) != special)
            .count();
        let next_char = || value.get(at..)?.chars().next().map(char::len_utf8);
        let (read, produced) = match rest {
            _ if same > 0 => (same, same),
            [b'\\', b'\r' | b'\n', ..] if quote == Some(b'"') => {
                (1 + line_break_length(&rest[1..]), 0)
            }
            // A line break between quotes becomes a space, and the indentation becomes nothing.
            [b'\r' | b'\n', ..] if quote.is_some() => {
                (line_break_length(rest), usize::from(value.as_bytes()[at].is_ascii_whitespace()))
            }
            [b'\\', ..] if quote == Some(b'"') => (escape_length(rest), next_char()?),
            [b'\'', b'\'', ..] if quote == Some(b'\'') => (2, 1),
            [space, ..] if space.is_ascii_whitespace() => {
                let indent =
                    rest[1..].iter().take_while(|byte| **byte == b' ' && *space == b' ').count();
                (1 + indent, 0)
            }
            _ if value.as_bytes()[at].is_ascii_whitespace() => (0, 1),
            _ => return None,
        };
        if produced > 0 {
            pieces.push(Piece::new(
                at,
                span.with_range(base + from..base + from + read),
                (read > 0).then_some(escape),
            ));
        }
        (from, at) = (from + read, at + produced);
    }
    let rest = raw.get(from..)?;
    let finished = quote.is_some() || rest.iter().all(u8::is_ascii_whitespace);
    (finished && !pieces.is_empty()).then_some(pieces)
}

/// The length of the line break that `text` starts with, and of the next line's indentation.
fn line_break_length(text: &[u8]) -> usize {
    let line_break = if text.starts_with(b"\r\n") { 2 } else { 1 };
    line_break + text[line_break..].iter().take_while(|byte| b" \t".contains(byte)).count()
}

fn escape_length(escape: &[u8]) -> usize {
    match escape {
        [_, b'x', ..] => 4,
        // JSON writes a character beyond U+FFFF as two surrogates.
        [_, b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
        [_, b'u', ..] => 6,
        [_, b'U', ..] => 10,
        _ => 2,
    }
}
