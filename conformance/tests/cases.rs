//! What each input format renders, and the verdict corpus.

use touchpaper::{Compiler, Finding, Input, Report, Stage};
use touchpaper_conformance::{
    cases::{self, Case, check_all},
    meaning::meaning,
    snapshot,
};

fn mentions(finding: &Finding, text: &str) -> bool {
    [finding.key(), Some(finding.message()), finding.help()]
        .into_iter()
        .flatten()
        .any(|field| field.contains(text))
}

fn listed(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("\n    {finding}")).collect()
}

#[test]
fn rendering_means_what_upstream_renders() {
    check_all(Case::rendering(), |case| {
        let (output, expected) = (case.render()?, case.file("expected.toml").unwrap_or_default());
        if meaning(&output)? == meaning(&expected)? {
            Ok(())
        } else {
            Err(case.complain(format!("it rendered\n{output}")))
        }
    });
}

/// `TOUCHPAPER_BLESS=1` writes the golden file of a new case. One that exists is never rewritten.
#[test]
fn the_bytes_are_frozen() {
    check_all(Case::rendering(), |case| match (case.render()?, case.file("golden.toml")) {
        (output, Some(golden)) if output == golden => Ok(()),
        (output, None) if std::env::var_os("TOUCHPAPER_BLESS").is_some() => {
            std::fs::write(case.0.join("golden.toml"), output).map_err(|error| case.complain(error))
        }
        (output, _) => {
            Err(case.complain(format!("golden.toml is missing, or differs from\n{output}")))
        }
    });
}

#[test]
fn what_upstream_refuses_is_refused_by_name() {
    check_all(
        Case::all("eksctl").filter_map(|case| Some((case.file("expected-error.txt")?, case))),
        |(expected, case)| {
            let name = expected.split(": ").next().unwrap();
            let error =
                case.compiler().render(case.input()).err().ok_or(case.complain("it rendered"))?;
            let names_it = error
                .findings()
                .iter()
                .any(|finding| finding.is_error() && mentions(finding, name));
            if names_it {
                Ok(())
            } else {
                Err(case.complain(format!("no error names {name}: {error}")))
            }
        },
    );
}

fn check_verdict(name: &str, case: &serde_json::Value) -> Report {
    let release = case["os_version"].as_str().unwrap_or("1.26.1");
    Compiler::new()
        .target(cases::target(Some(release), case["variant"].as_str()))
        .check([Input::new(name, case["toml"].as_str().expect("a document"))])
}

#[test]
fn verdicts_agree_with_the_node() {
    let verdicts = cases::verdicts().into_iter().chain(cases::later_verdicts());
    check_all(verdicts.filter(|case| case["accident"].is_null()), |case| {
        let report = check_verdict("input.toml", &case);
        let is_refusal = |finding: &Finding| {
            finding.is_error() && matches!(finding.stage(), Stage::Input | Stage::Model)
        };
        let refused = report.findings().iter().any(is_refusal);
        let agrees = match (case["verdict"].as_str().unwrap(), case["later"].as_str()) {
            ("reject", _) => refused,
            (_, Some(_)) => !refused && !report.findings().is_empty(),
            (_, None) => !report.has_errors(),
        };
        if agrees { Ok(()) } else { Err(format!("{case}{}", listed(report.findings()))) }
    });
}

#[test]
fn the_findings_of_each_verdict_are_pinned() {
    for (name, verdicts) in
        [("verdicts.snap", cases::verdicts()), ("verdicts-2026.snap", cases::later_verdicts())]
    {
        let mut pinned = String::new();
        for (index, case) in verdicts.iter().enumerate() {
            for finding in check_verdict(&format!("{}.toml", index + 1), case).findings() {
                pinned += &format!("{}\n", serde_json::to_string(finding).unwrap());
            }
        }
        snapshot::compare(&cases::root().join(name), &pinned).unwrap();
    }
}
