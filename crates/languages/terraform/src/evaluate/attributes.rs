//! What a reference to a resource, a data source or a module gives.

use std::rc::Rc;

use touchpaper_core::{Fingerprint, Span};
use touchpaper_syntax::{
    hcl::{Block, Expression},
    template::Condition,
};

use super::{
    evaluator::{Evaluator, IN_CYCLE, PAST_LIMIT},
    loops::Item,
    state::Expansion,
};
use crate::{
    code::paths,
    value::{Instance, Key, Kind, Node, Note, Object, Reference, Shape, Term},
};

impl<'m, 's> Evaluator<'m, 's> {
    /// What `block` and the `keys` after its address give.
    pub(super) fn block_reference(
        &mut self,
        block: &'m Block<'s>,
        keys: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        let Some(expansion) = self.expand(block) else { return Term::untracked(span, IN_CYCLE) };
        let is_counted = block.body.get("count").is_some();
        if !is_counted && block.body.get("for_each").is_none() {
            return self.one_of(&expansion, "0", keys, span);
        }
        // Going straight to one output leaves the others alone, which may depend on what asks.
        let is_complete = expansion.instances.iter().all(|own| self.sites[own.id].doubt.is_none());
        if let Some((key, rest)) = keys.split_first().filter(|_| is_complete)
            && let Some(key) = self.evaluate(key).constant()
        {
            return self.one_of(&expansion, &key, rest, span);
        }
        let all =
            self.once(self.current, block.span, |this| this.all_of(&expansion, is_counted, span));
        self.access(all, keys, span)
    }

