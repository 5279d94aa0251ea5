//! Tells which blocks are worth evaluating. Most of a root has nothing to do with what the caller
//! looks for, and following names is far cheaper than working out values.
//!
//! Something is of interest if its own text [is](super::Hooks::is_of_interest), or that of a file
//! which it reads, or a value that it refers to. If in doubt, it is.

use touchpaper_core::Span;
use touchpaper_syntax::{
    hcl::{Attribute, Block, Body, Expression, Form},
    template,
};

use super::{evaluator::Evaluator, references::address_of, workspaces::WORKSPACE};
use crate::{
    code::{Declared, word},
    functions::READ_FILES,
    value::{Instance, Shape, Term, parts},
};

/// No longer chain of references is followed, since the stack has to hold it.
const LONGEST_CHAIN: usize = 24;
/// The data sources that give what lies outside the code.
const LOOK_OUTSIDE: [&str; 3] = ["external", "local_file", "local_sensitive_file"];
/// The attributes in which a resource gives what it has made of its arguments.
const HAND_ON: [&str; 2] = ["output", "rendered"];

/// The one attribute or output that the `keys` after the address of `block` take, if that is plain.
fn attribute_named<'k>(block: &Block<'_>, keys: &'k [Expression<'_>]) -> Option<&'k str> {
    let is_repeated = ["count", "for_each"].iter().any(|name| block.body.get(name).is_some());
    keys.get(usize::from(is_repeated)).and_then(word)
}

impl<'m, 's> Evaluator<'m, 's> {
    /// Whether any argument of `instance` may be [of interest](super::Hooks::is_of_interest).
    pub fn is_of_interest(&mut self, instance: &Instance) -> bool {
        let site = &self.sites[instance.id];
        let block = site.block;
        self.in_call(site.call, |this| this.is_block_of_interest(block))
    }

    pub(super) fn is_block_of_interest(&mut self, block: &'m Block<'s>) -> bool {
        let type_name = block.labels.first().map_or("", String::as_str);
        self.remembered(block.span, |this| match block.kind {
            "variable" => this.may_variable_be_of_interest(block),
            "data" if LOOK_OUTSIDE.contains(&type_name) => true,
            _ => this.is_body_of_interest(&block.body),
        })
    }

    pub(super) fn is_attribute_of_interest(&mut self, attribute: &'m Attribute<'s>) -> bool {
        self.remembered(attribute.span, |this| this.holds_interest(attribute))
    }

    fn holds_interest(&mut self, attribute: &'m Attribute<'s>) -> bool {
        let written = attribute.span.range().start..attribute.value.span.range().end;
        self.is_text_of_interest(attribute.span.with_range(written))
            || self.refers_to_interest(&attribute.value)
    }

    /// The answer for what is declared at `place` in the present call.
    fn remembered(&mut self, place: Span, decide: impl FnOnce(&mut Self) -> bool) -> bool {
        let call = self.current;
        if let Some(known) = self.calls[call].interests.get(&place) {
            return *known;
        }
        // Whatever leads back to itself finds this.
        self.calls[call].interests.insert(place, true);
        self.chain_length += 1;
        let answer = self.chain_length > LONGEST_CHAIN || decide(self);
        self.chain_length -= 1;
        self.calls[call].interests.insert(place, answer);
        answer
    }

    fn is_body_of_interest(&mut self, body: &'m Body<'s>) -> bool {
        body.attributes.iter().any(|attribute| self.holds_interest(attribute))
            || body.blocks.iter().any(|inner| self.is_body_of_interest(&inner.body))
    }

    fn is_text_of_interest(&mut self, place: Span) -> bool {
        let Some(file) = self.sources.of(place) else { return true };
        let hooks = self.hooks;
        let known = self.files_of_interest.entry(file.whole());
        *known.or_insert_with(|| hooks.is_of_interest(file.text()))
            && (place == file.whole()
                || self.sources.text_at(place).is_none_or(|text| hooks.is_of_interest(text)))
    }

    fn refers_to_interest(&mut self, whole: &'m Expression<'s>) -> bool {
        let mut pending = vec![whole];
        while let Some(expression) = pending.pop() {
            let is_of_interest = match &expression.form {
                Form::Access(base, keys) if let Form::Variable(root) = base.form => {
                    self.is_reference_of_interest(root, keys)
                }
                Form::Call(name, arguments, _)
                    if READ_FILES.contains(&name.trim_start_matches("core::")) =>
                {
                    arguments.first().is_none_or(|path| self.is_file_of_interest(path))
                }
                _ => false,
            };
            if is_of_interest || !self.afford(1) {
                return true;
            }
            expression.add_inner(&mut pending);
        }
        false
    }

