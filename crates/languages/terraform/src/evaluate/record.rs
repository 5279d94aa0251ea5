//! What evaluation meets besides values.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use touchpaper_core::{Fault, Source, Span, Unknown};

use crate::value::{Instance, Term};

/// What evaluation has met besides values. The caller decides what is worth reporting.
#[derive(Default)]
pub struct Record<'s> {
    /// The files that `file`, `templatefile` and their kin have read, by name.
    pub files: BTreeMap<String, FileUse<'s>>,
    /// The names of the files that only something of no interest reads.
    pub passed_over_files: BTreeSet<&'s str>,
    /// The calls whose file was not read, each with the path that it asked for.
    pub unread_files: Vec<(String, Unknown)>,
    /// The variable files that gave values.
    pub variable_files: Vec<Source<'s>>,
    /// The variable files that are not valid.
    pub broken_variable_files: Vec<(Source<'s>, Fault)>,
    /// The variable files that are not valid or cannot be read, so that no earlier value is known.
    pub unread_variable_files: Vec<Unknown>,
    /// The templates that Terraform refuses: invalid ones, and those that lack a variable.
    pub broken_templates: Vec<(Source<'s>, Fault)>,
    /// The templates whose paths are partly unknown.
    pub computed_paths: Vec<ComputedPath>,
    /// Text that went through something which could not be followed.
    pub lost: Vec<Term<'s>>,
    /// The references to what an `external` data source gives.
    pub external_uses: Vec<Span>,
    /// The `module` blocks that call a module from within itself.
    pub circles: Vec<Span>,
    /// The keys of the maps, and the names of the files, that an unknown workspace chooses among.
    pub workspaces: BTreeSet<String>,
    /// Whether a limit has turned something into an unknown.
    pub gave_up: bool,
}

/// How a file was read.
pub struct FileUse<'s> {
    /// Its text.
    pub source: Source<'s>,
    /// The first call that read it.
    pub call: Span,
    /// The `module` block that led to that call.
    pub(super) caller: Option<Span>,
    /// Whether it is taken as it is, and not as a template.
    pub is_verbatim: bool,
}

/// What is known of a path that is partly unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComputedPath {
    /// The file lies at some depth below this folder.
    pub folder: String,
    /// Its name ends in this.
    pub ending: String,
}

/// A text or an object that was made on the way.
pub struct Made<'s> {
    /// The value.
    pub term: Term<'s>,
    /// The call of the module that made it, unless that is the root.
    pub module: Option<Rc<Instance>>,
}
