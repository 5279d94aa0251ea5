//! HCL, as Terraform and OpenTofu read it.

mod convert;
mod layout;
mod literal;
mod screen;
mod tree;
mod variables;

use hcl_edit::parser;
use touchpaper_core::{Fault, Source, Sources, limits};

use convert::Converter;
use screen::Start;
pub use tree::{Attribute, Block, Body, Expression, For, Form, Loop, Operator, Segment};
pub use variables::free_variables;

/// How many repeated keys of objects are put up with. Each costs another reading.
const REPEATED_KEYS: u8 = 8;

/// Reads a `.tf` file.
///
/// # Errors
///
/// If it is not HCL, or is past a limit.
pub fn parse<'s>(sources: &Sources, source: Source<'s>) -> Result<Body<'s>, Box<Fault>> {
    read(sources, source, Start::Code, |text| {
        parser::parse_body(text).map(|body| Converter(source).body(&body))
    })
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
    read(sources, source, Start::Template, |text| {
        parser::parse_template(text).map(|template| Converter(source).file(&template))
    })
}

fn read<T>(
    sources: &Sources,
    source: Source<'_>,
    start: Start,
    parse: impl Fn(&str) -> Result<T, parser::Error>,
) -> Result<T, Box<Fault>> {
    if source.text().len() > limits::TOML_BYTES {
        return Err(crate::too_large(source.span(0..0), "HCL", limits::TOML_BYTES).into());
    }
    let mut text = screen::screen(sources, source, start)?;
    let mut letters = (b'Z' - REPEATED_KEYS..b'Z').map(char::from);
    loop {
        let error = match parse(&text) {
            Ok(tree) => return Ok(tree),
            Err(error) => error,
        };
        let (at, message) = (error.location().offset(), error.message());
        if ["nesting depth", "chained binary"].iter().any(|words| message.contains(words)) {
            return Err(crate::too_deep(source.span(at..at)).into());
        }
        // Terraform lets an object repeat a key. The tree takes its names from the real text.
        if message.contains("redefined object key")
            && let Some(letter) = letters.next()
            && let Some(length) =
                text.get(at..).and_then(|key| key.find(|first: char| first.is_ascii_alphabetic()))
        {
            text.to_mut().replace_range(at + length..=at + length, &letter.to_string());
            continue;
        }
        let message = format!("this is not valid HCL: {}", message.replace('\n', "\\n"));
        let help = match start {
            Start::Code => "check the brackets, quotes and heredoc markers here and just above",
            Start::Template => "close each `${` and `%{`, or write `$${` and `%%{` for the text",
        };
        return Err(crate::unreadable(sources, source, at, message).help(help).into());
    }
}
