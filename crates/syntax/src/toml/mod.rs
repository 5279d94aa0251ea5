//! TOML, as a node reads it.
//!
//! Text that parses is read in one go. Text that does not, and a template whose holes may be
//! syntax, is read a statement
//! at a time, so that one run finds every fault.

mod assemble;
mod diagnose;
mod recover;
mod reopen;
mod statement;
mod v1_0;
#[cfg(feature = "toml-1-1")]
mod v1_1;

use std::{borrow::Cow, ops::Range};

pub use reopen::{Continuation, continuation};
use touchpaper_core::{
    Data, Fault, HOLE, Source, Sources, Span, Table, Text, Unknown, Value, limits,
};

/// Which TOML to accept.
#[derive(Clone, Copy, Debug)]
pub enum Version {
    /// What a node reads.
    V1_0,
    /// What Karpenter reads.
    #[cfg(feature = "toml-1-1")]
    V1_1,
}

/// As much of a document as could be read.
#[derive(Debug, Default)]
pub struct Document<'s> {
    /// The top-level table.
    pub root: Table<'s>,
    /// Why the text is not TOML.
    pub faults: Vec<Fault>,
    /// Whether lines are missing from `root`: unreadable ones, or a template's.
    pub has_gaps: bool,
    /// The statements of a template that could not be read.
    pub unchecked: Vec<Unknown>,
}

/// Given the parts of a dotted key, says at which one a key starts that may itself hold dots.
pub type FreeKeys<'f> = &'f dyn Fn(&[&str]) -> Option<usize>;

/// Reads `source`. `free_keys` lets a key that lacks its quotes be put together again.
pub fn parse<'s>(
    sources: &Sources,
    source: Source<'s>,
    version: Version,
    free_keys: FreeKeys<'_>,
) -> Document<'s> {
    let failed = |fault| Document { faults: vec![fault], has_gaps: true, ..Document::default() };
    if source.text().len() > limits::TOML_BYTES {
        return failed(crate::too_large(source.span(0..0), "TOML", limits::TOML_BYTES));
    }
    let whole = (!source.is_template() || has_holes_only_in_strings(source.text()))
        .then(|| version.read(Place { source, offset: 0 }, source.text()));
    match whole {
        Some(Ok(root)) => Document { root, ..Document::default() },
        Some(Err(Error::TooDeep(at))) => failed(crate::too_deep(source.span(at..at))),
        Some(Err(Error::Syntax(at, complaint))) => {
            recover::read(sources, source, version, free_keys, Some((at, complaint)))
        }
        None => recover::read(sources, source, version, free_keys, None),
    }
}

/// Such a template is TOML as it stands, whatever fills it in.
fn has_holes_only_in_strings(text: &str) -> bool {
    statement::split(text).all(|statement| {
        let key = &statement.text[..statement.equals.unwrap_or(statement.text.len())];
        let is_comment = key.starts_with('#') && !key.starts_with(crate::template::GAP);
        is_comment || !key.contains(HOLE) && !statement.has_bare_hole()
    })
}

impl Version {
    /// Parses `text`, which is the source's text at `place`, or a stand-in of the same length.
    fn read<'s>(self, place: Place<'s>, text: &str) -> Result<Table<'s>, Error> {
        match self {
            Self::V1_0 => v1_0::read(place, text),
            #[cfg(feature = "toml-1-1")]
            Self::V1_1 => v1_1::read(place, text),
        }
    }
}

/// Each holds a byte of the source.
enum Error {
    Syntax(usize, Complaint),
    TooDeep(usize),
}

/// What a parser says of text that is not TOML.
struct Complaint {
    words: String,
    is_redefinition: bool,
}

/// Where in its source the text being parsed starts. It makes values that borrow from the source.
#[derive(Clone, Copy)]
struct Place<'s> {
    source: Source<'s>,
    offset: usize,
}

impl<'s> Place<'s> {
    fn span(self, range: Range<usize>) -> Span {
        self.source.span(self.offset + range.start..self.offset + range.end)
    }

    fn written(self, range: Range<usize>) -> &'s str {
        self.source.text().get(self.span(range).range()).unwrap_or_default()
    }

    /// Neither parser gives the kind of an error but in words, so those are read here and nowhere else.
    fn error(self, range: Option<Range<usize>>, words: &str) -> Error {
        let at = self.offset + range.unwrap_or_default().start;
        let says = |any: [&str; 2]| any.iter().any(|phrase| words.contains(phrase));
        if says(["recursion limit", "recursion depth"]) {
            return Error::TooDeep(at);
        }
        let is_redefinition = says(["duplicate", "extend"]);
        Error::Syntax(at, Complaint { words: words.to_owned(), is_redefinition })
    }

    fn check_depth(self, depth: usize, range: &Range<usize>) -> Result<(), Error> {
        if depth > limits::DEPTH { Err(Error::TooDeep(self.offset + range.start)) } else { Ok(()) }
    }

    /// A key or a string that the parser read as `decoded`.
    fn text(self, range: Range<usize>, decoded: &str) -> Text<'s> {
        let written = self.written(range.clone());
        let text =
            match written.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\'']))
            {
                Some(inner) if inner == decoded => Cow::Borrowed(inner),
                None if written.len() == decoded.len() => Cow::Borrowed(written),
                _ => Cow::Owned(decoded.to_owned()),
            };
        if self.source.is_template() {
            Text::with_holes(text, self.span(range))
        } else {
            Text::new(text, self.span(range))
        }
    }

    /// A float, which may be the stand-in for a placeholder.
    fn float(self, range: Range<usize>, float: f64) -> Value<'s> {
        let data = if self.written(range.clone()).contains(HOLE) {
            Data::Unknown
        } else {
            Data::Float(float)
        };
        Value::new(data, self.span(range))
    }

    fn datetime(self, range: Range<usize>) -> Value<'s> {
        Value::new(Data::Datetime(self.written(range.clone()).into()), self.span(range))
    }
}
