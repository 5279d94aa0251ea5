//! What a case expects of `check`.

use serde_json::Value as Json;

use super::{
    expected::{Expected, Verdict},
    trial::{Trial, both_streams, is_in_file, json, list, text},
};

pub(super) fn complaints(trial: &Trial, expected: &Expected) -> Vec<String> {
    let ran = trial.on_input("check", &["--format", "json"]);
    let report = match json(&ran) {
        Ok(report) => report,
        Err(complaint) => return vec![format!("check: {complaint}")],
    };
    let (findings, not_checked) = (list(&report["findings"]), list(&report["not_checked"]));
    let mut complaints = Vec::new();

    if let Some(verdict) = expected.verdict {
        let holds = match verdict {
            Verdict::Clean => findings.is_empty(),
            _ => findings.iter().any(|finding| is_expected(finding, expected)),
        };
        if !holds || ran.status != Some(i32::from(verdict == Verdict::Error)) {
            complaints.push(format!("verdict: expected {}; {}", wanted(expected), expected.why));
        }
    }
    let is_named = |address: &str| {
        let mut errors = findings.iter().filter(|finding| finding["severity"] == "error");
        errors.any(|error| error.to_string().contains(address))
    };
    if let Some(address) = expected.address.as_deref().filter(|address| !is_named(address)) {
        complaints.push(format!("address: no error names {address}"));
    }
    if let Some(address) = expected.not_address.as_deref().filter(|address| is_named(address)) {
        complaints.push(format!("not_address: an error names {address}"));
    }
    if expected.not_checked == Some(not_checked.is_empty()) {
        complaints.push(format!("not_checked: {} places are listed", not_checked.len()));
    }
    if !complaints.is_empty() {
        complaints.extend(findings.iter().map(summary));
        complaints.extend(not_checked.iter().map(|place| format!("  not checked {place}")));
    }

    if !(expected.never.is_empty() && expected.banner.is_empty()) {
        let output = |format| trial.on_input("check", &["--show-unchecked", "--format", format]);
        let outputs = ["human", "json", "github", "sarif"].map(output).map(both_streams);
        complaints.extend(expected.complaints_about_words(&outputs));
    }
    complaints
}

fn severity(expected: &Expected) -> &'static str {
    match expected.verdict {
        Some(Verdict::Error) => "error",
        Some(Verdict::Warning) => "warning",
        Some(Verdict::Clean) | None => "no finding",
    }
}

fn is_expected(finding: &Json, expected: &Expected) -> bool {
    let mentions = |words| {
        ["key", "message", "help"].iter().any(|field| text(&finding[field]).contains(words))
    };
    finding["severity"] == severity(expected)
        && expected.mentions.as_deref().is_none_or(mentions)
        && expected.code.as_deref().is_none_or(|code| finding["code"] == code)
        && expected.file.as_deref().is_none_or(|file| is_in_file(finding, file))
        && expected.line.is_none_or(|line| finding["line"] == line)
}

fn wanted(expected: &Expected) -> String {
    let details = [
        expected.code.as_ref().map(|code| format!(" [{code}]")),
        expected.mentions.as_ref().map(|words| format!(" mentioning `{words}`")),
        expected.file.as_ref().map(|file| format!(" in {file}")),
        expected.line.map(|line| format!(" at line {line}")),
    ];
    severity(expected).to_owned() + &details.into_iter().flatten().collect::<String>()
}

fn summary(finding: &Json) -> String {
    let [severity, code, file, message] =
        ["severity", "code", "file", "message"].map(|field| text(&finding[field]));
    format!("  found {severity}[{code}] {file}:{}: {message}", finding["line"])
}
