//! Go templates, as far as Helm charts need: which text is conditional, and which is unknown.

use touchpaper_core::{Source, limits};

use super::{Condition, Part};

/// A block that awaits its `end`.
struct Block<'s> {
    outer: Vec<Part<'s>>,
    opening: Opening<'s>,
    /// It came from `else if`, so its `end` also ends the block around it.
    chained: bool,
}

enum Opening<'s> {
    If(Condition),
    Else(Condition, Vec<Part<'s>>),
    Range,
    Define,
}

/// The parts of `source`, or `None` if its blocks do not balance or are nested too deeply.
pub fn go_template(source: Source<'_>) -> Option<Vec<Part<'_>>> {
    let text = source.text();
    let (mut parts, mut blocks, mut done) = (Vec::new(), Vec::new(), 0);
    while let Some(start) = text[done..].find("{{").map(|length| done + length) {
        let is_comment = text[start + 2..].trim_start_matches(['-', ' ']).starts_with("/*");
        let body = if is_comment { start + text[start..].find("*/")? } else { start + 2 };
        let end = body + text[body..].find("}}")? + 2;
        let action = text[start + 2..end - 2].trim_matches('-').trim();
        let (word, argument) = action.split_once(char::is_whitespace).unwrap_or((action, ""));
        let assigns =
            word.starts_with('$') && (argument.starts_with(":=") || argument.starts_with("= "));
        if !(is_comment
            || assigns
            || ["if", "else", "end", "with", "range", "define", "block"].contains(&word))
        {
            // Trimming is left undone here: `nindent` nearly always puts back what it removes.
            let span = source.span(start..end);
            let indent = action
                .rsplit_once("| indent ")
                .and_then(|(_, width)| width.trim().parse::<u8>().ok());
            let indent =
                Part::Text(" ".repeat(indent.unwrap_or_default().into()).into(), span, None);
            parts.extend([Part::verbatim(source, done..start), indent, Part::Hole(span)]);
            done = end;
            continue;
        }
        let before = if text[start..].starts_with("{{-") {
            done + text[done..start].trim_end().len()
        } else {
            start
        };
        parts.push(Part::verbatim(source, done..before));
        done = if text[..end].ends_with("-}}") {
            text.len() - text[end..].trim_start().len()
        } else {
            end
        };
        match word {
            "if" | "with" => {
                open(&mut blocks, &mut parts, Opening::If(condition(argument)), false)?
            }
            "range" => open(&mut blocks, &mut parts, Opening::Range, false)?,
            "define" | "block" => open(&mut blocks, &mut parts, Opening::Define, false)?,
            "else" => {
                let block = blocks.last_mut()?;
                let tested = match &block.opening {
                    Opening::If(condition) => condition.clone(),
                    _ => Condition::new(&start.to_string()),
                };
                block.opening = Opening::Else(tested, std::mem::take(&mut parts));
                if let Some((_, argument)) = argument.trim().split_once(' ') {
                    open(&mut blocks, &mut parts, Opening::If(condition(argument)), true)?;
                }
            }
            "end" => while close(blocks.pop()?, &mut parts) {},
            _ => {}
        }
    }
    parts.push(Part::verbatim(source, done..text.len()));
    blocks.is_empty().then_some(parts)
}

fn open<'s>(
    blocks: &mut Vec<Block<'s>>,
    parts: &mut Vec<Part<'s>>,
    opening: Opening<'s>,
    chained: bool,
) -> Option<()> {
    blocks.push(Block { outer: std::mem::take(parts), opening, chained });
    (blocks.len() <= limits::DEPTH).then_some(())
}

/// Returns whether the block around it ends too.
fn close<'s>(block: Block<'s>, parts: &mut Vec<Part<'s>>) -> bool {
    let body = std::mem::replace(parts, block.outer);
    parts.extend(match block.opening {
        Opening::If(condition) => Some(Part::If(condition, body, Vec::new())),
        Opening::Else(condition, then) => Some(Part::If(condition, then, body)),
        Opening::Range => Some(Part::Repeat(body)),
        Opening::Define => None,
    });
    block.chained
}

fn condition(text: &str) -> Condition {
    match *text.split_whitespace().collect::<Vec<_>>() {
        ["not", subject] => Condition::new(subject).negate(),
        ["eq", subject, value] => Condition::equals(subject, value),
        ["ne", subject, value] => Condition::equals(subject, value).negate(),
        _ => Condition::new(text),
    }
}
