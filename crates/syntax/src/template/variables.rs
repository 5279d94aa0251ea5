//! `${VAR}` and `$VAR`, as envsubst and Flux fill them in.

use touchpaper_core::Source;

use super::Part;

/// The parts of `source`, or `None` if it has no `${VAR}`.
pub fn variables(source: Source<'_>) -> Option<Vec<Part<'_>>> {
    split(source, braced)
}

/// The parts of `source`, or `None` unless it has a bare `$VAR` and names every variable in capitals.
pub fn shell_variables(source: Source<'_>) -> Option<Vec<Part<'_>>> {
    let is_terraform = source.text().split("${").skip(1).any(|name| bare(name).is_none());
    split(source, bare).filter(|_| !is_terraform)?;
    split(source, |rest| bare(rest).or_else(|| braced(rest)))
}

fn braced(rest: &str) -> Option<usize> {
    let name = rest.strip_prefix('{').filter(|name| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    })?;
    name.find(['}', '{', '\n']).filter(|end| name[*end..].starts_with('}')).map(|length| length + 2)
}

fn bare(rest: &str) -> Option<usize> {
    let length =
        rest.bytes().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')).count();
    rest.starts_with(|first: char| first.is_ascii_uppercase()).then_some(length)
}

/// `variable` is given the text after a `$`, and says how much of it is a variable.
fn split(source: Source<'_>, variable: fn(&str) -> Option<usize>) -> Option<Vec<Part<'_>>> {
    let text = source.text();
    let (mut parts, mut done) = (Vec::new(), 0);
    for (start, _) in text.match_indices('$') {
        let is_free = start >= done && !text[..start].ends_with('$');
        if let Some(length) = variable(&text[start + 1..]).filter(|_| is_free) {
            let end = start + 1 + length;
            parts
                .extend([Part::verbatim(source, done..start), Part::Hole(source.span(start..end))]);
            done = end;
        }
    }
    (done > 0).then(|| {
        parts.push(Part::verbatim(source, done..text.len()));
        parts
    })
}
