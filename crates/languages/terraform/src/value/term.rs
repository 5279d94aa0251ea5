//! A value, of which any part may be unknown.

use std::{
    cell::{Cell, OnceCell},
    collections::BTreeMap,
    ops::Deref,
    rc::Rc,
    slice::from_ref,
};

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::template::{Condition, Part};

use super::{
    instance::Reference,
    parts::{self, CONDITION, OVERHEAD},
};

const KNOWN_LATER: &str = "this is known only when Terraform runs";

/// A shared value. It knows its size when written out, so that no walk over it can be a surprise.
#[derive(Clone)]
pub struct Term<'s>(Rc<Node<'s>>);

/// What a [`Term`] holds.
pub struct Node<'s> {
    /// What is known of it.
    pub shape: Shape<'s>,
    /// Where it is written.
    pub span: Span,
    /// About how many bytes it has when written out.
    pub size: usize,
    /// How deeply terms nest in it.
    pub depth: usize,
    /// What it depends on beside what its shape shows.
    pub(crate) unseen: Option<Fingerprint>,
    pub(crate) reason: &'static str,
    pub(crate) note: Note,
    /// The terms that were used up in making it.
    pub(crate) ingredients: Vec<Term<'s>>,
    pub(crate) fingerprint: OnceCell<Fingerprint>,
    /// Tells it from other untracked terms, in conditions.
    pub(crate) serial: OnceCell<u64>,
    pub(super) is_claimed: Cell<bool>,
    pub(super) is_used: Cell<bool>,
}

#[derive(Clone, Default)]
pub(crate) enum Note {
    #[default]
    None,
    /// The list is a set.
    Set,
    /// It was decoded from its first ingredient.
    Decoded,
    Reference(Rc<Reference>),
}

/// What is known of a value.
#[derive(Clone)]
pub enum Shape<'s> {
    /// Nothing.
    Unknown,
    /// `null`.
    Null,
    /// An attribute or item that is not there. Only `try` and its kin tell it from null.
    Absent,
    /// `true` or `false`.
    Boolean(bool),
    /// A number, as a template prints it.
    Number(String),
    /// A string, which may have placeholders and branches.
    Text(Vec<Part<'s>>),
    /// A list, tuple or set, or the nested blocks of one kind.
    List(Vec<Term<'s>>),
    /// An object, a map or the arguments of a block.
    Object(Object<'s>),
    /// The first where the condition holds, and otherwise the second.
    Either(Condition, Term<'s>, Term<'s>),
    /// A value that something unseen may replace, such as a variable's default.
    Default(Term<'s>),
    /// In a list: any number of items like this one.
    Many(Term<'s>),
    /// Text in base64.
    Base64 {
        /// The text.
        plain: Term<'s>,
        /// Whether it was compressed first.
        gzipped: bool,
    },
    /// The text that `jsonencode` or `yamlencode` makes of a value.
    Encoded(Syntax, Term<'s>),
    /// An unknown that AWS finds by this name or filter.
    Lookup(Term<'s>),
}

/// How a value is written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// By `jsonencode`.
    Json,
    /// By `yamlencode`.
    Yaml,
}

/// The fields of an object or a map.
#[derive(Clone, Default)]
pub struct Object<'s> {
    /// Those whose names are known. One that a condition may leave out is `Absent` in that branch.
    pub fields: BTreeMap<String, Field<'s>>,
    /// Values whose keys are not known.
    pub unnamed: Vec<Term<'s>>,
    /// If it may have more than is seen, what that is computed from.
    pub rest: Option<Fingerprint>,
}

/// One field of an object, or one argument of a block.
#[derive(Clone)]
pub struct Field<'s> {
    /// Where its name is written.
    pub key: Span,
    /// Its value.
    pub value: Term<'s>,
}

impl<'s> Object<'s> {
    /// An object of which no field is known yet.
    pub fn open(rest: Fingerprint) -> Self {
        Self { rest: Some(rest), ..Self::default() }
    }

    /// Whether it may have more than is seen.
    pub fn is_open(&self) -> bool {
        self.rest.is_some()
    }

    pub(crate) fn open_with(&mut self, more: Fingerprint) {
        self.rest = Some(self.rest.map_or(more, |rest| rest.and(more)));
    }

    /// The value of the field `name`.
    pub fn get(&self, name: &str) -> Option<&Term<'s>> {
        self.fields.get(name).map(|field| &field.value)
    }

    /// Sets a field whose name is written nowhere.
    pub fn set(&mut self, name: &str, value: Term<'s>) {
        self.fields.insert(name.to_owned(), Field { key: value.span, value });
    }

    /// All its values, named or not.
    pub fn values(&self) -> impl Iterator<Item = &Term<'s>> {
        self.fields.values().map(|field| &field.value).chain(&self.unnamed)
    }
}

impl<'s> Shape<'s> {
    /// The terms directly within it.
    pub fn children(&self) -> impl Iterator<Item = &Term<'s>> {
        let (mut items, mut fields, mut last) = (&[][..], Default::default(), None);
        match self {
            Self::List(all) => items = all,
            Self::Object(object) => (fields, items) = (object.fields.values(), &object.unnamed),
            Self::Either(_, then, otherwise) => (items, last) = (from_ref(then), Some(otherwise)),
            Self::Default(inner) | Self::Many(inner) | Self::Lookup(inner) => last = Some(inner),
            Self::Base64 { plain, .. } | Self::Encoded(_, plain) => last = Some(plain),
            _ => {}
        }
        fields.map(|field| &field.value).chain(items).chain(last)
    }

    /// Its size without its children.
    pub(crate) fn own_size(&self) -> usize {
        OVERHEAD
            + match self {
                Self::Text(parts) => parts::size(parts),
                Self::Number(digits) => digits.len(),
                Self::Either(..) => CONDITION,
                Self::Object(object) => object.fields.keys().map(|key| key.len() + OVERHEAD).sum(),
                other => other.children().count(),
            }
    }
}

