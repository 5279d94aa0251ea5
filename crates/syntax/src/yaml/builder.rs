//! Builds trees from the parser's events, within the limits.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use touchpaper_core::{
    Data, Entry, Fault, HOLE, Shown, Source, Sources, Span, Table, Text, Value, limits, rules,
};

use crate::Tags;

/// A stream of documents.
#[derive(Debug, Default)]
pub struct Stream<'s> {
    /// The documents that are not empty, up to the first that cannot be read.
    pub documents: Vec<Value<'s>>,
    /// Repeated keys, and whatever stopped the reading.
    pub faults: Vec<Fault>,
    /// The repeated keys, if the [last value counts](super::parse_keeping_last). They are then not among the faults.
    pub repeats: Vec<Fault>,
    /// The keys of the first document that take the place of one from `<<`. Strict readers refuse them.
    pub overrides: Vec<Text<'s>>,
    /// How many values it expands to.
    pub values: usize,
    /// The tags of its values.
    pub tags: Tags,
}

#[derive(Clone)]
pub(super) enum Token<'s> {
    /// The text, and whether it is unquoted.
    Scalar(Cow<'s, str>, bool),
    List,
    Mapping,
    End,
    Alias(usize),
}

enum Open<'s> {
    List(Vec<Value<'s>>),
    Mapping { entries: Vec<Entry<'s>>, key: Option<Key<'s>>, merged: Vec<Entry<'s>> },
}

enum Key<'s> {
    Named(Text<'s>),
    Merge,
}

pub(super) struct Builder<'r, 's> {
    sources: &'r Sources,
    source: Source<'s>,
    open: Vec<(Open<'s>, Span)>,
    stream: Stream<'s>,
    /// The tokens under anchors. An alias replays them, so an unused anchor costs no copy of a tree.
    log: Vec<(Token<'s>, Span)>,
    anchors: HashMap<usize, Range<usize>>,
    /// Each anchor that is still open, its depth and its start in the log.
    recording: Vec<(usize, usize, usize)>,
    replayed_bytes: usize,
    /// How many values have been placed.
    placed: u32,
    /// Whether a repeated key is no fault, and its last value counts.
    keeps_last: bool,
}

type Outcome = Result<(), Box<Fault>>;

impl<'r, 's> Builder<'r, 's> {
    pub(super) fn new(sources: &'r Sources, source: Source<'s>, keeps_last: bool) -> Self {
        Self {
            sources,
            source,
            open: Vec::with_capacity(12),
            stream: Stream::default(),
            log: Vec::new(),
            anchors: HashMap::new(),
            recording: Vec::new(),
            replayed_bytes: 0,
            placed: 0,
            keeps_last,
        }
    }

    pub(super) fn finish(self) -> Stream<'s> {
        self.stream
    }

    /// Notes the tag of the value that starts with the token at `span`.
    pub(super) fn tag(&mut self, span: Span, name: &str) {
        self.stream.tags.0.insert(span, name.to_owned());
    }

    #[inline]
    pub(super) fn feed(&mut self, token: Token<'s>, span: Span, anchor: usize) -> Outcome {
        if anchor != 0 {
            self.recording.push((anchor, self.open.len(), self.log.len()));
        }
        if !self.recording.is_empty() {
            self.log.push((token.clone(), span));
        }
        self.apply(token, span, span)?;
        if let Some((anchor, _, start)) =
            self.recording.pop_if(|(_, depth, _)| *depth == self.open.len())
        {
            self.anchors.insert(anchor, start..self.log.len());
        }
        Ok(())
    }

    /// `cause` is the token in the text that led here, which is an alias during a replay.
    fn apply(&mut self, token: Token<'s>, span: Span, cause: Span) -> Outcome {
        self.stream.values += usize::from(!matches!(token, Token::End | Token::Alias(_)));
        if self.stream.values > limits::VALUES || self.replayed_bytes > limits::YAML_BYTES {
            let message =
                "this expands past the limit of 1,000,000 values or 16 MiB, counting aliases";
            return Err(Fault::new(&rules::LIMIT_EXCEEDED, cause, message)
                .help("use fewer aliases, or split the file")
                .into());
        }
        let opened = match token {
            Token::Scalar(text, plain) => return self.scalar(text, plain, span),
            Token::Alias(anchor) => return self.replay(anchor, cause),
            Token::End => return self.close(),
            Token::List => Open::List(Vec::new()),
            Token::Mapping => Open::Mapping { entries: Vec::new(), key: None, merged: Vec::new() },
        };
        if self.open.len() >= limits::DEPTH {
            return Err(crate::too_deep(cause).into());
        }
        self.open.push((opened, span));
        Ok(())
    }

    fn replay(&mut self, anchor: usize, cause: Span) -> Outcome {
        let Some(tokens) = self.anchors.get(&anchor).cloned() else {
            let message =
                "this alias is inside its own anchor, so it would expand past every limit";
            return Err(Fault::new(&rules::LIMIT_EXCEEDED, cause, message)
                .help("move the alias out of the anchored value")
                .into());
        };
        // A fix inside an anchored value would reach every place that uses it.
        if let Some((_, first)) = self.log.get(tokens.start) {
            let written =
                self.log[tokens.clone()].iter().filter(|(token, _)| !matches!(token, Token::End));
            let end = written.map(|(_, span)| span.range().end).max().unwrap_or_default();
            self.sources.pin(first.with_range(first.range().start..end));
        }
        for index in tokens {
            let (token, span) = self.log[index].clone();
            if let Token::Scalar(text, _) = &token {
                self.replayed_bytes += text.len();
            }
            self.apply(token, span, cause)?;
        }
        Ok(())
    }

    fn scalar(&mut self, text: Cow<'s, str>, plain: bool, span: Span) -> Outcome {
        let has_hole = self.source.is_template() && text.contains(HOLE);
        if let Some((Open::Mapping { key: key @ None, .. }, _)) = self.open.last_mut() {
            *key = Some(match text {
                _ if plain && text == "<<" => Key::Merge,
                _ if has_hole => Key::Named(Text::with_holes(text, span)),
                _ => Key::Named(Text::new(text, span)),
            });
            return Ok(());
        }
        let data = match &*text {
            only if has_hole && plain && only.len() == HOLE.len_utf8() => Data::Unknown,
            _ if has_hole => Data::Partial(text),
            "" | "~" | "null" | "Null" | "NULL" if plain => Data::Null,
            _ if plain => Data::Plain(text),
            _ => Data::String(text),
        };
        self.place(Value::new(data, span))
    }

    fn close(&mut self) -> Outcome {
        let Some((open, span)) = self.open.pop() else { return Ok(()) };
        let data = match open {
            Open::List(items) => Data::List(items),
            Open::Mapping { entries, merged, .. } => {
                let table =
                    Table::from_entries(entries, |first, second| self.repeated(first, second));
                if merged.is_empty() {
                    Data::Table(table)
                } else {
                    // The mapping's own keys come first, so they win.
                    let all = table.into_entries().into_iter().chain(merged).collect();
                    let Stream { documents, overrides, .. } = &mut self.stream;
                    Data::Table(Table::from_entries(all, |winner, _| {
                        overrides.extend(documents.is_empty().then(|| winner.key().clone()));
                    }))
                }
            }
        };
        self.place(Value::new(data, span))
    }

    fn repeated(&mut self, first: &mut Entry<'s>, second: &mut Entry<'s>) {
        if let Some(key) = second.name() {
            self.sources.conceal(if self.keeps_last {
                first.value().span()
            } else {
                second.value().span()
            });
            let fault = Fault::new(
                &rules::DUPLICATE_KEY,
                second.key().span(),
                format!("the key {} is repeated", Shown(key)),
            );
            let fault = fault.key(key).related(first.key().span(), "it is first set");
            let faults =
                if self.keeps_last { &mut self.stream.repeats } else { &mut self.stream.faults };
            faults.push(fault.help("keep one of the two, or merge them"));
        }
        if self.keeps_last {
            std::mem::swap(first, second);
        }
    }

    fn place(&mut self, value: Value<'s>) -> Outcome {
        self.placed += 1;
        let (span, value) = (value.span(), value.numbered(self.placed));
        let invalid = |message: &str, help: &str| {
            Err(Fault::new(&rules::SYNTAX_ERROR, span, message).help(help).into())
        };
        match self.open.last_mut() {
            None if matches!(value.data(), Data::Null) => {}
            None => self.stream.documents.push(value),
            Some((Open::List(items), _)) => items.push(value),
            Some((Open::Mapping { entries, key, merged }, _)) => match key.take() {
                Some(Key::Named(key)) => {
                    // An empty value has no text of its own to point at.
                    let span = if matches!(value.data(), Data::Null) { key.span() } else { span };
                    entries.push(Entry::new(key, value.at(span)));
                }
                Some(Key::Merge) => {
                    let tables = match value.into_data() {
                        Data::List(items) => items,
                        single => vec![Value::new(single, span)],
                    };
                    for table in tables {
                        match table.into_data() {
                            Data::Table(table) => merged.extend(table.into_entries()),
                            Data::Unknown => {}
                            _ => {
                                return invalid(
                                    "`<<` takes a mapping or a list of mappings",
                                    "give it an alias of a mapping",
                                );
                            }
                        }
                    }
                }
                None => {
                    let help = "quote it, or if it is a placeholder, fill it in first";
                    return invalid("a YAML key must be a scalar here", help);
                }
            },
        }
        Ok(())
    }
}
