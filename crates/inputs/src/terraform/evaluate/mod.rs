//! Evaluates a module as far as its own text allows, within a budget that grows with that text.

mod collections;
mod conditions;
mod files;
mod functions;
mod references;
mod strings;
mod templates;

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use touchpaper_core::{Source, Span, limits};
use touchpaper_syntax::hcl::{Body, Expression, Form, Segment};

use super::term::{OVERHEAD, Object, Shape, Term};
use crate::run::Run;
use references::Declarations;

/// The size that one value may have, beside `SIZE_PER_BYTE` for each byte that has been read.
const BASE_SIZE: usize = 1 << 17;
const SIZE_PER_BYTE: usize = 8;
/// All the work on a module may add up to this many values of the largest size.
const BUDGET: usize = 32;

pub(super) struct Evaluator<'m, 's> {
    pub(super) run: &'m mut Run<'s>,
    /// The texts and objects that have been made, each after its ingredients.
    pub(super) made: Vec<Term<'s>>,
    /// The module's folder, with its final separator.
    folder: &'s str,
    declarations: Declarations<'m, 's>,
    /// The names of the files that it has read.
    read: HashSet<&'s str>,
    templates: HashMap<&'s str, Option<Rc<[Segment<'s>]>>>,
    scope: Scope<'s>,
    depth: usize,
    largest: usize,
    spent: usize,
    /// Whether a limit has turned something into an unknown.
    gave_up: bool,
}

/// What depends on where an expression stands.
#[derive(Default)]
struct Scope<'s> {
    /// The names that loops, `for_each` and `templatefile` bind, innermost last.
    names: Vec<Object<'s>>,
    /// The undecided conditions that stand around it.
    guards: Vec<Span>,
    /// How many known values those conditions have turned into unknowns.
    withheld: usize,
    /// Whether it names a file, so that a variable's default is better than nothing.
    is_path: bool,
}

impl<'m, 's> Evaluator<'m, 's> {
    pub(super) fn new(run: &'m mut Run<'s>, files: &[Source<'s>], bodies: &'m [Body<'s>]) -> Self {
        let name = files.first().map_or("", |file| file.name());
        let bytes: usize = files.iter().map(|file| file.text().len()).sum();
        Self {
            run,
            made: Vec::new(),
            folder: name.rfind(['/', '\\']).map_or("", |last| &name[..=last]),
            declarations: Declarations::new(bodies),
            read: HashSet::new(),
            templates: HashMap::new(),
            scope: Scope::default(),
            depth: 0,
            largest: BASE_SIZE + SIZE_PER_BYTE * bytes,
            spent: 0,
            gave_up: false,
        }
    }

    /// Owns up to whatever the limits have left unchecked.
    pub(super) fn finish(self) {
        if self.gave_up {
            let folder = if self.folder.is_empty() { "./" } else { self.folder };
            self.run.count_unchecked(1);
            self.run.note(format!(
                "some Terraform values in {folder} are too large or too deeply nested to follow, so they were not checked"
            ));
        }
    }

    /// Pays for `work`, and returns whether the budget covered it.
    pub(super) fn afford(&mut self, work: usize) -> bool {
        self.spent = self.spent.saturating_add(work);
        self.within(self.spent / BUDGET <= self.largest)
    }

    fn within(&mut self, limit_holds: bool) -> bool {
        self.gave_up |= !limit_holds;
        limit_holds
    }

    /// A term, or an unknown if it would be past a limit.
    pub(super) fn make(&mut self, shape: Shape<'s>, span: Span, from: Vec<Term<'s>>) -> Term<'s> {
        let term = Term::new(shape, span, from);
        let fits = term.size <= self.largest && term.depth <= limits::DEPTH;
        if self.afford(term.shape.own_size()) && self.within(fits) {
            term
        } else {
            Term::unknown(span)
        }
    }

    /// Like [`make`](Self::make), for a value that could be user data or a manifest by itself.
    fn make_whole(&mut self, shape: Shape<'s>, span: Span, from: Vec<Term<'s>>) -> Term<'s> {
        let term = self.make(shape, span, from);
        self.made.push(term.clone());
        term
    }

