//! The instances that `count`, `for_each` and `enabled` make of a block.

use std::rc::Rc;

use touchpaper_core::{Span, Unknown, keyed_hash};
use touchpaper_syntax::hcl::{Block, Expression};

use super::{
    conditions::Truth,
    evaluator::Evaluator,
    loops::{Item, Reach},
    state::{Expansion, Site},
};
use crate::{
    code::{lifecycle, paths},
    value::{Instance, Key, Kind, Object, Shape, Term},
};

/// A higher `count` is taken as one that is not known.
const MOST_COUNTED: usize = 256;
/// From this depth on, a call's variables are evaluated as soon as it is found. Otherwise the first
/// reference would lead up through every caller, on the stack.
const DEEP_CALL: usize = 8;
const WORK_PER_INSTANCE: usize = 128;
const UNKNOWN_NUMBER: &str = "it is known only when Terraform runs which instances of this exist";

/// What all the instances of a block have in common.
struct Header {
    kind: Kind,
    type_name: String,
    version: Option<String>,
    source_span: Span,
}

impl<'m, 's> Evaluator<'m, 's> {
    /// The instances of the blocks that are `wanted`, by their kind and their type or `source`, in
    /// the root and in every local module that is [entered](super::Hooks::enters).
    pub fn instances(&mut self, wanted: &dyn Fn(Kind, &str) -> bool) -> Vec<Rc<Instance>> {
        self.instances_where(wanted, |_, _| true)
    }

    /// Like [`instances`](Self::instances), for the blocks that are [of interest](Self::is_of_interest).
    pub fn instances_of_interest(
        &mut self,
        wanted: &dyn Fn(Kind, &str) -> bool,
    ) -> Vec<Rc<Instance>> {
        self.instances_where(wanted, Self::is_block_of_interest)
    }

    fn instances_where(
        &mut self,
        wanted: &dyn Fn(Kind, &str) -> bool,
        is_kept: fn(&mut Self, &'m Block<'s>) -> bool,
    ) -> Vec<Rc<Instance>> {
        let mut found = Vec::new();
        for call in self.entered_calls() {
            let module = self.calls[call].module;
            for block in &module.blocks {
                self.in_call(call, |this| {
                    if let Some(header) = this.header(block)
                        && wanted(header.kind, &header.type_name)
                        && !this.is_passed_over(&header)
                        && is_kept(this, block)
                    {
                        let expansion = this.expand(block).unwrap_or_default();
                        found.extend(expansion.instances.iter().cloned());
                    }
                });
            }
        }
        found
    }

    /// The root and the calls that are entered, each after its caller.
    pub(super) fn entered_calls(&mut self) -> Vec<usize> {
        let (mut calls, mut next) = (vec![0], 0);
        while let Some(&call) = calls.get(next) {
            next += 1;
            let module = self.calls[call].module;
            if !self.afford(module.blocks.len()) {
                calls.truncate(next - 1);
                break;
            }
            self.in_call(call, |this| {
                for block in &module.blocks {
                    if block.kind == "variable" && this.here().depth >= DEEP_CALL {
                        this.variable(block);
                    }
                }
                for block in module.blocks.iter().filter(|block| block.kind == "module") {
                    calls.extend(this.enter_all(block));
                }
            });
        }
        calls
    }

    pub(super) fn enter_all(&mut self, block: &'m Block<'s>) -> Vec<usize> {
        let is_entered = self.header(block).is_some_and(|header| {
            self.local_folder(&header).is_some() && !self.is_passed_over(&header)
        });
        let expansion = if is_entered { self.expand(block) } else { None };
        let instances = expansion.iter().flat_map(|expansion| &expansion.instances);
        instances.filter_map(|instance| self.enter(instance)).collect()
    }

    fn local_folder(&self, header: &Header) -> Option<String> {
        let folder = paths::local_module(&self.here().module.folder, &header.type_name);
        folder.filter(|_| header.kind == Kind::Module)
    }

    fn is_passed_over(&mut self, header: &Header) -> bool {
        let Some(folder) = self.local_folder(header) else { return false };
        let hooks = self.hooks;
        !*self.entered_folders.entry(folder).or_insert_with_key(|folder| hooks.enters(folder))
    }

    /// Whether `block` calls a local module that is not entered.
    pub(super) fn passes_over(&mut self, block: &'m Block<'s>) -> bool {
        self.header(block).is_some_and(|header| self.is_passed_over(&header))
    }

    fn header(&mut self, block: &'m Block<'s>) -> Option<Header> {
        let kind = Kind::of_block(block.kind)?;
        if kind != Kind::Module {
            let type_name = block.labels.first()?.clone();
            return Some(Header { kind, type_name, version: None, source_span: block.span });
        }
        let source = block.body.get("source")?;
        let version = block.body.get("version").and_then(|pin| self.local(pin).constant());
        let type_name = self.local(source).constant().unwrap_or_default();
        Some(Header { kind, type_name, version, source_span: source.span })
    }

    /// The instances of a block of the current call, unless they depend on themselves.
    pub(super) fn expand(&mut self, block: &'m Block<'s>) -> Option<Rc<Expansion>> {
        let call = self.current;
        if let Some(known) = self.here().expansions.get(&block.span) {
            return known.clone();
        }
        self.calls[call].expansions.insert(block.span, None);
        let expansion = self.in_call(call, |this| this.make_instances(block)).map(Rc::new);
        self.calls[call].expansions.insert(block.span, expansion.clone());
        expansion
    }

