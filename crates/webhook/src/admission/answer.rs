//! The decision, and its wording.

use std::collections::HashSet;

use kube_core::{Status, admission::AdmissionResponse};

use super::{objection::Objection, request::Request};

/// The API server cuts warnings off at 4 KiB in all, and nobody reads a longer denial.
const MOST_LINES: usize = 20;

/// The answer to one AdmissionReview. It holds no secret value.
#[derive(Clone, Debug)]
pub struct Answer {
    uid: String,
    kind: Option<&'static str>,
    has_reason_to_deny: bool,
    denial: Option<String>,
    warnings: Vec<String>,
    codes: Vec<&'static str>,
}

impl Answer {
    pub(super) fn new(request: &Request<'_>, objections: &[Objection], warn_only: bool) -> Self {
        let (mut errors, mut others): (Vec<_>, Vec<_>) =
            objections.iter().partition(|objection| objection.is_error());
        let has_reason_to_deny = !errors.is_empty();
        if warn_only {
            others.splice(..0, errors.drain(..));
        }
        let mut codes: Vec<_> = objections.iter().map(|objection| objection.code).collect();
        codes.sort_unstable();
        codes.dedup();
        Self {
            uid: request.uid.to_string(),
            kind: request.judged_kind(),
            has_reason_to_deny,
            denial: (!errors.is_empty()).then(|| lines(&errors).join("\n")),
            warnings: lines(&others),
            codes,
        }
    }

    /// Whether the object is admitted.
    pub fn is_allowed(&self) -> bool {
        self.denial.is_none()
    }

    /// Why the object is denied, one error a line.
    pub fn denial(&self) -> Option<&str> {
        self.denial.as_deref()
    }

    /// What `kubectl` prints as warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The AdmissionReview to send back.
    pub fn to_json(&self) -> String {
        // This is the one constructor that needs no request of kube-core's.
        let mut response = AdmissionResponse::invalid("");
        response.uid.clone_from(&self.uid);
        response.allowed = self.is_allowed();
        // With `Invalid`, older releases of kubectl print the causes and leave out the message.
        let forbidden = |denial| Status::failure(denial, "Forbidden").with_code(403);
        response.result = self.denial().map(forbidden).unwrap_or_default();
        response.warnings = (!self.warnings.is_empty()).then(|| self.warnings.clone());
        serde_json::to_string(&response.into_review()).expect("a response serialises")
    }

    pub(crate) fn has_reason_to_deny(&self) -> bool {
        self.has_reason_to_deny
    }

    /// One of a fixed few, so that no request can add a series to the metrics.
    pub(crate) fn kind(&self) -> &'static str {
        self.kind.unwrap_or("other")
    }

    pub(crate) fn codes(&self) -> &[&'static str] {
        &self.codes
    }

    pub(crate) fn outcome(&self) -> &'static str {
        match () {
            () if !self.is_allowed() => "denied",
            () if self.has_reason_to_deny => "would-deny",
            () if !self.warnings.is_empty() => "warned",
            () => "allowed",
        }
    }
}

fn lines(objections: &[&Objection]) -> Vec<String> {
    // A control plane can have one fault in two of its configurations.
    let mut seen = HashSet::new();
    let all = objections.iter().map(ToString::to_string);
    let mut lines: Vec<_> = all.filter(|line| seen.insert(line.clone())).collect();
    if let Some(more @ 1..) = lines.len().checked_sub(MOST_LINES) {
        lines.truncate(MOST_LINES);
        lines.push(format!("and {more} more; `touchpaper check` lists every finding"));
    }
    lines
}
