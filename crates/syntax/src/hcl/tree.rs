//! As much of HCL's structure as is needed to follow text to where it is used.

use std::borrow::Cow;

use touchpaper_core::{Escape, Span};

/// The content of a file or of a block.
#[derive(Default)]
pub struct Body<'s> {
    /// Its attributes, in order.
    pub attributes: Vec<Attribute<'s>>,
    /// Its blocks, in order.
    pub blocks: Vec<Block<'s>>,
}

impl<'s> Body<'s> {
    /// The value of the attribute `name`.
    pub fn get(&self, name: &str) -> Option<&Expression<'s>> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|found| &found.value)
    }
}

/// `name = value`.
pub struct Attribute<'s> {
    /// Its name.
    pub name: &'s str,
    /// Where the name is.
    pub span: Span,
    /// Its value.
    pub value: Expression<'s>,
}

/// `kind "label" { body }`.
pub struct Block<'s> {
    /// Its first word.
    pub kind: &'s str,
    /// Where that word is.
    pub span: Span,
    /// Its labels, without quotes.
    pub labels: Vec<String>,
    /// Its content.
    pub body: Body<'s>,
}

/// An expression and where it was written.
pub struct Expression<'s> {
    /// What it is.
    pub form: Form<'s>,
    /// Where it is.
    pub span: Span,
}

impl Expression<'_> {
    /// Adds the expressions that stand directly within it to `all`.
    pub fn add_inner<'e>(&'e self, all: &mut Vec<&'e Self>) {
        match &self.form {
            Form::Null | Form::Boolean(_) | Form::Number(_) | Form::Variable(_) => {}
            Form::Template(segments) => segments.iter().for_each(|own| own.add_inner(all)),
            Form::List(items) | Form::Call(_, items, _) => all.extend(items),
            Form::Object(entries) => all.extend(entries.iter().flat_map(|(key, own)| [key, own])),
            Form::Access(base, keys) | Form::Splat(base, keys) => {
                all.extend([&**base].into_iter().chain(keys));
            }
            Form::Conditional(operands) => all.extend(&**operands),
            Form::Not(operand) => all.push(operand),
            Form::Binary(_, operands) => all.extend(&**operands),
            Form::For(builder) => {
                all.extend([&builder.over.collection, &builder.value]);
                all.extend(builder.key.iter().chain(&builder.filter));
            }
        }
    }
}

/// The kinds of [`Expression`].
pub enum Form<'s> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// A number, as a template prints it.
    Number(String),
    /// A quoted string, a heredoc, or a name that stands for itself.
    Template(Vec<Segment<'s>>),
    /// `[a, b]`.
    List(Vec<Expression<'s>>),
    /// `{ key = value }`.
    Object(Vec<(Expression<'s>, Expression<'s>)>),
    /// A name, such as `var`.
    Variable(&'s str),
    /// An expression and the keys after it. `a.b` is the same as `a["b"]`.
    Access(Box<Expression<'s>>, Vec<Expression<'s>>),
    /// `a[*].b`: a list, and the keys to take of each item.
    Splat(Box<Expression<'s>>, Vec<Expression<'s>>),
    /// A function's name and arguments, and whether `...` spreads the last. Arithmetic is a call
    /// of a function that has the operator's sign as its name.
    Call(&'s str, Vec<Expression<'s>>, bool),
    /// `a ? b : c`.
    Conditional(Box<[Expression<'s>; 3]>),
    /// `!a`.
    Not(Box<Expression<'s>>),
    /// A comparison, or a logical operation.
    Binary(Operator, Box<[Expression<'s>; 2]>),
    /// `[for …]` or `{for …}`.
    For(Box<For<'s>>),
}

/// The operators that can decide a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `==`.
    Equal,
    /// `!=`.
    Unequal,
    /// `<`.
    Less,
    /// `<=`.
    AtMost,
    /// `>`.
    Greater,
    /// `>=`.
    AtLeast,
    /// `&&`.
    And,
    /// `||`.
    Or,
}

/// `for key, value in collection`.
pub struct Loop<'s> {
    /// The name for each key or position.
    pub key: Option<&'s str>,
    /// The name for each item.
    pub value: &'s str,
    /// What it goes through.
    pub collection: Expression<'s>,
}

/// An expression that builds a list or an object.
pub struct For<'s> {
    /// What it goes through.
    pub over: Loop<'s>,
    /// Each key, if it builds an object.
    pub key: Option<Expression<'s>>,
    /// Each item.
    pub value: Expression<'s>,
    /// Whether `...` gathers the items of one key into a list.
    pub is_grouped: bool,
    /// What follows `if`.
    pub filter: Option<Expression<'s>>,
}

/// One stretch of a template, after escapes, `~` and `<<-` have been applied.
pub enum Segment<'s> {
    /// Text, where it was written, and how to write other text there.
    Text(Cow<'s, str>, Span, Escape),
    /// `${…}`, and the place of the whole marker.
    Insert(Expression<'s>, Span),
    /// `%{ if }`, with its two branches.
    If(Expression<'s>, Vec<Segment<'s>>, Vec<Segment<'s>>),
    /// `%{ for }`.
    For(Loop<'s>, Vec<Segment<'s>>),
}

impl<'s> Segment<'s> {
    fn add_inner<'e>(&'e self, all: &mut Vec<&'e Expression<'s>>) {
        let (expression, branches): (_, [&[Self]; 2]) = match self {
            Self::Text(..) => return,
            Self::Insert(value, _) => (value, [&[], &[]]),
            Self::If(test, then, otherwise) => (test, [then, otherwise]),
            Self::For(over, body) => (&over.collection, [body, &[]]),
        };
        all.push(expression);
        branches.into_iter().flatten().for_each(|inner| inner.add_inner(all));
    }
}
