//! Parses what stands within one action.

use touchpaper_core::{Span, limits};

use super::{
    lex::{Kind, Token},
    literal,
    tree::{Cause, Command, Operand, Pipeline, SyntaxError, Term},
};

/// The tokens of an action that are yet to be read.
pub(super) struct Tokens<'t, 's> {
    pub(super) rest: &'t [Token<'s>],
    pub(super) action: Span,
}

impl<'s> Tokens<'_, 's> {
    pub(super) fn error(&self, reason: &'static str) -> SyntaxError {
        SyntaxError::new(self.rest.first().map_or(self.action, |next| next.span), reason)
    }

    fn take_if(&mut self, is_wanted: impl Fn(&Token<'s>) -> bool) -> Option<Token<'s>> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| is_wanted(first))?;
        self.rest = rest;
        Some(*first)
    }

    /// Passes this keyword or mark, if it comes next.
    pub(super) fn take(&mut self, text: &str) -> bool {
        self.take_if(|token| token.text == text).is_some()
    }

    pub(super) fn finish(&self) -> Result<(), SyntaxError> {
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self.error("the action should end before this"))
        }
    }

    pub(super) fn template_name(&mut self) -> Result<String, SyntaxError> {
        let error = self.error("a template's name should stand here, in quotes");
        match literal::quoted(self.take_if(|token| token.kind == Kind::Quoted).ok_or(error)?)? {
            Term::String(name) => Ok(name.as_str().to_owned()),
            Term::Exotic(name) => Ok(name),
            _ => Err(error),
        }
    }

    /// All the rest, as a pipeline.
    pub(super) fn pipeline(&mut self) -> Result<Pipeline, SyntaxError> {
        let pipeline = self.nested_pipeline(0)?;
        self.finish()?;
        Ok(pipeline)
    }

    fn nested_pipeline(&mut self, depth: usize) -> Result<Pipeline, SyntaxError> {
        if depth > limits::DEPTH {
            return Err(SyntaxError { span: self.action, cause: Cause::TooDeep });
        }
        let (variables, is_assignment) = self.variables();
        let mut commands = vec![self.command(depth)?];
        while self.take("|") && !self.is_at_end_of_command() {
            commands.push(self.command(depth)?);
        }
        Ok(Pipeline { variables, is_assignment, commands, span: self.action })
    }

    fn variables(&mut self) -> (Vec<String>, bool) {
        let text_at = |index: usize| self.rest.get(index).map_or("", |token| token.text);
        let count = if text_at(1) == "," { 2 } else { 1 };
        let names: Vec<&str> = (0..count).map(|index| text_at(index * 2)).collect();
        let mark = text_at(count * 2 - 1);
        if !matches!(mark, "=" | ":=") || !names.iter().all(|name| name.starts_with('$')) {
            return (Vec::new(), false);
        }
        self.rest = &self.rest[count * 2..];
        (names.into_iter().map(str::to_owned).collect(), mark == "=")
    }

    fn is_at_end_of_command(&self) -> bool {
        self.rest.first().is_none_or(|next| matches!(next.text, "|" | ")"))
    }

    fn command(&mut self, depth: usize) -> Result<Command, SyntaxError> {
        let (head, mut arguments) = (self.operand(depth)?, Vec::new());
        while !self.is_at_end_of_command() {
            if self.rest.first().is_some_and(|next| !next.follows_space) {
                return Err(self.error("a space should stand before this"));
            }
            arguments.push(self.operand(depth)?);
        }
        Ok(Command { head, arguments })
    }

    fn operand(&mut self, depth: usize) -> Result<Operand, SyntaxError> {
        let missing = self.error("a value should stand here");
        let token = self.take_if(|_| true).ok_or(missing)?;
        let mut fields = Vec::new();
        let term = match (token.kind, token.text) {
            (Kind::Dot, _) => Term::Dot,
            (Kind::Field, field) => {
                fields.push(field[1..].to_owned());
                Term::Dot
            }
            (Kind::Variable, name) => Term::Variable(name.to_owned()),
            (Kind::Number, _) => literal::number(token)?,
            (Kind::Quoted, _) => literal::quoted(token)?,
            (Kind::Word, "nil") => Term::Nil,
            (Kind::Word, "true" | "false") => Term::Bool(token.text == "true"),
            (
                Kind::Word,
                "if" | "else" | "end" | "range" | "with" | "define" | "block" | "template",
            ) => {
                return Err(missing);
            }
            // No function of Helm's starts with a capital.
            (Kind::Word, name) if name.starts_with(char::is_uppercase) => {
                return Err(SyntaxError::new(
                    token.span,
                    "there is no such function; a field starts with a dot",
                ));
            }
            (Kind::Word, name) => Term::Function(name.to_owned()),
            (Kind::Mark, "(") => {
                let pipeline = self.nested_pipeline(depth + 1)?;
                if !self.take(")") {
                    return Err(SyntaxError::new(token.span, "this parenthesis is not closed"));
                }
                Term::Pipeline(pipeline.into())
            }
            (Kind::Mark, _) => return Err(missing),
        };
        while let Some(field) = self.take_if(|next| next.kind == Kind::Field && !next.follows_space)
        {
            fields.push(field.text[1..].to_owned());
        }
        Ok(Operand { term, fields })
    }
}
