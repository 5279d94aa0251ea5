//! Quick fixes.

use std::path::Path;

use lsp_types::{CodeActionKind, Diagnostic, TextEdit};
use serde_json::{Value, json};
use touchpaper::{
    Finding,
    project::{Files, Offer, OfferKind, Selection, Session},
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
/// Each edit is tried with a check of its own, so a long selection gets those of its first findings.
const MOST_FINDINGS: usize = 4;

pub(crate) struct Action {
    title: String,
    kind: CodeActionKind,
    uri: String,
    edit: TextEdit,
    diagnostics: Vec<Diagnostic>,
    is_preferred: bool,
}

impl Action {
    /// In the form that `client` takes, if there is one.
    pub(crate) fn for_client(self, client: &Client) -> Option<Value> {
        let edit = json!({ "changes": { self.uri: [self.edit] } });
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
    let is_named = |kind: &CodeActionKind| {
        asked.context.only.iter().flatten().any(|only| kind.as_str().starts_with(only))
    };
    let is_for_any = asked.context.only.is_none();
    let selected = lines.byte(asked.range.start)..lines.byte(asked.range.end);
    let mut here = touching(findings, &lines, selected);
    here.truncate(MOST_FINDINGS);

    let mut actions = Vec::new();
    if !here.is_empty() && (is_for_any || is_named(&CodeActionKind::QUICKFIX)) {
        let findings: Vec<_> = here.iter().map(|(finding, _)| *finding).collect();
        let offers = session.project().offers(path, &findings).unwrap_or_default();
        for ((finding, bytes), offers) in here.iter().zip(offers) {
            let diagnostic = diagnostic(finding, lines.range(bytes.clone()));
            let action = |offer| quick_fix(buffers, finding, diagnostic.clone(), offer);
            actions.extend(offers.into_iter().filter_map(action));
        }
    }
    // An editor asks at each move of the cursor, and trying every fix takes time.
    let is_fixable = |finding: &Finding| finding.edit().is_some();
    let wants_all = is_named(&FIX_ALL) && findings.iter().any(is_fixable)
        || is_for_any && here.iter().any(|(finding, _)| is_fixable(finding));
    if wants_all && let Some(fixed) = fixed_text(session, buffers, path) {
        actions.push(Action {
            title: "Fix all that is certain".into(),
            kind: FIX_ALL,
            uri: asked.text_document.uri.clone(),
            edit: TextEdit::new(lines.range(0..lines.text().len()), fixed),
            diagnostics: Vec::new(),
            is_preferred: false,
        });
    }
    actions
}

fn quick_fix(
    buffers: &Buffers,
    finding: &Finding,
    diagnostic: Diagnostic,
    offer: Offer,
) -> Option<Action> {
    let code = finding.code();
    let title = match offer.kind {
        // The text of a certain fix may be a secret, so its title does not show it.
        OfferKind::Fix => format!("Fix this {code}"),
        OfferKind::Suggestion => format!("Change to `{}`", offer.replacement),
        OfferKind::Allow => format!("Allow {code} here"),
        OfferKind::AllowInUserData => {
            format!("Allow {code} here (changes the user data, which may replace nodes)")
        }
    };
    let shown = buffers.shown_text(&offer.file);
    // An editor does not show a byte-order mark.
    let hidden = buffers.read(&offer.file).ok()?.len().checked_sub(shown.len())?;
    let bytes = offer.range.start.checked_sub(hidden)?..offer.range.end - hidden;
    Some(Action {
        title,
        kind: CodeActionKind::QUICKFIX,
        uri: buffers.uri_of(&offer.file)?,
        edit: TextEdit::new(Lines::new(shown).range(bytes), offer.replacement),
        diagnostics: vec![diagnostic],
        is_preferred: matches!(offer.kind, OfferKind::Fix | OfferKind::Suggestion),
    })
}

fn fixed_text(session: &Session, buffers: &Buffers, path: &Path) -> Option<String> {
    let fixed = session.project().fix(&Selection::default().found(path)).ok()?;
    let real = buffers.real_path(path).unwrap_or_else(|_| path.to_owned());
    let own = fixed.files().iter().find(|file| file.path() == real)?;
    String::from_utf8(own.bytes().to_vec()).ok()
}
