//! HCL, as Terraform and OpenTofu read it.

mod layout;
mod literal;
mod parse;
mod tree;
mod variables;

use touchpaper_core::{Fault, Source, Sources, limits};

use parse::{Error, Parser};
pub use tree::{Attribute, Block, Body, Expression, For, Form, Loop, Operator, Segment};
pub use variables::free_variables;

/// Reads a `.tf` file.
///
/// # Errors
///
/// If it is not HCL, or is past a limit.
pub fn parse<'s>(sources: &Sources, source: Source<'s>) -> Result<Body<'s>, Box<Fault>> {
    let help = "check the brackets, quotes and heredoc markers here and just above";
    read(sources, source, Parser::file, help)
}

/// Reads a file as `templatefile` does.
///
/// # Errors
///
/// If it is not a template, or is past a limit.
pub fn parse_template<'s>(
    sources: &Sources,
    source: Source<'s>,
) -> Result<Vec<Segment<'s>>, Box<Fault>> {
    let help = "close each `${` and `%{`, or write `$${` and `%%{` for the text";
    read(sources, source, Parser::template_file, help)
}

fn read<'s, T>(
    sources: &Sources,
    source: Source<'s>,
    parse: fn(&mut Parser<'s>) -> Result<T, Error>,
    help: &'static str,
) -> Result<T, Box<Fault>> {
    if source.text().len() > limits::TOML_BYTES {
        return Err(crate::too_large(source.span(0..0), "HCL", limits::TOML_BYTES).into());
    }
    let mut parser = Parser::new(source);
    let result = parse(&mut parser);
    parser.heredocs.iter().for_each(|heredoc| sources.note_long_string(*heredoc));
    result.map_err(|error| match error {
        Error::TooDeep(at) => crate::too_deep(source.span(at..at)).into(),
        Error::Invalid(at, cause) => {
            let message = format!("this is not valid HCL: {cause}");
            crate::unreadable(sources, source, at, message).help(help).into()
        }
    })
}
