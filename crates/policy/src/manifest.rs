//! Reads the documents of a file.

use std::{cell::OnceCell, fmt};

use touchpaper_core::{Source, Sources, Span, Value};
use touchpaper_syntax::yaml;

use crate::Error;

/// YAML or JSON text that holds Kubernetes objects, and the name to report it by.
#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Manifest<'a> {
    /// A manifest of one or more documents, or a `kubectl` List.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text }
    }
}

/// Leaves out the text, which may hold secrets.
impl fmt::Debug for Manifest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manifest").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A manifest that has been parsed.
pub(crate) struct File<'s> {
    source: Source<'s>,
    documents: Vec<Value<'s>>,
    newlines: OnceCell<Vec<usize>>,
}

impl<'s> File<'s> {
    pub(crate) fn read(sources: &'s Sources, manifest: Manifest<'_>) -> Result<Self, Error> {
        let source = sources.add(manifest.name, manifest.text);
        let stream = yaml::parse(sources, source);
        match sources.locate(stream.faults).first() {
            None => Ok(Self { source, documents: stream.documents, newlines: OnceCell::new() }),
            Some(finding) => {
                let line = finding.location().map_or(1, |location| location.line());
                Err(Error::at(manifest.name, line, finding.message()))
            }
        }
    }

    pub(crate) fn documents(&self) -> &[Value<'s>] {
        &self.documents
    }

    pub(crate) fn name(&self) -> &'s str {
        self.source.name()
    }

    pub(crate) fn line(&self, span: Span) -> usize {
        let all = || memchr::memchr_iter(b'\n', self.source.text().as_bytes()).collect();
        1 + self.newlines.get_or_init(all).partition_point(|at| *at < span.range().start)
    }

    pub(crate) fn error(&self, span: Span, message: impl fmt::Display) -> Error {
        Error::at(self.name(), self.line(span), message)
    }
}
