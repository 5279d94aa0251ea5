//! The texts of one run, and the way back from embedded text to what the user wrote.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{Data, Passage, Value, origin::Origin};

/// A range of bytes in one [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub(crate) source: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// The span of a value that came from no text, such as one built in Rust.
    pub const NONE: Self = Self { source: u32::MAX, start: 0, end: 0 };

    /// The bytes covered.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Other bytes of the same source.
    pub fn with_range(self, range: Range<usize>) -> Self {
        Self { source: self.source, start: offset(range.start), end: offset(range.end) }
    }

    /// This span, or `fallback` if this is [`Span::NONE`].
    pub fn or(self, fallback: Self) -> Self {
        if self.source == Self::NONE.source { fallback } else { self }
    }

    /// Whether `other` starts inside this span.
    pub fn contains(self, other: Self) -> bool {
        self.source == other.source && (self.start..self.end).contains(&other.start)
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::NONE
    }
}

/// The limits keep every text far below 4 GiB.
fn offset(bytes: usize) -> u32 {
    u32::try_from(bytes).unwrap_or(u32::MAX)
}

/// Spells text so that it can stand inside its container, or gives up.
pub type Escape = fn(&str) -> Option<String>;

/// Where a stretch of embedded text came from. It lasts until the next piece.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    at: u32,
    from: Span,
    escape: Option<Escape>,
}

impl Piece {
    /// The text at byte `at` onwards was written at `from`. With `escape`, fixes may edit it.
    pub fn new(at: usize, from: Span, escape: Option<Escape>) -> Self {
        Self { at: offset(at), from, escape }
    }
}

/// One text of a run: a file, or text embedded in another source.
#[derive(Clone, Copy)]
pub struct Source<'s> {
    id: u32,
    stored: &'s Stored,
}

impl<'s> Source<'s> {
    /// The whole text.
    pub fn text(self) -> &'s str {
        &self.stored.text
    }

    /// The file's name. Embedded text has none.
    pub fn name(self) -> &'s str {
        &self.stored.name
    }

    pub(crate) fn part(self) -> Option<Arc<str>> {
        self.stored.part.clone()
    }

    /// Whether each [`HOLE`](crate::HOLE) in the text stands for something unknown.
    pub fn is_template(self) -> bool {
        self.stored.template
    }

    pub(crate) fn origin(self) -> &'s Origin {
        &self.stored.origin
    }

    /// The span of all its text.
    pub fn whole(self) -> Span {
        self.span(0..self.text().len())
    }

    /// A span in this text.
    pub fn span(self, range: Range<usize>) -> Span {
        Span { source: self.id, ..Span::NONE }.with_range(range)
    }
}

#[derive(Default)]
struct Stored {
    name: String,
    /// Which part of the file it is, if it stands for only one.
    part: Option<Arc<str>>,
    text: String,
    /// Empty for a file.
    pieces: Vec<Piece>,
    template: bool,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Concealed,
    LongString,
    Pinned,
    ValuesOnly,
}

/// Numbered places for the files that several runs use. Such a file has the same spans in each run, so
/// that what is parsed from it serves them all.
#[derive(Default)]
pub struct SharedSources(Vec<OnceLock<Stored>>);

impl SharedSources {
    /// This many empty places.
    pub fn new(count: usize) -> Self {
        Self(std::iter::repeat_with(OnceLock::new).take(count).collect())
    }

    /// Puts a file in its `place`, unless it is there already, and gives its start.
    pub fn fill(&self, place: usize, name: &str, text: String) -> Option<Span> {
        self.0.get(place)?.get_or_init(|| Stored { name: name.into(), text, ..Stored::default() });
        Some(Span { source: offset(place), start: 0, end: 0 })
    }
}

/// Every text of one run. It only grows, so trees can borrow from it while more is added.
#[derive(Default)]
pub struct Sources {
    /// These have the first numbers.
    shared: Arc<SharedSources>,
    texts: boxcar::Vec<Stored>,
    pub(crate) marks: boxcar::Vec<(Mark, Span)>,
    pub(crate) passed_lines: boxcar::Vec<Passage>,
    pub(crate) attributions: boxcar::Vec<(Span, Span)>,
}

impl Sources {
    /// None but those that are `shared`.
    pub fn sharing(shared: Arc<SharedSources>) -> Self {
        Self { shared, ..Self::default() }
    }

    /// Takes over what `other` has concealed, pinned and noted in the sources that the two share.
    pub fn copy_marks(&self, other: &Self) {
        for (_, mark) in &other.marks {
            self.marks.push(*mark);
        }
    }

