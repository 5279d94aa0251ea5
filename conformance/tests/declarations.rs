//! Every example of the reference, and the conventions that declarations keep.

use touchpaper::{Compiler, Input, Resolver, Stage};
use touchpaper_conformance::{
    cases::{self, check_all},
    generate::{self, Dice},
};

/// These need input that cannot be shown, or more than one file or command. Other tests cover them.
const WITHOUT_EXAMPLES: [&str; 5] =
    ["ambiguous-node-class", "not-built-in", "not-renderable", "not-text", "too-large-for-ec2"];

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

#[test]
fn each_example_is_accepted_from_its_first_release_and_on_its_variants_only() {
    let compiler = Compiler::new();
    check_all(compiler.registry().settings(), |(_, setting)| {
        let toml = generate::write(&generate::example(&compiler, setting), &mut Dice(&[]));
        let refusals = |release: &str, variant| {
            let report = compiler
                .clone()
                .target(cases::target(Some(release), variant))
                .check([Input::new("example.toml", &*toml)]);
            let refusals = report
                .findings()
                .iter()
                .filter(|finding| matches!(finding.stage(), Stage::Input | Stage::Model));
            refusals.map(|finding| finding.code()).collect::<Vec<_>>()
        };
        for family in touchpaper::Variants::ALL.names() {
            let has_it = setting.variants().names().any(|own| own == family);
            if refusals("latest", Some(family)).contains(&"wrong-variant") == has_it
                || has_it && !refusals("latest", Some(family)).is_empty()
            {
                return Err(format!(
                    "{} on {family}: {:?}",
                    setting.path(),
                    refusals("latest", Some(family))
                ));
            }
        }
        let first = setting.first_release(setting.variants()).to_string();
        let is_gated = first == "1.0.0" || refusals("1.0.0", None).contains(&"setting-too-new");
        if is_gated && setting.description().ends_with('.') {
            Ok(())
        } else {
            Err(format!("{} is not gated or described", setting.path()))
        }
    });
}
