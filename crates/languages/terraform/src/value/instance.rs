//! The things that a block makes, and references to them.

use std::{fmt, rc::Rc};

use touchpaper_core::{Span, Unknown};
use touchpaper_syntax::template::Condition;

/// The kinds of block that make instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A `resource` block.
    Resource,
    /// A `data` block.
    Data,
    /// A `module` block.
    Module,
}

impl Kind {
    pub(crate) fn of_block(word: &str) -> Option<Self> {
        match word {
            "resource" => Some(Self::Resource),
            "data" => Some(Self::Data),
            "module" => Some(Self::Module),
            _ => None,
        }
    }
}

/// What tells an instance from the others of its block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The block has neither `count` nor `for_each`.
    None,
    /// Its `count.index`.
    Index(usize),
    /// Its `each.key`.
    Name(String),
    /// It stands for any number of instances whose keys are not known. This is written `[*]`.
    Unknown,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{name:?}]"),
            Self::Unknown => f.write_str("[*]"),
        }
    }
}

/// One resource, data source or module call. Its evaluator gives its arguments.
pub struct Instance {
    /// A number that no other instance of its evaluator has.
    pub id: usize,
    /// The kind of its block.
    pub kind: Kind,
    /// Its type, such as `aws_instance`, or a module's `source`.
    pub type_name: String,
    /// A module's `version`.
    pub version: Option<String>,
    /// The last label of its block.
    pub name: String,
    /// Its key. Two instances may have one key if their conditions exclude each other.
    pub key: Key,
    /// The call of the module that it stands in, unless that is the root.
    pub module: Option<Rc<Instance>>,
    /// The first word of its block.
    pub span: Span,
    /// The value of a module's `source`, and otherwise the same as `span`.
    pub source_span: Span,
    /// It exists only where all of these hold, which include those of the calls around it.
    pub conditions: Vec<Condition>,
    /// What else decides whether it exists: an unknown `count` or `for_each`, here or around it.
    pub doubt: Option<Unknown>,
    /// Whether it calls a local module whose code is at hand.
    pub is_followed: bool,
    pub(crate) address_hash: u64,
}

impl Instance {
    /// Its full address, such as `module.a.aws_instance.b["c"]`.
    pub fn address(&self) -> String {
        let outwards = std::iter::successors(Some(self), |inner| inner.module.as_deref());
        let mut steps: Vec<String> = outwards.map(Self::local_address).collect();
        steps.reverse();
        steps.join(".")
    }

    /// Its address within its own module.
    pub fn local_address(&self) -> String {
        let Self { type_name, name, key, .. } = self;
        match self.kind {
            Kind::Resource => format!("{type_name}.{name}{key}"),
            Kind::Data => format!("data.{type_name}.{name}{key}"),
            Kind::Module => format!("module.{name}{key}"),
        }
    }

    /// Whether it is known to exist, exactly once.
    pub fn is_certain(&self) -> bool {
        self.conditions.is_empty() && self.doubt.is_none()
    }
}

/// What a value was taken from: a resource, a data source, or a module that is not followed.
#[derive(Clone)]
pub struct Reference {
    /// The instance.
    pub instance: Rc<Instance>,
    /// The names and indices after its address, such as `latest_version`. None means the whole.
    pub path: Vec<String>,
}

impl Reference {
    /// The attribute or output that it starts with.
    pub fn attribute(&self) -> Option<&str> {
        self.path.first().map(String::as_str)
    }
}
