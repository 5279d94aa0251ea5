//! Evaluates a call's arguments, and finds its function.

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::hcl::Expression;

use super::{network, numbers, words};
use crate::{
    evaluate::{Evaluator, Reach},
    value::{Node, Shape, Term},
};

/// These give the text of the file that their first argument names.
pub(crate) const READ_FILES: [&str; 3] = ["file", "filebase64", "templatefile"];
/// These give another value in each run.
const VOLATILE: [&str; 4] = ["bcrypt", "plantimestamp", "timestamp", "uuid"];

impl<'s> Evaluator<'_, 's> {
    pub(crate) fn call(
        &mut self,
        name: &str,
        arguments: &[Expression<'s>],
        spreads: bool,
        span: Span,
    ) -> Term<'s> {
        let name = name.strip_prefix("core::").unwrap_or(name);
        if ["try", "can"].contains(&name) && !spreads {
            return self.attempt(name, arguments, span);
        }
        let takes_path = READ_FILES.contains(&name);
        let mut terms = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let was_path = self.scope.is_path;
            self.scope.is_path |= takes_path && terms.is_empty();
            terms.push(self.evaluate(argument));
            self.scope.is_path = was_path;
        }
        let inputs = self.inputs((name, spreads), &terms);
        let inputs = if VOLATILE.contains(&name) { Fingerprint::UNTRACKED } else { inputs };
        self.operate(inputs, |this| {
            if spreads && !this.spread_last(name, &mut terms) {
                return this.not_followed(&terms, span);
            }
            let result = this.apply(name, &terms, span);
            this.note_workspace_part(name, &terms, &result);
            result
        })
    }

    /// Puts the items of the last argument in its place, and says whether that could be done.
    fn spread_last(&mut self, name: &str, arguments: &mut Vec<Term<'s>>) -> bool {
        let Some(last) = arguments.last() else { return false };
        let items = self.items(last, Reach::Together);
        // Only these make the same of an absent argument, and of one in doubt, whatever their number.
        if !["merge", "concat"].contains(&name) && !items.iter().all(|item| item.is_certain()) {
            return false;
        }
        arguments.pop();
        for item in items {
            let (span, mut value) = (item.value.span, item.value);
            if let Some(count) = item.doubt {
                let inputs = count.and(self.fingerprint(&value));
                value = self.guessed(value, inputs, span);
            }
            let absent = Term::leaf(Shape::Absent, span);
            arguments.push(self.only_if(&item.conditions, value, &absent));
        }
        true
    }

    fn not_followed(&mut self, arguments: &[Term<'s>], span: Span) -> Term<'s> {
        arguments.iter().for_each(Term::mark_used);
        self.scope.may_have_failed = true;
        self.unknown(span)
    }

    fn apply(&mut self, name: &str, arguments: &[Term<'s>], span: Span) -> Term<'s> {
        match (name, arguments) {
            ("nonsensitive" | "sensitive" | "ephemeralasnull", [same]) => same.clone(),
            ("tobool", [value]) => self.convert_scalar(value, "bool"),
            ("tostring", [value]) => self.convert_scalar(value, "string"),
            ("merge", layers) => {
                let merged = self.merge(layers, span);
                self.whole(Node::new(Shape::Object(merged), span, layers.to_vec()))
            }
            _ if let Some(result) = self.choice_function(name, arguments, span) => result,
            _ if let Some(result) = self.file_function(name, arguments, span) => result,
            _ if let Some(result) = self.encoding_function(name, arguments, span) => result,
            _ if let Some(result) = self.text_function(name, arguments, span) => result,
            _ if let Some(result) = self.list_function(name, arguments, span) => result,
            _ => {
                let settled: Vec<_> = arguments.iter().map(|own| self.settled(own)).collect();
                self.in_branches(&settled, span, &|this, arguments| {
                    let result = this.apply_to_known(name, arguments, span);
                    result.unwrap_or_else(|| this.not_followed(arguments, span))
                })
            }
        }
    }

    /// The functions that give nothing unless their arguments are known, or their members at least.
    fn apply_to_known(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        if let Some(result) = self.fixed_list_function(name, arguments, span) {
            return Some(result);
        }
        let scalars: Option<Vec<_>> = arguments.iter().map(|own| self.constant(own)).collect();
        let scalars = scalars?;
        let scalars: Vec<&str> = scalars.iter().map(String::as_str).collect();
        if let Some(result) = self.pattern_function(name, &scalars, span) {
            return Some(result);
        }
        let shape = (words::apply(name, &scalars, span))
            .or_else(|| numbers::apply(name, &scalars, span))
            .or_else(|| network::apply(name, &scalars, span))?;
        self.scope.has_failed |= matches!(shape, Shape::Absent);
        Some(self.make(shape, span, Vec::new()))
    }
}
