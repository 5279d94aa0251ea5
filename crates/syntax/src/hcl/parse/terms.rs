//! Single values and calls, and the keys and splats after them.

use super::{LineBreaks, Parsed, Parser, name_length};
use crate::hcl::{Expression, For, Form, Loop, literal::Style};

fn digits_length(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Of the number at the start of `text`, with its sign, fraction and exponent.
fn number_length(text: &str) -> usize {
    let after = |at: usize, marks: &[&str]| {
        let mark = marks.iter().find(|mark| text[at..].starts_with(**mark))?;
        let digits = digits_length(&text[at + mark.len()..]);
        (digits > 0).then_some(at + mark.len() + digits)
    };
    let exponent = |at| after(at, &["e+", "e-", "e", "E+", "E-", "E"]);
    let whole = after(0, &["-", ""]).unwrap_or(0);
    match after(whole, &["."]) {
        Some(fraction) => exponent(fraction).unwrap_or(fraction),
        None => exponent(whole + usize::from(text[whole..].starts_with('.'))).unwrap_or(whole),
    }
}

/// How a template prints the number that is `written` so.
fn printed(written: &str) -> String {
    match (written.parse::<i128>(), written.parse::<f64>()) {
        (Ok(whole), _) => whole.to_string(),
        (_, Ok(float)) if float.is_finite() => float.to_string(),
        _ => written.to_owned(),
    }
}

impl<'s> Parser<'s> {
    pub(super) fn term(&mut self) -> Parsed<Expression<'s>> {
        let start = self.token_start();
        let value = if self.accept("(") {
            self.enclosed(")", "a `(` lacks its `)`")?
        } else {
            Expression { form: self.value()?, span: self.span_from(start) }
        };
        self.with_steps(value, start)
    }

    /// An expression, and the bracket that closes it.
    fn enclosed(&mut self, bracket: &str, complaint: &'static str) -> Parsed<Expression<'s>> {
        self.nested(LineBreaks::AreSpace, |this| {
            let inner = this.expression()?;
            this.expect(bracket, complaint).map(|()| inner)
        })
    }

    fn value(&mut self) -> Parsed<Form<'s>> {
        let rest = self.rest();
        match rest.as_bytes() {
            [b'"', ..] if self.accept("\"") => self.quoted().map(Form::Template),
            [b'<', b'<', ..] => self.heredoc().map(Form::Template),
            [b'[', ..] if self.accept("[") => self.nested(LineBreaks::AreSpace, Self::list),
            [b'{', ..] if self.accept("{") => self.nested(LineBreaks::Separate, Self::object),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                let digits = self.take(number_length(rest));
                if self.has_step() {
                    return self.refuse("this is no number; if it is text, put it in quotes");
                }
                Ok(Form::Number(printed(digits)))
            }
            _ if name_length(rest) == 0 => self.refuse("a value must come here"),
            _ => self.named_value(),
        }
    }

    fn named_value(&mut self) -> Parsed<Form<'s>> {
        let start = self.at;
        self.name()?;
        while self.accept("::") {
            self.name()?;
        }
        let name = &self.text[start..self.token_end];
        Ok(match name {
            _ if self.accept("(") => {
                let (arguments, spreads) = self.nested(LineBreaks::AreSpace, Self::arguments)?;
                Form::Call(name, arguments, spreads)
            }
            "null" => Form::Null,
            "true" | "false" => Form::Boolean(name == "true"),
            _ if name.contains(':') => return self.refuse("a function lacks its `(`"),
            _ => Form::Variable(name),
        })
    }

    /// A name that stands for itself.
    pub(super) fn bare_key(&mut self) -> Parsed<Expression<'s>> {
        let start = self.token_start();
        self.name()?;
        let form = Form::Template(Style::Lines.segments(self.source, start..self.at));
        Ok(Expression { form, span: self.span_from(start) })
    }

    /// Takes `[*]` or the older `.*` if one comes next, and says whether it has brackets.
    fn splat(&mut self) -> Option<bool> {
        let before = (self.at, self.token_end);
        if self.accept(".*") {
            return Some(false);
        }
        if self.accept("[") && self.accept("*") && self.accept("]") {
            return Some(true);
        }
        (self.at, self.token_end) = before;
        None
    }

    fn has_step(&mut self) -> bool {
        let rest = self.peek();
        rest.starts_with(['.', '[']) && !rest.starts_with("...")
    }

    /// The keys up to the next splat. Without `brackets`, only those that follow dots.
    fn keys(&mut self, brackets: bool) -> Parsed<Vec<Expression<'s>>> {
        let mut keys = Vec::with_capacity(2);
        while self.has_step() {
            let (mark, after) = self.rest().split_at(1);
            if after.trim_ascii_start().starts_with('*') || mark == "[" && !brackets {
                break;
            }
            self.take(1);
            keys.push(match (mark, digits_length(self.rest())) {
                ("[", _) => self.enclosed("]", "an index lacks its `]`")?,
                (_, 0) => self.bare_key()?,
                (_, length) => {
                    let (start, form) = (self.at, Form::Number(printed(self.take(length))));
                    Expression { form, span: self.span_from(start) }
                }
            });
        }
        Ok(keys)
    }

    /// `base`, which stands from `start` on, with the keys and splats that follow it.
    fn with_steps(&mut self, base: Expression<'s>, start: usize) -> Parsed<Expression<'s>> {
        if !self.has_step() {
            return Ok(base);
        }
        let form = Form::Access(Box::new(base), self.keys(true)?);
        let list = Expression { form, span: self.span_from(start) };
        if !self.has_step() {
            return Ok(list);
        }
        let Some(has_brackets) = self.splat() else { return self.refuse("a key must come here") };
        // After `.*`, an index in brackets belongs to the whole result.
        let form = Form::Splat(Box::new(list), self.keys(has_brackets)?);
        let each = Expression { form, span: self.span_from(start) };
        if !has_brackets || !self.has_step() {
            return self.nested(self.line_breaks, |this| this.with_steps(each, start));
        }
        // A further splat is for each item, under a name that no code can use.
        let item = Expression { form: Form::Variable("*"), span: each.span };
        let value = self.nested(self.line_breaks, |this| this.with_steps(item, start))?;
        let over = Loop { key: None, value: "*", collection: each };
        let builder = For { over, key: None, value, is_grouped: false, filter: None };
        Ok(Expression { form: Form::For(Box::new(builder)), span: self.span_from(start) })
    }
}
