//! The files that give a root module's variables their values.

use serde::de::IgnoredAny;
use touchpaper_core::{Fault, Source, Sources, Value, without_byte_order_mark};
use touchpaper_files::{Reader, path::base_name};
use touchpaper_syntax::{
    hcl::{self, Attribute},
    yaml,
};

/// Whether the name is that of a variable file.
pub fn is_variable_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// When Terraform reads a file without being told, if it does.
fn turn_of(name: &str) -> Option<u8> {
    match base_name(name) {
        "terraform.tfvars" => Some(0),
        "terraform.tfvars.json" => Some(1),
        name if name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json") => Some(2),
        _ => None,
    }
}

/// Whether Terraform reads a file of this name in a root's folder without being told.
pub fn is_automatic(name: &str) -> bool {
    turn_of(name).is_some()
}

/// The names of those that Terraform finds in `folder`, in its order.
pub fn automatic(reader: &Reader<'_>, folder: &str) -> Vec<String> {
    let mut names = reader.files_in(folder);
    names.retain(|name| is_automatic(name));
    names.sort_by_key(|name| turn_of(name));
    names
}

/// A variable file that has been parsed.
pub struct VariableFile<'s> {
    /// Its text.
    pub source: Source<'s>,
    pub(crate) content: Content<'s>,
}

pub(crate) enum Content<'s> {
    Hcl(Vec<Attribute<'s>>),
    Json(Value<'s>),
}

impl<'s> VariableFile<'s> {
    /// Reads it as JSON or HCL, by its name. From then on, an excerpt of it shows only one value.
    ///
    /// # Errors
    ///
    /// If it is not valid.
    pub fn parse(sources: &Sources, source: Source<'s>) -> Result<Self, Box<Fault>> {
        sources.quote_values_only(source);
        let content = if source.name().ends_with(".json") {
            Content::Json(parse_json(sources, source)?)
        } else {
            Content::Hcl(hcl::parse(sources, source)?.attributes)
        };
        Ok(Self { source, content })
    }

    /// The variables that it sets.
    pub fn names(&self) -> Vec<&str> {
        match &self.content {
            Content::Hcl(attributes) => attributes.iter().map(|line| line.name).collect(),
            Content::Json(object) => object.entries().filter_map(|entry| entry.name()).collect(),
        }
    }
}

fn parse_json<'s>(sources: &Sources, source: Source<'s>) -> Result<Value<'s>, Box<Fault>> {
    let invalid = |at: usize, what: &str| {
        let fault = touchpaper_syntax::unreadable(sources, source, at, what.to_owned());
        Box::new(fault.help("check the brackets, quotes and commas here and just above"))
    };
    let text = without_byte_order_mark(source.text());
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        return Err(invalid(at + source.text().len() - text.len(), "this is not valid JSON"));
    }
    let mut stream = yaml::parse(sources, source);
    match (stream.documents.pop(), stream.faults.pop()) {
        (Some(object), _) if object.as_table().is_some() => Ok(object),
        (_, Some(fault)) => Err(fault.into()),
        _ => Err(invalid(0, "a variable file must hold one JSON object")),
    }
}
