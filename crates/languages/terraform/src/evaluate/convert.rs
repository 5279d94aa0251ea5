//! Converts a value to the type that a variable declares.

use touchpaper_core::Fingerprint;
use touchpaper_syntax::hcl::{Expression, Form};

use super::evaluator::Evaluator;
use crate::{
    code::word,
    value::{Field, Node, Object, Shape, Term, number, parts},
};

fn is_any(constraint: &Expression<'_>) -> bool {
    matches!(constraint.form, Form::Variable("any"))
}

/// Whether converting to it can do more to a value than change the type of a scalar.
fn reshapes(constraint: &Expression<'_>) -> bool {
    match &constraint.form {
        Form::Call("list" | "map" | "optional", arguments, _) if arguments.len() == 1 => {
            reshapes(&arguments[0])
        }
        Form::Variable(_) => false,
        _ => true,
    }
}

impl<'s> Evaluator<'_, 's> {
    /// A type with its defaults, however it is laid out.
    pub(super) fn type_fingerprint(&mut self, constraint: &Expression<'s>) -> Fingerprint {
        if !self.afford(parts::OVERHEAD) {
            return Fingerprint::UNTRACKED;
        }
        let (own, inner): (_, Vec<_>) = match &constraint.form {
            Form::Call("optional", arguments, _) if let [inner, default] = &arguments[..] => {
                let default = self.evaluate(default);
                (self.inputs("optional", [&default]), vec![inner])
            }
            Form::Call(name, arguments, _) => (Fingerprint::of(name), arguments.iter().collect()),
            Form::List(items) => (Fingerprint::of("tuple"), items.iter().collect()),
            Form::Object(entries) => {
                let mut entries: Vec<_> = entries.iter().map(|(key, of)| (word(key), of)).collect();
                entries.sort_by_key(|(name, _)| *name);
                let (names, types): (Vec<_>, _) = entries.into_iter().unzip();
                (Fingerprint::of(names), types)
            }
            Form::Variable(name) => (Fingerprint::of(name), Vec::new()),
            _ => (Fingerprint::of(word(constraint)), Vec::new()),
        };
        inner.into_iter().fold(own, |all, inner| all.and(self.type_fingerprint(inner)))
    }

    /// `value`, or `default` wherever that is null.
    pub(super) fn or_default(&mut self, value: &Term<'s>, default: &Term<'s>) -> Term<'s> {
        match &value.shape {
            Shape::Null | Shape::Absent => default.clone(),
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.or_default(side, default));
                self.either(test.clone(), sides, value.span)
            }
            // What a resource or a module gives is taken to be there.
            Shape::Unknown | Shape::Default(_)
                if !default.is_null() && value.reference().is_none() =>
            {
                let inputs = self.inputs("or default", [value, default]);
                self.guessed(value.clone(), inputs, value.span)
            }
            _ => value.clone(),
        }
    }

    /// A string, number or boolean as the type of this name. Anything else stays as it is.
    pub(crate) fn convert_scalar(&mut self, value: &Term<'s>, name: &str) -> Term<'s> {
        let is_text = value.as_parts().is_some();
        let shape = match &value.shape {
            Shape::Either(test, then, otherwise) => {
                let sides = [then, otherwise].map(|side| self.convert_scalar(side, name));
                return self.either(test.clone(), sides, value.span);
            }
            Shape::Default(inner) => Some(Shape::Default(self.convert_scalar(inner, name))),
            Shape::Boolean(_) | Shape::Number(_) | Shape::Text(_)
                if is_text != (name == "string") =>
            {
                self.constant(value).and_then(|printed| match (name, printed.as_str()) {
                    ("string", _) => Some(Shape::Text(vec![parts::supplied(&printed, value.span)])),
                    ("bool", "true" | "1") => Some(Shape::Boolean(true)),
                    ("bool", "false" | "0") => Some(Shape::Boolean(false)),
                    ("number", _) => number::canonical(&printed).map(Shape::Number),
                    _ => None,
                })
            }
            _ => None,
        };
        shape.map_or_else(|| value.clone(), |shape| self.admit(value.reshaped(shape, Vec::new())))
    }

    pub(super) fn convert(&mut self, value: &Term<'s>, constraint: &Expression<'s>) -> Term<'s> {
        let (kind, inner) = match &constraint.form {
            Form::Variable(name @ ("string" | "number" | "bool")) => {
                return self.convert_scalar(value, name);
            }
            Form::Call("optional", arguments, _) if !arguments.is_empty() => {
                return self.convert(value, &arguments[0]);
            }
            Form::Call(kind, arguments, _) if !arguments.is_empty() => (*kind, &arguments[0]),
            _ => return value.clone(),
        };
        let shape = match (kind, &value.shape, &inner.form) {
            _ if !self.afford(parts::OVERHEAD) => Shape::Unknown,
            (_, Shape::Either(test, then, otherwise), _) => {
                let [then, otherwise] =
                    [then, otherwise].map(|side| self.convert(side, constraint));
                Shape::Either(test.clone(), then, otherwise)
            }
            (_, Shape::Unknown | Shape::Default(_), _) => {
                return self.convert_unknown(value, constraint);
            }
            ("list" | "set", Shape::List(items), _) => {
                let items = items.iter().map(|item| self.convert_item(item, inner)).collect();
                let items = if is_any(inner) { self.unify(items) } else { items };
                Shape::List(items)
            }
            ("tuple", Shape::List(items), Form::List(types)) if items.len() == types.len() => {
                Shape::List(
                    items.iter().zip(types).map(|(own, to)| self.convert(own, to)).collect(),
                )
            }
            ("map", Shape::Object(object), _) => Shape::Object(self.convert_map(object, inner)),
            ("object", Shape::Object(object), Form::Object(attributes)) => {
                Shape::Object(self.convert_object(object, attributes))
            }
            _ => return value.clone(),
        };
        let converted = self.admit(Node::new(shape, value.span, Vec::new()));
        match converted.shape {
            Shape::List(_) if kind == "set" => self.set_of(&converted, value.span),
            _ => converted,
        }
    }

    fn convert_unknown(&mut self, value: &Term<'s>, constraint: &Expression<'s>) -> Term<'s> {
        let mut inputs = self.fingerprint(value);
        if reshapes(constraint) {
            inputs = inputs.and(self.type_fingerprint(constraint));
        }
        let guess = match &value.shape {
            Shape::Default(inner) => self.convert(inner, constraint),
            _ => value.clone(),
        };
        self.guessed(guess, inputs, value.span)
    }

    fn convert_item(&mut self, item: &Term<'s>, constraint: &Expression<'s>) -> Term<'s> {
        match (&item.shape, item.unseen) {
            (Shape::Many(any), Some(count)) => {
                let any = self.convert(any, constraint);
                self.many(any, count)
            }
            _ => self.convert(item, constraint),
        }
    }

    fn convert_map(&mut self, object: &Object<'s>, of: &Expression<'s>) -> Object<'s> {
        let values = object.values().map(|value| self.convert(value, of)).collect();
        let values = if is_any(of) { self.unify(values) } else { values };
        let mut converted = object.clone();
        let named = converted.fields.values_mut().map(|field| &mut field.value);
        named.chain(&mut converted.unnamed).zip(values).for_each(|(slot, value)| *slot = value);
        if converted.is_open() && reshapes(of) {
            converted.open_with(self.type_fingerprint(of));
        }
        converted
    }

    /// The members of a list or a map have one type, so a string among scalars makes all strings.
    pub(crate) fn unify(&mut self, members: Vec<Term<'s>>) -> Vec<Term<'s>> {
        if members.iter().all(|member| member.as_parts().is_none()) {
            return members;
        }
        members.iter().map(|member| self.convert_scalar(member, "string")).collect()
    }

    /// It has exactly the `attributes` of its type. An optional one is null, or its own default.
    fn convert_object(
        &mut self,
        object: &Object<'s>,
        attributes: &[(Expression<'s>, Expression<'s>)],
    ) -> Object<'s> {
        let mut converted = Object::default();
        for (key, constraint) in attributes {
            let Some(name) = word(key) else { continue };
            let missing = match object.rest {
                Some(rest) => Term::unknown(key.span, rest.and(Fingerprint::of(name))),
                None => Term::leaf(Shape::Null, key.span),
            };
            let given = object.fields.get(name).cloned();
            let Field { key, value } = given.unwrap_or(Field { key: key.span, value: missing });
            let default = match &constraint.form {
                Form::Call("optional", arguments, _) if arguments.len() == 2 => {
                    self.evaluate(&arguments[1])
                }
                _ => Term::leaf(Shape::Null, key),
            };
            let value = self.or_default(&value, &default);
            let value = self.convert(&value, constraint);
            converted.fields.insert(name.to_owned(), Field { key, value });
        }
        converted
    }
}
