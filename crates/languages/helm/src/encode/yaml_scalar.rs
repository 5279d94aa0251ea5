//! Strings as go-yaml 2 writes them: the choice of style, and the folding of long lines.

use touchpaper_core::Span;
use touchpaper_syntax::scalar::typed_1_1;

use crate::text::{Origin, Text};

/// A line is folded at the first space after this column.
const WIDTH: usize = 80;

pub(super) struct Emitter {
    pub(super) text: Text,
    pub(super) at: Span,
    column: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl Emitter {
    pub(super) fn new(at: Span) -> Self {
        Self { text: Text::default(), at, column: 0 }
    }

    /// Writes something that has no line break.
    pub(super) fn put(&mut self, text: &Text) {
        self.column += text.as_str().chars().count();
        self.text.append(text);
    }

    pub(super) fn mark(&mut self, mark: &str) {
        self.column += mark.len();
        self.text.push(mark, Origin::Made(self.at));
    }

    pub(super) fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.mark("\n");
        }
        self.column = 0;
        self.mark(&" ".repeat(indent));
    }

    /// Writes a string whose further lines get this `indent`. A key has none.
    pub(super) fn string(&mut self, text: &Text, indent: Option<usize>) -> Option<()> {
        let string = text.as_str();
        if text.has_choices()
            || string.contains(['\u{85}', '\u{2028}', '\u{2029}', '\u{feff}', '\x7f'])
        {
            return None;
        }
        match style_of(string)? {
            Style::Literal => self.literal(text, indent?),
            Style::Plain => self.folded(text, indent, false),
            Style::SingleQuoted => {
                self.mark("'");
                self.folded(
                    &text.escaped("yaml", &|letter| (letter == '\'').then(|| "''".into())),
                    indent,
                    false,
                );
                self.mark("'");
            }
            Style::DoubleQuoted => {
                self.mark("\"");
                self.folded(&text.escaped("yaml", &escape), indent, true);
                self.mark("\"");
            }
        }
        Some(())
    }

    fn folded(&mut self, text: &Text, indent: Option<usize>, has_escapes: bool) {
        let (string, mut done) = (text.as_str(), 0);
        for (at, _) in string.match_indices(' ') {
            self.put(&text.slice(done..at).locked());
            done = at;
            let is_before_space = string[at + 1..].starts_with(' ');
            let may_fold = at > 0
                && at + 1 < string.len()
                && !string[..at].ends_with(' ')
                && (has_escapes || !is_before_space);
            if let Some(indent) = indent.filter(|_| may_fold && self.column > WIDTH) {
                self.start_line(indent);
                self.mark(if is_before_space { "\\" } else { "" });
                done = at + 1;
            }
        }
        self.put(&text.slice(done..string.len()).locked());
    }

    fn literal(&mut self, text: &Text, indent: usize) {
        let string = text.as_str();
        self.mark(if string.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.mark(match string.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        let mut start = 0;
        for line in string.split_inclusive('\n') {
            self.mark(&" ".repeat(if line == "\n" { 0 } else { indent }));
            self.text.append_slice(text, start..start + line.len());
            start += line.len();
        }
        self.column = usize::from(!string.ends_with('\n'));
    }
}

fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
}

fn escape(letter: char) -> Option<String> {
    match "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\".find(letter) {
        Some(index) => Some(format!("\\{}", &"0abtnvfre\"\\"[index..=index])),
        None if is_printable(letter) => None,
        None => Some(match u32::from(letter) {
            code @ ..0x100 => format!("\\x{code:02X}"),
            code @ ..0x10000 => format!("\\u{code:04X}"),
            code => format!("\\U{code:08X}"),
        }),
    }
}

fn style_of(string: &str) -> Option<Style> {
    if !string.chars().all(is_printable) {
        return Some(Style::DoubleQuoted);
    }
    if string.contains('\n') {
        let has_trailing_spaces = string.ends_with(' ') || string.contains(" \n");
        return Some(if has_trailing_spaces { Style::DoubleQuoted } else { Style::Literal });
    }
    if would_be_no_string(string)? {
        return Some(Style::DoubleQuoted);
    }
    let has_indicator = string.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["---", "...", "- ", "? "].iter().any(|start| string.starts_with(start))
        || matches!(string, "-" | "?")
        || string.ends_with([' ', ':'])
        || string.contains(": ")
        || string.contains(" #");
    Some(if has_indicator { Style::SingleQuoted } else { Style::Plain })
}

/// Whether it would be read as another type if it had no quotes.
fn would_be_no_string(string: &str) -> Option<bool> {
    if matches!(string, "" | "~" | "null" | "Null" | "NULL") || typed_1_1(string).is_some() {
        return Some(true);
    }
    let shape: String =
        string.chars().map(|letter| if letter.is_ascii_digit() { '9' } else { letter }).collect();
    if shape.starts_with("9999-9") && shape.chars().all(|letter| "9-+:.,TtZ ".contains(letter)) {
        return is_timestamp(string, &shape);
    }
    Some(is_base_60(string))
}

/// Only the usual spellings, on a day that every month has, are decided.
fn is_timestamp(string: &str, shape: &str) -> Option<bool> {
    if shape.matches('-').count() < 2 {
        return Some(false);
    }
    let is_within = |start: usize, least, most| {
        string.get(start..start + 2).is_none_or(|part| (least..=most).contains(&part))
    };
    let is_usual = matches!(shape, "9999-99-99" | "9999-99-99T99:99:99Z");
    let has_day = is_within(8, "01", "28") || is_within(8, "29", "30") && !is_within(5, "02", "02");
    let has_time =
        is_within(11, "00", "23") && is_within(14, "00", "59") && is_within(17, "00", "59");
    (is_usual && is_within(5, "01", "12") && has_day && has_time).then_some(true)
}

/// Such as `1:30`, which YAML 1.1 reads as 90.
fn is_base_60(string: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let unsigned = string.strip_prefix(['+', '-']).unwrap_or(string);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    first.starts_with(|first: char| first.is_ascii_digit())
        && is_digits(first)
        && is_digits(fraction)
        && rest
            .split(':')
            .all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}
