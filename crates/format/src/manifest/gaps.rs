//! Which of the lines that a template fills in could hold something that a rule reads.

use touchpaper_core::{Source, Span};
use touchpaper_syntax::template::GAP;

use crate::recognise::Kind;

/// The gaps of `source`, but for those that are indented below a field which no rule reads. A gap is a
/// comment to YAML, so only the lines say where it stands.
pub(crate) fn that_may_matter(
    kinds: impl Iterator<Item = Kind> + Clone,
    source: Source<'_>,
) -> Vec<Span> {
    let (mut gaps, mut start) = (Vec::new(), 0);
    for document in source.text().split_inclusive("\n---") {
        let name = document.lines().find_map(|line| line.strip_prefix("kind:")).map(str::trim);
        let kind = kinds.clone().find(|kind| Some(kind.name) == name);
        let unread = kind.map_or(&[][..], |kind| kind.unread_fields);
        let mut parents: Vec<(usize, &str)> = Vec::new();
        for line in document.split_inclusive('\n') {
            let content = line.trim_start();
            let indentation = line.len() - content.len();
            // A list may stand as deep as the key that holds it.
            let depth = indentation + usize::from(content.starts_with("- "));
            let enclosing = parents.partition_point(|(own, _)| *own < depth);
            if !unread.iter().any(|path| lies_below(&parents[..enclosing], path)) {
                let places = line.match_indices(GAP).map(|(at, _)| start + at);
                gaps.extend(places.map(|at| source.span(at..at + GAP.len())));
            }
            if let Some((key, _)) = content.split_once(':').filter(|_| !content.starts_with('#')) {
                parents.truncate(enclosing);
                parents.push((depth, key));
            }
            start += line.len();
        }
    }
    gaps
}

fn lies_below(parents: &[(usize, &str)], path: &str) -> bool {
    let mut keys = parents.iter().map(|(_, key)| *key);
    path.split('.').all(|step| keys.next() == Some(step))
}
