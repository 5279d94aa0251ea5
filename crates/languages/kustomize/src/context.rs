//! What all the builds of a project share: parsed files, the budget, and the making of unknowns.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use regex_automata::meta::Regex;
use touchpaper_core::{
    Budget, Data, Fingerprint, HOLE, Source, Sources, Span, Unknown, Value, limits,
};
use touchpaper_files::{Reader, Unreadable, path};
use touchpaper_syntax::yaml::{self, Stream};

use crate::fields::{change_scalars, depth_of, text_of};

/// What the caller looks for in builds. It tells which of their unknown parts matter.
pub struct Interest<'s> {
    /// The kinds of object.
    pub kinds: Vec<&'s str>,
    /// Whether an address, a chart's values or a patch speaks of such objects.
    pub is_mentioned_in: Box<dyn Fn(&str) -> bool + 's>,
}

/// Why `kustomize build` fails.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    /// What causes it.
    pub span: Span,
    /// Such as "this patch matches no object". It quotes no value.
    pub cause: &'static str,
    /// How to correct it.
    pub help: &'static str,
}

/// Why a step of a build was not taken.
pub(crate) enum Stop {
    Fails(Failure),
    /// kustomize may well take it, and we cannot.
    Unknown(Unknown),
    /// The budget is spent, and holds the fault.
    Overrun,
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

pub(crate) fn fails<T>(span: Span, cause: &'static str, help: &'static str) -> Outcome<T> {
    Err(Stop::Fails(Failure { span, cause, help }))
}

pub(crate) struct Context<'s> {
    pub(crate) reader: &'s Reader<'s>,
    pub(crate) sources: &'s Sources,
    pub(crate) budget: &'s Budget,
    pub(crate) interest: Interest<'s>,
    parsed: RefCell<HashMap<Span, Rc<Stream<'s>>>>,
    pub(crate) patterns: RefCell<HashMap<String, Option<Regex>>>,
    /// For each text that was put together, how many such texts lie behind it.
    pub(crate) splice_depths: RefCell<HashMap<Span, usize>>,
}

impl<'s> Context<'s> {
    pub(crate) fn new(reader: &'s Reader<'s>, budget: &'s Budget, interest: Interest<'s>) -> Self {
        Self {
            reader,
            sources: reader.sources(),
            budget,
            interest,
            parsed: RefCell::default(),
            patterns: RefCell::default(),
            splice_depths: RefCell::default(),
        }
    }

    pub(crate) fn spend(&self, values: usize, span: Span) -> Outcome {
        if self.budget.spend(values, span) { Ok(()) } else { Err(Stop::Overrun) }
    }

