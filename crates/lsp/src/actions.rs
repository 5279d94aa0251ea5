//! Quick fixes.

use std::path::Path;

use lsp_types::{CodeActionKind, Diagnostic, Position, Range, TextEdit};
use serde_json::{Value, json};
use touchpaper::{
    Edit, Finding,
    project::{Files, Selection, Session},
};

use crate::{
    buffers::Buffers,
    client::Client,
    diagnostics::{diagnostic, touching},
    lines::Lines,
    params,
};

pub(crate) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.touchpaper");

/// The command by which a client that takes no edit in an action asks for it.
pub(crate) const APPLY_EDIT: &str = "touchpaper.applyEdit";

pub(crate) struct Action {
    title: String,
    kind: CodeActionKind,
    edit: TextEdit,
    diagnostics: Vec<Diagnostic>,
    is_preferred: bool,
}

impl Action {
    /// In the form that `client` takes, if there is one.
    pub(crate) fn for_client(self, client: &Client, asked: &params::Actions) -> Option<Value> {
        let edit = json!({ "changes": { &asked.text_document.uri: [self.edit] } });
        if !client.takes_action_literals {
            let command =
                json!({ "title": self.title, "command": APPLY_EDIT, "arguments": [edit] });
            return client.applies_edits.then_some(command);
        }
        Some(json!({
            "title": self.title,
            "kind": self.kind,
            "edit": edit,
            "diagnostics": self.diagnostics,
            "isPreferred": self.is_preferred,
        }))
    }
}

pub(crate) fn actions(
    session: &Session,
    buffers: &Buffers,
    path: &Path,
    asked: &params::Actions,
) -> Vec<Action> {
    let (lines, findings) = (Lines::new(buffers.shown_text(path)), session.findings(path));
    let is_asked = |kind: &CodeActionKind| {
        let mut kinds = asked.context.only.iter().flatten();
        asked.context.only.is_none() || kinds.any(|only| kind.as_str().starts_with(only.as_str()))
    };
    let text_edit =
        |edit: &Edit| TextEdit::new(lines.range(edit.range()), edit.replacement().to_owned());

    let mut actions = Vec::new();
    let selected = lines.byte(asked.range.start)..lines.byte(asked.range.end);
    let here = if is_asked(&CodeActionKind::QUICKFIX) {
        touching(findings, &lines, selected)
    } else {
        Vec::new()
    };
    for (finding, bytes) in here {
        let (range, code) = (lines.range(bytes), finding.code());
        // The text of a certain fix may be a secret, so its title does not show it.
        let offers = [
            finding.edit().map(|edit| (format!("Fix this {code}"), text_edit(edit), true)),
            finding
                .suggestion()
                .map(|edit| (format!("Change to `{}`", edit.replacement()), text_edit(edit), true)),
            allow(path, &lines, finding, range)
                .map(|edit| (format!("Allow {code} on this line"), edit, false)),
        ];
        actions.extend(offers.into_iter().flatten().map(|(title, edit, is_preferred)| {
            let diagnostics = vec![diagnostic(finding, range)];
            Action { title, kind: CodeActionKind::QUICKFIX, edit, diagnostics, is_preferred }
        }));
    }
    if is_asked(&FIX_ALL)
        && findings.iter().any(|finding| finding.edit().is_some())
        && let Some(fixed) = fixed_text(session, buffers, path)
    {
        let whole = TextEdit::new(lines.range(0..lines.text().len()), fixed);
        actions.push(Action {
            title: "Fix all that is certain".into(),
            kind: FIX_ALL,
            edit: whole,
            diagnostics: Vec::new(),
            is_preferred: false,
        });
    }
    actions
}

/// A comment on a new line above the finding. JSON has no comments.
fn allow(path: &Path, lines: &Lines, finding: &Finding, range: Range) -> Option<TextEdit> {
    let line = lines.line(range.start.line as usize);
    let indentation = &line[..line.len() - line.trim_start().len()];
    let ending = if lines.text().contains("\r\n") { "\r\n" } else { "\n" };
    let start = Position::new(range.start.line, 0);
    let comment = format!("{indentation}{}{ending}", finding.allow_comment());
    path.extension()
        .is_none_or(|ending| ending != "json")
        .then(|| TextEdit::new(Range::new(start, start), comment))
}

fn fixed_text(session: &Session, buffers: &Buffers, path: &Path) -> Option<String> {
    let fixed = session.project().fix(&Selection::default().found(path)).ok()?;
    let real = buffers.real_path(path).unwrap_or_else(|_| path.to_owned());
    let own = fixed.files().iter().find(|file| file.path() == real)?;
    String::from_utf8(own.bytes().to_vec()).ok()
}
