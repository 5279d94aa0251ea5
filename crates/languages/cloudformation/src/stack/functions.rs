//! The intrinsic functions.

use touchpaper_core::{Entry, Fingerprint, Span, Value};

use super::{Expression, Outcome, Stack};
use crate::term::{AT_DEPLOYMENT, Shape, Term};

impl<'a, 's> Stack<'a, 's> {
    /// The result of the function `name`. One that is malformed, or that only AWS can answer, is unknown.
    pub(super) fn call(&self, name: &str, argument: Expression<'a, 's>, span: Span) -> Term<'s> {
        // These take their arguments as written.
        match (name, argument.value.items()) {
            ("If", [condition, then, otherwise]) => {
                return self.choose(condition, [then, otherwise], span);
            }
            ("Sub", [text, variables @ ..])
                if let Some(text) = self.substitute(text, variables.first(), span) =>
            {
                return text;
            }
            _ => {}
        }
        let written = argument.value.items();
        let argument = self.expression(argument);
        let operands = match &argument.shape {
            Shape::List(items) => items,
            _ => std::slice::from_ref(&argument),
        };
        let result = match (name, operands) {
            ("Base64", [_]) => return Term::new(Shape::Base64(argument.into()), span),
            ("Ref", [target]) => target.known_text().map(|name| self.reference(&name, None, span)),
            ("GetAtt", _) => self.get_attribute(operands, span),
            ("Join", [separator, list]) => self.join(separator, list, span),
            ("Split", [separator, text]) => self.split(separator, text),
            ("Select", [index, list]) => self.select(index, list),
            ("FindInMap", [map, first, second, options @ ..]) => {
                let default = options.first().and_then(|options| options.get("DefaultValue"));
                Some(self.find_in_map([map, first, second], written, default, span))
            }
            _ => None,
        };
        result.unwrap_or_else(|| {
            let fingerprint = Fingerprint::of(name).and(argument.fingerprint(self.sources));
            Term::unknown(span, AT_DEPLOYMENT, fingerprint)
        })
    }

    fn choose(&self, condition: &Value<'_>, sides: [&'a Value<'s>; 2], span: Span) -> Term<'s> {
        let [then, otherwise] = sides.map(|side| self.evaluate(side));
        let test = self.decide(condition);
        match test.outcome {
            Outcome::Open(condition) => {
                // A condition cannot itself be untracked, so that is noted beside it.
                if !test.fingerprint.is_tracked() {
                    self.rule_out(Fingerprint::UNTRACKED);
                }
                Term::new(Shape::If(condition, [then, otherwise].into()), span)
            }
            Outcome::Known(holds) => {
                let (taken, other) = if holds { (then, otherwise) } else { (otherwise, then) };
                self.rule_out(other.fingerprint(self.sources));
                taken
            }
        }
    }

    fn get_attribute(&self, operands: &[Term<'s>], span: Span) -> Option<Term<'s>> {
        let words: Option<Vec<String>> = operands.iter().map(Term::known_text).collect();
        let path = words?.join(".");
        let (resource, attribute) = path.split_once('.')?;
        Some(self.reference(resource, Some(attribute), span))
    }

    fn split(&self, separator: &Term<'s>, text: &Term<'s>) -> Option<Term<'s>> {
        let separator = separator.known_text().filter(|separator| !separator.is_empty())?;
        // Its pieces are reported at all of it, where no fix would fit.
        self.sources.pin(text.span);
        Some(self.list_of(text.known_text()?.split(&separator), text.span))
    }

    fn select(&self, index: &Term<'s>, list: &Term<'s>) -> Option<Term<'s>> {
        let Shape::List(items) = &list.shape else { return None };
        let chosen: usize = index.known_text()?.parse().ok()?;
        // An item that may be absent moves those after it.
        if items.get(..=chosen)?.iter().any(|item| matches!(item.shape, Shape::If(..))) {
            return None;
        }
        for (_, other) in items.iter().enumerate().filter(|(at, _)| *at != chosen) {
            self.rule_out(other.fingerprint(self.sources));
        }
        items.get(chosen).cloned()
    }

    fn find_in_map(
        &self,
        keys: [&Term<'s>; 3],
        written: &'a [Value<'s>],
        default: Option<&Term<'s>>,
        span: Span,
    ) -> Term<'s> {
        let mappings = self.template.get("Mappings");
        let chosen = keys.iter().try_fold(mappings, |level, key| {
            let name = key.known_text()?;
            Some(level.and_then(|table| table.get(&name)))
        });
        let others = mappings.map_or(Fingerprint::of(()), |all| {
            self.reachable(
                all,
                written.get(..3).unwrap_or_default(),
                chosen.flatten().map(Value::span),
                span,
            )
        });
        match (chosen, default) {
            (Some(Some(value)), _) => {
                self.rule_out(others);
                self.sources.pin(value.span());
                self.evaluate(value)
            }
            (Some(None), Some(default)) => {
                self.rule_out(others);
                default.clone()
            }
            _ => {
                let inputs = keys.into_iter().chain(default);
                let inputs = inputs.map(|input| input.fingerprint(self.sources));
                Term::unknown(span, AT_DEPLOYMENT, inputs.fold(others, Fingerprint::and))
            }
        }
    }

    /// The entries below `level` that `keys` can lead to in some stack, but for the `chosen` one.
    fn reachable(
        &self,
        level: &'a Value<'s>,
        keys: &'a [Value<'s>],
        chosen: Option<Span>,
        call: Span,
    ) -> Fingerprint {
        let Some((key, rest)) = keys.split_first() else {
            if Some(level.span()) == chosen {
                return Fingerprint::of(());
            }
            return self.evaluate(level).fingerprint(self.sources);
        };
        let is_literal = self.call_in(key.into()).is_none();
        let entries: &[Entry<'s>] = match key.as_str().filter(|_| is_literal) {
            Some(name) => {
                level.as_table().and_then(|all| all.entry(name)).map_or(&[], std::slice::from_ref)
            }
            None => level.entries().as_slice(),
        };
        if !self.budget.spend(entries.len(), call) {
            return Fingerprint::UNTRACKED;
        }
        let each = entries.iter().map(|entry| {
            Fingerprint::of(entry.key().as_str()).and(self.reachable(
                entry.value(),
                rest,
                chosen,
                call,
            ))
        });
        each.fold(Fingerprint::of(()), Fingerprint::and)
    }
}
