//! The edits that an editor may offer for one finding. Each is tried in memory first.

use std::{
    fmt,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use touchpaper_files::Files;
use touchpaper_fleet::Digest;

use super::guard;
use crate::{
    Edit, Finding, Inspection, Node,
    project::{Project, ProjectError, Selection, overlay::Overlay},
};

/// An edit that ends a finding and brings no other. `Debug` does not show its text, which may be a secret.
#[derive(Clone)]
pub struct Offer {
    /// What it does.
    pub kind: OfferKind,
    /// The file that it changes, which need not be the finding's.
    pub file: PathBuf,
    /// The bytes to replace.
    pub range: Range<usize>,
    /// What replaces them.
    pub replacement: String,
}

/// What an [`Offer`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferKind {
    /// It makes the correction whose meaning is certain.
    Fix,
    /// It writes what was probably meant.
    Suggestion,
    /// It adds a comment that allows the finding, and no node gets another byte.
    Allow,
    /// It adds that comment to a file that is itself user data, which may replace nodes.
    AllowInUserData,
}

impl fmt::Debug for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offer")
            .field("kind", &self.kind)
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}

impl Project {
    /// For each of `findings`, which lie in `file`, the edits that pass the same guard as a [fix](Self::fix).
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn offers(
        &self,
        file: &Path,
        findings: &[&Finding],
    ) -> Result<Vec<Vec<Offer>>, ProjectError> {
        let selection = Selection::default().found(file);
        let before = self.inspect(&selection)?;
        let mut all = Vec::new();
        for finding in findings {
            // This check has seen every other user of the text, and so knows whether it may be edited.
            let Some(finding) = before.report.findings.iter().find(|own| own == finding) else {
                all.push(Vec::new());
                continue;
            };
            let offer = |kind, edit: &Edit| Offer {
                kind,
                file: file.to_owned(),
                range: edit.range(),
                replacement: edit.replacement().to_owned(),
            };
            let candidates = [
                finding.edit().map(|edit| offer(OfferKind::Fix, edit)),
                finding.suggestion().map(|edit| offer(OfferKind::Suggestion, edit)),
                allow_comment(&*self.files, finding),
            ];
            let tried = |offer| self.tried(offer, finding, &selection, &before);
            all.push(candidates.into_iter().flatten().filter_map(tried).collect());
        }
        Ok(all)
    }

    fn tried(
        &self,
        mut offer: Offer,
        finding: &Finding,
        selection: &Selection,
        before: &Inspection,
    ) -> Option<Offer> {
        let old = self.files.read(&offer.file).ok()?;
        let (start, end) = (old.get(..offer.range.start)?, old.get(offer.range.end..)?);
        let mut overlay = Overlay::new(self.files.clone());
        overlay.set(&offer.file, [start, offer.replacement.as_bytes(), end].concat());
        let after = Self { files: Arc::new(overlay), ..self.clone() }.inspect(selection).ok()?;
        if !guard::harmful(&before.report, std::slice::from_ref(finding), &after.report).is_empty()
        {
            return None;
        }
        if offer.kind == OfferKind::Allow && user_data(before) != user_data(&after) {
            let is_in_string = finding.string_opening().is_some() || opens_toml_string(start);
            offer.kind = (!is_in_string).then_some(OfferKind::AllowInUserData)?;
        }
        Some(offer)
    }
}

fn user_data(inspection: &Inspection) -> Vec<Option<Digest>> {
    inspection.nodes().iter().flat_map(Node::alternatives).map(|group| group.bytes).collect()
}

fn opens_toml_string(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    ["\"\"\"", "'''"].iter().any(|quotes| text.matches(quotes).count() % 2 == 1)
}

/// A comment on a new line, above the string of several lines that holds `finding` or else above its own line.
fn allow_comment(files: &dyn Files, finding: &Finding) -> Option<Offer> {
    let place = finding.location()?;
    let (file, opening) = finding.string_opening().unzip();
    let file = PathBuf::from(file.unwrap_or(place.file()));
    let text = String::from_utf8(files.read(&file).ok()?).ok()?;
    let content = text.trim_start_matches('\u{feff}');
    if is_json(&file, content) {
        return None;
    }
    let own_line = || text.split_inclusive('\n').take(place.line() - 1).map(str::len).sum();
    let start = opening.unwrap_or_else(own_line).max(text.len() - content.len());
    let line = text.get(start..)?;
    let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let replacement = format!("{indentation}{}{ending}", finding.allow_comment());
    Some(Offer { kind: OfferKind::Allow, file, range: start..start, replacement })
}

/// JSON has no comments, although a reader of YAML would put up with one.
fn is_json(file: &Path, text: &str) -> bool {
    let after = |opening, text| str::trim_start(text).strip_prefix(opening);
    let object = after('{', after('[', text).unwrap_or(text));
    file.extension().is_some_and(|ending| ending == "json")
        || object.is_some_and(|rest| after('"', rest).is_some())
}
