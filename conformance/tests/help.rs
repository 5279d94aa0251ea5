//! Where help proposes text, following it ends the finding and brings no new error.

use std::{
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use touchpaper::{Compiler, Finding, Input, Location, Target};
use touchpaper_conformance::{
    cases::{self, check_all},
    generate::{self, Dice},
    meaning::meaning,
};

/// Faults whose help no corpus shows.
const FURTHER: [(&str, &str); 4] = [
    ("aws-k8s-1.33", "[settings.host-containers.admin.superpowered]\nsuperpowered = true\n"),
    ("aws-k8s-1.33", "[settings.kubernetes.max-pods]\nmax-pods = 58\n"),
    ("aws-k8s-1.33", "[settings.motd]\nmotd = \"hello\"\n"),
    (
        "aws-k8s-1.33",
        "[settings.aws]\nregion = \"eu-west-1\"\n[settings.kubernetes]\n\
         api-server = \"https://a.gr7.eu-west-2.eks.amazonaws.com\"\n",
    ),
];

const HIDE_THEIR_VALUE: [&str; 4] =
    ["ignored-key", "unknown-setting", "unquoted-key", "wrong-type"];

fn documents() -> Vec<(Target, String)> {
    let mut all = Vec::new();
    all.extend(FURTHER.map(|(variant, toml)| (cases::target(None, Some(variant)), toml.into())));
    for rule in Compiler::new().rules() {
        let flag = |name| rule.example_flags().split(' ').skip_while(|word| *word != name).nth(1);
        let target = cases::target(flag("--os-version"), flag("--variant"));
        let examples = rule.example_pair().filter(|_| rule.example_file().ends_with(".toml"));
        all.extend(examples.map(|(failing, _)| (target, failing.to_owned())));
    }
    for case in cases::verdicts().into_iter().chain(cases::later_verdicts()) {
        let release = case["os_version"].as_str().or(Some("1.26.1"));
        let target = cases::target(release, case["variant"].as_str());
        all.extend(case["toml"].as_str().map(|toml| (target, toml.to_owned())));
    }
    all
}

/// What follows the first `opening` in `help`, up to `closing`.
fn between<'h>(help: &'h str, opening: &str, closing: &str) -> Option<&'h str> {
    Some(help.split_once(opening)?.1.split_once(closing)?.0)
}

fn replaced(toml: &str, range: Range<usize>, text: &str) -> String {
    [&toml[..range.start], text, &toml[range.end..]].concat()
}

fn bytes_of(toml: &str, finding: &Finding) -> Option<Range<usize>> {
    let offset = |line: usize, column: usize| {
        let start: usize = toml.split_inclusive('\n').take(line - 1).map(str::len).sum();
        start + toml[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
    };
    let place = finding.location()?;
    Some(offset(place.line(), place.column())..offset(place.end_line(), place.end_column()))
}

/// `toml` with the settings of the document `more` laid over it.
fn with_settings(toml: &str, more: &str) -> Option<String> {
    let read = |text: &str| meaning(text).ok().map(|tree| generate::flatten(&tree));
    let mut settings = read(toml)?;
    settings.extend(read(more)?);
    Some(generate::write(&settings, &mut Dice(&[])))
}

/// `toml` after doing what the help of `finding` says, if that proposes text.
fn followed(toml: &str, finding: &Finding) -> Option<String> {
    if let Some(edit) = finding.suggestion() {
        return Some(replaced(toml, edit.range(), edit.replacement()));
    }
    let (help, key) = (finding.help()?, finding.key().unwrap_or_default());
    if let Some(table) = between(help, " = …` under [", "]") {
        return Some(toml.replace(&format!("[{key}]"), &format!("[{table}]")));
    }
    if let Some(path) = between(help, "set `settings.", "` to \"") {
        let value = between(help, "` to \"", "\"")?;
        return with_settings(toml, &format!("settings.{path} = \"{value}\""));
    }
    if let Some(line) = between(help, "add, say, `", "`") {
        return with_settings(toml, &format!("[{}]\n{line}", between(help, "under [", "]")?));
    }
    if let Some(line) = between(help, "add `", "`").filter(|line| line.contains(" = "))
        && finding.code() == "missing-setting"
    {
        return with_settings(toml, &format!("[{}]\n{line}", key.rsplit_once('.')?.0));
    }
    let quoted = between(help, "write \"", "\"").or(between(help, "set it to \"", "\""));
    let code = between(help, "` as `", "`").or(between(help, "one quoted key: `", "`"));
    let text = quoted.map(|text| format!("\"{text}\"")).or(code.map(str::to_owned))?;
    let is_at_its_text = !help.contains("quoted key") || finding.edit().is_some();
    is_at_its_text.then_some(replaced(toml, bytes_of(toml, finding)?, &text))
}

#[test]
fn following_help_brings_no_new_error() {
    let applied = AtomicUsize::new(0);
    check_all(documents(), |(target, toml)| {
        let compiler = Compiler::new().target(target);
        let check = |text: &str| compiler.check([Input::new("a.toml", text)]).into_findings();
        let before = check(&toml);
        let count = |findings: &[Finding], like: &Finding| {
            findings
                .iter()
                .filter(|one| (one.code(), one.key()) == (like.code(), like.key()))
                .count()
        };
        for finding in &before {
            let Some(mended) = followed(&toml, finding) else { continue };
            applied.fetch_add(1, Ordering::Relaxed);
            let after = check(&mended);
            // A wrong key or type hides the faults of its own value, which the help leaves as it is.
            let was_hidden = |one: &Finding| {
                let line = |finding: &Finding| finding.location().map(Location::line);
                HIDE_THEIR_VALUE.contains(&finding.code()) && line(one) == line(finding)
            };
            let new_error = after
                .iter()
                .find(|one| one.is_error() && count(&before, one) == 0 && !was_hidden(one));
            if new_error.is_some() || count(&after, finding) >= count(&before, finding) {
                return Err(format!("{finding}\n{mended}{}", after[0]));
            }
        }
        Ok(())
    });
    let applied = applied.into_inner();
    assert!(applied > 100, "help was followed only {applied} times");
}
