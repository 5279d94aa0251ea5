//! `${VAR}`, as envsubst and Flux fill it in.

use touchpaper_core::Source;

use super::Part;

/// The parts of `source`, or `None` if it has no variable.
pub fn variables(source: Source<'_>) -> Option<Vec<Part<'_>>> {
    let text = source.text();
    let (mut parts, mut done) = (Vec::new(), 0);
    for (start, _) in text.match_indices("${") {
        let name = &text[start + 2..];
        let named = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let length = name.find(['}', '{', '\n']).filter(|end| name[*end..].starts_with('}'));
        if let Some(length) =
            length.filter(|_| named && start >= done && !text[..start].ends_with('$'))
        {
            let end = start + length + 3;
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
