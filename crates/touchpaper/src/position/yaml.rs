//! A place in YAML: in settings under a `settings` key, or in a NodeSpec's own fields.

use super::line::{Path, Role, follow, indentation, split_unquoted, unquoted};

/// With the path, whether it lies in the settings. `above` is all the lines of `text` before the place, and `typed` its own line up to it.
pub(super) fn path(text: &str, above: &str, typed: &str) -> Option<(Path, bool)> {
    let (depth, content) = without_dash(typed);
    let mut path = follow(parents(above, depth), content, ':', None)?;
    let is_in_nodespec = document_at(text, above.len()).contains("touchpaper/v");
    // eksctl has them in a `bottlerocket` block, and a NodeSpec at the top or in a pool.
    let is_settings =
        |at: &usize| match path.keys[..=*at].iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [.., "bottlerocket", "settings"] => true,
            ["settings"] | ["pools", _, "settings"] => is_in_nodespec,
            _ => false,
        };
    let settings = (0..path.keys.len()).find(is_settings);
    if path.role == Role::Value && typed.ends_with(':') {
        return None;
    }
    if let Some(settings) = settings {
        path.keys.drain(..=settings);
    }
    (settings.is_some() || is_in_nodespec).then_some((path, settings.is_some()))
}

/// The document of `text` that holds the line which starts at byte `line`.
fn document_at(text: &str, line: usize) -> &str {
    let start = text[..line].rfind("\n---").unwrap_or(0);
    let end = text[line..].find("\n---").map_or(text.len(), |length| line + length);
    &text[start..end]
}

/// How deep the content of `line` stands, and that content.
fn without_dash(line: &str) -> (usize, &str) {
    let content = line.trim_start();
    let content = content.strip_prefix("- ").map_or(content, str::trim_start);
    (line.len() - content.len(), content)
}

/// The keys of the mappings that enclose a line of this depth, outermost first.
fn parents(above: &str, mut depth: usize) -> Vec<String> {
    let mut keys = Vec::new();
    for line in above.lines().rev().take_while(|line| !line.starts_with("---")) {
        let (own_depth, content) = without_dash(line);
        if content.is_empty() || content.starts_with('#') || own_depth >= depth {
            continue;
        }
        if let [(key, Some(_)), ..] = split_unquoted(content, &[':'])[..] {
            keys.push(unquoted(key).to_owned());
        }
        // A list may stand as deep as the key that holds it.
        depth = own_depth.min(indentation(line) + usize::from(own_depth > indentation(line)));
    }
    keys.reverse();
    keys
}
