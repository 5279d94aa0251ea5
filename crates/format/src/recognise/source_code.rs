//! Settings in programs, scripts and configuration languages that no format reads.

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

/// Where `text` first has settings. Programs have a `settings.network` of their own, so it takes
/// more than the name of a table.
pub(super) fn find_settings(registry: &Registry, text: &str) -> Option<usize> {
    let names_bottlerocket = std::cell::LazyCell::new(|| signs::mentions_bottlerocket(text));
    let is_ours = |before: &str, after: &str| {
        let near = &after[..after.floor_char_boundary(REACH)];
        let mut steps = near
            .split(|letter| !is_in_key(letter) && letter != '.')
            .next()
            .unwrap_or_default()
            .split('.');
        let (Some(""), Some(table), key) = (steps.next(), steps.next(), steps.next()) else {
            return before.ends_with('[')
                && near.starts_with(']')
                && *names_bottlerocket
                && near.contains("motd");
        };
        let is_key = |key: &str| registry.knows(&[table, key]);
        let assigns_a_key = || {
            let mut left_sides = near.split('=').take(near.matches('=').count());
            left_sides.any(|left| {
                let word = left
                    .trim_end_matches([' ', '"', '\\'])
                    .rsplit(|letter| !is_in_key(letter))
                    .next()
                    .unwrap_or_default();
                // The word may follow an escaped line break.
                is_key(word) || word.strip_prefix('n').is_some_and(is_key)
            })
        };
        // No language but TOML has a dash in the steps of a path.
        let has_dash =
            table.contains('-') || key.is_some_and(|key| key.contains('-') && is_key(key));
        let is_header = before.ends_with('[');
        registry.knows(&[table])
            && (has_dash
                || is_header && (assigns_a_key() || *names_bottlerocket)
                || *names_bottlerocket && key.is_some_and(is_key))
    };
    let found = signs::around(text, "settings").find(|(before, after)| is_ours(before, after));
    found.map(|(before, _)| before.len())
}
