//! YAML and JSON. Unquoted scalars stay [`Data::Plain`], since each consumer types them its own way.

mod builder;
mod embedded;
mod json;
mod lenient;

use std::borrow::Cow;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle};
use touchpaper_core::{Data, Fault, Source, Sources, Value, limits};

pub use crate::scalar::{typed_1_1, typed_key_1_1};
pub use builder::Stream;
use builder::{Builder, Token};
pub use embedded::embed;
pub use json::is_json;

/// Reads `source`, expanding aliases and `<<`.
pub fn parse<'s>(sources: &Sources, source: Source<'s>) -> Stream<'s> {
    build(sources, source, false)
}

/// Like [`parse`], for a program that takes the last value of a repeated key.
pub fn parse_keeping_last<'s>(sources: &Sources, source: Source<'s>) -> Stream<'s> {
    build(sources, source, true)
}

fn build<'s>(sources: &Sources, source: Source<'s>, keeps_last: bool) -> Stream<'s> {
    let mut builder = Builder::new(sources, source, keeps_last);
    let mut outcome = if source.text().len() > limits::YAML_BYTES {
        Err(Box::new(crate::too_large(source.span(0..0), "YAML", limits::YAML_BYTES)).into())
    } else if json::is_json(source.text()) {
        json::read(sources, source, &mut builder).map_err(Stop::from)
    } else {
        read(sources, source, source.text(), &mut builder, |text| text)
    };
    for _ in 0..lenient::MOST_RESPELLINGS {
        let Err(Stop { respelled: Some(text), .. }) = outcome else { break };
        builder = Builder::new(sources, source, keeps_last);
        outcome = read(sources, source, &text, &mut builder, |text| text.into_owned().into());
    }
    let mut stream = builder.finish();
    stream.faults.extend(outcome.err().map(|stop| *stop.fault));
    stream
}

/// Why a text was not read to its end.
struct Stop {
    fault: Box<Fault>,
    /// The text to read in its place, if only our parser finds that fault.
    respelled: Option<String>,
}

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Self {
        Self { fault, respelled: None }
    }
}

fn describe_error(sources: &Sources, source: Source<'_>, error: &ScanError, at: usize) -> Fault {
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return crate::too_deep(source.span(at..at));
    }
    // The parser often gives up a line or two after the cause.
    let text = source.text();
    let near =
        text[..text.ceil_char_boundary(at + 3)].lines().rev().take(3).find_map(crate::paste_help);
    let help = near.unwrap_or(
        "check the indentation and quoting here and just above; YAML indents with spaces only",
    );
    crate::unreadable(sources, source, at, format!("this is not valid YAML: {}", error.info()))
        .help(help)
}

/// `text` is that of `source`, perhaps respelled. `keep` makes a piece of it last as long as the source.
fn read<'t, 's>(
    sources: &Sources,
    source: Source<'s>,
    text: &'t str,
    builder: &mut Builder<'_, 's>,
    keep: fn(Cow<'t, str>) -> Cow<'s, str>,
) -> Result<(), Stop> {
    let (mut parser, mut flow_depth) = (Parser::new_from_str(text), 0_usize);
    while let Some(next) = parser.next_event() {
        let (event, span) = next.map_err(|error| {
            let at = error.marker().byte_offset().unwrap_or_default();
            let respelled = lenient::respell(text, error.kind(), at, flow_depth > 0);
            Stop { fault: describe_error(sources, source, &error, at).into(), respelled }
        })?;
        match &event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                flow_depth += usize::from(flow_depth > 0 || *style == StructureStyle::Flow);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                flow_depth = flow_depth.saturating_sub(1)
            }
            _ => {}
        }
        let span = source.span(span.byte_range().unwrap_or_default());
        if let Some(tag) = event.tag().filter(|tag| tag.handle() == "!") {
            builder.tag(span, tag.suffix());
        }
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // Under a tag, or as all of a block, what a fix writes would get the wrong type.
                let is_block =
                    matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. });
                if tag.is_some() || is_block && !value.trim_end().contains([' ', '\n']) {
                    sources.pin(span);
                }
                let written = source.text().get(span.range()).unwrap_or_default();
                if is_block {
                    let header_end = source.text()[..span.range().start].trim_end().len();
                    let start = header_end.saturating_sub(1);
                    sources.note_long_string(span.with_range(start..span.range().end));
                } else if written.contains('\n') {
                    sources.note_long_string(span);
                }
                let plain = match tag.as_ref().map(|tag| tag.core_suffix()) {
                    Some(Some("int" | "float" | "bool" | "null" | "merge")) => true,
                    Some(_) => false,
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                builder.feed(Token::Scalar(keep(value), plain), span, anchor_id)?;
            }
            Event::SequenceStart { anchor_id, .. } => builder.feed(Token::List, span, anchor_id)?,
            Event::MappingStart { anchor_id, .. } => {
                builder.feed(Token::Mapping, span, anchor_id)?
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                builder.feed(Token::End, span, 0)?
            }
            Event::Alias { anchor_id, .. } => builder.feed(Token::Alias(anchor_id), span, 0)?,
            _ => {}
        }
    }
    Ok(())
}

/// The objects of `documents`, with each `kubectl` List, or bare list of objects, opened up.
pub fn objects<'d, 's>(documents: &'d [Value<'s>]) -> Vec<&'d Value<'s>> {
    let mut found = Vec::with_capacity(documents.len());
    for document in documents {
        let is_list =
            document.get("kind").and_then(Value::as_str).is_some_and(|kind| kind.ends_with("List"));
        match document.get("items").filter(|_| is_list).unwrap_or(document).data() {
            Data::List(items) => found.extend(objects(items)),
            Data::Table(_) => found.push(document),
            _ => {}
        }
    }
    found
}
