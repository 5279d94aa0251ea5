//! Findings with their source lines.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use touchpaper::{Finding, Location};
use touchpaper_core::one_line;

use crate::output;

pub(super) fn write(out: &mut dyn Write, findings: &[Finding], colour: bool) -> io::Result<()> {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(200);
    for finding in findings {
        let level = if finding.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group =
            Group::with_title(level.primary_title(finding.message()).id(finding.code()));
        if let Some(location) = finding.location() {
            group = with_source(group, location);
        }
        // Many messages name the key. The rest would otherwise show only the user's spelling of it.
        if let Some(key) = finding.key().filter(|key| !finding.message().contains(key)) {
            group = group.element(Level::NOTE.with_name("key").message(key));
        }
        if let Some(names) = finding.environment_list() {
            group = group.element(Level::NOTE.with_name("in").message(names));
        }
        if let Some(help) = finding.help() {
            group = group.element(Level::HELP.message(help));
        }
        for line in renderer.render(&[group]).lines().filter(|line| !is_empty_origin(line)) {
            output::write_line(out, line)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The renderer heads a snippet that has no path of its own with a bare `:::`.
fn is_empty_origin(line: &str) -> bool {
    line.contains(":::") && anstream::adapter::strip_str(line).to_string().trim() == ":::"
}

fn with_source<'f>(group: Group<'f>, location: &'f Location) -> Group<'f> {
    let (text, marked) = (location.excerpt().text(), location.excerpt().marked());
    let parts = [0..marked.start, marked.clone(), marked.end..text.len()];
    let [before, at, after] = parts.map(|range| {
        one_line(&text.get(range).unwrap_or_default().replace('\t', " ")).into_owned()
    });
    let marked = before.len()..before.len() + at.len();
    let (file, column) = (one_line(location.file()), 1 + before.chars().count());
    let snippet = Snippet::source(before + &at + &after)
        .line_start(location.line())
        .annotation(AnnotationKind::Primary.span(marked));
    if column == location.column() {
        return group.element(snippet.path(file));
    }
    // The line is shown shortened or escaped, so its own column would be wrong.
    group
        .element(Origin::path(file).line(location.line()).char_column(location.column()))
        .element(snippet)
}
