//! Go's and Jinja's templates, as far as a check needs: which text is conditional, and which is unknown.

use std::ops::Range;

use touchpaper_core::Source;

use super::{
    Part,
    blocks::{Blocks, Opening},
};

/// The functions that write several lines, or YAML's own structure.
const STRUCTURAL: [&str; 5] = ["indent", "toYaml", "to_nice_yaml", "include", "template"];

/// Every `{{ … }}`, `{% … %}` and `{# … #}` of a text.
pub struct Actions<'s> {
    source: Source<'s>,
    each: Vec<Action<'s>>,
}

struct Action<'s> {
    range: Range<usize>,
    /// What stands between the delimiters and their trim marks.
    inside: &'s str,
    effect: Effect<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect<'s> {
    Writes,
    /// Such as a comment or an assignment.
    Nothing,
    Opens(Opening<'s>),
    /// With the block that an `else if` opens.
    Else(Option<Opening<'s>>),
    End,
}

impl<'s> Effect<'s> {
    fn of_go(inside: &'s str) -> Self {
        let (word, rest) = first_word(inside);
        match word {
            "if" | "with" => Self::Opens(Opening::If(rest)),
            "else" => Self::Else(match first_word(rest) {
                ("", _) => None,
                (_, test) => Some(Opening::If(test)),
            }),
            "range" => Self::Opens(Opening::Loop),
            "define" | "block" => Self::Opens(Opening::Define),
            "end" => Self::End,
            _ if inside.starts_with("/*") => Self::Nothing,
            _ if word.starts_with('$') && (rest.starts_with(":=") || rest.starts_with("= ")) => {
                Self::Nothing
            }
            _ => Self::Writes,
        }
    }

    fn of_jinja(inside: &'s str) -> Self {
        match first_word(inside) {
            ("if", test) => Self::Opens(Opening::If(test)),
            ("elif", test) => Self::Else(Some(Opening::If(test))),
            ("else", _) => Self::Else(None),
            ("for", _) => Self::Opens(Opening::Loop),
            ("macro", _) => Self::Opens(Opening::Define),
            ("endif" | "endfor" | "endmacro", _) => Self::End,
            ("include", _) => Self::Writes,
            _ => Self::Nothing,
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

impl<'s> Action<'s> {
    /// The action that opens at `start`, if it is closed.
    fn at(text: &'s str, start: usize) -> Option<Self> {
        if text[start..].starts_with("{#") {
            let end = start + 2 + text[start + 2..].find("#}")? + 2;
            return Some(Self { range: start..end, inside: "", effect: Effect::Nothing });
        }
        let is_go = text[start..].starts_with("{{");
        let is_comment =
            is_go && text[start + 2..].trim_start_matches(['-', ' ']).starts_with("/*");
        let body = if is_comment { start + text[start..].find("*/")? } else { start + 2 };
        let end = body + text[body..].find(if is_go { "}}" } else { "%}" })? + 2;
        let inside = text[start + 2..end - 2].trim_matches(['-', '+']).trim();
        let effect = if is_go { Effect::of_go(inside) } else { Effect::of_jinja(inside) };
        Some(Self { range: start..end, inside, effect })
    }
}

impl<'s> Actions<'s> {
    /// The actions of `source`, up to the first that is not closed.
    pub fn of(source: Source<'s>) -> Self {
        let (text, mut each) = (source.text(), Vec::<Action<'s>>::new());
        for start in memchr::memchr_iter(b'{', text.as_bytes()) {
            let is_free = each.last().is_none_or(|last| last.range.end <= start);
            // `{%{` is a brace before Terraform's directive or a log format's field.
            if is_free
                && matches!(
                    text.as_bytes()[start + 1..],
                    [b'{', ..]
                        | [b'#', b' ' | b'-', ..]
                        | [b'%', b' ' | b'-' | b'+' | b'a'..=b'z', ..]
                )
            {
                let Some(action) = Action::at(text, start) else { break };
                each.push(action);
            }
        }
        Self { source, each }
    }

    /// Where each is.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.each.iter().map(|action| action.range.clone())
    }

    /// Whether any may write keys or lines, rather than only a value.
    pub fn may_be_structure(&self) -> bool {
        let text = self.source.text();
        self.each.iter().any(|action| {
            let (before, after) = (&text[..action.range.start], &text[action.range.end..]);
            let (before, after) =
                (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
            let starts_line = before.is_empty() || before.ends_with('\n');
            let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
            match action.effect {
                Effect::Writes => {
                    starts_line && ends_line
                        || STRUCTURAL.iter().any(|name| action.inside.contains(name))
                }
                _ => starts_line || ends_line,
            }
        })
    }

    /// The text with a hole for each action, whatever it does.
    pub fn as_blanks(&self) -> Vec<Part<'s>> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for range in self.ranges() {
            parts.extend([
                Part::verbatim(self.source, done..range.start),
                Part::Hole(self.source.span(range.clone())),
            ]);
            done = range.end;
        }
        parts.push(Part::verbatim(self.source, done..self.source.text().len()));
        parts
    }

    /// The text with its branches and loops, or `None` if they do not balance or are nested too deeply.
    pub fn as_branches(&self) -> Option<Vec<Part<'s>>> {
        let (source, text) = (self.source, self.source.text());
        let (mut blocks, mut done) = (Blocks::default(), 0);
        for action in &self.each {
            let Range { start, end } = action.range;
            let (span, mut before) = (source.span(start..end), done..start);
            let may_trim = action.effect != Effect::Writes;
            done = end;
            if may_trim && text[start + 2..].starts_with('-') {
                before.end = before.start + text[before.clone()].trim_end().len();
            }
            if may_trim && text[..end - 2].ends_with('-') {
                done = text.len() - text[end..].trim_start().len();
            }
            blocks.current().push(Part::verbatim(source, before));
            match action.effect {
                Effect::Writes => blocks.output(action.inside, span),
                Effect::Opens(opening) => blocks.open(opening, span)?,
                Effect::Else(opening) => blocks.otherwise(opening, span)?,
                Effect::End => blocks.close()?,
                Effect::Nothing => {}
            }
        }
        blocks.current().push(Part::verbatim(source, done..text.len()));
        blocks.finish()
    }
}
