//! Lists, objects, arguments and `for`. Each is read from just after its opening bracket.

use super::{LineBreaks, Parsed, Parser, name_length};
use crate::hcl::{Expression, For, Form, Loop};

impl<'s> Parser<'s> {
    pub(super) fn list(&mut self) -> Parsed<Form<'s>> {
        if self.accept_word("for") {
            return self.builder("]");
        }
        let items = self.items(']')?;
        self.expect("]", "`,` or `]` must come here").map(|()| Form::List(items))
    }

    /// A function's arguments, and whether `...` spreads the last.
    pub(super) fn arguments(&mut self) -> Parsed<(Vec<Expression<'s>>, bool)> {
        let arguments = (self.items(')')?, self.accept("..."));
        self.expect(")", "`,` or `)` must come here").map(|()| arguments)
    }

    fn items(&mut self, bracket: char) -> Parsed<Vec<Expression<'s>>> {
        let mut items = Vec::new();
        while !self.peek().starts_with(bracket) {
            items.push(self.expression()?);
            if !self.accept(",") {
                break;
            }
        }
        Ok(items)
    }

    pub(super) fn object(&mut self) -> Parsed<Form<'s>> {
        self.skip_empty_lines();
        if self.accept_word("for") {
            self.line_breaks = LineBreaks::AreSpace;
            return self.builder("}");
        }
        let mut entries = Vec::new();
        while !self.accept("}") {
            let key = self.key()?;
            if !self.accept(":") {
                self.expect("=", "`=` must follow the key")?;
            }
            entries.push((key, self.expression()?));
            if !self.accept(",") && !self.peek().starts_with(['\n', '}']) {
                return self.refuse("`,`, `}` or a new line must come here");
            }
            self.skip_empty_lines();
        }
        Ok(Form::Object(entries))
    }

    fn key(&mut self) -> Parsed<Expression<'s>> {
        let rest = self.peek();
        let (name, after) = rest.split_at(name_length(rest));
        let is_bare = match after.trim_ascii_start().as_bytes() {
            [b'=', b'=', ..] | [b':', b':', ..] => false,
            [b'=' | b':', ..] | [b'/', b'*', ..] => !name.is_empty(),
            _ => false,
        };
        if is_bare { self.bare_key() } else { self.expression() }
    }

    /// What follows `for`, through the collection.
    pub(super) fn head_of_loop(&mut self) -> Parsed<Loop<'s>> {
        let first = self.name()?;
        let (key, value) =
            if self.accept(",") { (Some(first), self.name()?) } else { (None, first) };
        if !self.accept_word("in") {
            return self.refuse("`in` must come here");
        }
        Ok(Loop { key, value, collection: self.expression()? })
    }

    /// What follows `for`, through the closing `bracket`.
    fn builder(&mut self, bracket: &str) -> Parsed<Form<'s>> {
        let over = self.head_of_loop()?;
        self.expect(":", "`:` must follow the collection")?;
        let (mut key, mut value) = (None, self.expression()?);
        if bracket == "}" {
            self.expect("=>", "`=>` must follow the key")?;
            key = Some(std::mem::replace(&mut value, self.expression()?));
        }
        let is_grouped = key.is_some() && self.accept("...");
        let filter = if self.accept_word("if") { Some(self.expression()?) } else { None };
        self.expect(bracket, "this `for` lacks its closing bracket")?;
        Ok(Form::For(Box::new(For { over, key, value, is_grouped, filter })))
    }
}
