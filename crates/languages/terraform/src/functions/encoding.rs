//! The functions for base64, JSON and YAML.

use touchpaper_core::{Span, decode_base64};

use crate::{
    evaluate::Evaluator,
    value::{Node, Shape, Syntax, Term, parts},
};

impl<'s> Evaluator<'_, 's> {
    pub(super) fn encoding_function(
        &mut self,
        name: &str,
        arguments: &[Term<'s>],
        span: Span,
    ) -> Option<Term<'s>> {
        let [value] = arguments else { return None };
        Some(match name {
            "base64encode" => self.encode(value, false, span),
            "base64gzip" => self.encode(value, true, span),
            "base64decode" => self.map(value, span, &mut |this, text| this.decode(text, span)),
            "jsonencode" | "yamlencode" => {
                value.mark_used();
                let syntax = if name == "jsonencode" { Syntax::Json } else { Syntax::Yaml };
                self.make(Shape::Encoded(syntax, value.clone()), span, Vec::new())
            }
            "jsondecode" | "yamldecode" => {
                value.mark_used();
                self.map(value, span, &mut |this, text| this.decode_data(text, span))
            }
            _ => return None,
        })
    }

    fn decode(&mut self, text: &Term<'s>, span: Span) -> Term<'s> {
        if let Shape::Base64 { plain, gzipped: false } = &text.shape {
            return plain.clone();
        }
        let bytes = self.constant(text).and_then(|text| decode_base64(&text));
        let Some(plain) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return self.unknown(span);
        };
        self.sources.conceal(text.span);
        let plain = vec![parts::supplied(&plain, text.span)];
        self.whole(Node::new(Shape::Text(plain), span, Vec::new()))
    }

    pub(super) fn encode(&mut self, text: &Term<'s>, gzipped: bool, span: Span) -> Term<'s> {
        self.map(text, span, &mut |this, plain| match plain.shape {
            // Terraform stops here, unless something catches that.
            Shape::Absent => plain.clone(),
            _ => this.make(Shape::Base64 { plain: plain.clone(), gzipped }, span, Vec::new()),
        })
    }
}
