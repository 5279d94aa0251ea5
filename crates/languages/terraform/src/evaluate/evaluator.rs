//! The state of one evaluation, and its limits.

use std::rc::Rc;

use foldhash::HashMap;
use touchpaper_core::{Budget, Fingerprint, Sources, Span, limits};
use touchpaper_syntax::hcl::Segment;

use super::{
    record::Record,
    state::{Call, Defaults, Inputs, Operation, Origins, Scope, Site},
};
use crate::{
    code::{Module, Modules},
    value::{Instance, Object, Term, parts::OVERHEAD},
};

/// The size that one value may have, beside `SIZE_PER_BYTE` for each byte that has been read.
const BASE_SIZE: usize = 1 << 17;
const SIZE_PER_BYTE: usize = 8;
/// How much size or work counts as one value of the budget.
const WORK_PER_VALUE: usize = 16;
/// What the budget gains for each byte that is read.
const VALUES_PER_BYTE: usize = 1;
/// How deeply expressions and the references between them may nest. The stack has to hold it.
const MOST_LEVELS: usize = 2 * limits::DEPTH;

pub(super) const PAST_LIMIT: &str = "this is too large or too deeply nested to follow";
pub(super) const IN_CYCLE: &str = "this depends on itself, as far as its source shows";

/// What the caller knows beyond the language.
pub trait Hooks<'s> {
    /// An attribute of a resource or a data source, or an output of a module that is not followed.
    /// With `None`, it is an unknown that depends on all the arguments.
    ///
    /// Return an [argument](Evaluator::argument), or see [`Evaluator::computed_from`].
    fn attribute(
        &self,
        _evaluator: &mut Evaluator<'_, 's>,
        _instance: &Rc<Instance>,
        _name: &str,
    ) -> Option<Term<'s>> {
        None
    }

    /// Whether to look for instances in the local module in `folder`. If not, it is parsed only if
    /// one of its outputs is needed.
    fn enters(&self, _folder: &str) -> bool {
        true
    }

    /// Whether `text` shows any of what the caller looks for. It is code, a file or a value. What
    /// has nothing of interest in it is evaluated only if something asks for it.
    fn is_of_interest(&self, _text: &str) -> bool {
        true
    }

    /// Whether fingerprints will be compared with those of another evaluation. If not, they need only
    /// tell its own unknowns apart, and no argument is evaluated for their sake.
    fn compares_unknowns(&self) -> bool {
        true
    }
}

/// The language alone.
pub struct NoHooks;

impl Hooks<'_> for NoHooks {}

