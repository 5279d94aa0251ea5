//! Every example of the reference, and the conventions that declarations keep.

use touchpaper::{Compiler, Input, Release, Resolver, Stage, Target, Variants, section::Setting};
use touchpaper_conformance::{
    cases::{self, check_all},
    generate::{self, Dice},
};

/// These need input that cannot be shown, or more than one file or command. Other tests cover them.
const WITHOUT_EXAMPLES: &[&str] = &[
    "chart-fails",
    "empty-input",
    "gzip-member-dropped",
    "ambiguous-node-class",
    "not-built-in",
    "not-renderable",
    "not-text",
    "too-large-for-ec2",
];

struct EmptyFolder;

impl Resolver for EmptyFolder {
    fn file(&self, _: &str, _: &str) -> std::io::Result<String> {
        Err(std::io::ErrorKind::NotFound.into())
    }

    fn env(&self, _: &str) -> Option<String> {
        None
    }
}

#[test]
fn each_rule_reports_its_failing_example_and_passes_the_corrected_one() {
    check_all(Compiler::new().rules(), |rule| {
        let code = rule.code();
        let Some((failing, corrected)) = rule.example_pair() else {
            return if WITHOUT_EXAMPLES.contains(&code) {
                Ok(())
            } else {
                Err(format!("{code} has no examples"))
            };
        };
        let flag =
            |name: &str| rule.example_flags().split(' ').skip_while(|word| *word != name).nth(1);
        let compiler = Compiler::new()
            .target(cases::target(flag("--os-version"), flag("--variant")))
            .resolver(EmptyFolder);
        let profile = flag("--profile").map(|name| name.parse().unwrap());
        let compiler = profile.into_iter().fold(compiler, Compiler::profile);
        let [failing, corrected] = [failing, corrected]
            .map(|text| compiler.check([Input::new(rule.example_file(), text)]).into_findings());
        let is_reported = failing.iter().any(|finding| {
            finding.code() == code
                && finding.severity() == rule.severity()
                && finding.help().is_some()
        });
        if is_reported && corrected.is_empty() {
            Ok(())
        } else {
            Err(format!("{code}: {failing:?}, and corrected: {corrected:?}"))
        }
    });
}

#[test]
fn codes_are_unique_and_in_kebab_case() {
    let codes: Vec<_> = Compiler::new().rules().into_iter().map(|rule| rule.code()).collect();
    assert!(codes.is_sorted_by(|left, right| left < right), "{codes:?}");
    assert!(codes.concat().bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')));
}

/// Examples that are written in a form younger than their setting, and the older form.
const FIRST_FORMS: [(&str, &str); 2] = [
    (
        "settings.container-registry.mirrors",
        "settings.container-registry.mirrors.\"docker.io\" = [\"https://mirror.example.com\"]",
    ),
    (
        "settings.kubernetes.node-taints.<name>",
        "settings.kubernetes.node-taints.dedicated = \"gpu:NoSchedule\"",
    ),
];

/// A release that is older than `release` and no older than any other that is.
fn just_before(release: Release) -> Option<Release> {
    let numbers: Vec<u16> = release.to_string().split('.').flat_map(str::parse).collect();
    match numbers[..] {
        [_, 0, 0] => None,
        [major, minor, 0] => Some(Release::new(major, minor - 1, u16::MAX)),
        [major, minor, patch] => Some(Release::new(major, minor, patch - 1)),
        _ => panic!("{release} is no numbered release"),
    }
}

/// The releases at each edge of a setting's life on one family, and the code that refuses it there.
fn edges(setting: &Setting, family: Variants) -> Vec<(Option<Release>, Option<&'static str>)> {
    if !family.within(setting.variants()) {
        return vec![(Some(Release::LATEST), Some("wrong-variant"))];
    }
    let first = setting.first_release(family);
    let mut edges = vec![(just_before(first), Some("setting-too-new")), (Some(first), None)];
    match setting.removal().filter(|(lost, _)| family.within(*lost)) {
        Some((_, end)) => {
            edges.extend([(just_before(end), None), (Some(end), Some("wrong-variant"))])
        }
        None => edges.push((Some(Release::LATEST), None)),
    }
    edges
}

#[test]
fn each_example_is_accepted_from_its_first_release_and_on_its_variants_only() {
    let compiler = Compiler::new();
    check_all(compiler.registry().settings(), |(_, setting)| {
        let example = generate::write(&generate::example(&compiler, setting), &mut Dice(&[]));
        let first_form = FIRST_FORMS.iter().find(|(path, _)| *path == setting.path());
        for name in Variants::ALL.names() {
            let family: Target = name.parse().unwrap();
            for (release, expected) in edges(setting, family.variants()) {
                let Some(release) = release else { continue };
                let toml = match first_form {
                    Some((_, older)) if release != Release::LATEST => *older,
                    _ => &example,
                };
                let report = compiler
                    .clone()
                    .target(family.with_release(release))
                    .check([Input::new("example.toml", toml)]);
                let refusal = report
                    .findings()
                    .iter()
                    .find(|finding| matches!(finding.stage(), Stage::Input | Stage::Model));
                if refusal.map(|finding| finding.code()) != expected {
                    return Err(format!("{} on {name} {release}: {refusal:?}", setting.path()));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn each_description_is_a_sentence() {
    for (_, setting) in Compiler::new().registry().settings() {
        assert!(setting.description().ends_with('.'), "{}", setting.path());
    }
}

#[test]
fn each_name_from_elsewhere_leads_to_its_setting() {
    let compiler = Compiler::new();
    let settings = compiler.registry().settings();
    let names = settings
        .flat_map(|(_, setting)| setting.names_elsewhere().iter().map(move |name| (setting, name)));
    check_all(names, |(setting, name)| {
        let toml = format!("[settings.kubernetes]\n{name} = 1\n");
        let report = compiler.check([Input::new("example.toml", toml)]);
        let path = setting.path();
        let table = path.split(".<name>").next().unwrap();
        match report.findings() {
            [only] if only.help().is_some_and(|help| help.contains(table)) => Ok(()),
            other => Err(format!("{name}: {other:?}")),
        }
    });
}
