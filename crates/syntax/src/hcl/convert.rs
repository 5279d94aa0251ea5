//! From the parser's tree to ours. All text is sliced from the source, so that places are exact.

use std::ops::Range;

use hcl_edit::{
    Span as Spanned, expr,
    expr::{BinaryOperator, ObjectKey, TraversalOperator, UnaryOperator},
    structure,
    template::{Directive, Element, Strip, Template},
};
use touchpaper_core::{Source, Span, limits};

use super::{
    Attribute, Block, Body, Expression, For, Form, Loop, Operator, Segment,
    layout::{Layout, Marker},
    literal::Style,
};

#[derive(Clone, Copy)]
pub(super) struct Converter<'s>(pub(super) Source<'s>);

type Step = hcl_edit::Decorated<TraversalOperator>;

fn range(node: &impl Spanned) -> Range<usize> {
    node.span().unwrap_or_default()
}

impl<'s> Converter<'s> {
    fn span(self, node: &impl Spanned) -> Span {
        self.0.span(range(node))
    }

    fn written(self, node: &impl Spanned) -> &'s str {
        self.0.text().get(range(node)).unwrap_or_default()
    }

    pub(super) fn body(self, body: &structure::Body) -> Body<'s> {
        let attribute = |attribute: &structure::Attribute| Attribute {
            name: self.written(&attribute.key),
            span: self.span(&attribute.key),
            value: self.expression(&attribute.value),
        };
        let block = |block: &structure::Block| Block {
            kind: self.written(&block.ident),
            span: self.span(&block.ident),
            labels: block.labels.iter().map(|label| label.as_str().to_owned()).collect(),
            body: self.body(&block.body),
        };
        Body {
            attributes: body.attributes().map(attribute).collect(),
            blocks: body.blocks().map(block).collect(),
        }
    }

    pub(super) fn file(self, template: &Template) -> Vec<Segment<'s>> {
        self.template(template.iter(), Style::Lines)
    }

    fn expression(self, node: &expr::Expression) -> Expression<'s> {
        use expr::Expression as Node;
        let form = match node {
            Node::Parenthesis(parenthesis) => return self.expression(parenthesis.inner()),
            Node::Null(_) => Form::Null,
            Node::Bool(boolean) => Form::Boolean(*boolean.value()),
            Node::Number(number) => Form::Number(number.value().to_string()),
            Node::String(string) if string.is_empty() => Form::Template(Vec::new()),
            Node::String(_) => {
                let Range { start, end } = range(node);
                Form::Template(Style::Quoted.segments(self.0, start + 1..end.saturating_sub(1)))
            }
            Node::StringTemplate(string) => {
                Form::Template(self.template(string.iter(), Style::Quoted))
            }
            Node::HeredocTemplate(heredoc) => {
                let is_indented = self.written(node).starts_with("<<-");
                let style = if is_indented { Style::IndentedLines } else { Style::Lines };
                Form::Template(self.template(heredoc.template.iter(), style))
            }
            Node::Array(items) => Form::List(self.each(items.iter())),
            Node::Object(object) => self.object(object),
            Node::Variable(_) => Form::Variable(self.written(node)),
            Node::Traversal(traversal) => self.traversal(traversal),
            Node::FuncCall(call) => {
                let name = self.written(node).split('(').next().unwrap_or_default();
                let name =
                    if call.name.is_namespaced() { name } else { self.written(&call.name.name) };
                Form::Call(name, self.each(call.args.iter()), call.args.expand_final())
            }
            Node::Conditional(choice) => Form::Conditional(self.operands([
                &choice.cond_expr,
                &choice.true_expr,
                &choice.false_expr,
            ])),
            Node::UnaryOp(unary) => match unary.operator.value() {
                UnaryOperator::Not => Form::Not(Box::new(self.expression(&unary.expr))),
                UnaryOperator::Neg => Form::Call("-", self.each([&unary.expr]), false),
            },
            Node::BinaryOp(binary) => self.binary(binary),
            Node::ForExpr(builder) => self.builder(builder),
        };
        Expression { form, span: self.span(node) }
    }

    fn each<'n>(
        self,
        nodes: impl IntoIterator<Item = &'n expr::Expression>,
    ) -> Vec<Expression<'s>> {
        nodes.into_iter().map(|node| self.expression(node)).collect()
    }

    fn operands<const N: usize>(self, nodes: [&expr::Expression; N]) -> Box<[Expression<'s>; N]> {
        Box::new(nodes.map(|node| self.expression(node)))
    }

    /// A name of `length` bytes that stands for itself, at the end of `node`.
    fn name(self, node: &impl Spanned, length: usize) -> Expression<'s> {
        let end = range(node).end;
        let name = end.saturating_sub(length)..end;
        let form = Form::Template(Style::Lines.segments(self.0, name.clone()));
        Expression { form, span: self.0.span(name) }
    }

    fn object(self, object: &expr::Object) -> Form<'s> {
        let key = |key: &ObjectKey| match key {
            ObjectKey::Ident(name) => self.name(key, name.len()),
            ObjectKey::Expression(key) => self.expression(key),
        };
        Form::Object(
            object.iter().map(|(name, value)| (key(name), self.expression(value.expr()))).collect(),
        )
    }

    fn traversal(self, traversal: &expr::Traversal) -> Form<'s> {
        self.steps(self.expression(&traversal.expr), &traversal.operators, limits::DEPTH)
    }

    /// The key that a step takes, unless it is a splat.
    fn key(self, step: &Step) -> Option<Expression<'s>> {
        match step.value() {
            TraversalOperator::GetAttr(name) => Some(self.name(step, name.len())),
            TraversalOperator::Index(key) => Some(self.expression(key)),
            TraversalOperator::LegacyIndex(index) => Some(Expression {
                form: Form::Number(index.value().to_string()),
                span: self.span(step),
            }),
            TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => None,
        }
    }

    fn steps(self, base: Expression<'s>, steps: &[Step], splats_left: usize) -> Form<'s> {
        let before: Vec<_> = steps.iter().map_while(|step| self.key(step)).collect();
        let Some((splat, after)) = steps[before.len()..].split_first() else {
            return Form::Access(Box::new(base), before);
        };
        if splats_left == 0 {
            return Form::TooDeep;
        }
        let start = base.span.range().start;
        let up_to = |step: &Step| self.0.span(start..range(step).start);
        let list =
            Box::new(Expression { form: Form::Access(Box::new(base), before), span: up_to(splat) });
        // After the older `.*`, an index in brackets belongs to the whole result.
        let is_full = matches!(splat.value(), TraversalOperator::FullSplat(_));
        let own = after
            .iter()
            .take_while(|step| is_full || !matches!(step.value(), TraversalOperator::Index(_)));
        let keys: Vec<_> = own.map_while(|step| self.key(step)).collect();
        let rest = &after[keys.len()..];
        let each = Form::Splat(list, keys);
        let Some(next) = rest.first() else { return each };
        let each = Expression { form: each, span: up_to(next) };
        if !is_full {
            return self.steps(each, rest, splats_left - 1);
        }
        // A further splat is for each item, under a name that no code can use.
        let span = each.span;
        let item = Expression { form: Form::Variable("*"), span };
        Form::For(Box::new(For {
            over: Loop { key: None, value: "*", collection: each },
            key: None,
            value: Expression { form: self.steps(item, rest, splats_left - 1), span },
            is_grouped: false,
            filter: None,
        }))
    }

    fn binary(self, binary: &expr::BinaryOp) -> Form<'s> {
        let operands = [&binary.lhs_expr, &binary.rhs_expr];
        let operator = match binary.operator.value() {
            BinaryOperator::Eq => Operator::Equal,
            BinaryOperator::NotEq => Operator::Unequal,
            BinaryOperator::Less => Operator::Less,
            BinaryOperator::LessEq => Operator::AtMost,
            BinaryOperator::Greater => Operator::Greater,
            BinaryOperator::GreaterEq => Operator::AtLeast,
            BinaryOperator::And => Operator::And,
            BinaryOperator::Or => Operator::Or,
            sign => return Form::Call(sign.as_str(), self.each(operands), false),
        };
        Form::Binary(operator, self.operands(operands))
    }

    fn builder(self, builder: &expr::ForExpr) -> Form<'s> {
        let intro = &builder.intro;
        Form::For(Box::new(For {
            over: self.over(intro.key_var.as_ref(), &intro.value_var, &intro.collection_expr),
            key: builder.key_expr.as_ref().map(|key| self.expression(key)),
            value: self.expression(&builder.value_expr),
            is_grouped: builder.grouping,
            filter: builder.cond.as_ref().map(|filter| self.expression(&filter.expr)),
        }))
    }

    fn over<N: Spanned>(self, key: Option<&N>, value: &N, items: &expr::Expression) -> Loop<'s> {
        Loop {
            key: key.map(|key| self.written(key)),
            value: self.written(value),
            collection: self.expression(items),
        }
    }

    fn template<'n>(
        self,
        elements: impl Iterator<Item = &'n Element>,
        style: Style,
    ) -> Vec<Segment<'s>> {
        let mut layout = Layout::new(self.0, style);
        elements.for_each(|element| self.element(element, &mut layout));
        layout.finish()
    }

    fn element(self, element: &Element, layout: &mut Layout<'s>) {
        let mut open = |marker, strip: Strip, body: Option<&Template>| {
            layout.marker(marker, strip.strip_start(), strip.strip_end());
            body.into_iter().flatten().for_each(|element| self.element(element, layout));
        };
        match element {
            Element::Literal(_) => layout.literal(range(element)),
            Element::Interpolation(insert) => {
                let marker = Marker::Insert(self.expression(&insert.expr), self.span(element));
                open(marker, insert.strip, None);
            }
            Element::Directive(directive) => match &**directive {
                Directive::If(choice) => {
                    let first = &choice.if_expr;
                    let marker = Marker::If(self.expression(&first.cond_expr));
                    open(marker, first.strip, Some(&first.template));
                    if let Some(second) = &choice.else_expr {
                        open(Marker::Else, second.strip, Some(&second.template));
                    }
                    open(Marker::End, choice.endif_expr.strip, None);
                }
                Directive::For(repeat) => {
                    let head = &repeat.for_expr;
                    let over =
                        self.over(head.key_var.as_ref(), &head.value_var, &head.collection_expr);
                    open(Marker::For(over), head.strip, Some(&head.template));
                    open(Marker::End, repeat.endfor_expr.strip, None);
                }
            },
        }
    }
}
