//! The variables that may be used. Go refuses any other, even in a branch that is never taken.

use std::collections::HashSet;

use super::{
    lex::{Action, Kind},
    tree::SyntaxError,
};

#[derive(Default)]
pub(super) struct Scope<'s> {
    declared: HashSet<&'s str>,
    /// The same, from the oldest.
    order: Vec<&'s str>,
}

impl<'s> Scope<'s> {
    /// Notes the variables that `action` sets, and checks those that it uses.
    pub(super) fn visit(&mut self, action: &Action<'s>) -> Result<(), SyntaxError> {
        for (index, token) in action.tokens.iter().enumerate() {
            if token.kind != Kind::Variable
                || token.text == "$"
                || self.declared.contains(token.text)
            {
                continue;
            }
            if !action
                .tokens
                .get(index + 1)
                .is_some_and(|next| matches!(next.text, ":=" | "=" | ","))
            {
                return Err(SyntaxError::new(token.span, "this variable is not declared here"));
            }
            self.declared.insert(token.text);
            self.order.push(token.text);
        }
        Ok(())
    }

    pub(super) fn count(&self) -> usize {
        self.order.len()
    }

    /// Forgets all but the first `count`.
    pub(super) fn truncate(&mut self, count: usize) {
        for name in self.order.drain(count..) {
            self.declared.remove(name);
        }
    }
}
