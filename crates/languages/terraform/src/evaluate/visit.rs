//! Evaluates what nothing has asked for, so that any text in it is seen.

use touchpaper_syntax::hcl::Block;

use super::{evaluator::Evaluator, record::Made};
use crate::value::{Field, Object, Term};

impl<'m, 's> Evaluator<'m, 's> {
    /// Evaluates all that is of interest in the root and in every module that is entered. What leaves them is
    /// [marked as used](Term::mark_used): the root's outputs, and the arguments of instances.
    pub fn visit_all(&mut self) {
        for call in self.entered_calls() {
            let module = self.calls[call].module;
            for block in &module.blocks {
                self.in_call(call, |this| this.visit(block));
            }
        }
    }

    fn visit(&mut self, block: &'m Block<'s>) {
        match block.kind {
            "locals" => drop(self.locals_in(block)),
            "moved" | "removed" | "import" | "check" => {}
            _ if !self.is_block_of_interest(block) => {}
            "variable" => drop(self.variable(block)),
            "output" if self.current == 0 => self.output_value(0, block).mark_used(),
            "output" => drop(self.output_value(self.current, block)),
            "resource" | "data" | "module" => self.visit_instances(block),
            _ => self.once(self.current, block.span, |this| this.body(block)).mark_used(),
        }
    }

    fn visit_instances(&mut self, block: &'m Block<'s>) {
        if self.passes_over(block) {
            return self.body(block).mark_used();
        }
        let expansion = self.expand(block).unwrap_or_default();
        if expansion.instances.is_empty() {
            self.body(block);
        }
        for instance in &expansion.instances {
            let arguments = self.arguments(instance);
            if self.enter(instance).is_none() {
                arguments.mark_used();
            }
            for inner in block.body.blocks.iter().filter(|inner| inner.kind == "provisioner") {
                self.at_site(instance, |this| this.body(inner)).mark_used();
            }
        }
    }

    /// The locals of the root and of every module that is entered, by name, if they are of interest or in use.
    pub fn locals(&mut self) -> Vec<(&'s str, Field<'s>)> {
        let mut all = Vec::new();
        for call in self.entered_calls() {
            let blocks = self.calls[call].module.blocks.iter();
            for block in blocks.filter(|own| own.kind == "locals") {
                all.extend(self.in_call(call, |this| this.locals_in(block)));
            }
        }
        all
    }

    fn locals_in(&mut self, block: &'m Block<'s>) -> Vec<(&'s str, Field<'s>)> {
        let mut all = Vec::new();
        for local in &block.body.attributes {
            if self.is_attribute_of_interest(local) || self.has_value(local.value.span) {
                all.push((local.name, Field { key: local.span, value: self.local(&local.value) }));
            }
        }
        all
    }

    /// The attributes outside any block of a [single file](crate::Modules::of_file).
    pub fn top_level(&mut self) -> Object<'s> {
        let mut object = Object::default();
        for attribute in &self.calls[0].module.attributes {
            let value: Term<'s> = self.in_call(0, |this| this.local(&attribute.value));
            object.fields.insert(attribute.name.to_owned(), Field { key: attribute.span, value });
        }
        object
    }

    /// Takes the text or object that was made last. So a whole comes before its pieces.
    pub fn take_made(&mut self) -> Option<Made<'s>> {
        let (term, call) = self.made.pop()?;
        self.current = call;
        Some(Made { term, module: self.calls[call].caller.clone() })
    }
}