    fn own_conditions<'i>(&self, instance: &'i Instance) -> &'i [Condition] {
        &instance.conditions[self.sites[instance.id].inherited_conditions..]
    }

    /// What the instance with this `key`, and the `keys` after it, give.
    fn one_of(
        &mut self,
        expansion: &Expansion,
        key: &str,
        keys: &[Expression<'s>],
        span: Span,
    ) -> Term<'s> {
        // Without a fallback, an instance that is not there would have stopped Terraform.
        let may_be_missing = self.scope.has_fallback || keys.is_empty();
        let mut chosen = may_be_missing.then(|| Term::leaf(Shape::Absent, span));
        for position in expansion.by_key.get(key).into_iter().flatten() {
            let instance = &expansion.instances[*position];
            let value = match keys.split_first() {
                Some((name, rest)) if let Some(name) = self.evaluate(name).constant() => {
                    let attribute = self.attribute(instance, &name, span);
                    self.access(attribute, rest, span)
                }
                _ => {
                    let whole = self.whole_instance(instance, span);
                    self.access(whole, keys, span)
                }
            };
            chosen = Some(match chosen {
                Some(other) => self.only_if(self.own_conditions(instance), value, &other),
                None => value,
            });
        }
        let chosen = chosen.unwrap_or_else(|| Term::leaf(Shape::Absent, span));
        self.scope.has_failed |= chosen.is_absent() && !keys.is_empty();
        chosen
    }

    /// The list or the map of all instances.
    fn all_of(&mut self, expansion: &Expansion, is_counted: bool, span: Span) -> Term<'s> {
        let (mut list, mut map) = (Vec::new(), Object::default());
        for instance in &expansion.instances {
            let doubt = self.sites[instance.id].doubt;
            let value = self.whole_instance(instance, span);
            let key = match (&instance.key, doubt) {
                (Key::Name(name), _) => Term::word(name, span),
                (_, doubt) => Term::unknown(span, doubt.unwrap_or(Fingerprint::UNTRACKED)),
            };
            let mut item =
                Item { key, value, conditions: self.own_conditions(instance).into(), doubt };
            if is_counted {
                list.push(self.as_often_as(&item, item.value.clone()));
                continue;
            }
            if let (Key::Name(_), Some(doubt)) = (&instance.key, item.doubt.take()) {
                map.open_with(doubt);
            } else {
                item.doubt = doubt;
            }
            self.put(&mut map, item);
        }
        let shape = if is_counted { Shape::List(list) } else { Shape::Object(map) };
        self.make(shape, span, Vec::new())
    }

    fn whole_instance(&mut self, instance: &Rc<Instance>, span: Span) -> Term<'s> {
        if let Some(call) = self.enter(instance) {
            let outputs = self.outputs_of(call);
            return self.make(Shape::Object(outputs), span, Vec::new());
        }
        let whole = Term::unknown(span, self.instance_fingerprint(instance));
        self.referring(&whole, instance, Vec::new())
    }

    /// `value`, noting in each branch where it was taken from.
    fn referring(
        &mut self,
        value: &Term<'s>,
        instance: &Rc<Instance>,
        path: Vec<String>,
    ) -> Term<'s> {
        let shape = match &value.shape {
            Shape::Either(test, then, otherwise) => {
                let sides =
                    [then, otherwise].map(|side| self.referring(side, instance, path.clone()));
                return self.either(test.clone(), sides, value.span);
            }
            Shape::Default(inner) => Shape::Default(self.referring(inner, instance, path.clone())),
            Shape::Null | Shape::Absent | Shape::List(_) => return value.clone(),
            other => other.clone(),
        };
        let note = Note::Reference(Rc::new(Reference { instance: instance.clone(), path }));
        self.admit(value.reshaped(shape, vec![value.clone()]).noting(note))
    }

    /// An attribute of a resource or a data source, or an output of a module.
    pub(super) fn attribute(
        &mut self,
        instance: &Rc<Instance>,
        name: &str,
        span: Span,
    ) -> Term<'s> {
        self.descend(span, |this| {
            if let Some(call) = this.enter(instance) {
                return this.output(call, name, span);
            }
            if instance.is_followed {
                return Term::untracked(span, PAST_LIMIT);
            }
            if let Some(text) = this.text_attribute(instance, name) {
                return text;
            }
            let hooks = this.hooks;
            let value = match hooks.attribute(this, instance, name) {
                Some(value) if matches!(value.shape, Shape::Unknown) => this.hidden(&value, span),
                Some(value) => value,
                None => this.provided_attribute(instance, name, span),
            };
            this.referring(&value, instance, vec![name.to_owned()])
        })
    }

    fn given(&mut self, instance: &Instance, name: &str) -> Term<'s> {
        let null = || Term::leaf(Shape::Null, instance.span);
        self.argument(instance, name).map_or_else(null, |field| field.value)
    }

    /// The attributes that hand on text from a file or a template.
    fn text_attribute(&mut self, instance: &Instance, name: &str) -> Option<Term<'s>> {
        let span = instance.span;
        let text = match (instance.kind, instance.type_name.as_str(), name) {
            (Kind::Resource, "local_file" | "local_sensitive_file", "content") => {
                return Some(self.given(instance, "content")).filter(|text| !text.is_null());
            }
            (Kind::Data, "local_file" | "local_sensitive_file", "content") => {
                let path = self.given(instance, "filename");
                self.at_site(instance, |this| this.file(&path, span))
            }
            (Kind::Data, "template_file", "rendered") => {
                let (template, variables) =
                    (self.given(instance, "template"), self.given(instance, "vars"));
                self.at_site(instance, |this| this.template_string(&template, &variables, span))
            }
            _ => return None,
        };
        Some(text)
    }

    /// An argument keeps its value. The rest is the provider's to say, and so are nested blocks.
    fn provided_attribute(&mut self, instance: &Instance, name: &str, span: Span) -> Term<'s> {
        let sought = match (instance.kind, instance.type_name.as_str(), name) {
            (Kind::Data, "aws_ssm_parameter", "value" | "insecure_value") => {
                Some(self.given(instance, "name"))
            }
            (Kind::Data, "aws_ami", "id" | "image_id") => Some(self.arguments(instance)),
            _ => None,
        };
        if sought.is_none() && instance.kind != Kind::Module {
            let given = self.given(instance, name);
            let is_kept = |term: &Term<'s>| !term.is_null() && term.as_list().is_none();
            if self.afford(given.size) && given.alternatives().iter().all(|way| is_kept(&way.term))
            {
                return given;
            }
        }
        let inputs = self.instance_fingerprint(instance).and(Fingerprint::of(name));
        let shape = sought.map_or(Shape::Unknown, Shape::Lookup);
        self.admit(Node::new(shape, span, Vec::new()).computed_from(inputs))
    }

    /// What tells an instance from others, apart from its arguments.
    fn identity(&mut self, instance: &Instance) -> Fingerprint {
        let Instance { kind, type_name, version, address_hash, .. } = instance;
        match kind {
            Kind::Resource => Fingerprint::of(address_hash),
            // What it finds does not depend on its name.
            Kind::Data => Fingerprint::of(type_name).and(self.provider_fingerprint(instance)),
            // Its code should be at hand and is not, or even its source is not known.
            Kind::Module
                if type_name.is_empty() || paths::local_module("", type_name).is_some() =>
            {
                Fingerprint::UNTRACKED
            }
            Kind::Module => Fingerprint::of((address_hash, type_name, version)),
        }
    }

    fn instance_fingerprint(&mut self, instance: &Instance) -> Fingerprint {
        if !self.hooks.compares_unknowns() {
            return Fingerprint::of(instance.id);
        }
        let arguments = self.arguments(instance);
        // These read what lies in the checkout, in ways that are not followed.
        let reads_files = ["archive_file", "external", "kubectl_path_documents", "sops_file"];
        let type_name = instance.type_name.as_str();
        if instance.kind == Kind::Data
            && (reads_files.contains(&type_name) || type_name.starts_with("local_"))
        {
            return Fingerprint::UNTRACKED;
        }
        self.identity(instance).and(self.fingerprint(&arguments))
    }

    /// An unknown attribute or output, which depends on no more of `instance` than these `arguments`.
    ///
    /// It does not depend on a module's version, so use it for what every version gives alike.
    pub fn computed_from(
        &mut self,
        instance: &Instance,
        name: &str,
        arguments: &[&str],
    ) -> Term<'s> {
        if !self.hooks.compares_unknowns() {
            return Term::unknown(instance.span, Fingerprint::of((instance.id, name)));
        }
        let mut inputs = match instance.kind {
            Kind::Module => Fingerprint::of(instance.address_hash),
            _ => self.identity(instance),
        };
        for argument in arguments {
            let given = self.given(instance, argument);
            if !given.is_null() {
                inputs = inputs.and(self.inputs(argument, [&given]));
            }
        }
        Term::unknown(instance.span, inputs.and(Fingerprint::of(name)))
    }
}
