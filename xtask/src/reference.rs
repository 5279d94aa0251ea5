//! The reference pages, from the declarations.

use touchpaper::{Compiler, Release, Rule, section::Setting};

const GENERATED: &str =
    "<!-- Made by `cargo xtask docs` from the declarations. Edit those, not this. -->";

pub(crate) fn settings(compiler: &Compiler) -> String {
    let registry = compiler.registry();
    let links: Vec<_> =
        registry.sections().map(|section| format!("[{0}](#{0})", section.name())).collect();
    let mut page = format!(
        "{GENERATED}\n\n# Settings\n\nThe {} settings of Bottlerocket up to {}, by section. `touchpaper explain NAME` shows the same. \
         [Evidence](evidence.md) says how far they are proven.\n\n\
         `<name>` is a key that you choose, and `[]` is an item of a list of tables. Each example is one that the model accepts; \
         some need a companion setting before a node can use them.\n\n{}\n",
        registry.settings().count(),
        Release::NEWEST_KNOWN,
        links.join(" · ")
    );
    for section in registry.sections() {
        page += &format!("\n## {}\n", section.name());
        page.extend(
            registry
                .settings()
                .filter(|(owner, _)| *owner == section.name())
                .map(|(_, own)| setting(own)),
        );
    }
    page
}

fn setting(setting: &Setting) -> String {
    let facts: String =
        setting.facts().iter().map(|(label, text)| format!("- {label}: {text}\n")).collect();
    format!(
        "\n### `{}`\n\n{}\n\n{facts}\n```toml\n{}```\n",
        setting.path(),
        setting.description(),
        setting.example_toml()
    )
}

pub(crate) fn findings(compiler: &Compiler) -> String {
    let rules = compiler.rules();
    let row = |rule: &&Rule| {
        format!(
            "| [`{0}`](#{0}) | {1} | {2} | {3} |\n",
            rule.code(),
            rule.severity(),
            rule.stage(),
            rule.summary()
        )
    };
    format!(
        "{GENERATED}\n\n# Findings\n\nEvery code that Touchpaper reports. `touchpaper explain CODE` shows the same, and \
         [Checking](checking.md#findings) explains severities and stages.\n\n\
         | Code | Severity | Stage | Summary |\n|---|---|---|---|\n{}{}",
        rules.iter().map(row).collect::<String>(),
        rules.iter().copied().map(rule).collect::<String>()
    )
}

fn rule(rule: &Rule) -> String {
    let examples = rule.example_pair().map(|(failing, corrected)| {
        let language = rule.example_file().rsplit('.').next().unwrap_or_default();
        let flags = if rule.example_flags().is_empty() { String::new() } else { format!(" with `{}`", rule.example_flags()) };
        format!("\nReported{flags}:\n\n```{language}\n{failing}```\n\nCorrected:\n\n```{language}\n{corrected}```\n")
    });
    format!("\n## {}\n\n{}\n{}", rule.code(), rule.explanation(), examples.unwrap_or_default())
}
