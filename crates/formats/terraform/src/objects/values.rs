//! The text of a chart's values, with a placeholder for whatever in it is not known.

use touchpaper_core::{Fingerprint, HOLE, Source, Sources, Unknown};
use touchpaper_lang_terraform::{Shape, Term, parts::supplied};
use touchpaper_syntax::template::{self, Part};

/// `text` as YAML, unless something unknown in it could add keys beside those that are seen.
pub(super) fn as_yaml<'s>(sources: &'s Sources, text: &Term<'s>) -> Option<Source<'s>> {
    let parts = text.as_parts()?.iter().flat_map(|part| straightened(sources, text, part));
    let source = template::render(sources, &Vec::from_iter(parts), false).each.pop()?.source;
    keeps_its_shape(source.text()).then_some(source)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A conditional or a loop of `whole` as one placeholder, on a line of its own if it writes lines.
fn straightened<'s>(sources: &Sources, whole: &Term<'s>, part: &Part<'s>) -> Vec<Part<'s>> {
    let branches = match part {
        Part::Text(..) | Part::Hole(_) => return vec![part.clone()],
        Part::If(_, then, otherwise) => vec![then, otherwise],
        Part::Repeat(body) => vec![body],
    };
    let written: String = branches.into_iter().map(|branch| without_breaks(branch)).collect();
    let inputs = if matches!(part, Part::Repeat(_)) && !written.contains(HOLE) {
        // Nothing in the loop shows what decides its length.
        whole.fingerprint(sources)
    } else {
        let own = Term::leaf(Shape::Text(vec![part.clone()]), whole.span);
        Fingerprint::of("a stretch of text").and(own.fingerprint(sources))
    };
    let hole = Part::Hole(sources.unknown(Unknown::placeholder(whole.span).computed_from(inputs)));
    if !written.contains('\n') {
        return vec![hole];
    }
    // A list may stand level with its key, and a plain value may not.
    let margin_of =
        |line: &str| indentation(line) + usize::from(line.trim_start().starts_with('-'));
    let margin = written.lines().filter(|line| !line.trim().is_empty()).map(margin_of).min();
    let margin = " ".repeat(margin.unwrap_or(0));
    vec![supplied(&format!("\n{margin}"), whole.span), hole, supplied("\n", whole.span)]
}

/// The text of all the branches of `parts`, with nothing put between them.
fn without_breaks(parts: &[Part<'_>]) -> String {
    let of_part = |part: &Part<'_>| match part {
        Part::Text(text, ..) => text.to_string(),
        Part::Hole(_) => HOLE.to_string(),
        Part::If(_, then, otherwise) => without_breaks(then) + &without_breaks(otherwise),
        Part::Repeat(body) => without_breaks(body),
    };
    parts.iter().map(of_part).collect()
}

/// Whether each placeholder that starts a line is in a block of text, or is all that its key holds.
fn keeps_its_shape(yaml: &str) -> bool {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines: Vec<&str> = yaml.lines().filter(is_content).map(str::trim_end).collect();
    let mut block_at = None;
    for (number, line) in lines.iter().enumerate() {
        let depth = indentation(line);
        if block_at.take_if(|opened| depth <= *opened).is_none() && block_at.is_some() {
            continue;
        }
        if line.trim_end_matches(['-', '+']).ends_with(['|', '>']) {
            block_at = Some(depth);
        } else if line.trim_start().starts_with(HOLE) && !line.contains(':') {
            let key =
                number.checked_sub(1).map(|before| lines[before]).filter(|key| key.ends_with(':'));
            let next = lines.get(number + 1).map_or(0, |next| indentation(next));
            if !key.is_some_and(|key| depth > indentation(key) && next <= indentation(key)) {
                return false;
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_may_be_a_value_but_never_further_keys() {
        for (yaml, expected) in [
            ("a: @\n", true),
            ("a:\n  @\nb: 1\n", true),
            ("a: |\n  x = 1\n  @\nb: 1\n", true),
            ("a: |\n  x = 1\n@\n", false),
            ("a:\n  b: 1\n  @\n", false),
            ("a:\n  @\n  b: 1\n", false),
            ("@\n", false),
        ] {
            assert_eq!(keeps_its_shape(&yaml.replace('@', &HOLE.to_string())), expected, "{yaml}");
        }
    }
}
