//! What the names of a module stand for. Each is evaluated once in each call.

use std::path::Path;

use touchpaper_core::{Fingerprint, Span};
use touchpaper_files::path;
use touchpaper_syntax::hcl::Expression;

use super::evaluator::{Evaluator, IN_CYCLE};
use crate::{
    code::{Declared, word},
    value::{Shape, Term, parts},
};

const NOT_DECLARED: &str = "this is declared in no file that could be read";

/// The address that a reference starts with, such as `data.aws_ami.name`, and the keys after it.
pub(super) fn address_of<'k, 's>(
    root: &str,
    keys: &'k [Expression<'s>],
) -> (String, &'k [Expression<'s>]) {
    let (own, rest) = keys.split_at(keys.len().min(if root == "data" { 2 } else { 1 }));
    let mut address = String::with_capacity(64) + root;
    address.extend(own.iter().map_while(word).flat_map(|step| [".", step]));
    (address, rest)
}

impl<'m, 's> Evaluator<'m, 's> {
    pub(super) fn reference(
        &mut self,
        root: &str,
        keys: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        if let Some(bound) = self.bound(root, span) {
            return self.access(bound, keys, span);
        }
        let (address, rest) = address_of(root, keys);
        if let Some(given) = self.given_by_terraform(&address, span) {
            return given;
        }
        let module = self.here().module;
        let (declaration, value) = match module.declared(&address) {
            Some(Declared::Local(local)) => (local.value.span, self.local(&local.value)),
            Some(Declared::Block(block)) if root == "var" => {
                (block.span, self.variable_at(block, span))
            }
            Some(Declared::Block(block)) => {
                let value = self.block_reference(block, rest, span);
                self.note_reference(block.span, &value, span);
                let is_external = address.starts_with("data.external.");
                return if is_external { self.written_here(&value, span) } else { value };
            }
            // Terraform would refuse it, so the file is a part of something, as Terragrunt's is.
            None if module.is_whole() => {
                (span, Term::unknown(span, Fingerprint::of(("undeclared", &address))))
            }
            None => (span, Term::untracked(span, NOT_DECLARED)),
        };
        let value = self.access(value, rest, span);
        if self.note_reference(declaration, &value, span) && root == "var" {
            self.note_passed_lines(&value, span);
        }
        value
    }

    /// What a loop, `for_each` or `templatefile` makes of the name.
    fn bound(&self, name: &str, span: Span) -> Option<Term<'s>> {
        if let Some(bound) = self.scope.names.iter().rev().find_map(|names| names.get(name)) {
            return Some(bound.clone());
        }
        let variables = self.scope.names.first().filter(|_| self.scope.is_template)?;
        let rest = variables.rest.unwrap_or(Fingerprint::UNTRACKED);
        Some(Term::unknown(span, rest.and(Fingerprint::of(name))))
    }

    fn given_by_terraform(&mut self, address: &str, span: Span) -> Option<Term<'s>> {
        Some(match address {
            "path.root" => Term::word(".", span),
            "path.cwd" => Term::leaf(Shape::Text(vec![self.working_folder(span)]), span),
            "path.module" => {
                let [own, root] = [self.here(), &self.calls[0]].map(|call| &call.module.folder);
                let way = path::name_of(&path::relative(Path::new(own), Path::new(root)));
                Term::word(if way.is_empty() { "." } else { &way }, span)
            }
            "terraform.workspace" | "tofu.workspace" => match &self.workspace {
                Some(workspace) => Term::word(workspace, span),
                None => self.unknown_workspace(span),
            },
            _ => return None,
        })
    }

    /// What a program prints is written nowhere, so it stands at the `reference` to it.
    fn written_here(&mut self, printed: &Term<'s>, reference: Span) -> Term<'s> {
        let Some(text) = printed.as_parts() else { return printed.clone() };
        self.record.external_uses.push(reference);
        let text = parts::moved(text, reference);
        self.make(Shape::Text(text), reference, Vec::new())
    }

    /// Returns whether the budget covered a walk over `value`.
    fn note_reference(&mut self, declaration: Span, value: &Term<'s>, user: Span) -> bool {
        /// Such a walk does little with each byte.
        const SIZE_PER_WORK: usize = 8;
        let is_paid = self.afford(value.size / SIZE_PER_WORK);
        if is_paid {
            self.note_use(declaration, value, user);
        }
        is_paid
    }

    /// Keeps fixes away from text that a second `user` takes from the same declaration.
    fn note_use(&mut self, declaration: Span, value: &Term<'s>, user: Span) {
        if let Some(text) = value.as_parts() {
            let first_user = self.users.entry((declaration, value.span)).or_insert(Some(user));
            if first_user.take_if(|first| *first != user).is_some() {
                parts::pin(self.sources, text);
            }
        }
        for child in value.shape.children() {
            self.note_use(declaration, child, user);
        }
    }

    pub(super) fn local(&mut self, value: &'m Expression<'s>) -> Term<'s> {
        self.once(self.current, value.span, |this| this.evaluate(value))
    }

    /// The value of what is declared at `place` in a call, for which `work` is done only once.
    pub(super) fn once(
        &mut self,
        call: usize,
        place: Span,
        work: impl FnOnce(&mut Self) -> Term<'s>,
    ) -> Term<'s> {
        if let Some(known) = self.calls[call].values.get(&place) {
            return known.clone();
        }
        self.calls[call].values.insert(place, Term::untracked(place, IN_CYCLE));
        let value = self.in_call(call, work);
        self.calls[call].values.insert(place, value.clone());
        value
    }
}