    fn wrap(&mut self, wrap: fn(Term<'s>) -> Shape<'s>, inner: Term<'s>) -> Term<'s> {
        let span = inner.span;
        self.make(wrap(inner), span, Vec::new())
    }

    /// `term`, as something that may be replaced by what is written at `span`.
    fn tentative(&mut self, term: Term<'s>, span: Span) -> Term<'s> {
        match &term.shape {
            Shape::Unknown | Shape::Null => Term::unknown(span),
            Shape::Default(inner) => self.make(Shape::Default(inner.clone()), span, Vec::new()),
            _ => self.make(Shape::Default(term), span, Vec::new()),
        }
    }

    /// Applies `change` to each branch of `term`, and to its default.
    fn map(
        &mut self,
        term: &Term<'s>,
        span: Span,
        change: &mut dyn FnMut(&mut Self, &Term<'s>) -> Term<'s>,
    ) -> Term<'s> {
        match &term.shape {
            _ if !self.afford(OVERHEAD) => Term::unknown(span),
            Shape::Either(test, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|side| self.map(side, span, change));
                self.make(Shape::Either(test.clone(), then, otherwise), span, Vec::new())
            }
            Shape::Default(inner) => {
                let inner = self.map(inner, span, change);
                self.tentative(inner, span)
            }
            _ => change(self, term),
        }
    }

    fn within_scope<T>(&mut self, scope: Scope<'s>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    fn with_names<T>(&mut self, names: Object<'s>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.names.push(names);
        let result = work(self);
        self.scope.names.pop();
        result
    }

    /// Goes one level down, unless a chain of references has already gone too far for the stack.
    fn descend(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Term<'s>) -> Term<'s> {
        if !self.afford(OVERHEAD) || !self.within(self.depth < 2 * limits::DEPTH) {
            return Term::unknown(span);
        }
        self.depth += 1;
        let term = work(self);
        self.depth -= 1;
        term
    }

    pub(super) fn evaluate(&mut self, expression: &Expression<'s>) -> Term<'s> {
        let span = expression.span;
        self.descend(span, |this| match &expression.form {
            Form::Null => Term::leaf(Shape::Null, span),
            Form::Boolean(boolean) => Term::leaf(Shape::Boolean(*boolean), span),
            Form::Number(digits) => this.make(Shape::Number(digits.clone()), span, Vec::new()),
            Form::Template(segments) => this.template(segments, span),
            Form::List(items) => {
                let items = this.each(items);
                this.make(Shape::List(items), span, Vec::new())
            }
            Form::Object(entries) => this.object(entries, span),
            Form::Variable(name) => this.reference(name, &[], span),
            Form::Access(base, keys) => match base.form {
                Form::Variable(name) => this.reference(name, keys, span),
                _ => {
                    let base = this.evaluate(base);
                    this.access(base, keys, span)
                }
            },
            Form::Call(name, arguments, spreads) => this.call(name, arguments, *spreads, span),
            Form::Conditional(operands) => {
                let [test, then, otherwise] = &**operands;
                this.choose(test, [then, otherwise], span, Self::evaluate)
            }
            Form::Not(operand) => this.not(operand, span),
            Form::Binary(operator, operands) => this.binary(*operator, operands, span),
            Form::For(builder) => this.build(builder, span),
            Form::Other(operands) => {
                this.each(operands);
                Term::unknown(span)
            }
        })
    }

    fn each(&mut self, expressions: &[Expression<'s>]) -> Vec<Term<'s>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    /// [`Term::constant`], paid for.
    fn constant(&mut self, term: &Term<'s>) -> Option<String> {
        let work = if term.as_parts().is_some() { term.size } else { OVERHEAD };
        self.afford(work).then(|| term.constant()).flatten()
    }
}
