//! Findings as diagnostics.

use std::{collections::HashMap, path::Path};

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
};
use touchpaper::{Finding, project::display_name};

use crate::{buffers::Buffers, lines::Lines, uri};

/// No editor shows more than this in one file.
const MOST: usize = 1000;

/// The diagnostics for `findings`, which all lie in one file, of the workspace folder `root` if of any.
pub(crate) fn diagnostics(
    buffers: &Buffers,
    root: Option<&Path>,
    findings: &[Finding],
) -> Vec<Diagnostic> {
    let mut lines_of = HashMap::new();
    let mut range_of = |place: &touchpaper::Location| {
        let read = || Lines::new(buffers.shown_text(Path::new(place.file())));
        let lines = lines_of.entry(place.file().to_owned()).or_insert_with(read);
        lines.range(lines.bytes_of(place))
    };
    let diagnostic = |finding: &Finding| {
        let related = finding.related().and_then(|place| {
            let uri = uri::from_path(Path::new(place.file()))?.parse().ok()?;
            let location = Location::new(uri, range_of(place));
            Some(vec![DiagnosticRelatedInformation { location, message: "the other place".into() }])
        });
        let mut diagnostic = diagnostic(finding, range_of(finding.location()?));
        diagnostic.related_information = related;
        if let Some(root) = root {
            diagnostic.message = within(root, &diagnostic.message);
        }
        Some(diagnostic)
    };
    findings.iter().take(MOST).filter_map(diagnostic).collect()
}

pub(crate) fn diagnostic(finding: &Finding, range: lsp_types::Range) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(if finding.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(finding.code().into())),
        source: Some("touchpaper".into()),
        message: finding.full_message(),
        ..Diagnostic::default()
    }
}

/// `message` with paths from the top of the workspace, as `check` gives them there.
fn within(root: &Path, message: &str) -> String {
    let root = display_name(root);
    // These would be found in any text.
    if !root.trim_end_matches('/').contains('/') {
        return message.to_owned();
    }
    let mut pieces = message.split(&root);
    let mut short = pieces.next().unwrap_or_default().to_owned();
    for after in pieces {
        short += &match after.strip_prefix('/') {
            Some(rest) => rest.to_owned(),
            None if after.is_empty() || after.starts_with([' ', ',', '\n']) => format!(".{after}"),
            None => format!("{root}{after}"),
        };
    }
    short
}

/// The findings that touch `bytes`, each with its own.
pub(crate) fn touching<'f>(
    findings: &'f [Finding],
    lines: &Lines,
    bytes: std::ops::Range<usize>,
) -> Vec<(&'f Finding, std::ops::Range<usize>)> {
    let placed = findings
        .iter()
        .take(MOST)
        .filter_map(|finding| Some((finding, lines.bytes_of(finding.location()?))));
    placed.filter(|(_, own)| own.start <= bytes.end && bytes.start <= own.end).collect()
}
