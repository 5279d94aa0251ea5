//! What an evaluator is given, and what it keeps for each call, instance and place.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use foldhash::HashMap;
use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::hcl::{Attribute, Block};

use crate::{
    code::Module,
    value::{Field, Instance, Object, Term},
};

/// What one environment gives a root module.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The names of the files given by `-var-file`, in order. Those that Terraform finds by itself
    /// are read first.
    pub variable_files: Vec<String>,
    /// `terraform.workspace`, which is otherwise unknown.
    pub workspace: Option<String>,
    /// What a variable is that no file sets.
    pub defaults: Defaults,
}

/// What the default of a root's variable counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Defaults {
    /// A placeholder, since whoever runs Terraform may give another value.
    #[default]
    Placeholders,
    /// The variable's value.
    Values,
}

/// A module, as one call of it sees it. The root is the first.
pub(super) struct Call<'m, 's> {
    pub(super) module: &'m Module<'s>,
    /// The instance of the `module` block, unless it is the root.
    pub(super) caller: Option<Rc<Instance>>,
    /// How many calls lie around it.
    pub(super) depth: usize,
    /// By the place of each declaration. It is unknown while it is being evaluated, which ends cycles.
    pub(super) values: HashMap<Span, Term<'s>>,
    /// By the place of each block. It is `None` while `count` or `for_each` is being evaluated.
    pub(super) expansions: HashMap<Span, Option<Rc<Expansion>>>,
    /// By the place of each block and attribute, whether it is of interest.
    pub(super) interests: HashMap<Span, bool>,
    /// The configuration that each name of a provider has here.
    pub(super) providers: HashMap<String, Option<Term<'s>>>,
}

impl<'m, 's> Call<'m, 's> {
    pub(super) fn new(module: &'m Module<'s>, caller: Option<Rc<Instance>>, depth: usize) -> Self {
        let (values, expansions, interests, providers) = Default::default();
        Self { module, caller, depth, values, expansions, interests, providers }
    }
}

/// The instances of one block in one call.
#[derive(Default)]
pub(super) struct Expansion {
    pub(super) instances: Vec<Rc<Instance>>,
    /// The positions of the instances that have each key, as it prints.
    pub(super) by_key: HashMap<String, Vec<usize>>,
}

/// What is needed to evaluate the arguments of an instance.
pub(super) struct Site<'m, 's> {
    pub(super) block: &'m Block<'s>,
    /// The call in which the block stands.
    pub(super) call: usize,
    /// `each` or `count`.
    pub(super) names: Rc<Object<'s>>,
    /// How many of the instance's conditions are those of the calls around it.
    pub(super) inherited_conditions: usize,
    /// What decides how many it stands for, if its own `count` or `for_each` is not known.
    pub(super) doubt: Option<Fingerprint>,
    pub(super) arguments: Option<BTreeMap<&'m str, Argument<'m, 's>>>,
    pub(super) all_arguments: Option<Term<'s>>,
    /// The local module that it calls.
    pub(super) callee: Option<&'m Module<'s>>,
    /// The call that it makes, once it has been entered.
    pub(super) entered: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Argument<'m, 's> {
    Attribute(&'m Attribute<'s>),
    /// The nested blocks of one kind, `dynamic` or not.
    Blocks(Vec<&'m Block<'s>>),
    Evaluated(Field<'s>),
}

/// What depends on where an expression stands.
#[derive(Default)]
pub(crate) struct Scope<'s> {
    /// The names that loops, `for_each` and `templatefile` bind, innermost last.
    pub(super) names: Vec<Rc<Object<'s>>>,
    /// The partly unknown collections that loops around it go through.
    pub(super) loops: Vec<Fingerprint>,
    /// The undecided conditions that stand around it.
    pub(super) guards: Vec<Span>,
    /// How many known values those conditions have turned into unknowns.
    pub(super) withheld: usize,
    /// Whether it is in a template file, which sees only its own variables.
    pub(super) is_template: bool,
    /// Whether it names a file, so that a variable's default is better than nothing.
    pub(crate) is_path: bool,
    /// Whether it is certain to have asked for something that is not there.
    pub(crate) has_failed: bool,
    /// Whether it has asked for something that may not be there, or that may fail.
    pub(crate) may_have_failed: bool,
    /// Whether `try`, `can` or `lookup` would catch a key that is not there.
    pub(crate) has_fallback: bool,
}

/// The operation that is under way. Whatever it cannot work out is computed from this.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    /// Its name and its operands.
    pub(super) inputs: Fingerprint,
    /// How many unknowns it has made, which tells them apart.
    pub(super) unknowns: usize,
}

impl Operation {
    pub(super) const NONE: Self = Self { inputs: Fingerprint::UNTRACKED, unknowns: 0 };
}

/// Where a value was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// In a module, which is known by the first call of it.
    Module(usize),
    /// In a variable file, or in a file of data that was decoded.
    Data,
}

/// What is needed to say by which way a value came.
#[derive(Default)]
pub(super) struct Origins {
    /// By the empty span at the start of each file.
    pub(super) homes: HashMap<Span, Home>,
    /// The defaults of called modules, which stand in for arguments.
    pub(super) defaults: BTreeSet<Span>,
    /// Whole lines that were passed in, with the deepest call that took them and their use there.
    pub(super) lines: BTreeMap<Span, (usize, Span)>,
}