    /// Adds a file.
    pub fn add(&self, name: impl Into<String>, text: impl Into<String>) -> Source<'_> {
        let (name, text) = (name.into(), text.into());
        self.push(Stored { name, text, ..Stored::default() })
    }

    /// Adds one part of a file that is never quoted as a whole. Lines count from the start of `text`,
    /// and whatever is said of it names the `part`.
    #[doc(hidden)]
    pub fn add_part(&self, file: &str, part: &str, text: &str) -> Source<'_> {
        let (name, part, text) = (file.into(), Some(crate::one_line(part).into()), text.into());
        self.push(Stored { name, part, text, ..Stored::default() })
    }

    /// Adds text taken out of other sources. `pieces` is in order and starts at byte 0.
    pub fn embed(&self, text: String, pieces: Vec<Piece>, template: bool) -> Source<'_> {
        self.embed_as(text, pieces, template, Origin::Text)
    }

    pub(crate) fn embed_as(
        &self,
        text: String,
        pieces: Vec<Piece>,
        template: bool,
        origin: Origin,
    ) -> Source<'_> {
        self.push(Stored { text, pieces, template, origin, ..Stored::default() })
    }

    fn push(&self, stored: Stored) -> Source<'_> {
        let position = self.texts.push(stored);
        Source { id: offset(self.shared.0.len() + position), stored: &self.texts[position] }
    }

    /// The source that `span` lies in.
    pub fn of(&self, span: Span) -> Option<Source<'_>> {
        let id = span.source as usize;
        let stored = match id.checked_sub(self.shared.0.len()) {
            Some(position) => self.texts.get(position)?,
            None => self.shared.0[id].get()?,
        };
        Some(Source { id: span.source, stored })
    }

    /// The file that the text at `span` was written in.
    pub fn file_of(&self, span: Span) -> Option<Source<'_>> {
        self.of(self.resolve(span))
    }

    /// The text at `span`.
    pub fn text_at(&self, span: Span) -> Option<&str> {
        self.of(span)?.text().get(span.range())
    }

    /// Keeps the text at `span` out of every finding: its source line, message, key and help.
    pub fn conceal(&self, span: Span) {
        if span != Span::NONE {
            self.marks.push((Mark::Concealed, span));
        }
    }

    /// Conceals all of `value`, which stands under the key at `key`. The span of a table or list
    /// may cover no more than its opening, or be that of its key.
    pub(crate) fn conceal_value(&self, key: Span, value: &Value<'_>) {
        let may_lack_text = matches!(value.data, Data::Table(_) | Data::List(_) | Data::Null);
        if !may_lack_text || value.span != key {
            self.conceal(value.span);
        }
        match &value.data {
            Data::List(items) => items.iter().for_each(|item| self.conceal_value(key, item)),
            Data::Table(table) => {
                table.iter().for_each(|entry| self.conceal_value(entry.key.span, &entry.value));
            }
            _ => {}
        }
    }

    /// Keeps fixes away from `span`, because several places use that text or a change could break it.
    pub fn pin(&self, span: Span) {
        self.marks.push((Mark::Pinned, span));
    }

    /// The marked places in files, sorted and without overlaps.
    pub(crate) fn marked(&self, wanted: Mark) -> Vec<Span> {
        let marks = self.marks.iter().filter(|(_, (mark, _))| *mark == wanted);
        let mut spans: Vec<Span> = marks.map(|(_, (_, span))| self.resolve(*span)).collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let overlaps = kept.contains(*next);
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        spans
    }

    /// The place in a file at which the text at `span` was written.
    pub fn resolve(&self, mut span: Span) -> Span {
        while let Some((outer, _)) = self.outer(span) {
            span = outer;
        }
        span
    }

    /// The place in `container` that the text at `span` was taken from, if it was.
    pub fn resolve_into(&self, mut span: Span, container: Source<'_>) -> Option<Span> {
        while span.source != container.id {
            span = self.outer(span)?.0;
        }
        Some(span)
    }

    /// Where each piece of the embedded text at `span` was taken from, one step outwards.
    pub fn taken_from(&self, span: Span) -> Vec<Span> {
        let pieces = self.outer(span).map(|(_, pieces)| pieces).unwrap_or_default();
        let taken = |(index, piece): (usize, &Piece)| {
            let end = pieces.get(index + 1).map_or(span.end, |next| next.at);
            Some(self.outer(Span { start: piece.at.max(span.start), end, ..span })?.0)
        };
        pieces.iter().enumerate().filter_map(taken).collect()
    }

    /// The places that have been [concealed](Self::conceal) so far, as they were given.
    pub fn concealed_places(&self) -> Vec<Span> {
        let marks = self.marks.iter().map(|(_, mark)| *mark);
        marks.filter(|(mark, _)| *mark == Mark::Concealed).map(|(_, span)| span).collect()
    }

    /// Carries a replacement out to its file, escaping it for each container on the way.
    pub(crate) fn resolve_edit(&self, mut span: Span, mut text: String) -> Option<(Span, String)> {
        while let Some((outer, pieces)) = self.outer(span) {
            let unbroken = pieces.windows(2).all(|pair| {
                let (left, right) = (pair[0].from, pair[1].from);
                pair[1].escape.is_some() && left.source == right.source && left.end == right.start
            });
            text = pieces.first()?.escape.filter(|_| unbroken)?(&text)?;
            span = outer;
        }
        Some((span, text))
    }

    /// One step outwards, with the pieces that `span` touches.
    pub(crate) fn outer(&self, span: Span) -> Option<(Span, &[Piece])> {
        let stored = self.of(span)?.stored;
        let pieces = stored.pieces.as_slice();
        let index = |at: u32| pieces.partition_point(|piece| piece.at <= at).checked_sub(1);
        let first = index(span.start)?;
        let last = index(span.end.saturating_sub(1).max(span.start))?;
        // Only a piece copied byte for byte can be entered part of the way.
        let inside = |index: usize, at: u32| {
            let piece = pieces[index];
            let end = pieces.get(index + 1).map_or(offset(stored.text.len()), |next| next.at);
            let copied = end - piece.at == piece.from.end - piece.from.start;
            copied.then(|| (piece.from.start + (at - piece.at)).min(piece.from.end))
        };
        let from = pieces[first].from;
        let start = inside(first, span.start).unwrap_or(from.start);
        let end = inside(last, span.end.max(span.start)).unwrap_or(pieces[last].from.end);
        let in_order = pieces[last].from.source == from.source && end >= start;
        let end = if in_order { end } else { from.end };
        Some((Span { source: from.source, start, end }, &pieces[first..=last]))
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.texts.iter().map(|(_, stored)| &stored.name)).finish()
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
