//! Strings that remember where they were written.

use std::{borrow::Cow, fmt};

use crate::{Span, base64};

/// Stands for a placeholder in the text of a template. Unicode will never assign it.
pub const HOLE: char = '\u{FDD0}';

/// `text` without the mark that some editors put before UTF-8. Sources keep it, so that a fix does.
pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// A string, borrowed where possible, and where it was written.
///
/// Make one from a `&str` or a `String` with `into()`.
#[derive(Clone, Default)]
pub struct Text<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) span: Span,
    /// Each [`HOLE`] in the text stands for something unknown.
    pub(crate) partial: bool,
}

impl<'a> Text<'a> {
    /// Text written at `span`.
    pub fn new(text: impl Into<Cow<'a, str>>, span: Span) -> Self {
        Self { text: text.into(), span, partial: false }
    }

    /// Text in which each [`HOLE`] stands for something unknown.
    pub fn with_holes(text: impl Into<Cow<'a, str>>, span: Span) -> Self {
        let text = text.into();
        Self { partial: text.contains(HOLE), text, span }
    }

    /// Text of which nothing is known.
    pub fn unknown(span: Span) -> Self {
        Self { text: Cow::Borrowed("\u{FDD0}"), span, partial: true }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text, unless part of it is unknown.
    pub fn known(&self) -> Option<&str> {
        (!self.partial).then_some(&self.text)
    }

    /// Where it was written.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The same text, reported at `span`.
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Text computed from this one. It keeps the place, and any hole stays a hole.
    pub fn derive<'b>(&self, text: impl Into<Cow<'b, str>>) -> Text<'b> {
        if self.partial { Text::with_holes(text, self.span) } else { Text::new(text, self.span) }
    }

    /// This text, `separator` and `other`, reported where this text is.
    pub fn join(&self, separator: &str, other: &Text<'_>) -> Text<'static> {
        let text = [self.as_str(), separator, other.as_str()].concat();
        Text { text: text.into(), span: self.span, partial: self.partial || other.partial }
    }

    /// The text in standard base64.
    pub fn to_base64(&self) -> Text<'static> {
        match self.known() {
            Some(text) => Text::new(base64(text.as_bytes()), self.span),
            None => Text::unknown(self.span),
        }
    }

    /// A copy that borrows from this text.
    pub fn borrowed(&self) -> Text<'_> {
        Text { text: Cow::Borrowed(&self.text), span: self.span, partial: self.partial }
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Text<'static> {
        Text { text: self.text.into_owned().into(), span: self.span, partial: self.partial }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text, Span::NONE)
    }
}

impl<'a> From<&'a String> for Text<'a> {
    fn from(text: &'a String) -> Self {
        Self::new(text, Span::NONE)
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self::new(text, Span::NONE)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// [`Text`] that `Debug` does not show.
#[derive(Clone, Default)]
pub struct Secret<'a>(Text<'a>);

impl<'a> Secret<'a> {
    /// Wraps `text`.
    pub fn new(text: impl Into<Text<'a>>) -> Self {
        Self(text.into())
    }

    /// The text.
    pub fn expose(self) -> Text<'a> {
        self.0
    }
}

impl fmt::Debug for Secret<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}
