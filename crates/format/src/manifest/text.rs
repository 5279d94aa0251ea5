//! YAML that is yet to be read, with what is known of it.

use touchpaper_core::{Source, Value};
use touchpaper_fleet::{Digest, EnvironmentName};
use touchpaper_syntax::template::Part;

/// YAML that is yet to be read, with what is known of it.
#[derive(Clone)]
pub struct Manifest<'s> {
    pub(crate) content: Content<'s>,
    /// When it is a fault that it cannot be read.
    pub strictness: Strictness,
    /// Whether its program takes the last value of a repeated key, which is then only a warning.
    pub keeps_last_key: bool,
    /// What is done with it.
    pub used_as: Use,
    /// Where it is deployed.
    pub environment: Option<EnvironmentName>,
    /// The conditions under which it is deployed at all, if they are not known.
    pub condition: Option<Digest>,
    /// What applies it, if that deletes its objects when it is renamed.
    pub applied_by: Option<Digest>,
    /// The resource that applies it, if it comes from a plan.
    pub resource: Option<PlannedResource>,
}

/// A resource of a plan that applies one object.
#[derive(Clone)]
pub struct PlannedResource {
    /// Its address, which becomes the name of the object's node group.
    pub address: String,
    /// The object's name. Where objects of several kinds have one name, the last resource counts.
    pub name: String,
    /// Whether the plan destroys it and creates another. It is said on the later side only.
    pub is_recreated: bool,
    /// Whether the plan marks the object as sensitive.
    pub is_sensitive: bool,
}

#[derive(Clone)]
pub(crate) enum Content<'s> {
    Text(Source<'s>),
    Template(Vec<Part<'s>>),
    Built(Vec<Built<'s>>),
}

/// An object that a language has put together.
#[derive(Clone)]
pub struct Built<'s> {
    /// All of it. Each value has the span at which it was written.
    pub value: Value<'s>,
    /// The names that it had before.
    pub former_names: Vec<String>,
}

/// When YAML that cannot be read is a fault, rather than something that was not checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// The user named it.
    Always,
    /// Only if it was plainly meant to describe Bottlerocket nodes.
    IfOurs,
    /// What fills it in may make it valid.
    Never,
}

/// What is done with a manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It is applied as it is.
    Whole,
    /// A program of its own fills it in, and may add to it.
    Embedded,
    /// It is laid over another.
    Patch,
    /// It is a patch that was written as a string.
    Quoted,
}

impl<'s> Manifest<'s> {
    fn new(content: Content<'s>, strictness: Strictness) -> Self {
        Self {
            content,
            strictness,
            keeps_last_key: false,
            used_as: Use::Whole,
            environment: None,
            condition: None,
            applied_by: None,
            resource: None,
        }
    }

    /// Finished text.
    pub fn text(source: Source<'s>) -> Self {
        Self::new(Content::Text(source), Strictness::IfOurs)
    }

    /// Text that a language has put together. Each of its branches is read.
    pub fn template(parts: Vec<Part<'s>>) -> Self {
        let is_whole = parts.iter().all(|part| matches!(part, Part::Text(..)));
        Self::new(
            Content::Template(parts),
            if is_whole { Strictness::IfOurs } else { Strictness::Never },
        )
    }

    /// Objects that a language has put together.
    pub fn built(objects: Vec<Built<'s>>) -> Self {
        Self::new(Content::Built(objects), Strictness::Never)
    }

    /// YAML that was written as a string, to be laid over something else.
    pub fn quoted(source: Source<'s>) -> Self {
        Self { used_as: Use::Quoted, ..Self::new(Content::Text(source), Strictness::Never) }
    }

    /// The same, deployed in `environment`.
    #[must_use]
    pub fn in_environment(self, environment: Option<&EnvironmentName>) -> Self {
        Self { environment: environment.cloned(), ..self }
    }
}
