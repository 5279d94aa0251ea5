//! `Ref` and `Fn::GetAtt`: parameters, pseudo parameters and resources.

use touchpaper_core::{Fingerprint, Span, Text, Unknown, Value};
use touchpaper_syntax::template::edit;

use super::{Defaults, Outcome, Stack};
use crate::{
    identity::deciding_properties,
    term::{AT_DEPLOYMENT, Shape, Term},
};

const PARAMETER: &str = "this parameter is known only when the stack is deployed";

impl<'a, 's> Stack<'a, 's> {
    /// What `Ref` gives for `name`, or `Fn::GetAtt` if there is an `attribute`.
    pub(super) fn reference(&self, name: &str, attribute: Option<&str>, span: Span) -> Term<'s> {
        if name == "AWS::NoValue" {
            return Term::new(Shape::Absent, span);
        }
        if let Some(parameter) = self.declared("Parameters", name).filter(|_| attribute.is_none()) {
            return self.parameter(name, parameter, span);
        }
        let Some(resource) = self.declared("Resources", name) else {
            return Term::unknown(span, AT_DEPLOYMENT, Fingerprint::of((name, attribute)));
        };
        let fingerprint = self.attribute(name, attribute, resource);
        let shape = Shape::Reference {
            resource: name.to_owned(),
            attribute: attribute.map(str::to_owned),
            value: Unknown::new(span, AT_DEPLOYMENT).computed_from(fingerprint),
        };
        Term::new(shape, span)
    }

    fn parameter(&self, name: &str, declaration: &'a Value<'s>, span: Span) -> Term<'s> {
        let field = |name| declaration.get(name).and_then(Value::as_str).unwrap_or_default();
        let (type_name, is_secret) = (field("Type"), field("NoEcho").eq_ignore_ascii_case("true"));
        let identity = Fingerprint::of(("parameter", name, type_name));
        let Some(default) = declaration.get("Default") else {
            return Term::unknown(span, PARAMETER, identity);
        };
        if is_secret {
            self.sources.conceal(default.span());
        }
        let value = self.evaluate(default);
        if is_secret || self.defaults == Defaults::Placeholders {
            return Term::unknown(span, PARAMETER, identity.and(value.fingerprint(self.sources)));
        }
        self.rule_out(identity);
        // Others may use it too, and a fix would have to suit them all.
        self.sources.pin(default.span());
        if type_name.starts_with("AWS::SSM::Parameter::Value") {
            let mut parts = vec![edit::supplied("{{resolve:ssm:", value.span)];
            parts.extend(value.written_parts(self.sources));
            parts.push(edit::supplied("}}", value.span));
            return Term::new(Shape::Text(parts), value.span);
        }
        let is_list = type_name == "CommaDelimitedList" || type_name.starts_with("List<");
        match value.known_text() {
            Some(text) if is_list => self.list_of(text.split(',').map(str::trim), value.span),
            _ => value,
        }
    }

    pub(super) fn list_of<'t>(&self, items: impl Iterator<Item = &'t str>, span: Span) -> Term<'s> {
        let mut list = Vec::new();
        for item in items {
            if !self.budget.spend_on_text(item.len(), span) {
                return super::too_large(span);
            }
            list.push(Term::new(Shape::Scalar(Text::new(item.to_owned(), span)), span));
        }
        Term::new(Shape::List(list), span)
    }

    /// What an attribute of the resource called `name` is computed from.
    fn attribute(
        &self,
        name: &str,
        attribute: Option<&str>,
        written: &'a Value<'s>,
    ) -> Fingerprint {
        let key = (name.to_owned(), attribute.map(str::to_owned));
        if let Some(fingerprint) = self.attributes.borrow().get(&key) {
            return *fingerprint;
        }
        // A resource that leads back to itself finds this.
        self.attributes.borrow_mut().insert(key.clone(), Fingerprint::UNTRACKED);
        let (inputs, ruled_out) = self.noting_ruled_out(|| self.inputs_of(written, attribute));
        let fingerprint = Fingerprint::of(&key).and(inputs).and(ruled_out);
        self.attributes.borrow_mut().insert(key, fingerprint);
        fingerprint
    }

    fn inputs_of(&self, resource: &'a Value<'s>, attribute: Option<&str>) -> Fingerprint {
        let type_name = resource.get("Type").and_then(Value::as_str).unwrap_or_default();
        let of = |value: Option<&'a Value<'s>>| match value {
            Some(value) => self.evaluate(value).fingerprint(self.sources),
            None => Fingerprint::of(()),
        };
        let exists = match self.existence_of(resource) {
            Outcome::Known(exists) => Fingerprint::of((type_name, exists)),
            Outcome::Open(condition) => Fingerprint::of((type_name, condition)),
        };
        let properties = resource.get("Properties");
        let is_plain = properties.is_none_or(|all| self.call_in(all.into()).is_none());
        match deciding_properties(type_name, attribute) {
            Some(names) if is_plain => {
                let each = names.iter().map(|name| of(properties.and_then(|all| all.get(name))));
                each.fold(exists, Fingerprint::and)
            }
            _ => exists.and(of(properties)),
        }
    }
}
