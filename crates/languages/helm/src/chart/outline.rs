//! What can be told of a template without running it.

use std::collections::BTreeSet;

use crate::{
    functions::CHANGING,
    syntax::{Command, Node, Operand, Pipeline, Term},
};

#[derive(Default)]
pub(super) struct Outline<'t> {
    /// Its text in all branches, with `{{` for each action that prints.
    pub(super) text: String,
    /// The named templates that it calls.
    pub(super) calls: BTreeSet<&'t str>,
    /// Whether it also calls one by a name that is computed.
    pub(super) calls_any: bool,
    pub(super) changes_maps: bool,
    pub(super) uses_tpl: bool,
    /// The keys whose whole value it may use: each last field, and each string.
    pub(super) keys: BTreeSet<&'t str>,
    /// Every field that it takes.
    pub(super) fields: BTreeSet<&'t str>,
}

impl<'t> Outline<'t> {
    pub(super) fn of(body: &'t [Node]) -> Self {
        let mut outline = Self::default();
        outline.nodes(body);
        outline
    }

    pub(super) fn uses_files(&self) -> bool {
        self.fields.contains("Files")
    }

    pub(super) fn mentions(&self, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        is_wanted(&self.text) || self.keys.iter().any(|key| is_wanted(key))
    }

    /// Whether it may print an object whose kind it does not spell out.
    pub(super) fn may_print_any_kind(&self) -> bool {
        let names_kind = |line: &str| line.starts_with("kind:") && !line.contains("{{");
        self.text
            .split("\n---")
            .any(|document| document.contains("{{") && !document.lines().any(names_kind))
    }

    fn nodes(&mut self, nodes: &'t [Node]) {
        for node in nodes {
            match node {
                Node::Text(text) => self.text.push_str(text.as_str()),
                Node::Action(pipeline) => {
                    self.text.push_str(if pipeline.variables.is_empty() { "{{" } else { "" });
                    self.pipeline(pipeline);
                }
                Node::Branches(arms, otherwise) => {
                    for arm in arms {
                        self.pipeline(&arm.test);
                        self.nodes(&arm.body);
                    }
                    self.nodes(otherwise);
                }
                Node::Range(items, body, otherwise) => {
                    self.pipeline(items);
                    self.nodes(body);
                    self.nodes(otherwise);
                }
                Node::Call { name, argument, .. } => {
                    self.text.push_str("{{");
                    self.calls.insert(name);
                    argument.iter().for_each(|argument| self.pipeline(argument));
                }
                Node::Break(_) | Node::Continue(_) => {}
            }
        }
    }

    fn pipeline(&mut self, pipeline: &'t Pipeline) {
        for Command { head, arguments } in &pipeline.commands {
            if matches!(&head.term, Term::Function(name) if name == "include") {
                match arguments.first().map(|first| &first.term) {
                    Some(Term::String(name)) => drop(self.calls.insert(name.as_str())),
                    _ => self.calls_any = true,
                }
            }
            [head].into_iter().chain(arguments).for_each(|operand| self.operand(operand));
        }
    }

    fn operand(&mut self, operand: &'t Operand) {
        self.keys.extend(operand.fields.last().map(String::as_str));
        self.fields.extend(operand.fields.iter().map(String::as_str));
        match &operand.term {
            Term::String(text) => drop(self.keys.insert(text.as_str())),
            Term::Pipeline(pipeline) => self.pipeline(pipeline),
            Term::Function(name) => {
                self.changes_maps |= CHANGING.contains(&name.as_str());
                self.uses_tpl |= name == "tpl";
            }
            _ => {}
        }
    }
}