/// One root module in one environment. Call [`finish`](Self::finish) when all has been asked.
pub struct Evaluator<'m, 's> {
    pub(crate) sources: &'s Sources,
    pub(crate) modules: &'m Modules<'s>,
    pub(super) hooks: &'m dyn Hooks<'s>,
    budget: &'m Budget,
    pub(super) workspace: Option<String>,
    /// The unknowns that are the workspace's name, less what stands before and after them there.
    pub(super) workspace_parts: HashMap<Fingerprint, [String; 2]>,
    pub(super) defaults: Defaults,
    /// What the variable files say. It is open if one of them could not be read.
    pub(super) assigned: Object<'s>,
    /// What it has met so far.
    pub record: Record<'s>,
    /// The texts and objects that have been made, each after its ingredients, and in which call.
    pub(super) made: Vec<(Term<'s>, usize)>,
    pub(super) origins: Origins,
    pub(super) calls: Vec<Call<'m, 's>>,
    pub(super) current: usize,
    /// By the `id` of each instance.
    pub(super) sites: Vec<Site<'m, 's>>,
    /// For each text of each declaration, the only reference that has used it, until there is another.
    pub(super) users: HashMap<(Span, Span), Option<Span>>,
    pub(super) templates: HashMap<Span, Option<Rc<[Segment<'s>]>>>,
    /// What the hooks have said of each local module.
    pub(super) entered_folders: HashMap<String, bool>,
    /// Likewise of each file, by all of its text.
    pub(super) files_of_interest: HashMap<Span, bool>,
    /// How many references are being followed to see whether something is of interest.
    pub(super) chain_length: usize,
    /// The argument whose evaluation began last and has not ended: its instance, and a hash of its name.
    pub(super) innermost_argument: Option<(usize, u64)>,
    pub(crate) patterns: HashMap<String, Option<regex_lite::Regex>>,
    pub(crate) scope: Scope<'s>,
    pub(super) operation: Operation,
    pub(super) largest: usize,
    level: usize,
    /// Work that is not yet a whole value.
    unpaid: usize,
}

impl<'m, 's> Evaluator<'m, 's> {
    /// Reads the variable files, and nothing more as yet.
    pub fn new(
        modules: &'m Modules<'s>,
        root: &'m Module<'s>,
        inputs: &Inputs,
        budget: &'m Budget,
        hooks: &'m dyn Hooks<'s>,
    ) -> Self {
        let mut evaluator = Self {
            sources: modules.sources(),
            modules,
            hooks,
            budget,
            workspace: inputs.workspace.clone(),
            workspace_parts: HashMap::default(),
            defaults: inputs.defaults,
            assigned: Object::default(),
            record: Record::default(),
            made: Vec::new(),
            origins: Origins::default(),
            calls: vec![Call::new(root, None, 0)],
            current: 0,
            sites: Vec::new(),
            users: HashMap::default(),
            templates: HashMap::default(),
            entered_folders: HashMap::default(),
            files_of_interest: HashMap::default(),
            chain_length: 0,
            innermost_argument: None,
            patterns: HashMap::default(),
            scope: Scope::default(),
            operation: Operation::NONE,
            largest: BASE_SIZE,
            level: 0,
            unpaid: 0,
        };
        evaluator.note_module(0);
        evaluator.assign_variables(&inputs.variable_files);
        evaluator
    }

    /// The texts of the run.
    pub fn sources(&self) -> &'s Sources {
        self.sources
    }

    /// Notes by which ways whole lines were passed, and gives what was met besides values.
    pub fn finish(mut self) -> Record<'s> {
        self.announce_passed_lines();
        self.record
    }

    /// Makes room for the values of `bytes` that were read.
    pub(super) fn allow_for(&mut self, bytes: usize) {
        self.largest += SIZE_PER_BYTE * bytes;
        self.budget.allow(VALUES_PER_BYTE * bytes);
    }

    /// Pays for `work`, measured as a term's `size` is, and returns whether the budget covered it.
    pub fn afford(&mut self, work: usize) -> bool {
        let due = self.unpaid.saturating_add(work);
        self.unpaid = due % WORK_PER_VALUE;
        let place = self.here().module.files.first().map_or(Span::NONE, |file| file.span(0..0));
        let is_covered = self.budget.spend(due / WORK_PER_VALUE, place);
        self.within(is_covered)
    }

    pub(super) fn within(&mut self, limit_holds: bool) -> bool {
        self.record.gave_up |= !limit_holds;
        limit_holds
    }

    /// Goes one level down, unless a chain of references has already gone too far for the stack.
    pub(super) fn descend(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Term<'s>,
    ) -> Term<'s> {
        if !self.afford(OVERHEAD) || !self.within(self.level < MOST_LEVELS) {
            return Term::untracked(span, PAST_LIMIT);
        }
        self.level += 1;
        let term = work(self);
        self.level -= 1;
        term
    }

    /// Does `work` as an operation on `inputs`, which must be all that its result depends on.
    pub(crate) fn operate<T>(
        &mut self,
        inputs: Fingerprint,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.operation, Operation { inputs, unknowns: 0 });
        let result = work(self);
        self.operation = outer;
        result
    }

    pub(super) fn here(&self) -> &Call<'m, 's> {
        &self.calls[self.current]
    }

    /// Does `work` at the top level of a call, where nothing of the present place applies.
    pub(super) fn in_call<T>(&mut self, call: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.current, call);
        let result = self.in_scope(Scope::default(), work);
        self.current = outer;
        result
    }

    pub(super) fn in_scope<T>(&mut self, scope: Scope<'s>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = self.operate(Fingerprint::UNTRACKED, work);
        self.scope = outer;
        result
    }

    /// Does `work` for a branch that may not be taken, so that a failure in it is not certain.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let had_failed = self.scope.has_failed;
        let result = work(self);
        self.scope.has_failed = had_failed;
        result
    }

    pub(super) fn with_names<T>(
        &mut self,
        names: impl Into<Rc<Object<'s>>>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scope.names.push(names.into());
        let result = work(self);
        self.scope.names.pop();
        result
    }
}