    /// A copy of `value`, to be put `depth` levels down in an object.
    pub(crate) fn copy(&self, value: &Value<'s>, depth: usize) -> Outcome<Value<'s>> {
        self.spend(Budget::weight_of(value), value.span())?;
        if depth + depth_of(value) > limits::DEPTH {
            let reason = "this would be nested past the depth limit, so it is not followed";
            return Err(Stop::Unknown(Unknown::new(value.span(), reason)));
        }
        Ok(value.clone())
    }

    /// The documents of a file, which is parsed once.
    pub(crate) fn parse_file(&self, file: Source<'s>) -> Rc<Stream<'s>> {
        self.parse_once(file.whole(), || {
            self.budget.allow(file.text().len());
            file
        })
    }

    /// The documents of the text that is written at `written`, which is made and parsed once.
    pub(crate) fn parse_once(
        &self,
        written: Span,
        text: impl FnOnce() -> Source<'s>,
    ) -> Rc<Stream<'s>> {
        if let Some(stream) = self.parsed.borrow().get(&written) {
            return Rc::clone(stream);
        }
        let stream = match self.budget.is_overrun() {
            true => Stream::default(),
            false => parse(self.sources, text()),
        };
        let is_paid = self.budget.spend(stream.values, written);
        let stream = Rc::new(if is_paid { stream } else { Stream::default() });
        self.parsed.borrow_mut().insert(written, Rc::clone(&stream));
        stream
    }

    /// The file that `named` leads to from `folder`.
    pub(crate) fn read(&self, folder: &str, named: &Value<'_>) -> Outcome<Source<'s>> {
        let written = text_of(named);
        if written.contains("://") {
            return Err(unknown_path(named, "this file is remote, so its text is not known"));
        }
        match self.reader.text(&path::join(folder, written)) {
            Ok(file) => Ok(file),
            Err(Unreadable::Missing) if written.contains(['$', '{', '<', HOLE]) => {
                Err(unknown_path(named, "this path is filled in later, so its file is not known"))
            }
            Err(Unreadable::Missing) => {
                fails(named.span(), "nothing is at this path", "correct the path, or remove it")
            }
            Err(Unreadable::OutOfReach) => {
                Err(unknown_path(named, Unreadable::OutOfReach.reason()))
            }
            Err(other) => {
                let bytes = self.reader.bytes(&path::join(folder, written));
                let unknown = Unknown::new(named.span(), other.reason());
                Err(Stop::Unknown(unknown.computed_from(Fingerprint::of(bytes))))
            }
        }
    }

    /// What `value` holds, wherever it is written.
    pub(crate) fn fingerprint(&self, value: &Value<'_>) -> Fingerprint {
        match value.data() {
            Data::List(items) => {
                items.iter().fold(Fingerprint::of('['), |all, item| all.and(self.fingerprint(item)))
            }
            Data::Table(table) => table.iter().fold(Fingerprint::of('{'), |all, entry| {
                all.and(Fingerprint::of(entry.key().as_str())).and(self.fingerprint(entry.value()))
            }),
            Data::Unknown | Data::Partial(_) => {
                let holes = text_of(value).matches(HOLE).count();
                let unknowns = self.sources.fingerprint_of_holes(value.span(), holes);
                Fingerprint::of(text_of(value)).and(unknowns)
            }
            Data::Plain(text) if touchpaper_syntax::yaml::typed_1_1(text).is_some() => {
                Fingerprint::of(("unquoted", text))
            }
            Data::Null => Fingerprint::of(()),
            _ => Fingerprint::of(text_of(value)),
        }
    }

    /// Whether any key or text in `value` speaks of what the caller looks for.
    pub(crate) fn is_of_interest(&self, value: &Value<'_>) -> bool {
        let is_mentioned_in = &self.interest.is_mentioned_in;
        match value.data() {
            Data::List(items) => items.iter().any(|item| self.is_of_interest(item)),
            Data::Table(table) => table.iter().any(|entry| {
                is_mentioned_in(entry.key().as_str()) || self.is_of_interest(entry.value())
            }),
            _ => is_mentioned_in(text_of(value)),
        }
    }

    pub(crate) fn unknown_value(&self, unknown: Unknown) -> Value<'s> {
        Value::new(Data::Unknown, self.sources.unknown(unknown))
    }

    /// Makes `value` unknown, as computed from what it was and from `change`.
    pub(crate) fn obscure(&self, value: &mut Value<'s>, change: Fingerprint, reason: &'static str) {
        let unknown = Unknown::new(self.sources.resolve(value.span()), reason);
        *value = self.unknown_value(unknown.computed_from(self.fingerprint(value).and(change)));
    }

    /// Notes that a step reaches into `value`, which is unknown already.
    pub(crate) fn alter_unknown(&self, value: &mut Value<'s>, change: Fingerprint) {
        let earlier = self.sources.unknowns_in(value.span());
        let reason = earlier.first().map_or("this value is not known", |first| first.reason());
        self.obscure(value, change, reason);
    }
}

/// Reads YAML as Go does: a block scalar gets no last line break if the text ends without one.
fn parse<'s>(sources: &Sources, source: Source<'s>) -> Stream<'s> {
    let mut stream = yaml::parse(sources, source);
    let last_line = source.text().rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
    let Some(last) = stream.documents.last_mut().filter(|_| !last_line.is_empty()) else {
        return stream;
    };
    change_scalars(last, &mut |scalar| {
        let ends_the_text = scalar.span().range().end >= source.text().trim_end().len();
        if let Data::String(text) = scalar.data_mut()
            && ends_the_text
            && text.strip_suffix('\n').is_some_and(|text| text.ends_with(last_line))
        {
            text.to_mut().pop();
        }
    });
    stream
}

/// Stands for what the path or address `named` leads to.
pub(crate) fn unknown_path(named: &Value<'_>, reason: &'static str) -> Stop {
    Stop::Unknown(Unknown::new(named.span(), reason).computed_from(Fingerprint::of(text_of(named))))
}
