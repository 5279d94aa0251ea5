//! Calls of local modules: arguments in, outputs out.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Source, Span};
use touchpaper_syntax::hcl::Block;

use super::{
    evaluator::Evaluator,
    state::{Call, Home},
};
use crate::{
    code::{Module, paths},
    value::{Instance, Object, Shape, Term},
};

/// How deeply calls may nest. Links between folders can make a chain that never ends.
const MOST_NESTED: usize = 1000;
/// What a call costs before any of it is evaluated.
const WORK_PER_CALL: usize = 512;

impl<'m, 's> Evaluator<'m, 's> {
    /// The call `start`, then its caller, and so on up to the root.
    pub(super) fn outwards(&self, start: usize) -> impl Iterator<Item = &Call<'m, 's>> {
        let caller =
            |call: &&Call<'m, 's>| Some(&self.calls[self.sites[call.caller.as_ref()?.id].call]);
        std::iter::successors(Some(&self.calls[start]), caller)
    }

    /// The root, and each module that has been called so far, once.
    pub fn modules(&self) -> Vec<&'m Module<'s>> {
        let is_first = |(number, call): &(usize, &Call<'m, 's>)| {
            *number == 0 || self.first_call_of(call.module) == Some(*number)
        };
        self.calls.iter().enumerate().filter(is_first).map(|(_, call)| call.module).collect()
    }

    fn first_call_of(&self, module: &Module<'s>) -> Option<usize> {
        match self.origins.homes.get(&module.files.first()?.span(0..0))? {
            Home::Module(call) => Some(*call),
            Home::Data => None,
        }
    }

    pub(super) fn note_module(&mut self, call: usize) {
        let module = self.calls[call].module;
        if self.first_call_of(module).is_none() {
            self.allow_for(module.bytes());
            let homes = module.files.iter().map(|file| (file.span(0..0), Home::Module(call)));
            self.origins.homes.extend(homes);
        }
    }

    /// The module that `block` calls from here by this `source`, if it can be followed.
    pub(super) fn callee(&mut self, block: &Block<'s>, source: &str) -> Option<&'m Module<'s>> {
        let folder = paths::local_module(&self.here().module.folder, source)?;
        let module = self.modules.in_folder(&folder);
        if module.files.is_empty() || !self.within(self.here().depth < MOST_NESTED) {
            return None;
        }
        if self.first_call_of(module).is_some()
            && self.afford(self.here().depth)
            && self.outwards(self.current).any(|call| std::ptr::eq(call.module, module))
        {
            self.record.circles.push(block.span);
            return None;
        }
        Some(module)
    }

    /// The call that an instance of a `module` block makes, if it can be followed.
    pub(super) fn enter(&mut self, instance: &Rc<Instance>) -> Option<usize> {
        let site = &self.sites[instance.id];
        if site.entered.is_some() {
            return site.entered;
        }
        let (module, block, depth) = (site.callee?, site.block, self.calls[site.call].depth + 1);
        if !self.afford(WORK_PER_CALL) {
            return None;
        }
        let call = self.calls.len();
        self.calls.push(Call::new(module, Some(instance.clone()), depth));
        self.sites[instance.id].entered = Some(call);
        self.note_module(call);
        module.files.iter().for_each(|file| self.note_caller(*file, block.span));
        Some(call)
    }

    /// Keeps fixes away from a file of a module that a second block calls.
    fn note_caller(&mut self, file: Source<'s>, caller: Span) {
        let first = self.users.entry((file.whole(), file.whole())).or_insert(Some(caller));
        if first.take_if(|first| *first != caller).is_some() {
            self.sources.pin(file.whole());
        }
    }

    pub(super) fn output(&mut self, call: usize, name: &str, span: Span) -> Term<'s> {
        let module = self.calls[call].module;
        match module.block(&format!("output.{name}")) {
            Some(output) => self.output_value(call, output),
            None if module.is_whole() => Term::leaf(Shape::Absent, span),
            None => Term::unknown(span, Fingerprint::UNTRACKED),
        }
    }

    pub(super) fn output_value(&mut self, call: usize, output: &'m Block<'s>) -> Term<'s> {
        self.once(call, output.span, |this| match output.body.get("value") {
            Some(value) => this.evaluate(value),
            None => Term::leaf(Shape::Null, output.span),
        })
    }

    pub(super) fn outputs_of(&mut self, call: usize) -> Object<'s> {
        let module = self.calls[call].module;
        let mut outputs = Object::default();
        if !module.is_whole() || !self.afford(module.blocks.len()) {
            outputs.open_with(Fingerprint::UNTRACKED);
        }
        for output in module.blocks.iter().filter(|block| block.kind == "output") {
            let name = output.labels.first().map_or("", String::as_str);
            outputs.set(name, self.output_value(call, output));
        }
        outputs
    }

    /// The outputs of the root module.
    pub fn outputs(&mut self) -> Object<'s> {
        self.outputs_of(0)
    }
}