impl<'s> Deref for Term<'s> {
    type Target = Node<'s>;

    fn deref(&self) -> &Node<'s> {
        &self.0
    }
}

impl<'s> Node<'s> {
    pub(crate) fn new(shape: Shape<'s>, span: Span, ingredients: Vec<Term<'s>>) -> Self {
        let (mut size, mut below) =
            (shape.own_size(), ingredients.iter().map(|own| own.depth).max());
        for child in shape.children() {
            (size, below) = (size.saturating_add(child.size), below.max(Some(child.depth)));
        }
        let unseen = match shape {
            Shape::Unknown | Shape::Default(_) | Shape::Many(_) | Shape::Lookup(_) => {
                Some(Fingerprint::UNTRACKED)
            }
            // A text's parts do not show how often its loops turn.
            Shape::Text(_) => (ingredients.iter())
                .filter(|ingredient| matches!(ingredient.shape, Shape::Text(_) | Shape::Many(_)))
                .filter_map(|ingredient| ingredient.unseen)
                .reduce(Fingerprint::and),
            _ => None,
        };
        Self {
            shape,
            span,
            size,
            depth: below.map_or(0, |below| below + 1),
            unseen,
            reason: KNOWN_LATER,
            note: Note::None,
            ingredients,
            fingerprint: OnceCell::new(),
            serial: OnceCell::new(),
            is_claimed: Cell::new(false),
            is_used: Cell::new(false),
        }
    }

    pub(crate) fn computed_from(self, unseen: Fingerprint) -> Self {
        Self { unseen: Some(unseen), ..self }
    }

    pub(crate) fn noting(self, note: Note) -> Self {
        Self { note, ..self }
    }

    pub(crate) fn because(self, reason: &'static str) -> Self {
        Self { reason, ..self }
    }

    /// Another shape, with all else that is known of this node.
    pub(crate) fn reshaped(&self, shape: Shape<'s>, ingredients: Vec<Term<'s>>) -> Self {
        let note = if matches!(self.note, Note::Decoded) { Note::None } else { self.note.clone() };
        let Self { unseen, reason, span, .. } = *self;
        Self { unseen, reason, note, ..Self::new(shape, span, ingredients) }
    }

    pub(crate) fn shared(self) -> Term<'s> {
        Term(Rc::new(self))
    }
}

impl<'s> Term<'s> {
    /// For a shape that holds other terms, use the evaluator's `make`, which keeps the limits.
    pub fn leaf(shape: Shape<'s>, span: Span) -> Self {
        Node::new(shape, span, Vec::new()).shared()
    }

    /// A value of which nothing is known but what it is computed from.
    pub fn unknown(span: Span, fingerprint: Fingerprint) -> Self {
        Node::new(Shape::Unknown, span, Vec::new()).computed_from(fingerprint).shared()
    }

    /// An unknown whose inputs are not all recorded.
    pub fn untracked(span: Span, reason: &'static str) -> Self {
        Node::new(Shape::Unknown, span, Vec::new()).because(reason).shared()
    }

    /// Text that Terraform supplies, which no fix can edit.
    pub fn word(text: &str, span: Span) -> Self {
        Self::leaf(Shape::Text(vec![parts::supplied(text, span)]), span)
    }
}
