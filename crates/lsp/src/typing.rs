//! Hover and completion.

use std::path::Path;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTag, CompletionTextEdit, Documentation,
    Hover, HoverContents, MarkupContent, MarkupKind, Position, TextEdit,
};
use touchpaper::{Completion, explain_rule, explain_setting, project::Session};

use crate::{diagnostics::touching, lines::Lines};

/// The setting at `position`, and the rule of each finding there.
pub(crate) fn hover(
    session: &Session,
    path: &Path,
    lines: &Lines,
    position: Position,
) -> Option<Hover> {
    let (compiler, byte) = (session.project().compiler_for(path).ok()?, lines.byte(position));
    let setting = compiler.setting_at(&path.to_string_lossy(), lines.text(), byte);
    let rules = touching(session.findings(path), lines, byte..byte).into_iter();
    let (texts, mut ranges): (Vec<String>, Vec<_>) = setting
        .map(|(setting, word)| {
            let key = lines.text().get(word.clone()).map(|key| key.trim_matches(['"', '\'']));
            (explain_setting(setting, key), word)
        })
        .into_iter()
        .chain(rules.map(|(finding, bytes)| (explain_rule(finding.rule(), "Touchpaper"), bytes)))
        .unzip();
    let range = lines.range(ranges.drain(..).next()?);
    let contents = MarkupContent { kind: MarkupKind::PlainText, value: texts.join("\n") };
    Some(Hover { contents: HoverContents::Markup(contents), range: Some(range) })
}

pub(crate) fn completions(
    session: &Session,
    path: &Path,
    lines: &Lines,
    position: Position,
) -> Vec<CompletionItem> {
    let Ok(compiler) = session.project().compiler_for(path) else { return Vec::new() };
    let item = |completion: Completion| {
        let edit = TextEdit::new(lines.range(completion.range()), completion.text().to_owned());
        // An editor matches what has been typed, which may or may not start with a quote.
        let is_quoted = lines.text()[completion.range()].starts_with('"');
        let filter =
            if is_quoted { completion.text() } else { completion.text().trim_matches('"') };
        CompletionItem {
            label: completion.text().to_owned(),
            kind: Some(if completion.is_value() {
                CompletionItemKind::VALUE
            } else {
                CompletionItemKind::PROPERTY
            }),
            documentation: Some(Documentation::String(completion.description().to_owned())),
            detail: completion.caveat().map(str::to_owned),
            // An editor strikes such an item through.
            tags: completion.caveat().map(|_| vec![CompletionItemTag::DEPRECATED]),
            filter_text: Some(filter.to_owned()),
            text_edit: Some(CompletionTextEdit::Edit(edit)),
            ..CompletionItem::default()
        }
    };
    compiler
        .completions(&path.to_string_lossy(), lines.text(), lines.byte(position))
        .into_iter()
        .map(item)
        .collect()
}
