//! A document of a YAML file, and an object of a kind that a format reads.

use touchpaper_core::{Span, Text, Value};
use touchpaper_fleet::{Consequence, Delivery, Digest, EnvironmentName};
use touchpaper_syntax::Tags;

use crate::{ObjectName, Reference, recognise::stem};

/// An object of a kind that can describe nodes.
#[derive(Clone, Copy)]
pub struct Object<'d> {
    /// All of it.
    pub value: &'d Value<'d>,
    /// Its `kind`, as written.
    pub kind: &'d str,
    /// The part of `apiVersion` before the slash.
    pub group: &'d str,
    /// The part of `apiVersion` after it.
    pub version: &'d str,
    /// The name of the file that it was written in.
    pub file_name: &'d str,
    /// Where it is deployed.
    pub environment: Option<&'d EnvironmentName>,
    /// The names that it had before a build gave it a prefix, a suffix or another name.
    pub former_names: &'d [String],
    /// The conditions under which it is there at all, if they are not known.
    pub condition: Option<Digest>,
    /// What applies it, if that deletes it when it is renamed.
    pub applied_by: Option<Digest>,
    /// Whether its document is the first of its file.
    pub is_first: bool,
    /// Its keys that take the place of one from `<<`, if it is the first document.
    pub overrides: &'d [Text<'d>],
    /// The lines that a template fills in, if it has any.
    pub unseen_lines: Option<Digest>,
    /// Whether a template, or the object that it patches, may supply fields that cannot be seen.
    pub has_gaps: bool,
    /// Whether it is laid over another object.
    pub is_patch: bool,
    /// All the documents of its file or build, such as the ConfigMaps that it may refer to.
    pub neighbours: &'d [Value<'d>],
}

/// A mapping that is no object of any format's: a ConfigMap, a chart's values, a CloudFormation template.
#[derive(Clone, Copy)]
pub struct Document<'d> {
    /// All of it.
    pub value: &'d Value<'d>,
    /// The name of the file that it was written in.
    pub file_name: &'d str,
    /// Where it is deployed.
    pub environment: Option<&'d EnvironmentName>,
    /// Whether it was written as a string inside another document.
    pub is_quoted: bool,
    /// The tags of its values.
    pub tags: &'d Tags,
}

impl Object<'_> {
    /// Its name, or else its file's.
    pub fn name(&self) -> String {
        match self.value.find("metadata.name").and_then(Value::as_text) {
            Some(name) => name.as_str().to_owned(),
            None => stem(self.file_name).to_owned(),
        }
    }

    /// How other objects refer to it, given that it is a `kind`.
    pub fn name_as(&self, kind: &'static str) -> ObjectName {
        ObjectName { kind, name: self.name() }
    }

    /// Its offer of, or want for, `object`.
    pub fn reference_to(&self, object: ObjectName) -> Reference {
        Reference {
            object,
            by: self.name(),
            file: self.file_name.to_owned(),
            environment: self.environment.cloned(),
        }
    }

    /// Where findings about the object as a whole go.
    pub fn span(&self) -> Span {
        self.value.get("kind").unwrap_or(self.value).span()
    }

    /// Has `delivery` doubt a change to the lines that a template fills in. Call it for each object of a group.
    pub fn watch_unseen_lines(&self, delivery: &mut Delivery) {
        let name = format!("what is filled into the {}", self.kind);
        delivery.watch(name, self.unseen_lines, Consequence::UNDECLARED);
    }
}
