//! SARIF 2.1.0, as GitHub code scanning takes it.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use touchpaper::{Finding, Location, Rule};

use crate::output;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// GitHub refuses a run that has more.
const MOST_RESULTS: usize = 25_000;

#[derive(Serialize)]
struct Log<'f> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'f>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'f> {
    tool: Value,
    column_kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<[Value; 1]>,
    results: Results<'f>,
}

/// Each result is made as it is written, since its tree is many times the size of its finding.
struct Results<'f> {
    findings: Vec<&'f Finding>,
    rules: BTreeMap<&'static str, &'static Rule>,
}

pub(super) fn write(out: &mut dyn Write, all: &[Finding]) -> io::Result<()> {
    let findings = most_important(all);
    let left_out = all.len() - findings.len();
    let notice = (left_out > 0).then(|| {
        let more = output::count(left_out, "finding");
        format!(
            "SARIF stops at 25,000 results, which is all that GitHub takes, and leaves out {more}"
        )
    });
    if let Some(notice) = &notice {
        output::say("note", notice);
    }
    let rules: BTreeMap<_, _> =
        findings.iter().map(|finding| (finding.code(), finding.rule())).collect();
    let run = Run {
        tool: json!({ "driver": {
            "name": "touchpaper",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.values().copied().map(rule).collect::<Value>(),
        }}),
        column_kind: "unicodeCodePoints",
        invocations: notice.map(|notice| [invocation(&notice)]),
        results: Results { findings, rules },
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    output::write_json(out, &Log { schema, version: "2.1.0", runs: [run] })
}

/// As many findings as fit, in their order. No warning takes the place of an error.
fn most_important(findings: &[Finding]) -> Vec<&Finding> {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let room_for_warnings = MOST_RESULTS.saturating_sub(errors);
    let mut warnings = 0;
    let fits = |finding: &&Finding| {
        warnings += usize::from(!finding.is_error());
        finding.is_error() || warnings <= room_for_warnings
    };
    findings.iter().filter(fits).take(MOST_RESULTS).collect()
}

impl Results<'_> {
    fn result(&self, finding: &Finding) -> Value {
        let mut result = json!({
            "ruleId": finding.code(),
            "ruleIndex": self.rules.keys().position(|code| *code == finding.code()),
            "level": finding.severity(),
            "message": message(&finding.full_message()),
            "locations": Vec::from_iter(finding.location().map(location)),
            "properties": { "stage": finding.stage(), "key": finding.key(), "environments": Vec::from_iter(finding.environments()) },
        });
        if let Some(related) = finding.related() {
            result["relatedLocations"] = json!([location(related)]);
        }
        result
    }
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.findings.iter().map(|finding| self.result(finding)))
    }
}

/// In a message, `[text](target)` would be a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "]\\(").replace('{', "{{").replace('}', "}}") })
}

fn invocation(notice: &str) -> Value {
    json!({
        "executionSuccessful": true,
        "toolExecutionNotifications": [{ "level": "warning", "message": message(notice) }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.code(),
        "shortDescription": message(rule.summary()),
        "fullDescription": message(rule.explanation()),
        "help": message(rule.explanation()),
        "defaultConfiguration": { "level": rule.severity() },
    })
}

fn location(place: &Location) -> Value {
    let scheme = if place.file().starts_with('/') { "file://" } else { "" };
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(place.file(), NOT_IN_A_PATH)) },
        "region": {
            "startLine": place.line(),
            "startColumn": place.column(),
            "endLine": place.end_line(),
            "endColumn": place.end_column(),
        },
    }})
}
