//! What users read.

use std::{cmp::Ordering, fmt, ops::Range, sync::Arc};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::{
    Concealed,
    excerpt::{ALLOW, Excerpt},
    position::Position,
};
use crate::{Rule, Severity, Stage, one_line};

/// Something wrong, at the place where the user wrote it. It holds no secret value.
///
/// Findings sort by file and position. They serialise to the documented JSON form.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) rule: &'static Rule,
    pub(super) severity: Severity,
    pub(super) location: Option<Location>,
    pub(super) related: Option<Location>,
    pub(super) embedded_line: Option<usize>,
    pub(super) key: Option<Concealed>,
    pub(super) statement: Concealed,
    /// The statement, and a clause that names the second place.
    pub(super) with_related: Option<Concealed>,
    pub(super) help: Option<Concealed>,
    pub(super) edit: Option<Edit>,
    pub(super) suggestion: Option<Box<Edit>>,
    pub(super) size: Option<usize>,
    pub(super) environments: Vec<Arc<str>>,
    pub(super) silenced: bool,
    pub(super) opening: Option<Arc<Opening>>,
    /// Whether the second place is only one of the uses that its text may have.
    pub(super) is_passed_on: bool,
}

/// The line of a file that opens a string of several lines.
#[derive(Clone, Debug)]
pub(super) struct Opening {
    pub(super) file: Arc<str>,
    /// The byte at which the line starts.
    pub(super) line_start: usize,
}

/// A place in a file.
#[derive(Clone, Debug)]
pub struct Location {
    pub(super) file: Arc<str>,
    pub(super) part: Option<Arc<str>>,
    pub(super) start: Position,
    pub(super) end: Position,
    pub(super) excerpt: Excerpt,
}

/// A correction, as a change to the finding's file.
#[derive(Clone, PartialEq, Eq)]
pub struct Edit {
    pub(super) range: Range<usize>,
    pub(super) replacement: String,
}

impl Finding {
    /// The rule that is broken.
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// The rule's stable name.
    pub fn code(&self) -> &'static str {
        self.rule.code()
    }

    /// How bad it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Where things go wrong.
    pub fn stage(&self) -> Stage {
        self.rule.stage()
    }

    /// Where it was written. Values built in Rust have no place.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// A second place that the message names, such as the first of two definitions.
    pub fn related(&self) -> Option<&Location> {
        self.related.as_ref()
    }

    /// The line within embedded text, such as a manifest's `userData`, if the finding is in any.
    pub fn embedded_line(&self) -> Option<usize> {
        self.embedded_line
    }

    /// The full dotted setting, or the field of the manifest.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The environments in which it holds, in order. There are none if the input has none.
    pub fn environments(&self) -> impl Iterator<Item = &str> {
        self.environments.iter().map(|name| &**name)
    }

    /// Sorts `findings`, and makes one of each that several environments share. It keeps a
    /// correction only if they all agree on it.
    #[doc(hidden)]
    pub fn put_in_order(findings: &mut Vec<Self>) {
        findings.sort();
        findings.dedup_by(|later, kept| {
            let is_same = later == kept;
            if is_same {
                kept.environments.append(&mut later.environments);
                kept.edit.take_if(|edit| later.edit.as_ref() != Some(edit));
                kept.suggestion.take_if(|edit| later.suggestion.as_ref() != Some(edit));
            }
            is_same
        });
        for finding in findings {
            finding.environments.sort_unstable();
            finding.environments.dedup();
        }
    }

    /// What happens, on one line.
    pub fn message(&self) -> &str {
        self.with_related.as_deref().unwrap_or(&self.statement)
    }

    /// The message without the clause that names the [`related`](Self::related) place, for readers
    /// who cannot see the file.
    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// How to correct it, on one line.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The environments in which it holds, as a list for people.
    #[doc(hidden)]
    pub fn environment_list(&self) -> Option<String> {
        const MOST_NAMED: usize = 8;
        let named: Vec<_> = self.environments().take(MOST_NAMED).map(one_line).collect();
        match self.environments.len() - named.len() {
            _ if named.is_empty() => None,
            0 => Some(named.join(", ")),
            more => Some(format!("{}, and {more} more", named.join(", "))),
        }
    }

    /// The message, the environments and the help, for a report that has one field for them all.
    #[doc(hidden)]
    pub fn full_message(&self) -> String {
        let mut lines = vec![self.message().to_owned()];
        lines.extend(self.environment_list().map(|names| format!("in: {names}")));
        lines.extend(self.help().map(|help| format!("help: {help}")));
        lines.join("\n")
    }

    /// The correction, where its meaning is certain.
    pub fn edit(&self) -> Option<&Edit> {
        self.edit.as_ref()
    }

    /// How many bytes the user data has, if the finding is that they are too many.
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// The correction behind a "did you mean". It is only likely, so a person must choose it.
    pub fn suggestion(&self) -> Option<&Edit> {
        self.suggestion.as_deref()
    }

    /// The comment that silences it, on its line or just above.
    pub fn allow_comment(&self) -> String {
        format!("# {}{})", ALLOW, self.code())
    }

    /// If it lies in a string of several lines, the file and the first byte of the line that opens
    /// that string. An allow comment belongs above that line.
    #[doc(hidden)]
    pub fn string_opening(&self) -> Option<(&str, usize)> {
        self.opening.as_deref().map(|opening| (&*opening.file, opening.line_start))
    }

    /// The same finding, for text that it has turned out not to be safe to edit.
    #[doc(hidden)]
    pub fn without_edit(self) -> Self {
        Self { edit: None, suggestion: None, ..self }
    }

    /// Whether a `# touchpaper: allow(CODE)` comment covers it.
    #[doc(hidden)]
    pub fn is_silenced(&self) -> bool {
        self.silenced
    }

    fn identity(&self) -> impl Ord + '_ {
        let place = self.location.as_ref().map(|place| (&place.file, &place.part, place.start));
        let message = if self.is_passed_on { self.statement() } else { self.message() };
        (place, self.code(), message, &self.key, self.severity, &self.help)
    }
}

