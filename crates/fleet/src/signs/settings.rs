//! Tells Bottlerocket's settings from other text, without parsing it.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use touchpaper_core::{Guess, HOLE, Registry, closest};

use super::words::contains;

/// A near miss this long is no other program's word.
const TELLING_LENGTH: usize = 8;

/// Whether `text` is meant for another operating system, whatever else it holds.
pub fn is_for_another_os(text: &str) -> bool {
    let starts = ["#cloud-config", "MIME-Version", "Content-Type:", "--", "<powershell>"];
    is_script(text) || starts.iter().any(|start| text.trim_start().starts_with(start))
}

/// Whether `text` starts with `#!`, and settings do not follow. The CDK starts those so too, and to a
/// node that is a comment.
pub(crate) fn is_script(text: &str) -> bool {
    text.trim_start().starts_with("#!") && !first_statement(text).starts_with("[settings")
}

/// Whether `text` is settings inside MIME or inside base64, neither of which a node takes off.
pub(crate) fn wraps_settings(registry: &Registry, text: &str) -> bool {
    let is_mime = ["MIME-Version", "Content-Type"].iter().any(|start| text.starts_with(start));
    if is_mime {
        return !text.contains("#!") && holds_settings(registry, text);
    }
    let plain = crate::unwrap_base64(text.as_bytes()).unwrap_or_default();
    looks_like_settings(registry, &String::from_utf8_lossy(&plain), false)
}

/// The first line that is not blank, a comment or only blanks.
pub fn first_statement(text: &str) -> &str {
    let mut lines = text.lines().map(|line| line.trim_matches([' ', '\t', '\u{feff}', HOLE]));
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default()
}

/// The key that `line` sets, if it could be a line of TOML.
fn assigned_key(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim();
    let is_spaced = key.contains([' ', ':']) && !key.contains(['"', '\'', '.']);
    (!key.starts_with('-') && !is_spaced).then_some(key)
}

/// The first few parts of a dotted key or of the inside of a header.
fn parts(dotted: &str) -> impl Iterator<Item = &str> {
    dotted.split('.').take(3).map(|part| part.trim_matches([' ', '\t', '"', '\'']))
}

/// A header or an assignment, as the start of its full path.
struct Statement<'t> {
    path: Vec<&'t str>,
    /// How many parts of the path are written on this line.
    own_parts: usize,
    is_header: bool,
}

/// The lines of `text` that look like TOML, less those inside a string of several lines.
fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let (mut header, mut open_fence) = (Vec::new(), None);
    text.lines().filter_map(move |line| {
        let line = line.trim_start_matches(['\u{feff}', ' ', '\t', HOLE]);
        if open_fence.is_some() {
            open_fence = fence_left_open(line, open_fence);
            return None;
        }
        if line.starts_with('#') {
            return None;
        }
        if line.starts_with('[') {
            header = parts(line.trim_start_matches('[').split(']').next()?).collect();
            return Some(Statement {
                path: header.clone(),
                own_parts: header.len(),
                is_header: true,
            });
        }
        open_fence = fence_left_open(line, None);
        let own: Vec<&str> = parts(line.split_once('=')?.0).collect();
        // Repeating `settings` under a header of ours is a common slip.
        let is_from_root = own[0] == "settings" && header.first().is_none_or(|top| *top == own[0]);
        let mut path = if is_from_root { own.clone() } else { [&header[..], &own].concat() };
        if path == ["settings"] {
            let inline = line.split(['=', '{']).map(str::trim).filter(|word| !word.is_empty());
            path.extend(inline.skip(1).take(2).flat_map(parts));
            return Some(Statement { own_parts: 1, path, is_header: false });
        }
        Some(Statement { path, own_parts: own.len(), is_header: false })
    })
}

/// The quotes of the string of several lines that is open at the end of `line`, given the one that
/// is `open` at its start.
pub fn fence_left_open(mut line: &str, mut open: Option<&'static str>) -> Option<&'static str> {
    const FENCES: [&str; 2] = ["\"\"\"", "'''"];
    loop {
        let next_quote = line.find(['"', '\'']).map(|at| &line[at..]);
        let Some(rest) = next_quote else { return open };
        match FENCES
            .into_iter()
            .find(|fence| rest.starts_with(fence) && open.is_none_or(|open| open == *fence))
        {
            Some(fence) => (open, line) = (open.xor(Some(fence)), &rest[fence.len()..]),
            None => line = &rest[1..],
        }
    }
}

/// The real table below `settings` that `name` is, or is a near miss of.
fn table_meant<'n>(registry: &Registry, name: &'n str) -> Option<&'n str> {
    if registry.knows(&[name]) {
        return Some(name);
    }
    match registry.guess(&[], name) {
        Some(Guess::Misspelt(meant)) if !name.contains(HOLE) => Some(meant),
        _ => None,
    }
}

impl Statement<'_> {
    fn is_ours(&self, registry: &Registry) -> bool {
        let [first, name, rest @ ..] = self.path.as_slice() else { return false };
        let is_exact = *first == "settings";
        let is_a_key = touchpaper_core::is_made_of(first, b"-_");
        if !is_exact && (!is_a_key || closest(first, ["settings"]).is_none()) {
            return false;
        }
        let Some(table) = table_meant(registry, name) else { return false };
        let is_near_a_key = |key: &str| {
            key.len() >= TELLING_LENGTH
                && matches!(registry.guess(&[table], key), Some(Guess::Misspelt(_)))
        };
        let has_real_key =
            rest.first().is_some_and(|key| registry.knows(&[table, key]) || is_near_a_key(key));
        let is_telling = table.len() >= TELLING_LENGTH;
        if self.own_parts < self.path.len() && !self.is_header {
            // Other programs have a `[settings]` table too, but not with these in it.
            let is_unmistakable =
                ["motd", "kubernetes", "host-containers", "kernel"].contains(name);
            return has_real_key || is_unmistakable;
        }
        has_real_key || is_telling || is_exact && table == *name
    }
}

