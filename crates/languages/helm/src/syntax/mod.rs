//! Go's template language, from text to a tree.

mod lex;
mod literal;
mod parse;
mod pipeline;
mod scope;
mod tree;

pub(crate) use parse::parse;
pub(crate) use tree::*;
