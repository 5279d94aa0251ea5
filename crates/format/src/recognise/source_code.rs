//! Settings in programs, scripts and configuration languages that no format reads.

use std::cell::LazyCell;

use touchpaper_core::Registry;
use touchpaper_fleet::signs;

use super::names::has_ending;

const SCRIPTS: [&str; 5] = ["bash", "mk", "ps1", "sh", "zsh"];
#[rustfmt::skip]
const PROGRAMS: [&str; 19] = [
    "cjs", "clj", "cs", "ex", "fs", "go", "groovy", "java", "js", "kt", "kts", "mjs", "mts", "php", "py", "rb", "rs",
    "scala", "ts",
];
const CONFIGURATION: [&str; 9] =
    ["cue", "dhall", "jsonnet", "k", "libsonnet", "ncl", "nix", "pkl", "star"];

/// How far after its header a table's first key is looked for.
const REACH: usize = 400;

pub(super) fn is_script(name: &str) -> bool {
    has_ending(name, &SCRIPTS)
        || ["Makefile", "Justfile", "justfile"].iter().any(|own| name.ends_with(own))
}

/// Why settings in a file of this name are not checked, if it is such a file.
pub(super) fn reason_for(name: &str) -> Option<&'static str> {
    Some(if has_ending(name, &PROGRAMS) {
        "this program writes settings, and is not run; check what it writes, such as the output of `cdk synth`"
    } else if is_script(name) {
        "this script writes settings, and is not run; pipe what it writes into `touchpaper check -`"
    } else if has_ending(name, &CONFIGURATION) {
        "this language is not evaluated; pipe what it prints into `touchpaper check -`"
    } else if name.ends_with(".tf.json") || name.ends_with(".tofu.json") {
        "Terraform in JSON is not evaluated; check a plan instead: `terraform show -json tfplan | touchpaper check -`"
    } else {
        return None;
    })
}

fn is_in_key(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '-'
}

/// Where `text` first has settings, outside a comment.
pub(crate) fn find_settings(registry: &Registry, text: &str) -> Option<usize> {
    let names_bottlerocket = LazyCell::new(|| signs::mentions_bottlerocket(text));
    let is_ours = |(before, after): &(&str, &str)| {
        let near = &after[..after.floor_char_boundary(REACH)];
        let Some(path) = near.strip_prefix('.') else { return false };
        let mut steps = path
            .split(|letter| !is_in_key(letter) && letter != '.')
            .next()
            .unwrap_or_default()
            .split('.');
        let Some(table) = steps.next().filter(|table| registry.knows(&[table])) else {
            return false;
        };
        let key = steps.next().filter(|key| registry.knows(&[table, key]));

        // Programs have a `settings.network` of their own, but no dash in such a path.
        let is_telling = table.contains('-')
            || key.is_some_and(|key| key.contains('-') || *names_bottlerocket)
            || before.ends_with('[')
                && (assigns_a_key(registry, table, key, near) || *names_bottlerocket);
        is_telling && !is_in_comment(before)
    };
    signs::around(text, "settings").find(is_ours).map(|(before, _)| before.len())
}

/// Whether `text`, which follows the header of `table`, sets one of its keys. Below `key` they are the user's own.
fn assigns_a_key(registry: &Registry, table: &str, key: Option<&str>, text: &str) -> bool {
    text.match_indices(" = ").any(|(at, _)| {
        let left = &text[..at];
        let word = left.rsplit(|letter| !is_in_key(letter)).next().unwrap_or_default();
        // The word may follow an escaped line break.
        let is_key =
            [word, word.trim_start_matches('n')].iter().any(|word| registry.knows(&[table, word]));
        is_key || key.is_some() && left.ends_with('"')
    })
}

/// Whether the line that `before` ends in is a comment, in any of the usual languages.
fn is_in_comment(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    let line = near.rsplit('\n').next().unwrap_or(near).trim_start();
    ["# ", "//", "* ", "/*"].iter().any(|mark| line.starts_with(mark)) || line == "#["
}
