//! `touchpaper explain`

use std::io::{self, Write};

use anyhow::{Result, bail};
use touchpaper::{Compiler, Registry, Rule, explain_rule, explain_setting, section::Setting};
use touchpaper_core::did_you_mean;

use crate::{Status, output};

/// More settings than this are listed rather than described.
const MOST_DESCRIBED: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  touchpaper explain settings.kubernetes.max-pods
  touchpaper explain registryPullQPS
  touchpaper explain gpu
  touchpaper explain reboot-loop")]
pub(crate) struct Args {
    /// A setting, kubelet's name for one, a word to search for, or a finding's code. Without one, the codes are listed
    #[arg(value_name = "KEY|CODE")]
    subject: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let compiler = Compiler::new();
    let rules = compiler.rules();
    let Some(subject) = args.subject else {
        output::print(|out| {
            rules.iter().try_for_each(|rule| writeln!(out, "{:30} {}", rule.code(), rule.summary()))
        })?;
        return Ok(Status::Fine);
    };
    let rule = rules.iter().find(|rule| rule.code() == subject);
    let settings = find_settings(compiler.registry(), &subject);
    if rule.is_none() && settings.is_empty() {
        let paths: Vec<String> =
            compiler.registry().settings().map(|(_, setting)| setting.path()).collect();
        let words = paths
            .iter()
            .flat_map(|path| path.split('.'))
            .chain(rules.iter().map(|rule| rule.code()));
        let hint = did_you_mean(subject.rsplit('.').next().unwrap_or_default(), words);
        bail!(
            "`{subject}` is neither a setting nor a finding's code; {}",
            hint.unwrap_or("try part of a name, or a word of its description".into())
        );
    }
    output::print(|out| match rule {
        Some(rule) => describe_rule(out, rule),
        None if settings.len() > MOST_DESCRIBED => settings.iter().try_for_each(|setting| {
            writeln!(out, "{}\n    {}", setting.path(), setting.description())
        }),
        None => settings.iter().try_for_each(|setting| describe_setting(out, setting, &subject)),
    })?;
    Ok(Status::Fine)
}

fn find_settings<'r>(registry: &'r Registry, subject: &str) -> Vec<&'r Setting> {
    let subject = subject.replace(['"', '\''], "");
    let keys: Vec<&str> =
        subject.strip_prefix("settings.").unwrap_or(&subject).split('.').collect();
    // The last key, such as a sysctl's name, may itself hold dots.
    let exact = (0..keys.len())
        .rev()
        .find_map(|last| registry.setting(&[&keys[..last], &[&keys[last..].join(".")]].concat()));
    if let Some(setting) = exact.or_else(|| registry.called_elsewhere(&subject)) {
        return vec![setting];
    }
    let fold = |text: &str| text.replace(['-', '_', '"', ' '], "").replace("[]", "").to_lowercase();
    let below_table = |setting: &Setting| {
        let path = setting.path().replace("[]", "");
        let mut own = path.split('.').skip(1);
        keys.iter().all(|key| own.next().is_some_and(|own| own == *key || own == "<name>"))
    };
    let settings = || registry.settings().map(|(_, setting)| setting);
    let is_named = |setting: &&Setting| {
        let ends_with_it = setting.path().rsplit('.').next().map(fold) == Some(fold(&subject));
        below_table(setting) || ends_with_it
    };
    let named: Vec<_> = settings().filter(is_named).collect();
    if !named.is_empty() {
        return named;
    }
    let mentions_it = |setting: &&Setting| {
        let names = [Some(setting.path()), setting.other_spelling().map(str::to_owned)];
        names.iter().flatten().any(|name| fold(name).contains(&fold(&subject)))
            || starts_a_word(&setting.description(), &subject)
    };
    settings().filter(mentions_it).collect()
}

/// Whether `words` occur in `text` at the start of a word, in any case.
fn starts_a_word(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    text.match_indices(&words.to_lowercase())
        .any(|(start, _)| !text[..start].ends_with(char::is_alphanumeric))
}

fn describe_setting(out: &mut dyn Write, setting: &Setting, subject: &str) -> io::Result<()> {
    let (path, subject) = (setting.path(), subject.replace(['"', '\''], ""));
    let table = path.strip_suffix("<name>").and_then(|table| table.strip_prefix("settings."));
    let last_key = table.and_then(|table| Some(subject.split_once(table)?.1));
    writeln!(out, "{}", explain_setting(setting, last_key))
}

fn describe_rule(out: &mut dyn Write, rule: &Rule) -> io::Result<()> {
    let command = format!("`touchpaper check {} {}`", rule.example_flags(), rule.example_file());
    write!(out, "{}", explain_rule(rule, &command.replace("  ", " ")))
}