    fn is_reference_of_interest(&mut self, root: &str, keys: &'m [Expression<'s>]) -> bool {
        let (address, rest) = address_of(root, keys);
        let value = match self.here().module.declared(&address) {
            None => return false,
            Some(Declared::Block(block)) if root == "module" => {
                return self.is_output_of_interest(block, rest);
            }
            Some(Declared::Block(block)) if root == "data" => {
                return self.is_block_of_interest(block);
            }
            Some(Declared::Block(block)) if root != "var" => {
                return match attribute_named(block, rest) {
                    Some(name) if !HAND_ON.contains(&name) => {
                        block.body.get(name).is_some() && self.is_block_of_interest(block)
                    }
                    _ => self.is_block_of_interest(block),
                };
            }
            Some(Declared::Block(variable)) => {
                let is_needed =
                    self.has_value(variable.span) || self.is_block_of_interest(variable);
                is_needed.then(|| self.variable(variable))
            }
            Some(Declared::Local(local)) => {
                let is_needed =
                    self.has_value(local.value.span) || self.is_attribute_of_interest(local);
                is_needed.then(|| self.local(&local.value))
            }
        };
        value.is_some_and(|value| self.is_value_of_interest(&value))
    }

    pub(super) fn has_value(&self, place: Span) -> bool {
        self.here().values.contains_key(&place)
    }

    /// A map of which one member is of interest may give only another, so values have the last word.
    fn is_value_of_interest(&mut self, value: &Term<'s>) -> bool {
        let hooks = self.hooks;
        let is_itself = match &value.shape {
            _ if !self.afford(1) => true,
            // No fix may edit lines that something else uses too, so each use of them must be seen.
            Shape::Text(text) if value.is_claimed() && parts::has_statements(text) => true,
            Shape::Text(text) => hooks.is_of_interest(&template::outline(text)),
            Shape::Object(object) => (object.fields.iter())
                .any(|(key, field)| !field.value.is_empty() && hooks.is_of_interest(key)),
            Shape::Unknown if self.workspace_parts.contains_key(&self.fingerprint(value)) => {
                hooks.is_of_interest(WORKSPACE)
            }
            _ => false,
        };
        is_itself || value.shape.children().any(|own| self.is_value_of_interest(own))
    }

    fn may_variable_be_of_interest(&mut self, variable: &'m Block<'s>) -> bool {
        let name = variable.labels.first().map_or("", String::as_str);
        let mut own = variable.body.attributes.iter().filter(|own| own.name != "description");
        if self.hooks.is_of_interest(name) || own.any(|own| self.holds_interest(own)) {
            return true;
        }
        let Some(caller) = self.here().caller.clone() else {
            let assigned = self.assigned.get(name).cloned();
            return assigned.is_some_and(|value| self.is_value_of_interest(&value));
        };
        let site = &self.sites[caller.id];
        let (call, arguments) = (site.call, &site.block.body.attributes);
        let mut sources = arguments.iter().filter(|own| [name, "for_each"].contains(&own.name));
        self.in_call(call, |this| sources.any(|own| this.is_attribute_of_interest(own)))
    }

    /// `keys` follow the address of the `module` block. What a remote one gives is unknown.
    fn is_output_of_interest(&mut self, block: &'m Block<'s>, keys: &'m [Expression<'s>]) -> bool {
        if self.passes_over(block) {
            return self.is_block_of_interest(block);
        }
        let name = attribute_named(block, keys);
        self.enter_all(block).into_iter().any(|call| {
            let module = self.calls[call].module;
            let mut outputs = module.blocks.iter().filter(|own| own.kind == "output");
            self.in_call(call, |this| match name {
                Some(name) => module
                    .block(&format!("output.{name}"))
                    .is_some_and(|output| this.is_block_of_interest(output)),
                None => outputs.any(|output| this.is_block_of_interest(output)),
            })
        })
    }

    /// One that is in use is, since no fix may edit what two use. One that is not counts as read all the same.
    fn is_file_of_interest(&mut self, path: &'m Expression<'s>) -> bool {
        let path = self.in_call(self.current, |this| this.evaluate(path));
        let Some(Ok(file)) = self.name_at(&path).map(|name| self.modules.reader().text(&name))
        else {
            return true;
        };
        // A template may read other files.
        let reads_others = ["file(", "filebase64("].iter().any(|call| file.text().contains(call));
        let is_in_use = self.record.files.contains_key(file.name());
        if reads_others || is_in_use || self.is_text_of_interest(file.whole()) {
            return true;
        }
        self.record.passed_over_files.insert(file.name());
        false
    }
}
