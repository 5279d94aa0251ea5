//! What a variable holds: the value that it is given, or its default.

use touchpaper_core::{Fingerprint, Span, Unknown};
use touchpaper_syntax::hcl::{Block, Expression, Form};

use super::{
    evaluator::Evaluator,
    state::{Defaults, Home},
};
use crate::{
    code::{
        VariableFile,
        variable_files::{self, Content},
    },
    value::{Field, Node, Object, Shape, Term, parts},
};

const NO_VALUE: &str =
    "no variable file gives this a value, so it is known only when Terraform runs";
const BROKEN_FILE: &str = "this variable file cannot be read, so no variable's value is known";

fn says(variable: &Block<'_>, name: &str, wanted: bool) -> bool {
    let said = variable.body.get(name).map(|value| &value.form);
    matches!(said, Some(Form::Boolean(said)) if *said == wanted)
}

impl<'m, 's> Evaluator<'m, 's> {
    /// Reads the files that Terraform finds by itself, and then those that are `named`.
    pub(super) fn assign_variables(&mut self, named: &[String]) {
        let (root, reader) = (self.calls[0].module, self.modules.reader());
        let mut names = Vec::new();
        if root.is_folder {
            names = variable_files::automatic(reader, &root.folder);
        }
        for name in names.iter().chain(named) {
            let unread =
                match reader.text(name).map(|file| (file, VariableFile::parse(self.sources, file)))
                {
                    Ok((_, Ok(file))) => {
                        self.assign(&file);
                        continue;
                    }
                    Ok((file, Err(fault))) => {
                        let unread = Unknown::new(fault.span(), BROKEN_FILE);
                        self.record.broken_variable_files.push((file, *fault));
                        unread
                    }
                    Err(why) => Unknown::new(self.sources.add(name, "").whole(), why.reason()),
                };
            // It may replace any value so far.
            self.assigned = Object::open(Fingerprint::UNTRACKED);
            self.record.unread_variable_files.push(unread);
        }
    }

    /// Gives the root what one variable file says, in the place of what earlier ones said.
    fn assign(&mut self, file: &VariableFile<'s>) {
        let root = self.calls[0].module;
        if root.is_folder && !file.names().iter().any(|name| root.declares_variable(name)) {
            return;
        }
        self.allow_for(file.source.text().len());
        self.origins.homes.insert(file.source.span(0..0), Home::Data);
        self.record.variable_files.push(file.source);
        match &file.content {
            Content::Hcl(lines) => {
                for line in lines {
                    let field = Field { key: line.span, value: self.evaluate(&line.value) };
                    self.assigned.fields.insert(line.name.to_owned(), field);
                }
            }
            Content::Json(object) => {
                let fields = self.decoded(object).as_object().map(|object| object.fields.clone());
                self.assigned.fields.extend(fields.unwrap_or_default());
            }
        }
    }

    /// What the variable files say, before any conversion.
    pub fn assigned(&self) -> &Object<'s> {
        &self.assigned
    }

    /// The variable's value. If that is written nowhere, it stands at the `reference` to it.
    pub(super) fn variable_at(&mut self, variable: &'m Block<'s>, reference: Span) -> Term<'s> {
        let value = self.variable(variable);
        if value.span != variable.span {
            return value;
        }
        let own = self.fingerprint(&value);
        self.guessed(value, own, reference)
    }

    pub(super) fn variable(&mut self, variable: &'m Block<'s>) -> Term<'s> {
        self.once(self.current, variable.span, |this| this.evaluate_variable(variable))
    }

    fn evaluate_variable(&mut self, variable: &'m Block<'s>) -> Term<'s> {
        let name = variable.labels.first().map_or("", String::as_str);
        let (default, constraint) = (variable.body.get("default"), variable.body.get("type"));
        let given = match self.here().caller.clone() {
            Some(caller) => self.argument(&caller, name).map(|field| field.value),
            None => self.assigned.get(name).cloned(),
        };
        let is_root = self.here().caller.is_none();
        let is_open = is_root
            && given.is_none()
            && (self.defaults == Defaults::Placeholders || self.assigned.is_open());
        if !is_open {
            self.origins.defaults.extend(default.iter().chain(&constraint).map(|own| own.span));
        }
        let value = match given {
            Some(given) if says(variable, "nullable", false) => {
                let default = self.default_of(variable, default);
                self.or_default(&given, &default)
            }
            Some(given) => given,
            None => self.default_of(variable, default),
        };
        if says(variable, "sensitive", true)
            && value.as_parts().is_some_and(|text| !parts::has_statements(text))
        {
            self.sources.conceal(value.span);
        }
        let value = match constraint {
            Some(constraint) => self.convert(&value, constraint),
            None => value,
        };
        if !is_open {
            return value;
        }
        let inputs = self.inputs(("variable", name), [&value]);
        let inputs = self.assigned.rest.map_or(inputs, |unread| inputs.and(unread));
        self.guessed(value, inputs, variable.span)
    }

    fn default_of(&mut self, variable: &Block<'s>, default: Option<&Expression<'s>>) -> Term<'s> {
        if let Some(default) = default {
            return self.evaluate(default);
        }
        let caller = self.here().caller.as_ref().map(|caller| caller.address_hash);
        let constraint = variable.body.get("type").map(|written| self.type_fingerprint(written));
        let inputs = Fingerprint::of(("variable", caller, &variable.labels));
        let inputs = constraint.map_or(inputs, |constraint| inputs.and(constraint));
        let node = Node::new(Shape::Unknown, variable.span, Vec::new());
        node.computed_from(inputs).because(NO_VALUE).shared()
    }
}
