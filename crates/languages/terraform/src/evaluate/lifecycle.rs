//! What `lifecycle` and `moved` blocks say.

use touchpaper_syntax::hcl::{Expression, Form};

use super::evaluator::Evaluator;
use crate::{
    code::{lifecycle, word},
    value::{Instance, Key, Term},
};

/// A `moved` block. Either end may be an instance, a whole block or a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The full address before, spelt as [`Instance::address`] spells it.
    pub from: String,
    /// The full address after.
    pub to: String,
}

/// The names and indices of a reference that is not evaluated.
fn steps<'e, 's>(reference: &'e Expression<'s>) -> Option<(&'e str, &'e [Expression<'s>])> {
    match &reference.form {
        Form::Variable(name) => Some((name, &[])),
        Form::Access(base, keys) => Some((steps(base)?.0, keys)),
        _ => Some((word(reference)?, &[])),
    }
}

impl<'s> Evaluator<'_, 's> {
    /// Its `ignore_changes`, each as its steps, such as `["tags", "Name"]` or `["all"]`.
    pub fn ignored_changes(&mut self, instance: &Instance) -> Vec<Vec<String>> {
        let Some(ignored) = lifecycle(self.sites[instance.id].block, "ignore_changes") else {
            return Vec::new();
        };
        let references = match &ignored.form {
            Form::List(references) => references.as_slice(),
            _ => std::slice::from_ref(ignored),
        };
        let mut paths = Vec::new();
        for (first, keys) in references.iter().filter_map(steps) {
            let keys = keys.iter().map(|key| self.evaluate(key).constant());
            paths.extend(
                [Some(first.to_owned())].into_iter().chain(keys).collect::<Option<Vec<_>>>(),
            );
        }
        paths
    }

    /// The list that its `replace_triggered_by` gives. If that changes, the instance is replaced.
    pub fn replace_triggers(&mut self, instance: &Instance) -> Option<Term<'s>> {
        let triggers = lifecycle(self.sites[instance.id].block, "replace_triggered_by")?;
        Some(self.at_site(instance, |this| this.evaluate(triggers)))
    }

    /// The `moved` blocks of the root and of every module that is entered.
    pub fn moves(&mut self) -> Vec<Move> {
        let mut moves = Vec::new();
        for call in self.entered_calls() {
            let module = self.calls[call].module;
            for block in module.blocks.iter().filter(|block| block.kind == "moved") {
                let caller = self.calls[call].caller.as_ref();
                let within = caller.map(|caller| caller.address() + ".").unwrap_or_default();
                let mut end =
                    |name| Some(within.clone() + &self.written_address(block.body.get(name)?)?);
                moves.extend(end("from").zip(end("to")).map(|(from, to)| Move { from, to }));
            }
        }
        moves
    }

    fn written_address(&mut self, reference: &Expression<'s>) -> Option<String> {
        let (first, keys) = steps(reference)?;
        let mut address = first.to_owned();
        for key in keys {
            let name = self.evaluate(key).constant()?;
            let is_quoted = self.sources.text_at(key.span)?.starts_with('"');
            address += &match key.form {
                Form::Number(_) => Key::Index(name.parse().ok()?).to_string(),
                _ if is_quoted => Key::Name(name).to_string(),
                _ => format!(".{name}"),
            };
        }
        Some(address)
    }
}