impl Location {
    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.start.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.start.column
    }

    /// The line on which it ends.
    pub fn end_line(&self) -> usize {
        self.end.line
    }

    /// The column just after its last character.
    pub fn end_column(&self) -> usize {
        self.end.column
    }

    /// The line's text.
    pub fn excerpt(&self) -> &Excerpt {
        &self.excerpt
    }
}

impl Edit {
    /// The bytes of the file to replace.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// What replaces them. This may be a secret.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("range", &self.range).finish_non_exhaustive()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", one_line(&self.file), self.line(), self.column())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}[{}]: {}", self.severity, self.code(), self.message())?;
        self.help().iter().try_for_each(|help| write!(f, " (help: {help})"))
    }
}

impl PartialEq for Finding {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Finding {}

impl PartialOrd for Finding {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Finding {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Location", 5)?;
        fields.serialize_field("file", self.file())?;
        fields.serialize_field("line", &self.line())?;
        fields.serialize_field("column", &self.column())?;
        fields.serialize_field("end_line", &self.end_line())?;
        fields.serialize_field("end_column", &self.end_column())?;
        fields.end()
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Finding", 14)?;
        fields.serialize_field("code", self.code())?;
        fields.serialize_field("severity", &self.severity)?;
        fields.serialize_field("stage", &self.stage())?;
        fields.serialize_field("file", &self.location().map(Location::file))?;
        fields.serialize_field("line", &self.location().map(Location::line))?;
        fields.serialize_field("column", &self.location().map(Location::column))?;
        fields.serialize_field("end_line", &self.location().map(Location::end_line))?;
        fields.serialize_field("end_column", &self.location().map(Location::end_column))?;
        fields.serialize_field("key", self.key().unwrap_or_default())?;
        fields.serialize_field("environments", &Vec::from_iter(self.environments()))?;
        fields.serialize_field("message", self.message())?;
        fields.serialize_field("help", self.help().unwrap_or_default())?;
        fields.serialize_field("related", &self.related)?;
        fields.serialize_field("fixable", &self.edit.is_some())?;
        fields.end()
    }
}
