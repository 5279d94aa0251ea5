//! The arguments of an instance. Each is evaluated by itself, since two modules may well take each
//! other's outputs.

use std::collections::BTreeMap;

use touchpaper_core::{Fingerprint, Span, keyed_hash};
use touchpaper_syntax::hcl::{Block, Form};

use super::{
    evaluator::{Evaluator, IN_CYCLE},
    loops::Reach,
    state::Argument,
};
use crate::value::{Field, Instance, Kind, Node, Object, Shape, Term};

const META_ARGUMENTS: [&str; 3] = ["count", "depends_on", "for_each"];
const OF_MODULES: [&str; 4] = ["lifecycle", "providers", "source", "version"];
const OF_RESOURCES: [&str; 4] = ["connection", "lifecycle", "provider", "provisioner"];

/// The name of the blocks that a nested block makes.
fn kind_made_by<'m>(block: &'m Block<'_>) -> &'m str {
    match block.labels.first() {
        Some(label) if block.kind == "dynamic" => label,
        _ => block.kind,
    }
}

fn written_arguments<'m, 's>(block: &'m Block<'s>) -> BTreeMap<&'m str, Argument<'m, 's>> {
    let mut nested = BTreeMap::<&str, Vec<_>>::new();
    for inner in &block.body.blocks {
        nested.entry(kind_made_by(inner)).or_default().push(inner);
    }
    let attributes = block.body.attributes.iter().map(|own| (own.name, Argument::Attribute(own)));
    attributes.chain(nested.into_iter().map(|(kind, all)| (kind, Argument::Blocks(all)))).collect()
}

impl<'m, 's> Evaluator<'m, 's> {
    fn slots(&mut self, instance: &Instance) -> &mut BTreeMap<&'m str, Argument<'m, 's>> {
        let site = &mut self.sites[instance.id];
        let block = site.block;
        site.arguments.get_or_insert_with(|| {
            let own = if instance.kind == Kind::Module { OF_MODULES } else { OF_RESOURCES };
            let mut all = written_arguments(block);
            all.retain(|name, _| !META_ARGUMENTS.contains(name) && !own.contains(name));
            all
        })
    }

    /// Does `work` where the block of `instance` stands, with its `each` or `count`.
    pub(super) fn at_site<T>(
        &mut self,
        instance: &Instance,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let site = &self.sites[instance.id];
        let (call, names) = (site.call, site.names.clone());
        self.in_call(call, |this| this.with_names(names, work))
    }

    /// One of its [arguments](Self::arguments), if it is written. It may be null.
    pub fn argument(&mut self, instance: &Instance, name: &str) -> Option<Field<'s>> {
        let place = (instance.id, keyed_hash(name));
        let is_innermost = self.innermost_argument == Some(place);
        let slot = self.slots(instance).get_mut(name)?;
        let field = match slot {
            // It takes an output of its own module. Terraform would refuse that if the output depended on it.
            Argument::Evaluated(field)
                if is_innermost && instance.kind == Kind::Module && !instance.is_followed =>
            {
                let value = Node::new(Shape::Unknown, field.key, Vec::new()).because(IN_CYCLE);
                Field {
                    key: field.key,
                    value: value.computed_from(Fingerprint::of(IN_CYCLE)).shared(),
                }
            }
            Argument::Evaluated(field) => field.clone(),
            _ => {
                let value = Term::untracked(instance.span, IN_CYCLE);
                let in_cycle = Argument::Evaluated(Field { key: instance.span, value });
                let written = std::mem::replace(slot, in_cycle);
                let outer = self.innermost_argument.replace(place);
                let field = self.at_site(instance, |this| this.evaluate_argument(written));
                self.innermost_argument = outer;
                *self.slots(instance).get_mut(name)? = Argument::Evaluated(field.clone());
                field
            }
        };
        Some(field).filter(|field| !field.value.is_absent())
    }

    /// All its arguments as an object, without those that are Terraform's own, such as `count`.
    ///
    /// Nested blocks come under their kind, as a list. A `dynamic` block gives the blocks that it
    /// makes: one that a condition may leave out is `Absent` in that branch, and `Many` stands for
    /// those of an unknown collection.
    pub fn arguments(&mut self, instance: &Instance) -> Term<'s> {
        if let Some(known) = &self.sites[instance.id].all_arguments {
            return known.clone();
        }
        let names: Vec<&str> = self.slots(instance).keys().copied().collect();
        let mut object = Object::default();
        for name in names {
            if let Some(field) = self.argument(instance, name) {
                object.fields.insert(name.to_owned(), field);
            }
        }
        // While one of them is being evaluated, the whole is not yet what it will be.
        let is_final = object.values().all(|value| value.reason != IN_CYCLE);
        let node = Node::new(Shape::Object(object), instance.span, Vec::new());
        if !is_final {
            return self.admit(node);
        }
        let all = self.at_site(instance, |this| this.whole(node));
        self.sites[instance.id].all_arguments = Some(all.clone());
        all
    }

    fn evaluate_argument(&mut self, written: Argument<'m, 's>) -> Field<'s> {
        match written {
            Argument::Evaluated(field) => field,
            Argument::Attribute(own) => Field { key: own.span, value: self.evaluate(&own.value) },
            Argument::Blocks(blocks) => {
                let key = blocks.first().map_or(Span::NONE, |block| block.span);
                let mut made = Vec::new();
                for block in blocks {
                    match block.kind {
                        "dynamic" => made.extend(self.dynamic_blocks(block)),
                        _ => made.push(self.body(block)),
                    }
                }
                // No blocks are the same as none written.
                let shape = if made.is_empty() { Shape::Absent } else { Shape::List(made) };
                Field { key, value: self.make(shape, key, Vec::new()) }
            }
        }
    }

    /// All that is written in `block`, as an object.
    pub(super) fn body(&mut self, block: &'m Block<'s>) -> Term<'s> {
        self.descend(block.span, |this| {
            let mut object = Object::default();
            for (name, written) in written_arguments(block) {
                let field = this.evaluate_argument(written);
                if !field.value.is_absent() {
                    object.fields.insert(name.to_owned(), field);
                }
            }
            this.whole(Node::new(Shape::Object(object), block.span, Vec::new()))
        })
    }

    fn dynamic_blocks(&mut self, dynamic: &'m Block<'s>) -> Vec<Term<'s>> {
        let content = dynamic.body.blocks.iter().find(|inner| inner.kind == "content");
        let (Some(collection), Some(content)) = (dynamic.body.get("for_each"), content) else {
            return Vec::new();
        };
        let name = match dynamic.body.get("iterator").map(|name| &name.form) {
            Some(Form::Variable(name)) => name,
            _ => kind_made_by(dynamic),
        };
        let (collection, mut made) = (self.evaluate(collection), Vec::new());
        self.for_items(&collection, Reach::Possible, |this, item| {
            let mut names = Object::default();
            names.set(name, this.iterator("each", &item));
            let block = this.with_names(names, |this| this.body(content));
            made.push(this.as_often_as(&item, block));
        });
        made
    }
}
