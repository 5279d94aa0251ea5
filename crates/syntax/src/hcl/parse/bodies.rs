//! Files, blocks and attributes.

use touchpaper_core::without_byte_order_mark;

use super::{Error, LineBreaks, Parsed, Parser};
use crate::hcl::{Attribute, Block, Body, Segment};

const UNCLOSED_BLOCK: &str = "a block lacks its closing `}`";

impl<'s> Parser<'s> {
    pub(in crate::hcl) fn file(&mut self) -> Parsed<Body<'s>> {
        self.at = self.text.len() - without_byte_order_mark(self.text).len();
        let body = self.body()?;
        if self.peek().is_empty() { Ok(body) } else { self.refuse("this `}` closes nothing") }
    }

    /// Reads up to a `}` or the end of the text.
    fn body(&mut self) -> Parsed<Body<'s>> {
        let mut body = Body::default();
        loop {
            self.skip_empty_lines();
            if self.peek().is_empty() || self.peek().starts_with('}') {
                return refuse_repeats(&body.attributes).map(|()| body);
            }
            self.add_statement(&mut body)?;
            if !self.peek().is_empty() {
                self.expect("\n", "the line must end here")?;
            }
        }
    }

    fn add_statement(&mut self, body: &mut Body<'s>) -> Parsed<()> {
        let start = self.token_start();
        let (name, span) = (self.name()?, self.span_from(start));
        if self.accept("=") {
            body.attributes.push(Attribute { name, span, value: self.expression()? });
            return Ok(());
        }
        let mut labels = Vec::new();
        while !self.accept("{") {
            labels.push(self.label()?);
        }
        let inner = self.nested(LineBreaks::Separate, Self::body_of_block)?;
        body.blocks.push(Block { kind: name, span, labels, body: inner });
        Ok(())
    }

    fn label(&mut self) -> Parsed<String> {
        let start = self.token_start();
        if !self.accept("\"") {
            let name =
                self.name().or(self.refuse("`=`, or a block's label or `{`, must come here"));
            return name.map(str::to_owned);
        }
        let text_of = |segment| match segment {
            Segment::Text(text, ..) => Ok(text),
            _ => Err(Error::Invalid(start, "a block's label must be plain text")),
        };
        self.quoted()?.into_iter().map(text_of).collect()
    }

    /// What follows the `{`. On the same line, that is one attribute at most.
    fn body_of_block(&mut self) -> Parsed<Body<'s>> {
        let mut body = Body::default();
        if self.accept("\n") {
            body = self.body()?;
        } else if !self.peek().starts_with('}') {
            self.add_statement(&mut body)?;
        }
        self.expect("}", UNCLOSED_BLOCK).map(|()| body)
    }
}

fn refuse_repeats(attributes: &[Attribute<'_>]) -> Parsed<()> {
    let mut names: Vec<_> =
        attributes.iter().map(|own| (own.name, own.span.range().start)).collect();
    names.sort_unstable();
    let repeats = names.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].1);
    repeats.min().map_or(Ok(()), |at| Err(Error::Invalid(at, "this argument is set twice")))
}
