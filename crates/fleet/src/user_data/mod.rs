//! What a node group is given, and how that text is read.

mod carrier;
mod foreign;
mod read;

use touchpaper_core::{Gzip, Node, Rule, Source, Span, Table, Unknown};
use touchpaper_syntax::template::Part;

pub use carrier::{Carrier, Header};
pub use read::{Reading, TomlReader};

/// A node group's user data.
#[derive(Default)]
pub enum UserData<'a> {
    /// It has none of the user's.
    #[default]
    None,
    /// Nothing is known of it.
    Unknown(Unknown),
    /// Text that reaches the node as it is written.
    Written(Written<'a>),
    /// Settings that its launcher prints.
    Generated(Generated<'a>),
}

/// Text that reaches a node as it is, once its placeholders are filled in.
#[derive(Clone, Default)]
pub struct Written<'a> {
    /// Its text, holes and branches. The engine takes each branch.
    pub parts: Vec<Part<'a>>,
    /// The text if each placeholder that has a default is given that. An error that only this has
    /// is a warning, since a deployment may give another value.
    pub with_defaults: Option<Vec<Part<'a>>>,
    /// What is known of its way to the node.
    pub carrier: Carrier,
    /// Whether it is compressed on the way, or how it could be.
    pub gzip: Gzip,
    /// How many layers of base64 functions put around `parts`.
    pub base64_layers: usize,
    /// The field that takes it, if that takes base64. The engine then decodes a literal.
    pub base64_field: Option<Base64Field>,
    /// Whether nothing but its looks says that it is user data. Text that cannot be read is then
    /// not checked, and is no error.
    pub is_guessed: bool,
    /// Further sources of the same node's user data, which are laid over it in order.
    pub later_sources: Vec<Source<'a>>,
    /// Settings that the caller lays over it, such as the cluster's details.
    pub added: Table<'a>,
}

/// A field that takes user data under one layer of base64.
#[derive(Clone, Copy)]
pub struct Base64Field {
    /// Its name.
    pub name: &'static str,
    /// Where it is written.
    pub span: Span,
    /// The rule that another number of layers breaks.
    pub rule: &'static Rule,
    /// How to add the layer, unless the field takes plain text too.
    pub help_to_encode: Option<&'static str>,
    /// How to take a second layer off.
    pub help_to_encode_once: &'static str,
}

/// Settings that a launcher has put together.
#[derive(Default)]
pub struct Generated<'a> {
    /// The settings, not yet checked.
    pub settings: Node<'a>,
    /// The user's own TOML that went into them.
    pub text: Option<Source<'a>>,
    /// Whether the node gets that text after all, and not the printed settings.
    pub is_verbatim: bool,
    /// Whether they are compressed on the way, or how they could be.
    pub gzip: Gzip,
}

impl<'a> Written<'a> {
    /// All of `source`. Its holes, if it has any, stay holes.
    pub fn verbatim(source: Source<'a>) -> Self {
        Self::new(vec![Part::verbatim(source, 0..source.text().len())])
    }

    /// Text of which nothing else is known yet.
    pub fn new(parts: Vec<Part<'a>>) -> Self {
        Self { parts, ..Self::default() }
    }

    /// Text that was found with no consumer. Something may put `[settings.kubernetes]` before it.
    pub fn on_unknown_way(parts: Vec<Part<'a>>) -> Self {
        let carrier = Carrier { is_fragment: true, may_follow_header: true, ..Carrier::default() };
        let gzip = Gzip::By("compress it, if what delivers it can");
        Self { carrier, gzip, ..Self::new(parts) }
    }
}

impl<'a> From<Written<'a>> for UserData<'a> {
    fn from(written: Written<'a>) -> Self {
        Self::Written(written)
    }
}

impl<'a> From<Node<'a>> for UserData<'a> {
    fn from(settings: Node<'a>) -> Self {
        Self::Generated(Generated { settings, ..Generated::default() })
    }
}
