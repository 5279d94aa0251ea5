//! Cuts TOML into headers and assignments without judging it.

use std::ops::Range;

use touchpaper_core::HOLE;

/// One header, assignment or comment, with whatever follows on its last line.
pub(super) struct Statement<'s> {
    pub(super) offset: usize,
    pub(super) text: &'s str,
    /// The first `=` outside quotes.
    pub(super) equals: Option<usize>,
    /// Each run of characters outside quotes that is not punctuation, and whether it is in a key.
    words: Vec<(Range<usize>, bool)>,
}

pub(super) fn split(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
        let statement = (!rest.is_empty()).then(|| scan(rest, text.len() - rest.len()))?;
        rest = &rest[statement.text.len()..];
        Some(statement)
    })
}

fn scan(text: &str, offset: usize) -> Statement<'_> {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut equals, mut words) = (0, 0_usize, None, Vec::new());
    let until = |from: usize, stops: &[u8]| {
        bytes[from..]
            .iter()
            .position(|byte| stops.contains(byte))
            .map_or(bytes.len(), |length| from + length)
    };
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b'\n' if depth == 0 || equals.is_none() => break,
            b'#' => next = until(at, b"\n"),
            b'"' | b'\'' => next = string_end(bytes, at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'=' => equals = equals.or(Some(at)),
            b' ' | b'\t' | b'\r' | b'\n' | b',' => {}
            _ => {
                next = until(at, b" \t\r\n,=[]{}#\"'");
                let before_equals = text[next..].trim_start_matches([' ', '\t']).starts_with('=');
                words.push((at..next, equals.is_none() || before_equals));
            }
        }
        at = next;
    }
    Statement { offset, text: text[..at].trim_end_matches('\r'), equals, words }
}

/// The byte after the string that opens at `start`. An unclosed one ends with its line.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let fence = if bytes[start..].starts_with(&[quote; 3]) { 3 } else { 1 };
    let mut at = start + fence;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' if fence == 1 => return at,
            b'\\' if quote == b'"' && matches!(bytes.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            _ if bytes[at..].starts_with(&[quote; 3][..fence]) => {
                // A multi-line string may end in one or two quotes of its own.
                let run = bytes[at..].iter().take(5).take_while(|byte| **byte == quote).count();
                return at + if fence == 3 { run } else { 1 };
            }
            _ => at += 1,
        }
    }
    bytes.len()
}

impl Statement<'_> {
    pub(super) fn is_header(&self) -> bool {
        self.text.starts_with('[')
    }

    fn word(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// Whether a placeholder stands outside quotes, where it could be any syntax at all.
    pub(super) fn has_bare_hole(&self) -> bool {
        self.words.iter().any(|(range, _)| self.word(range).contains(HOLE))
    }

    /// How many parts the statement's own key has.
    pub(super) fn key_parts(&self) -> usize {
        let own = self
            .words
            .iter()
            .filter(|(range, _)| self.equals.is_none_or(|equals| range.start < equals));
        1 + own.map(|(range, _)| self.word(range).matches('.').count()).sum::<usize>()
    }

    /// Text of the same length that parses: each bare placeholder is a float or part of a bare key,
    /// and a slash in the statement's own key is an underscore.
    pub(super) fn stand_in(&self, template: bool) -> String {
        let mut text = String::with_capacity(self.text.len());
        for (range, in_key) in &self.words {
            text.push_str(self.text.get(text.len()..range.start).unwrap_or_default());
            let mut word = self.word(range).to_owned();
            if self.equals.is_some_and(|equals| range.start < equals) {
                word = word.replace('/', "_");
            }
            match (template && word.contains(HOLE), in_key) {
                (true, true) => text.push_str(&word.replace(HOLE, "___")),
                (true, false) => text.extend(["0.", &"0".repeat(word.len() - 2)]),
                (false, _) => text.push_str(&word),
            }
        }
        text.push_str(self.text.get(text.len()..).unwrap_or_default());
        text
    }
}
