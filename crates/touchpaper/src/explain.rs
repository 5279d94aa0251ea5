//! Settings and rules, described for people.

use touchpaper_core::{Rule, Setting};

/// All that is declared of `setting`, with an example, as lines of plain text.
/// Where the user chooses the last key, as for a sysctl, `last_key` picks the default to give.
pub fn explain_setting(setting: &Setting, last_key: Option<&str>) -> String {
    let mut text = format!("{}\n\n{}\n\n", setting.path(), setting.description());
    for (label, fact) in setting.facts_for(last_key) {
        text += &format!("  {:15} {fact}\n", format!("{label}:"));
    }
    text + &example("Example", &setting.example_toml())
}

/// What breaking `rule` does, with a failing and a corrected example, as lines of plain text.
/// `checked_by` is what to call the check of the failing one.
pub fn explain_rule(rule: &Rule, checked_by: &str) -> String {
    let (code, severity, stage) = (rule.code(), rule.severity(), rule.stage());
    let mut text = format!("{code} ({severity}, at stage {stage})\n\n{}\n", rule.explanation());
    if let Some((failing, corrected)) = rule.example_pair() {
        text += &example(&format!("{checked_by} reports this"), failing);
        text += &example("Corrected", corrected);
    }
    text
}

fn example(title: &str, text: &str) -> String {
    let indented = text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
    format!("\n{title}:\n\n{}", indented.collect::<String>())
}