/// Whether a line of `text` opens or sets something in a real table below `settings`, or misses
/// that by a slip.
pub fn holds_settings(registry: &Registry, text: &str) -> bool {
    may_say_settings(text) && statements(text).any(|statement| statement.is_ours(registry))
}

/// Whether any line of `text` has a key that is, or may be meant as, one of ours.
pub(crate) fn has_any_key(registry: &Registry, text: &str) -> bool {
    const MOST_LINES: usize = 200;
    let is_ours = |key: &&str| {
        key.contains(HOLE)
            || closest(key, ["settings"]).is_some()
            || registry.knows(&[key])
            || registry.knows(&["kubernetes", key])
            || registry.guess(&["kubernetes"], key).is_some()
    };
    contains(text, "[settings")
        || statements(text).take(MOST_LINES).any(|statement| statement.path.iter().any(is_ours))
}

/// One slip leaves one half of the word whole.
fn may_say_settings(text: &str) -> bool {
    ["sett", "ings", "etti", "SETT"].iter().any(|part| contains(text, part))
}

/// Whether settings may stand anywhere in `text`, even in a quoted string.
pub fn mentions_settings(registry: &Registry, text: &str) -> bool {
    static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("settings"));
    WORD.find_iter(text.as_bytes()).any(|at| {
        let (is_header, rest) = (text[..at].ends_with('['), &text[at + WORD.needle().len()..]);
        // `advanced_settings.network` and `.Values.settings.aws` are other things.
        if text[..at].ends_with(['_', '.']) {
            return false;
        }
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        match rest.strip_prefix('.').map(|path| path.trim_start_matches(['"', '\'', '\\'])) {
            Some(path) => {
                is_header
                    || registry.knows(&[path
                        .split(|letter| !is_in_name(letter))
                        .next()
                        .unwrap_or_default()])
            }
            None => is_header && rest.starts_with(']'),
        }
    })
}

/// Whether text is Bottlerocket's by its looks alone. With `may_lead`, it may start with the keys
/// that follow `[settings.kubernetes]`.
pub fn looks_like_settings(registry: &Registry, text: &str, may_lead: bool) -> bool {
    let first = first_statement(text);
    let key = assigned_key(first);
    let leads = key
        .and_then(|key| parts(key).next())
        .is_some_and(|key| registry.knows(&["kubernetes", key]));
    // A script or a YAML file may have settings inside it, and is not TOML for all that.
    (first.starts_with('[') && !first.starts_with("[ ") || key.is_some())
        && !is_for_another_os(text)
        && (may_lead && leads || holds_settings(registry, text))
}

/// Like [`holds_settings`], but a lone header may be something to search for, and
/// `settings.aws.name=x` is for Helm.
pub fn is_settings_document(registry: &Registry, text: &str) -> bool {
    (text.trim().contains('\n') || text.contains(" = ")) && holds_settings(registry, text)
}

/// Whether a file that was merely found is user data, however broken. In `text`, each blank of a
/// template is a [`HOLE`]. Its name may say that it `is_toml`, and that it is user data.
pub fn is_user_data_file(
    registry: &Registry,
    text: &str,
    is_toml: bool,
    name_says_so: bool,
) -> bool {
    if !is_toml
        && !looks_like_settings(registry, text, false)
        && !first_statement(text).starts_with('[')
    {
        return false;
    }
    // An image's own defaults have settings beside tables that no user data has.
    let is_for_a_build = |statement: Statement<'_>| {
        statement.is_header
            && matches!(
                statement.path[..],
                ["metadata", "settings", ..] | ["services" | "configuration-files", _, ..]
            )
    };
    if statements(text).any(is_for_a_build) || !name_says_so && is_another_programs(registry, text)
    {
        return false;
    }
    let bears_out_the_name = |statement: Statement<'_>| match statement.path.as_slice() {
        [first, ..] if statement.is_header && closest(first, ["settings"]).is_some() => true,
        [table, key, ..] => registry.knows(&[table, key]),
        _ => false,
    };
    holds_settings(registry, text) && (is_toml || !is_for_another_os(text))
        || name_says_so && statements(text).any(bears_out_the_name)
}

/// Whether `text` shares only the name of a table with us, such as `[settings.network]`. It has no
/// key like one of ours, and it has keys or tables that are nothing like ours.
fn is_another_programs(registry: &Registry, text: &str) -> bool {
    let is_like_a_key = |statement: Statement<'_>| match statement.path[..] {
        [_, table, ..] if table.len() >= TELLING_LENGTH && statement.is_ours(registry) => true,
        [_, table, key, ..] => table_meant(registry, table).is_some_and(|table| {
            registry.knows(&[table, key]) || registry.guess(&[table], key).is_some()
        }),
        [_, table] if statement.is_header => table == "kernel",
        _ => !statement.is_header && statement.is_ours(registry),
    };
    let is_foreign = |statement: Statement<'_>| match statement.path[..] {
        _ if !statement.is_header => true,
        ["settings", table, ..] => {
            registry.guess(&[], table).is_none() && !registry.knows(&[table])
        }
        [first, ..] => closest(first, ["settings"]).is_none() && !registry.knows(&[first]),
        [] => false,
    };
    !statements(text).any(is_like_a_key) && statements(text).any(is_foreign)
}