    fn make_instances(&mut self, block: &'m Block<'s>) -> Option<Expansion> {
        let header = self.header(block)?;
        let (name, items) = match (block.body.get("for_each"), block.body.get("count")) {
            (Some(collection), _) => (Some("each"), self.each_items(collection)),
            (None, Some(count)) => {
                let count = self.evaluate(count);
                (Some("count"), self.count_items(&count))
            }
            (None, None) => (None, Vec::from_iter(self.only_item(block))),
        };
        let is_call = header.kind == Kind::Module && !items.is_empty();
        let callee = if is_call { self.callee(block, &header.type_name) } else { None };
        let mut expansion = Expansion::default();
        for item in items {
            if !self.afford(WORK_PER_INSTANCE) {
                return None;
            }
            let mut names = Object::default();
            if let Some(name) = name {
                names.set(name, self.iterator(name, &item));
            }
            let instance =
                self.instance(block, &header, key_of(name, &item), &item, callee.is_some());
            self.sites.push(Site {
                block,
                call: self.current,
                names: Rc::new(names),
                inherited_conditions: instance.conditions.len() - item.conditions.len(),
                doubt: item.doubt,
                arguments: None,
                all_arguments: None,
                callee,
                entered: None,
            });
            if let Some(key) = item.key.constant().filter(|_| item.doubt.is_none()) {
                expansion.by_key.entry(key).or_default().push(expansion.instances.len());
            }
            expansion.instances.push(Rc::new(instance));
        }
        Some(expansion)
    }

    fn instance(
        &self,
        block: &Block<'s>,
        header: &Header,
        key: Key,
        item: &Item<'s>,
        is_followed: bool,
    ) -> Instance {
        let module = self.here().caller.clone();
        let around = module.as_deref();
        let mut conditions = around.map(|call| call.conditions.clone()).unwrap_or_default();
        conditions.extend(item.conditions.iter().cloned());
        let mut doubt = around.and_then(|call| call.doubt);
        if let Some(own) = item.doubt {
            let all = doubt.map_or(own, |outer| outer.fingerprint().and(own));
            doubt = Some(Unknown::new(block.span, UNKNOWN_NUMBER).computed_from(all));
        }
        let within = around.map(|call| call.address_hash);
        Instance {
            id: self.sites.len(),
            kind: header.kind,
            type_name: header.type_name.clone(),
            version: header.version.clone(),
            name: block.labels.last().cloned().unwrap_or_default(),
            address_hash: keyed_hash((within, header.kind, &block.labels, &key)),
            key,
            module,
            span: block.span,
            source_span: header.source_span,
            conditions,
            doubt,
            is_followed,
        }
    }

    /// `each`, `count`, or what a `dynamic` block calls its item.
    pub(super) fn iterator(&mut self, name: &str, item: &Item<'s>) -> Term<'s> {
        let mut fields = Object::default();
        if name == "count" {
            fields.set("index", item.key.clone());
        } else {
            fields.set("key", item.key.clone());
            fields.set("value", item.value.clone());
        }
        self.make(Shape::Object(fields), item.value.span, Vec::new())
    }

    fn each_items(&mut self, collection: &Expression<'s>) -> Vec<Item<'s>> {
        let collection = self.evaluate(collection);
        let mut items = self.items(&collection, Reach::Possible);
        let is_list = |term: &Term<'s>| term.as_list().is_some_and(|items| !items.is_empty());
        // It must be a set, even where that is not seen.
        if collection.alternatives().iter().any(|way| is_list(&way.term)) {
            items.iter_mut().for_each(|item| item.key = item.value.clone());
        }
        for item in &mut items {
            if item.doubt.is_none() && item.key.constant().is_none() {
                item.doubt = Some(self.fingerprint(&item.key));
            }
        }
        items
    }

    fn count_items(&mut self, count: &Term<'s>) -> Vec<Item<'s>> {
        if let Shape::Either(test, then, otherwise) = &count.shape {
            let mut all = Vec::new();
            for (holds, side) in [(test.clone(), then), (test.clone().negate(), otherwise)] {
                for mut item in self.count_items(side) {
                    item.conditions.insert(0, holds.clone());
                    all.push(item);
                }
            }
            return all;
        }
        let known = count.constant().and_then(|count| count.parse::<usize>().ok());
        match known.filter(|known| *known <= MOST_COUNTED && self.afford(known * WORK_PER_INSTANCE))
        {
            Some(known) => (0..known).map(|index| numbered(index, count.span)).collect(),
            None => vec![Item::unknown(self.fingerprint(count), count.span)],
        }
    }

    /// The one item of a block that is not repeated, unless `lifecycle` disables it.
    fn only_item(&mut self, block: &Block<'s>) -> Option<Item<'s>> {
        let mut item = numbered(0, block.span);
        match lifecycle(block, "enabled").map(|enabled| self.truth(enabled)) {
            Some(Truth::Known(false)) => return None,
            Some(Truth::Depends(holds)) => item.conditions.push(holds),
            Some(Truth::Known(true)) | None => {}
        }
        Some(item)
    }
}

fn numbered<'s>(index: usize, span: Span) -> Item<'s> {
    let key = Term::leaf(Shape::Number(index.to_string()), span);
    Item { value: key.clone(), key, conditions: Vec::new(), doubt: None }
}

/// An item of a default has the key that it has there.
fn key_of(iterator: Option<&str>, item: &Item<'_>) -> Key {
    let written = match &item.key.shape {
        Shape::Default(guess) => guess.constant(),
        _ => item.key.constant(),
    };
    match (iterator, written) {
        (None, _) => Key::None,
        (Some("count"), Some(index)) => index.parse().map_or(Key::Unknown, Key::Index),
        (_, Some(name)) => Key::Name(name),
        (_, None) => Key::Unknown,
    }
}
