//! Parses the nesting of a template.

use touchpaper_core::{Source, Sources, Span, limits};

use super::{
    lex::{Action, Item, Lexer},
    pipeline::Tokens,
    scope::Scope,
    tree::{Arm, Cause, Definition, Node, SyntaxError, Template},
};
use crate::text::{Copied, Text};

pub(crate) fn parse(sources: &Sources, source: Source<'_>) -> Result<Template, SyntaxError> {
    let lexer = Lexer::new(source);
    let mut parser = Parser {
        sources,
        source,
        lexer,
        scope: Scope::default(),
        definitions: Vec::new(),
        depth: 0,
    };
    match parser.nodes()? {
        (body, None) => Ok(Template { body, definitions: parser.definitions }),
        (_, Some(action)) => {
            Err(SyntaxError::new(action.span, "nothing is open that this could close"))
        }
    }
}

struct Parser<'r, 's> {
    sources: &'r Sources,
    source: Source<'s>,
    lexer: Lexer<'s>,
    scope: Scope<'s>,
    definitions: Vec<Definition>,
    depth: usize,
}

fn tokens_of<'t, 's>(action: &'t Action<'s>) -> Tokens<'t, 's> {
    Tokens { rest: &action.tokens, action: action.span }
}

impl<'s> Parser<'_, 's> {
    /// The nodes up to an `else` or an `end`, and that action.
    fn nodes(&mut self) -> Result<(Vec<Node>, Option<Action<'s>>), SyntaxError> {
        let mut nodes = Vec::new();
        while let Some(item) = self.lexer.next_item()? {
            match item {
                Item::Text(range) if range.is_empty() => {}
                Item::Text(range) => {
                    let from = self.source.span(range);
                    let copied = Copied { from, value: None, is_editable: true };
                    nodes.push(Node::Text(Text::copied(self.sources, self.source, copied)));
                }
                Item::Action(action) => {
                    let (keyword, count) =
                        (action.tokens.first().map_or("", |first| first.text), self.scope.count());
                    self.scope.visit(&action)?;
                    if let "else" | "end" = keyword {
                        return Ok((nodes, Some(action)));
                    }
                    nodes.extend(self.action(&action)?);
                    if let "if" | "with" | "range" = keyword {
                        self.scope.truncate(count);
                    }
                }
            }
        }
        Ok((nodes, None))
    }

    /// Like [`nodes`](Self::nodes), within what the action at `opening` opens.
    fn body(&mut self, opening: Span) -> Result<(Vec<Node>, Action<'s>), SyntaxError> {
        if self.depth >= limits::DEPTH {
            return Err(SyntaxError { span: opening, cause: Cause::TooDeep });
        }
        self.depth += 1;
        let (nodes, closing) = self.nodes()?;
        self.depth -= 1;
        Ok((nodes, closing.ok_or(SyntaxError::new(opening, "this has no `end`"))?))
    }

    /// A body that only an `end` may close, and the place of that.
    fn last_body(&mut self, opening: Span) -> Result<(Vec<Node>, Span), SyntaxError> {
        let (nodes, closing) = self.body(opening)?;
        let mut tokens = tokens_of(&closing);
        if !tokens.take("end") {
            return Err(tokens.error("an `end` should stand here"));
        }
        tokens.finish()?;
        Ok((nodes, closing.span))
    }

    fn action(&mut self, action: &Action<'s>) -> Result<Option<Node>, SyntaxError> {
        let (mut tokens, span) = (tokens_of(action), action.span);
        let node = if let Some(first) = self.arm_opened_by(&mut tokens)? {
            let (arms, otherwise) = self.arms(first)?;
            Node::Branches(arms, otherwise)
        } else if tokens.take("range") {
            let items = tokens.pipeline()?;
            let (body, closing) = self.body(span)?;
            let (arms, otherwise) = self.after_body(closing)?;
            let otherwise =
                if arms.is_empty() { otherwise } else { vec![Node::Branches(arms, otherwise)] };
            Node::Range(items, body, otherwise)
        } else if tokens.take("define") {
            let name = tokens.template_name()?;
            tokens.finish()?;
            if self.depth > 0 {
                return Err(SyntaxError::new(
                    span,
                    "a `define` cannot stand within another action",
                ));
            }
            self.define(name, span)?;
            return Ok(None);
        } else if tokens.take("block") {
            let (name, argument) = (tokens.template_name()?, tokens.pipeline()?);
            self.define(name.clone(), span)?;
            Node::Call { name, argument: Some(argument), span }
        } else if tokens.take("template") {
            let name = tokens.template_name()?;
            let argument = if tokens.rest.is_empty() { None } else { Some(tokens.pipeline()?) };
            Node::Call { name, argument, span }
        } else if tokens.take("break") {
            Node::Break(span)
        } else if tokens.take("continue") {
            Node::Continue(span)
        } else {
            Node::Action(tokens.pipeline()?)
        };
        tokens.finish()?;
        Ok(Some(node))
    }

    fn define(&mut self, name: String, opening: Span) -> Result<(), SyntaxError> {
        let outer = std::mem::take(&mut self.scope);
        let (body, end) = self.last_body(opening)?;
        self.scope = outer;
        let span = opening.with_range(opening.range().start..end.range().end);
        self.definitions.push(Definition { name, body, span });
        Ok(())
    }

    /// The arm that an `if` or a `with` opens, and the action that closes it.
    fn arm_opened_by(
        &mut self,
        tokens: &mut Tokens<'_, 's>,
    ) -> Result<Option<(Arm, Action<'s>)>, SyntaxError> {
        let sets_dot = tokens.take("with");
        if !sets_dot && !tokens.take("if") {
            return Ok(None);
        }
        let test = tokens.pipeline()?;
        let (body, closing) = self.body(tokens.action)?;
        Ok(Some((Arm { sets_dot, test, body }, closing)))
    }

    fn arms(
        &mut self,
        (first, closing): (Arm, Action<'s>),
    ) -> Result<(Vec<Arm>, Vec<Node>), SyntaxError> {
        let (mut arms, otherwise) = self.after_body(closing)?;
        arms.insert(0, first);
        Ok((arms, otherwise))
    }

    /// The further arms and the `else`, from the action that closes a body to the `end`.
    fn after_body(
        &mut self,
        mut closing: Action<'s>,
    ) -> Result<(Vec<Arm>, Vec<Node>), SyntaxError> {
        let mut arms = Vec::new();
        loop {
            let mut tokens = tokens_of(&closing);
            if tokens.take("end") {
                tokens.finish()?;
                return Ok((arms, Vec::new()));
            }
            tokens.take("else");
            let Some((arm, next)) = self.arm_opened_by(&mut tokens)? else {
                tokens.finish()?;
                return Ok((arms, self.last_body(closing.span)?.0));
            };
            arms.push(arm);
            closing = next;
        }
    }
}
