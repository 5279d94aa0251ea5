//! A parsed template.

use touchpaper_core::Span;

use crate::text::Text;

/// One file, or one text that is given to `tpl`.
pub(crate) struct Template {
    pub(crate) body: Vec<Node>,
    pub(crate) definitions: Vec<Definition>,
}

/// A named template.
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) body: Vec<Node>,
    /// From its `define` to its `end`.
    pub(crate) span: Span,
}

pub(crate) enum Node {
    Text(Text),
    /// It prints its value, unless it sets a variable.
    Action(Pipeline),
    /// An `if` or a `with`, each `else if` and `else with`, and then the `else`.
    Branches(Vec<Arm>, Vec<Node>),
    /// A `range`, its body and its `else`.
    Range(Pipeline, Vec<Node>, Vec<Node>),
    /// The action `template`.
    Call {
        name: String,
        argument: Option<Pipeline>,
        span: Span,
    },
    Break(Span),
    Continue(Span),
}

pub(crate) struct Arm {
    /// Whether it is a `with`.
    pub(crate) sets_dot: bool,
    pub(crate) test: Pipeline,
    pub(crate) body: Vec<Node>,
}

pub(crate) struct Pipeline {
    /// The variables that it sets.
    pub(crate) variables: Vec<String>,
    /// Whether they exist already: `=`, and not `:=`.
    pub(crate) is_assignment: bool,
    pub(crate) commands: Vec<Command>,
    /// All of its action.
    pub(crate) span: Span,
}

/// One stage of a pipeline.
pub(crate) struct Command {
    pub(crate) head: Operand,
    pub(crate) arguments: Vec<Operand>,
}

/// A term and the fields after it. `.a.b` is the dot with two fields.
pub(crate) struct Operand {
    pub(crate) term: Term,
    pub(crate) fields: Vec<String>,
}

pub(crate) enum Term {
    Dot,
    Variable(String),
    Function(String),
    Pipeline(Box<Pipeline>),
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Text),
    /// A constant that Go takes and we do not, such as a complex number, as it is written.
    Exotic(String),
}

/// Why a text is no template.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SyntaxError {
    pub(crate) span: Span,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Go refuses it too, for this reason.
    Invalid(&'static str),
    TooDeep,
}

impl SyntaxError {
    pub(super) fn new(span: Span, reason: &'static str) -> Self {
        Self { span, cause: Cause::Invalid(reason) }
    }
}

/// Whether a body has nothing but white space. Such a definition does not replace another.
pub(crate) fn is_blank(body: &[Node]) -> bool {
    body.iter().all(|node| matches!(node, Node::Text(text) if text.as_str().trim().is_empty()))
}
