//! A place in TOML, which may be a whole file, a YAML block or a heredoc.

use super::line::{Path, Role, dotted_keys, follow, indentation};

/// `above` is all the lines before the place, and `typed` its own line up to it.
pub(super) fn path(above: &str, typed: &str) -> Option<Path> {
    let mut path = match typed.trim_start().strip_prefix('[') {
        Some(header) if header.contains(']') => return None,
        Some(header) => Path {
            role: Role::Table,
            ..follow(Vec::new(), header.trim_start_matches('['), '=', Some('.'))?
        },
        None => follow(header_above(above, typed), typed, '=', Some('.'))?,
    };
    (path.keys.first()? == "settings").then(|| {
        path.keys.remove(0);
        path
    })
}

/// The keys of the nearest header, unless the block or heredoc that holds it has ended since.
fn header_above(above: &str, typed: &str) -> Vec<String> {
    let mut least_indentation = indentation(typed);
    for line in above.lines().rev().map(|line| line.trim_start_matches('\u{feff}')) {
        let content = line.trim();
        let is_heredoc_marker =
            |text: &str| text.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
        match content
            .strip_prefix('[')
            .and_then(|rest| rest.trim_start_matches('[').split_once(']'))
        {
            _ if content.is_empty()
                || content.starts_with(['#', '%'])
                || content.starts_with("{{") => {}
            // An item of a list of lists has a comma or a quote where a header has none.
            Some((header, _)) if !header.starts_with(['"', '\'']) && !header.contains(',') => {
                let is_inside = indentation(line) <= least_indentation || !above.contains(": |");
                return if is_inside { dotted_keys(header) } else { Vec::new() };
            }
            _ if is_heredoc_marker(content)
                || content.contains("<<")
                || content.contains(": |") =>
            {
                break;
            }
            _ => least_indentation = least_indentation.min(indentation(line)),
        }
    }
    Vec::new()
}
